"""`epicrisis evaluate`: one finding of a pack, judged on a clinic's labelled patients."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from epicrisis.catalog import load
from epicrisis.engine.decider import Decider
from epicrisis.language.bands import NUMERAL
from epicrisis.language.expressions import Name
from epicrisis.language.types import BOOLEAN, Type
from epicrisis.records.cells import from_text
from epicrisis.wording import PROBABILITY, counted, listing, sentence, shortened, shown, suggestion
from epicrisis_training.arrays import Floats
from epicrisis_training.cohort import groups_of, matrix
from epicrisis_training.datasets.rows import Known, work_out
from epicrisis_training.datasets.table import read_rows
from epicrisis_training.errors import TrainingError
from epicrisis_training.evaluation.measures import YES_OR_NO, Prediction, Truth, auc
from epicrisis_training.evaluation.page import left_out_in_words, page, verdict
from epicrisis_training.evaluation.results import evaluate
from epicrisis_training.leaks import rests_on
from epicrisis_training.task import Kind, default_grouping, kind_of

_SEED = 0
_DEFAULT_CUTOFF = 0.5


@dataclass(frozen=True)
class Request:
    pack: str
    table: Path
    sheet: str
    patient: str
    finding: str
    label: str
    cutoff: float | None
    baselines: tuple[str, ...]
    research: bool


def evaluate_finding(request: Request, out: Path) -> list[str]:
    """Write the report, and return its opening lines."""
    decider = load(request.pack, research=request.research)
    pack = decider.pack
    judged, *others = (_subject(name, decider) for name in dict.fromkeys((request.finding, *request.baselines)))
    if request.label in rests_on(judged.name, pack):
        raise TrainingError(f"`{judged.name}` is worked out from `{request.label}`, so that cannot be its label")
    read = read_rows(request.table, pack, patient=request.patient, extra=request.label, sheet=request.sheet)
    rows, values, kind, left_out = _labelled(work_out(read, decider), judged)
    classes = {"probability": YES_OR_NO, "class": judged.type.choices, "number": ()}[kind]
    patients = np.array([known.row.patient for known in rows])
    groups = groups_of(rows, default_grouping(pack))
    truth = Truth(kind, values, classes, values.astype(np.intp) if classes else None, patients, groups)
    cutoff = _DEFAULT_CUTOFF if request.cutoff is None else request.cutoff
    predictions = [
        _prediction(judged, rows, truth, cutoff),
        *(_prediction(each, rows, truth, cutoff) for each in others),
    ]
    predictions.append(_guess(truth))
    evaluation = evaluate(truth, predictions, _SEED)
    baselines = [each.title for each in predictions[1:]]
    opening = [f"{evaluation.performance(predictions[0].title)} {verdict(evaluation, baselines)}".strip()]
    opening += [sentence(left_out_in_words(left_out))] if left_out else []
    method = [
        f"data: {request.table.name}, with the truth in `{request.label}`; no model may have been trained on it",
        f"pack: {pack.name}, with the fingerprint {pack.fingerprint}",
        *([f"a probability of at least {cutoff:g} is called a case"] if judged.type.unit == PROBABILITY else []),
    ]
    try:
        out.write_text(page(judged.label, opening, evaluation, {"Method": method}), encoding="utf-8")
    except OSError as error:
        raise TrainingError(f"cannot write {out}: {error.strerror}") from None
    return opening


def _subject(name: str, decider: Decider) -> Name:
    findings = decider.pack.findings
    if name in decider.withheld:
        raise TrainingError(f"`{name}` rests on simulated data; pass --research")
    if name not in decider.pack.order:
        raise TrainingError(f"there is no finding `{name}`; {suggestion(name, findings) or 'see `epicrisis describe`'}")
    return decider.pack[name].subject


def _labelled(rows: Sequence[Known], judged: Name) -> tuple[list[Known], Floats, Kind, Counter[str]]:
    """A number is judged as a score if every label is yes or no."""
    filled = [known for known in rows if from_text(known.row.extra, judged.type) is not None]
    binary = all(isinstance(from_text(known.row.extra, BOOLEAN), bool) for known in filled)
    takes = BOOLEAN if judged.type.unit == PROBABILITY or (judged.type.numeric and binary) else judged.type
    kept = [known for known in filled if known.row.patient and judged.name in known.values]
    left_out = +Counter({"no label": len(rows) - len(filled), "no answer or no patient id": len(filled) - len(kept)})
    values = np.array([_label(known, takes) for known in kept])
    if len(np.unique(values)) < 2:
        raise TrainingError(
            f"`{judged.name}` is decided for {counted(len(kept), 'labelled row')}, without two labels among them"
        )
    return kept, values, kind_of(takes), left_out


def _label(known: Known, takes: Type) -> float:
    value = from_text(known.row.extra, takes)
    if value in takes.choices:
        return takes.choices.index(str(value))
    if isinstance(value, bool):
        return float(value)
    if takes.numeric and re.fullmatch(NUMERAL, str(value)):
        return float(str(value))
    wanted = listing(takes.choices, "or") if takes.choices else "a number" if takes.numeric else "yes or no"
    raise TrainingError(f'{known.row.place}: the label "{shortened(known.row.extra)}" is not {wanted}')


def _prediction(name: Name, rows: Sequence[Known], truth: Truth, cutoff: float) -> Prediction:
    if name.type.choices != (truth.classes if truth.kind == "class" else ()):
        raise TrainingError(f"`{name.name}` is {name.type}, which cannot be set against this label")
    values = matrix(rows, [name])[:, 0]
    if truth.kind == "class":
        return _class_prediction(name, rows, values)
    if truth.kind == "number":
        return Prediction(name.label, values, None, calibrated=True)
    if name.type.unit == PROBABILITY:
        return Prediction(name.label, values, (values >= cutoff).astype(np.intp), calibrated=True)
    if name.type.kind == "boolean":
        return Prediction(name.label, values, (values == 1).astype(np.intp), calibrated=False)
    # A plain score, such as a T-score, may fall as the risk rises.
    known = ~np.isnan(values)
    falls = auc(truth.values[known], values[known]) < 0.5
    return Prediction(f"{name.label} (reversed)" if falls else name.label, -values if falls else values, None, False)


def _class_prediction(name: Name, rows: Sequence[Known], values: Floats) -> Prediction:
    calls = np.nan_to_num(values).astype(np.intp)
    degrees = [known.degrees.get(name.name) or {str(known.values.get(name.name)): 1.0} for known in rows]
    scores = np.array([[each.get(choice, 0.0) for choice in name.type.choices] for each in degrees])
    scores[np.isnan(values)] = np.nan
    return Prediction(name.label, scores, calls, calibrated=False)


def _guess(truth: Truth) -> Prediction:
    """The simplest baseline: the same answer for everyone."""
    count = len(truth.values)
    if truth.calls is None:
        return Prediction("guessing the median", np.full(count, np.median(truth.values)), None, calibrated=True)
    shares = np.bincount(truth.calls, minlength=len(truth.classes)) / count
    if truth.kind == "probability":
        return Prediction("guessing the prevalence", np.full(count, shares[1]), None, calibrated=True)
    commonest = int(shares.argmax())
    title = f"guessing {shown(truth.classes[commonest])}"
    return Prediction(title, np.tile(shares, (count, 1)), np.full(count, commonest), calibrated=True)
