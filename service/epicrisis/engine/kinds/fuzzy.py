"""`fuzzy`: one firing reads each class's degree and picks the largest."""

from collections.abc import Iterable, Iterator

from epicrisis.engine.evaluate import evaluator
from epicrisis.engine.explain import measured, stated
from epicrisis.engine.memberships import degrees_of, leaders
from epicrisis.engine.memory import Facts, Memory, Step
from epicrisis.engine.outcome import DECIDED, Outcome, blocked_by, missing_of
from epicrisis.engine.plan import Plan
from epicrisis.language.kinds.fuzzy import Fuzzy
from epicrisis.language.pack import Finding
from epicrisis.precision import compare
from epicrisis.wording import listing, number, shown


def _among(degree: float, degrees: Iterable[float]) -> str:
    """With enough digits to show which of two close degrees is larger."""
    return number(degree, [(degree + other) / 2 for other in degrees if compare(degree, other)])


def steps(finding: Finding[Fuzzy], plan: Plan) -> Iterator[Step]:
    name, axes, degrees_at = finding.name, finding.body.axes, degrees_of(finding.body.classes)
    evaluators, describers = [evaluator(axis) for axis in axes], [measured(axis) for axis in axes]
    labels = {each.name: shown(each.name) for each in finding.body.classes}

    def fire(memory: Memory) -> Facts:
        position = [evaluate(memory) for evaluate in evaluators]
        values = [outcome.value for outcome in position]
        if None in values:
            return memory.settle(name, blocked_by(position))
        memory.degrees[name] = degrees = degrees_at(values)
        clauses: list[str] = []
        place = ", and ".join([describe(memory, (), clauses) for describe in describers])
        if not (leading := leaders(degrees)):
            return memory.rule_out(name, f"at {place}, no class has any degree", missing_of(position))
        winner, *tied = leading
        told = listing([f"{_among(degree, degrees.values())} for {labels[each]}" for each, degree in degrees.items()])
        text = stated([f"at {place}, the degree is {told}", *clauses])
        if tied:
            text += f" The tie with {listing(map(shown, tied))} was broken by priority."
        return memory.settle(name, Outcome(DECIDED, winner, missing_of(position)), text)

    yield Step(plan.start_of(finding) + plan.waits_for(*axes), fire)
