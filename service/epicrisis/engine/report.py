"""Reads the decision out of the working memory, once nothing is left to fire."""

import uuid
from collections import Counter
from functools import lru_cache

from epicrisis import decision
from epicrisis.decision import Assumption, Decision, Question, Status
from epicrisis.engine.memory import NO_DEGREES, NO_REASON, Memory
from epicrisis.engine.outcome import DECIDED, NOT_APPLICABLE, UNKNOWN, Outcome, missing_of
from epicrisis.engine.plan import Plan
from epicrisis.language.pack import QUOTED_NAME
from epicrisis.language.types import Scalar, Value
from epicrisis.wording import listing, shown

_REPORTED_DECIMALS = 12  # drops the noise of -2.4999999999999996, and nothing that a comparison could see
_NUMBERS = (float, tuple)
_MOST_NAMED = 4
_REMEMBERED = 4096
_WITHHELD = Outcome(Status.WITHHELD)
_NOT_RUN = {
    Status.WITHHELD: "It rests on simulated data, so it is withheld outside research use.",
    Status.NOT_NEEDED: "No cascade reached it, so it was not run.",
}


def _reported(value: float | tuple[float, ...]) -> Value:
    if isinstance(value, float):
        return (round(value, _REPORTED_DECIMALS) if value % 1 else value) + 0.0
    return tuple(round(each, _REPORTED_DECIMALS) + 0.0 for each in value)


class Reporter:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._pack = pack = plan.pack
        self._fixed = [
            (
                name,
                each.note,
                each.uses,
                each.evidence,
                each.subject.title,
                each.subject.type.unit,
                each.source,
                each.working,
            )
            for name, each in pack.findings.items()
        ]
        self._visible = [name for name, finding in pack.findings.items() if not finding.working]
        self._assumptions = {
            name: Assumption(name, each.assumption.because) for name, each in pack.inputs.items() if each.assumption
        }
        # These depend on which inputs are absent, never on a value, and the same few patterns recur.
        self._inputs_in = lru_cache(_REMEMBERED)(self._find_inputs)
        self._why_unknown = lru_cache(_REMEMBERED)(self._explain_unknown)
        self._questions = lru_cache(_REMEMBERED)(self._rank_questions)

    def report(self, memory: Memory, reference: str) -> Decision:
        self._account_for_the_unfired(memory)
        unsettled = [outcome for outcome in map(memory.__getitem__, self._visible) if outcome.missing]
        unknown = [outcome for outcome in unsettled if outcome.status is UNKNOWN]
        missing = missing_of(unsettled)
        return Decision(
            id=str(uuid.uuid4()),
            pack=self._pack.name,
            fingerprint=self._pack.fingerprint,
            reference=reference,
            findings=self._findings(memory),
            questions=self._questions(
                missing & ~memory.assumed, missing_of(unknown), *[each.blocking for each in unknown]
            ),
            assumptions=tuple(self._assumptions[name] for name in self._inputs_in(missing & memory.assumed)),
        )

    def _account_for_the_unfired(self, memory: Memory) -> None:
        memory.update(dict.fromkeys(self._plan.withheld, _WITHHELD))
        for name in self._plan.on_demand:
            if name not in memory:
                askers = (memory[user.name] for user in self._plan.users[name])
                memory[name] = Outcome(Status.NOT_NEEDED, None, missing_of(askers))

    def _findings(self, memory: Memory) -> dict[str, decision.Finding]:
        findings, asked, reasons = {}, ~memory.assumed, memory.reasons
        for name, note, uses, evidence, title, unit, source, working in self._fixed:
            outcome = memory[name]
            because, _, possible, degrees, drivers, _ = reasons.get(name, NO_REASON)
            status, value = outcome.status, outcome.value
            if status is not DECIDED:
                why = self._why_undecided(name, outcome, possible)
                because = f"{because} {why}" if because else why
            elif note:
                because = f"{because} {self._filled(note, memory)}"
            if isinstance(value, _NUMBERS):
                value = _reported(value)
            fields = (
                name,
                status,
                value,
                because,
                uses,
                self._inputs_in(outcome.missing),
                evidence,
                degrees,
                status is DECIDED and outcome.missing & asked != 0,
                possible if status is UNKNOWN else (),
                title,
                unit,
                source,
                working,
                drivers.contributions if drivers else NO_DEGREES,
                (),
            )
            findings[name] = tuple.__new__(decision.Finding, fields)  # a third of the time that its constructor takes
        return findings

    def _filled(self, note: str, memory: Memory) -> str:
        return QUOTED_NAME.sub(lambda quoted: memory.shown.get(quoted[1]) or shown(memory[quoted[1]].status), note)

    def _why_undecided(self, name: str, outcome: Outcome, possible: tuple[Scalar, ...]) -> str:
        if outcome.status is UNKNOWN:
            return self._why_unknown(name, outcome.blocking, possible)
        return f"It does not apply: {outcome.detail}." if outcome.status is NOT_APPLICABLE else _NOT_RUN[outcome.status]

    def _find_inputs(self, mask: int) -> tuple[str, ...]:
        return tuple(name for name, bit in self._plan.bits.items() if mask & bit)

    def _awaited(self, name: str, blocking: int) -> list[str]:
        """Labels of the inputs that a finding waits for. A condition with words of its own stands for its inputs."""
        labels, seen, waiting = [], set(), list(reversed(self._pack[name].uses))
        while waiting:
            used = self._pack[waiting.pop()]
            subject, reads = used.subject, self._plan.reads[used.subject.name]
            if subject.name in seen or not reads & blocking:
                continue
            seen.add(subject.name)
            worded = bool(subject.if_true or subject.if_false) and not reads & ~blocking
            if worded or self._plan.bits.get(subject.name, 0) & blocking:
                labels.append(subject.label)
            else:
                waiting += reversed(used.uses)
        return labels

    def _explain_unknown(self, name: str, blocking: int, possible: tuple[Scalar, ...]) -> str:
        labels, value_type = self._awaited(name, blocking), self._pack[name].subject.type
        if len(labels) > _MOST_NAMED:
            labels[_MOST_NAMED - 1 :] = [f"{len(labels) - _MOST_NAMED + 1} more"]
        text = f"It depends on {listing(labels)}."
        if len(possible) < 2 or value_type.kind == "boolean":
            return text
        return f"{text} It may be {listing([shown(each, value_type.unit) for each in possible], 'or')}."

    def _rank_questions(self, to_ask: int, unsettled: int, *blocking: int) -> tuple[Question, ...]:
        """The inputs that unknown findings wait for, then their other missing inputs, then the rest."""
        waiting = Counter(name for mask in blocking for name in self._inputs_in(mask))
        bits = self._plan.bits
        ranked = sorted(self._inputs_in(to_ask), key=lambda name: (-waiting[name], not bits[name] & unsettled))
        return tuple(Question(name, self._pack.inputs[name].ask) for name in ranked)
