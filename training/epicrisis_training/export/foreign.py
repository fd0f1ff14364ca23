"""`epicrisis export`: a card for a scikit-learn pipeline or an ONNX file that was trained elsewhere."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import onnx
import pandas as pd
from sklearn.base import is_classifier, is_regressor

from epicrisis.catalog import find
from epicrisis.engine.decider import Decider
from epicrisis.language.expressions import Name
from epicrisis.language.folders import pack_name, read_pack
from epicrisis.language.loader import check_pack
from epicrisis.language.pack import Pack
from epicrisis.language.problems import Problem
from epicrisis.models.cards import Output
from epicrisis.models.session import Session
from epicrisis.wording import counted, listing, suggestion
from epicrisis_training.arrays import Floats
from epicrisis_training.cohort import matrix
from epicrisis_training.datasets.rows import work_out
from epicrisis_training.datasets.table import EACH_ROW, read_rows
from epicrisis_training.errors import TrainingError
from epicrisis_training.export.adapters import Words, input_width, to_onnx_by_columns, with_plain_scores
from epicrisis_training.export.cards import describe_feature, model_files
from epicrisis_training.export.graphs import verify
from epicrisis_training.export.publish import publish

Codes = Mapping[str, Mapping[str, float]]


@dataclass(frozen=True)
class Request:
    model: Path
    pack: str
    data: Path
    sheet: str
    features: tuple[str, ...]
    codes: tuple[str, ...]
    gives: str
    unit: str
    clamp: bool
    simulated: bool


def export_foreign(request: Request, out: Path) -> str:
    """Write the model's folder, and return what to tell the user."""
    folder, problems = find(request.pack), list[Problem]()
    pack = check_pack(pack_name(folder), read_pack(folder, problems), None, problems)
    model = _load(request.model)
    names = _features(request.features, model, pack)
    codes = dict(_parse_codes(text, names) for text in request.codes)
    words = {each.name: each.type.choices for each in names if each.type.choices and each.name not in codes}
    rows = _training_rows(request, pack, names, codes)
    name = pack_name(out)
    if isinstance(model, onnx.ModelProto):
        _refuse_words(words)
        exported = with_plain_scores(model)
        output, expected = _stated_output(request, exported, rows), None
    else:
        output, expected = _estimator_output(model, request.unit, _as_it_was_fitted(model, rows, names, words), words)
        exported = to_onnx_by_columns(model, [each.name for each in names], words)
    graph = exported.SerializeToString()
    output = output.model_copy(update={"tensor": exported.graph.output[-1].name})
    session = Session(name, graph, output)
    if expected is not None:
        verify(session, rows, expected)
    features = [
        describe_feature(each, column, lambda *_: request.clamp, codes.get(each.name))
        for each, column in zip(names, rows.T, strict=True)
    ]
    about = {"title": name, "evidence": "simulated" if request.simulated else "local", "data": request.data.name}
    publish(out.parent, {name: model_files(session, graph, features, output, **about)})
    gives = f"one of {listing(output.classes, 'or')}" if output.classes else f"a {output.kind}"
    return (
        f"Wrote {out}. It gives {gives} from {listing(each.name for each in names)}, with ranges from "
        f"{counted(len(rows), 'row')}.\nUse it as `model: {name}`, and test that finding with `epicrisis evaluate`."
    )


def _load(path: Path) -> Any:
    try:
        model = onnx.load(path) if path.suffix.lower() == ".onnx" else joblib.load(path)
    except Exception as error:  # unpickling raises anything
        raise TrainingError(f"cannot read {path} as ONNX or as a pipeline saved by joblib: {error}") from None
    if not isinstance(model, onnx.ModelProto) and not hasattr(model, "n_features_in_"):
        raise TrainingError(f"{path} does not hold a fitted scikit-learn estimator")
    return model


def _features(stated: Sequence[str], model: Any, pack: Pack) -> list[Name]:
    own = list(getattr(model, "feature_names_in_", ()))
    if not stated and not own:
        raise TrainingError("the model does not name its columns; give them in order with --features")
    if stated and own and list(stated) != own:
        raise TrainingError(f"the model's own columns are {listing(own)}; leave --features out")
    for name in own or stated:
        if name not in pack.order or pack[name].subject.type.kind == "series":
            raise TrainingError(
                f"the pack has no input or formula `{name}`; {suggestion(name, pack.order) or 'add it'}"
            )
    width = input_width(model) if isinstance(model, onnx.ModelProto) else model.n_features_in_
    if width not in (0, len(own or stated)):
        raise TrainingError(f"the model takes {counted(width, 'column')}, but --features names {len(stated)}")
    return [pack[name].subject for name in own or stated]


