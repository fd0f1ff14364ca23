"""All that `epicrisis check` finds out about a pack: whether it loads, what is proved of it, and how its cases go."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from epicrisis.authoring.cases import CaseResult, run_cases
from epicrisis.authoring.coverage import by_owner, memory_of, unreached
from epicrisis.catalog import BUNDLED_MODELS
from epicrisis.engine.decider import Decider
from epicrisis.engine.memory import Memory
from epicrisis.language.expressions import names_in
from epicrisis.language.folders import NO_DRAFTS, Drafts
from epicrisis.language.loader import load_pack
from epicrisis.language.pack import Pack
from epicrisis.language.problems import BAND_FAULTS, Code, PackError, Problem, Remark, Span, in_file_order
from epicrisis.wording import counted

_NO_SOLVER = "anything about rules or fuzzy classes: that needs z3; install epicrisis with its `proofs` extra"


@dataclass(frozen=True)
class Review:
    decider: Decider | None  # with simulated findings too; None if the pack does not load
    problems: Sequence[Problem]  # errors and warnings, in file order
    cases: Sequence[CaseResult] = ()
    unreached: Sequence[Remark] = ()  # rules, bands and boundaries that no case reaches
    unproved: Sequence[Remark] = ()  # proofs that were not possible

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.severity == "error"]

    @property
    def warnings(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.severity == "warning"]

    @property
    def summary(self) -> str:
        warnings = f", {counted(len(self.warnings), 'warning')}" if self.warnings else ""
        if self.errors or self.decider is None:
            return counted(len(self.errors), "error") + warnings
        pack = self.decider.pack
        cases = f"{counted(len(self.cases), 'case')} passed" if self.cases else "no cases"
        return f"ok{warnings}; {counted(len(pack.inputs), 'input')}, {counted(len(pack.findings), 'finding')}, {cases}"


def review(folder: Path, drafts: Drafts = NO_DRAFTS) -> Review:
    """A faulty pack is reported, never raised."""
    try:
        pack = load_pack(folder, [BUNDLED_MODELS], drafts=drafts)
    except PackError as error:
        return _of_faulty_pack(folder, drafts, error.problems)
    decider = Decider(pack, research=True)
    results = run_cases(folder, decider, drafts)
    memories = [memory for case in results.cases if (memory := memory_of(decider, case.given))]
    found = _examined(pack, [], memories)
    return replace(
        found, decider=decider, problems=in_file_order([*found.problems, *results.problems]), cases=results.cases
    )


def _of_faulty_pack(folder: Path, drafts: Drafts, problems: list[Problem]) -> Review:
    """If only its bands are at fault it still has a meaning, so the proofs can go on."""
    if all(problem.code in BAND_FAULTS for problem in problems):
        with suppress(PackError):
            return replace(
                _examined(load_pack(folder, [BUNDLED_MODELS], BAND_FAULTS, drafts), problems, []), unreached=()
            )
    return Review(None, problems)


def _examined(pack: Pack, band_faults: list[Problem], cases: list[Memory]) -> Review:
    problems, targets, unproved = band_faults, unreached(pack, cases), [Remark(_NO_SOLVER, Span(pack.name))]
    if find_spec("z3"):
        from epicrisis.authoring.proofs.prover import prove

        proofs = prove(pack, band_faults, targets, cases)
        problems, unproved = proofs.problems, proofs.unproved
        targets = [target for target in targets if target not in proofs.impossible]
    return Review(None, in_file_order([*problems, *_unused_inputs(pack)]), (), by_owner(targets, pack), unproved)


def _unused_inputs(pack: Pack) -> Iterator[Problem]:
    used = pack.resting_on(pack.findings) | {*names_in(*(each.refuse for each in pack.constraints))}
    for name in pack.inputs:
        if name not in used and "unused" not in pack.written[name].entries:
            advice = "remove it or, if clients send it, say so: `unused: Our forms send it.`"
            yield Problem(Code.UNUSED_INPUT, f"no finding uses `{name}`", pack.written[name].key_span, advice)
