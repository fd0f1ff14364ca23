"""Runs a pack's cases.yaml: patients, and what the author expects of each."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field

from epicrisis.decision import Decision, Finding, RefusalError, Status
from epicrisis.engine.decider import Decider
from epicrisis.language.bands import NUMERAL, parse_band
from epicrisis.language.folders import CASES_FILE, NO_DRAFTS, Drafts
from epicrisis.language.problems import Code, Problem, Span
from epicrisis.language.schema import Spec, parse
from epicrisis.language.source import Node, read_yaml
from epicrisis.models.cards import ModelError
from epicrisis.precision import NOISE
from epicrisis.records.cells import from_text
from epicrisis.records.patients import typed
from epicrisis.wording import listing, suggestion

_STATUS_KEYS = (Status.UNKNOWN, Status.NOT_APPLICABLE, Status.NOT_NEEDED)


class CaseSpec(Spec):
    name: str = Field(description="What the case shows, in a few words.")
    given: Any = Field(description="The patient: inputs with their values.")
    expect: dict[str, str] | None = Field(
        default=None,
        description="Findings with their values. A number must agree to the decimals written, or lie in a band.",
    )
    unknown: tuple[str, ...] = Field(default=(), description="Findings that an absent input should block.")
    not_applicable: tuple[str, ...] = Field(default=(), description="Findings that should not apply to this patient.")
    not_needed: tuple[str, ...] = Field(default=(), description="Models that no cascade should reach.")
    asks: tuple[str, ...] = Field(default=(), description="Inputs that should be among the questions.")
    does_not_ask: tuple[str, ...] = Field(default=(), description="Inputs that should not be among the questions.")
    refused: tuple[str, ...] = Field(default=(), description="Exactly the inputs for which the patient is refused.")


class CasesSpec(Spec):
    cases: list[Any] = Field(description="Patients, and what you expect of each.")


@dataclass(frozen=True)
class CaseResult:
    name: str
    span: Span
    given: Mapping[str, object]
    problems: list[Problem]

    @property
    def passed(self) -> bool:
        return not self.problems


@dataclass(frozen=True)
class CaseResults:
    cases: list[CaseResult]
    problems: list[Problem]  # the cases' own, and those of the file


def run_cases(folder: Path, decider: Decider, drafts: Drafts = NO_DRAFTS) -> CaseResults:
    """Give it a decider loaded with `research`, since a case may test a simulated finding."""
    problems: list[Problem] = []
    path, draft = folder / CASES_FILE, drafts.get(CASES_FILE)
    root = read_yaml(path, problems, draft) if draft is not None or os.path.lexists(path) else None
    nodes = root["cases"].items if root and parse(root, CasesSpec, problems) else []
    cases = [_Case(node, spec, decider).run() for node in nodes if (spec := parse(node, CaseSpec, problems))]
    return CaseResults(cases, [*problems, *(problem for case in cases for problem in case.problems)])


class _Case:
    def __init__(self, node: Node, spec: CaseSpec, decider: Decider) -> None:
        self._node = node
        self._spec = spec
        self._decider = decider

    def _failure(self, message: str, span: Span, note: str = "") -> Problem:
        return Problem(Code.CASE_FAILED, f"{self._spec.name}: {message}", span, note=note)

    def _listed(self, key: str) -> list[Node]:
        return self._node[key].items if key in self._node.entries else []

    def run(self) -> CaseResult:
        name, written = self._node["name"], self._node["given"]
        given = typed(written.plain(), self._decider.pack.input_types)
        if isinstance(given, dict):
            return CaseResult(name.text, name.span, given, self._problems(given))
        problem = Problem(Code.BAD_VALUE, "`given` should be inputs with their values", written.key_span)
        return CaseResult(name.text, name.span, {}, [problem])

    def _problems(self, given: Mapping[str, object]) -> list[Problem]:
        node = self._node
        if self._spec.model_fields_set <= {"name", "given"}:
            return [Problem(Code.MISSING_KEY, "this case expects nothing", node["name"].span, "add `expect`")]
        try:
            decision = self._decider.decide(given)
        except RefusalError as refusal:
            if {each.field for each in refusal.violations} == set(self._spec.refused):
                return []
            return [self._failure("the patient was refused", node["given"].key_span, str(refusal))]
        except ModelError as error:
            return [self._failure(str(error), node["given"].key_span)]
        if self._spec.refused:
            return [self._failure(f"{listing(self._spec.refused)} should have been refused", node["refused"].span)]
        return [*self._findings(decision), *self._questions(decision)]

    def _findings(self, decision: Decision) -> Iterator[Problem]:
        values = self._node["expect"].entries if self._spec.expect else {}
        expected = [(name, Status.DECIDED, node) for name, node in values.items()]
        expected += [(node.text, status, node) for status in _STATUS_KEYS for node in self._listed(status)]
        for name, status, node in expected:
            finding = decision.findings.get(name)
            if finding is None:
                advice = suggestion(name, decision.findings)
                yield Problem(Code.UNKNOWN_NAME, f"there is no finding `{name}`", node.key_span, advice)
            elif finding.status is not status or (status is Status.DECIDED and not self._matches(finding, node.text)):
                found = finding.status if finding.value is None else str(finding.value).lower()
                wanted = node.text if status is Status.DECIDED else status
                yield self._failure(f"`{name}` is {found}, not {wanted}", node.span, finding.because)

    def _matches(self, finding: Finding, text: str) -> bool:
        """A number must agree to the decimals written, or lie in a band."""
        if not isinstance(finding.value, float):
            return from_text(text, self._decider.pack.findings[finding.name].subject.type) == finding.value
        if re.fullmatch(NUMERAL, text):
            decimals = len(text.partition(".")[2])
            return abs(finding.value - float(text)) <= NOISE + (0.5 * 10**-decimals if decimals else 0)
        band = parse_band("", text)
        return band is not None and band.holds(finding.value)

    def _questions(self, decision: Decision) -> Iterator[Problem]:
        asked, inputs = {question.input for question in decision.questions}, self._decider.pack.inputs
        for key, wanted in (("asks", True), ("does_not_ask", False)):
            for node in self._listed(key):
                if node.text not in inputs:
                    advice = suggestion(node.text, inputs)
                    yield Problem(Code.UNKNOWN_NAME, f"there is no input `{node.text}`", node.span, advice)
                elif (node.text in asked) != wanted:
                    yield self._failure(f"`{node.text}` is {'not asked' if wanted else 'asked'}", node.span)
