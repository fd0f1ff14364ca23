"""`rules`: a firing tests each rule, and the last of them picks the answer."""

from collections.abc import Iterator
from itertools import groupby

from epicrisis.engine.evaluate import either, evaluator
from epicrisis.engine.explain import grounds, joined, together
from epicrisis.engine.memory import Facts, Memory, Reason, Step
from epicrisis.engine.outcome import DECIDED, FALSE, TRUE, UNKNOWN, Outcome, blocked_by, decided, missing_of
from epicrisis.engine.plan import Plan
from epicrisis.language.kinds.rules import Rule, Rules
from epicrisis.language.pack import Finding
from epicrisis.language.types import Scalar
from epicrisis.wording import listing, sentence, shown


def steps(finding: Finding[Rules], plan: Plan) -> Iterator[Step]:
    *others, last = finding.body.rules
    tested = tuple(f"rule {rule.place + 1} of {finding.name} is tested" for rule in others)
    for rule, fact in zip(others, tested, strict=True):
        yield _test(rule, fact, plan.start_of(finding) + plan.waits_for(rule.when))
    needs = plan.start_of(finding) + tested + plan.waits_for(last.when)
    yield Step(f"choose among the rules of {finding.name}", needs, _Choice(finding, tested).fire)


def _test(rule: Rule, fact: str, needs: Facts) -> Step:
    holds, done = evaluator(rule.when), (fact,)

    def fire(memory: Memory) -> Facts:
        memory.tested[fact] = holds(memory)
        return done

    return Step(fact, needs, fire)


class _Choice:
    """Neighbouring rules with one value form a tier, which holds if any of them does."""

    __slots__ = ("_body", "_grounds", "_last_holds", "_name", "_tested", "_tiers", "_unit")

    def __init__(self, finding: Finding[Rules], tested: Facts) -> None:
        self._name = finding.name
        self._unit = finding.subject.type.unit
        self._body = body = finding.body
        self._tested = tested
        self._last_holds = evaluator(body.rules[-1].when)
        self._grounds = tuple(grounds(rule.when) for rule in body.rules)
        runs = groupby(range(len(body.rules)), key=lambda index: body.rules[index].then)
        self._tiers = tuple((value, first, tuple(others)) for value, (first, *others) in runs)

    def fire(self, memory: Memory) -> Facts:
        conditions = [*map(memory.tested.__getitem__, self._tested), self._last_holds(memory)]
        above: list[tuple[Scalar, Outcome]] = []
        for value, index, others in self._tiers:
            tier = conditions[index]
            if others and tier is not TRUE:
                tier, holding = either({each: conditions[each] for each in (index, *others)}, True, memory.assumed)
                index = holding or index
            if tier.value:
                return self._answer(memory, index, conditions, above)
            if tier is not FALSE:
                above.append((value, tier))
        if any(outcome.status is not DECIDED for _, outcome in above):
            return self._blocked(memory, above, self._body.otherwise, missing=0)
        missing, why = missing_of(conditions), f"no rule holds: {joined(together(self._grounds, memory))}"
        if self._body.otherwise is None:
            return memory.rule_out(self._name, why, missing)
        return memory.settle(self._name, decided(self._body.otherwise, missing), Reason(sentence(why)))

    def _answer(
        self, memory: Memory, winner: int, conditions: list[Outcome], above: list[tuple[Scalar, Outcome]]
    ) -> Facts:
        rule, missing = self._body.rules[winner], conditions[winner].missing
        for value, rival in above:
            if value != rule.then:
                if rival.status is not DECIDED:
                    return self._blocked(memory, above, rule.then, conditions[winner].missing)
                missing |= rival.missing
        text = sentence(joined(self._grounds[winner](memory)))
        if rule.because:
            text += f" {rule.because}"
        if self._body.by_priority:
            text += self._tie(rule, conditions)
        return memory.settle(self._name, decided(rule.then, missing), Reason(text, rule.place))

    def _tie(self, winner: Rule, conditions: list[Outcome]) -> str:
        holding = [each.then for each, outcome in zip(self._body.rules, conditions, strict=True) if outcome.value]
        losers = [shown(value, self._unit) for value in dict.fromkeys(holding) if value != winner.then]
        return f" A rule for {listing(losers)} holds too; the tie was broken by priority." if losers else ""

    def _blocked(
        self, memory: Memory, above: list[tuple[Scalar, Outcome]], fallback: Scalar | None, missing: int
    ) -> Facts:
        values = [value for value, outcome in above if outcome.status is UNKNOWN]
        possible = tuple(dict.fromkeys(values if fallback is None else [*values, fallback]))
        return memory.settle(self._name, blocked_by([each for _, each in above], missing), Reason(possible=possible))
