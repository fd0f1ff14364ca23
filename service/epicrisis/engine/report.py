"""Reads the decision out of the working memory, once nothing is left to fire."""

import uuid
from collections import Counter
from functools import lru_cache

from epicrisis import decision
from epicrisis.decision import Assumption, Decision, Question, Status
from epicrisis.engine.memory import NO_DEGREES, NO_REASON, Memory, Reason
from epicrisis.engine.outcome import DECIDED, NOT_APPLICABLE, UNKNOWN, Outcome, missing_of
from epicrisis.engine.plan import Plan
from epicrisis.language.pack import Body, Finding
from epicrisis.wording import listing, shown

_REPORTED_DECIMALS = 12  # drops the noise of -2.4999999999999996, and nothing that a comparison could see
_MOST_INPUTS_NAMED = 2  # past that, a reason names the findings that lack them
_WITHHELD = Outcome(Status.WITHHELD)
_NOT_RUN = {
    Status.WITHHELD: "It rests on simulated data, so it is withheld outside research use.",
    Status.NOT_NEEDED: "No cascade reached it, so it was not run.",
}


class Reporter:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._pack = pack = plan.pack
        self._titles = {name: finding.subject.title for name, finding in pack.findings.items()}
        self._questions = {name: Question(name, each.ask) for name, each in pack.inputs.items()}
        self._assumptions = {
            name: Assumption(name, each.assumption.because) for name, each in pack.inputs.items() if each.assumption
        }
        self._inputs_in = lru_cache(maxsize=4096)(self._find_inputs)

    def report(self, memory: Memory, reference: str) -> Decision:
        self._account_for_the_unfired(memory)
        findings = {name: self._finding(finding, memory) for name, finding in self._pack.findings.items()}
        visible = [memory[name] for name, finding in findings.items() if not finding.working]
        missing = missing_of(visible)
        return Decision(
            id=str(uuid.uuid4()),
            pack=self._pack.name,
            fingerprint=self._pack.fingerprint,
            reference=reference,
            findings=findings,
            questions=self._to_ask(missing & ~memory.assumed, visible),
            assumptions=tuple(self._assumptions[name] for name in self._inputs_in(missing & memory.assumed)),
        )

    def _find_inputs(self, mask: int) -> tuple[str, ...]:
        return tuple(name for name, bit in self._plan.bits.items() if mask & bit)

    def _account_for_the_unfired(self, memory: Memory) -> None:
        memory.update(dict.fromkeys(self._plan.withheld, _WITHHELD))
        for name in self._plan.on_demand:
            if name not in memory:
                askers = (memory[user.name] for user in self._plan.users[name])
                memory[name] = Outcome(Status.NOT_NEEDED, None, missing_of(askers))

    def _finding(self, finding: Finding[Body], memory: Memory) -> decision.Finding:
        name = finding.subject.name
        outcome, reason = memory[name], memory.reasons.get(name, NO_REASON)
        value = outcome.value
        return decision.Finding(
            name,
            outcome.status,
            round(value, _REPORTED_DECIMALS) + 0.0 if isinstance(value, float) else value,
            self._because(finding, outcome, reason, memory),
            finding.uses,
            self._inputs_in(outcome.missing),
            finding.evidence,
            reason.degrees,
            outcome.status is DECIDED and bool(outcome.missing & ~memory.assumed),
            reason.possible if outcome.status is UNKNOWN else (),
            self._titles[name],
            finding.subject.type.unit,
            finding.source,
            finding.working,
            reason.drivers.contributions if reason.drivers else NO_DEGREES,
        )

    def _because(self, finding: Finding[Body], outcome: Outcome, reason: Reason, memory: Memory) -> str:
        if outcome.status is DECIDED:
            return f"{reason.text} {finding.note}" if finding.note else reason.text
        if outcome.status is NOT_APPLICABLE:
            return f"{reason.text} It does not apply: {outcome.detail}.".lstrip()
        if outcome.status is not UNKNOWN:
            return _NOT_RUN[outcome.status]
        text = f"{reason.text} It depends on {listing(self._awaited(finding, outcome, memory))}.".lstrip()
        if len(reason.possible) < 2 or finding.subject.type.kind == "boolean":
            return text
        return (
            f"{text} It may be {listing([shown(each, finding.subject.type.unit) for each in reason.possible], 'or')}."
        )

    def _awaited(self, finding: Finding[Body], outcome: Outcome, memory: Memory) -> list[str]:
        names = self._inputs_in(outcome.blocking)
        if len(names) > _MOST_INPUTS_NAMED:
            names = tuple(name for name in finding.uses if memory[name].blocking & outcome.blocking)
        return list(dict.fromkeys(self._pack[name].subject.label for name in names))

    def _to_ask(self, mask: int, outcomes: list[Outcome]) -> tuple[Question, ...]:
        """The inputs that unknown findings wait for, then their other missing inputs, then the rest."""
        waiting, unsettled = Counter[str](), 0
        for outcome in outcomes:
            if outcome.status is UNKNOWN:
                waiting.update(self._inputs_in(outcome.blocking))
                unsettled |= outcome.missing
        bits = self._plan.bits
        ranked = sorted(self._inputs_in(mask), key=lambda name: (-waiting.get(name, 0), not bits[name] & unsettled))
        return tuple(self._questions[name] for name in ranked)
