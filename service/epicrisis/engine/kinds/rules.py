"""`rules`: a firing tests each rule, and a last one picks the answer."""

from collections.abc import Iterator
from itertools import groupby

from epicrisis.engine.evaluate import either, evaluator
from epicrisis.engine.explain import grounds, joined
from epicrisis.engine.memory import Facts, Memory, Reason, Step
from epicrisis.engine.outcome import DECIDED, UNKNOWN, Outcome, blocked_by, firmest, missing_of
from epicrisis.engine.plan import Plan
from epicrisis.language.kinds.rules import Rule, Rules
from epicrisis.language.pack import Finding
from epicrisis.language.types import Scalar
from epicrisis.wording import listing, sentence, shown


def steps(finding: Finding[Rules], plan: Plan) -> Iterator[Step]:
    tested = tuple(f"rule {index + 1} of {finding.name} is tested" for index in range(len(finding.body.rules)))
    for rule, fact in zip(finding.body.rules, tested, strict=True):
        yield _test(rule, fact, plan.start_of(finding) + plan.waits_for(rule.when))
    yield Step(f"choose among the rules of {finding.name}", tested, _Choice(finding, tested).fire)


def _test(rule: Rule, fact: str, needs: Facts) -> Step:
    holds, done = evaluator(rule.when), (fact,)

    def fire(memory: Memory) -> Facts:
        memory.tested[fact] = holds(memory)
        return done

    return Step(fact, needs, fire)


class _Choice:
    """Neighbouring rules with one value form a tier, which holds if any of them does."""

    def __init__(self, finding: Finding[Rules], tested: Facts) -> None:
        self._name = finding.name
        self._unit = finding.subject.type.unit
        self._body = body = finding.body
        self._tested = tested
        self._grounds = [grounds(rule.when) for rule in body.rules]
        runs = groupby(range(len(body.rules)), key=lambda index: body.rules[index].then)
        self._tiers = [(value, list(indices)) for value, indices in runs]

    def fire(self, memory: Memory) -> Facts:
        conditions = [memory.tested[fact] for fact in self._tested]
        above: list[tuple[Scalar, Outcome]] = []
        for value, indices in self._tiers:
            members = [conditions[index] for index in indices]
            holding = firmest(members, True, memory.assumed)
            if holding is not None:
                return self._answer(memory, indices[holding], conditions, above)
            above.append((value, either(members, True, memory.assumed)))
        if any(outcome.status is not DECIDED for _, outcome in above):
            return self._blocked(memory, above, self._body.otherwise, missing=0)
        missing = missing_of(conditions)
        why = f"no rule holds: {joined([clause for explain in self._grounds for clause in explain(memory)])}"
        if self._body.otherwise is None:
            return memory.rule_out(self._name, why, missing)
        return memory.settle(self._name, Outcome(DECIDED, self._body.otherwise, missing), Reason(sentence(why)))

    def _answer(
        self, memory: Memory, winner: int, conditions: list[Outcome], above: list[tuple[Scalar, Outcome]]
    ) -> Facts:
        rule = self._body.rules[winner]
        rivals = [outcome for value, outcome in above if value != rule.then]
        if any(outcome.status is not DECIDED for outcome in rivals):
            return self._blocked(memory, above, rule.then, conditions[winner].missing)
        parts = [sentence(joined(self._grounds[winner](memory))), rule.because]
        if self._body.by_priority:
            holding = (each.then for each, outcome in zip(self._body.rules, conditions, strict=True) if outcome.value)
            if losers := [shown(value, self._unit) for value in dict.fromkeys(holding) if value != rule.then]:
                parts.append(f"A rule for {listing(losers)} holds too; the tie was broken by priority.")
        outcome = Outcome(DECIDED, rule.then, conditions[winner].missing | missing_of(rivals))
        return memory.settle(self._name, outcome, Reason(" ".join(filter(None, parts)), answered_by=rule.place))

    def _blocked(
        self, memory: Memory, above: list[tuple[Scalar, Outcome]], fallback: Scalar | None, missing: int
    ) -> Facts:
        values = [value for value, outcome in above if outcome.status is UNKNOWN]
        possible = tuple(dict.fromkeys(values if fallback is None else [*values, fallback]))
        return memory.settle(self._name, blocked_by([each for _, each in above], missing), Reason(possible=possible))
