"""All that `epicrisis check` finds out about a pack: whether it loads, what is proved of it, and how its cases go."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from epicrisis.authoring.cases import CaseResult, run_cases
from epicrisis.catalog import BUNDLED_MODELS
from epicrisis.engine.decider import Decider
from epicrisis.language.folders import MODELS_FOLDER, NO_DRAFTS, Drafts, pack_name, read_pack
from epicrisis.language.loader import check_pack
from epicrisis.language.problems import PackError, Problem, Remark, in_file_order
from epicrisis.models.store import ModelStore
from epicrisis.wording import counted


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
        problems: list[Problem] = []
        models = ModelStore([folder / MODELS_FOLDER, BUNDLED_MODELS])
        pack = check_pack(pack_name(folder), read_pack(folder, problems, drafts), models, problems)
    except PackError as error:
        return Review(None, error.problems)
    decider = Decider(pack, research=True)
    results = run_cases(folder, decider, drafts)
    return Review(decider, in_file_order(results.problems), results.cases)