def _parse_codes(text: str, names: Sequence[Name]) -> tuple[str, dict[str, float]]:
    name, _, pairs = text.partition(":")
    choices = next((each.type.choices for each in names if each.name == name), ())
    try:
        codes = {choice.strip(): float(code) for choice, code in (pair.split("=") for pair in pairs.split(","))}
    except ValueError:
        codes = {}
    if not choices or set(codes) != set(choices) or not np.isfinite(list(codes.values())).all():
        raise TrainingError(f"--codes {text} should name a choice among the features, and give each value a number")
    return name, codes


def _refuse_words(words: Words) -> None:
    """Guessing that female is 0 would swap the sexes for half of all models, and nothing would show it."""
    for name, choices in words.items():
        example = ",".join(f"{choice}={index}" for index, choice in enumerate(choices))
        raise TrainingError(f"say which numbers stand for `{name}` in the model, as in --codes {name}:{example}")


def _training_rows(request: Request, pack: Pack, names: Sequence[Name], codes: Codes) -> Floats:
    """The rows as the model reads them. The table may hold a choice as a word or as its code."""
    meanings = {(name, f"{code:g}"): choice for name, each in codes.items() for choice, code in each.items()}
    read = [
        row._replace(inputs={name: meanings.get((name, str(cell)), cell) for name, cell in row.inputs.items()})
        for row in read_rows(request.data, pack, patient=EACH_ROW, sheet=request.sheet)
    ]
    rows = matrix(work_out(read, Decider(pack, research=request.simulated)), names)
    rows = rows[~np.isnan(rows).any(axis=1)]
    if not len(rows):
        raise TrainingError(f"no row of {request.data} has all of {listing(each.name for each in names)}")
    for column, each in zip(rows.T, names, strict=True):
        if each.name in codes:
            column[:] = [codes[each.name][each.type.choices[int(index)]] for index in column]
    return rows


def _as_it_was_fitted(model: Any, rows: Floats, names: Sequence[Name], words: Words) -> Any:
    if not hasattr(model, "feature_names_in_"):
        _refuse_words(words)
        return rows
    frame = pd.DataFrame(rows, columns=[each.name for each in names])
    return frame.assign(**{name: np.array(choices)[frame[name].astype(int)] for name, choices in words.items()})


def _estimator_output(model: Any, unit: str, rows: Any, words: Words) -> tuple[Output, Floats]:
    """Labels of 0 and 1, or false and true, give a probability; any others give a class."""
    if not is_regressor(model) and not (is_classifier(model) and hasattr(model, "predict_proba")):
        raise TrainingError("the model gives no probabilities; wrap a classifier in CalibratedClassifierCV")
    try:
        scores = model.predict(rows) if is_regressor(model) else model.predict_proba(rows)
    except (ValueError, TypeError) as error:
        _refuse_words(words)
        raise TrainingError(f"the model cannot read the rows: {error}") from None
    if is_regressor(model):
        return Output(tensor="", kind="number", unit=unit), scores
    if model.classes_.tolist() == [0, 1]:
        return Output(tensor="", kind="probability", column=1), scores[:, 1]
    return Output(tensor="", kind="class", classes=tuple(map(str, model.classes_))), scores


def _stated_output(request: Request, model: onnx.ModelProto, rows: Floats) -> Output:
    """Of two columns of probabilities, the second is that of a case."""
    output = Output(tensor=model.graph.output[-1].name, kind="number", unit=request.unit)
    width = Session(request.model.name, model.SerializeToString(), output).all_columns(rows[:1]).shape[1]
    classes = tuple(each.strip() for each in request.gives.split(","))
    if request.gives == "number" and width == 1:
        return output
    if request.gives == "probability" and width <= 2:
        return Output(tensor=output.tensor, kind="probability", column=width - 1)
    if len(classes) == width > 1:
        return Output(tensor=output.tensor, kind="class", classes=classes)
    options = {1: "probability or number", 2: "probability, or its two classes as A,B"}.get(
        width, "its classes in order"
    )
    raise TrainingError(f"the model gives {counted(width, 'column')}; say what with --gives: {options}")
