"""`fuzzy`: one firing reads each class's degree and picks the largest."""

from collections.abc import Iterable, Iterator

from epicrisis.engine.evaluate import evaluator
from epicrisis.engine.explain import joined, measured
from epicrisis.engine.memberships import degrees_of, leaders
from epicrisis.engine.memory import Facts, Memory, Reason, Step
from epicrisis.engine.outcome import DECIDED, Outcome, blocked_by, missing_of
from epicrisis.engine.plan import Plan
from epicrisis.language.kinds.fuzzy import Fuzzy
from epicrisis.language.pack import Finding
from epicrisis.precision import compare
from epicrisis.wording import listing, number, sentence, shown


def _among(degree: float, degrees: Iterable[float]) -> str:
    """With enough digits to show which of two close degrees is larger."""
    return number(degree, [(degree + other) / 2 for other in degrees if compare(degree, other)])


def steps(finding: Finding[Fuzzy], plan: Plan) -> Iterator[Step]:
    name, axes, degrees_at = finding.name, finding.body.axes, degrees_of(finding.body.classes)
    evaluators, describers = [evaluator(axis) for axis in axes], [measured(axis) for axis in axes]

    def fire(memory: Memory) -> Facts:
        position = [evaluate(memory) for evaluate in evaluators]
        if any(outcome.status is not DECIDED for outcome in position):
            return memory.settle(name, blocked_by(position))
        degrees = degrees_at([outcome.value for outcome in position])
        clauses: list[str] = []
        place = " and ".join(f"{describe(memory, (), clauses)}," for describe in describers)
        if not (leading := leaders(degrees)):
            why = f"at {place} no class has any degree"
            return memory.rule_out(name, why, missing_of(position), Reason(degrees=degrees))
        winner, *tied = leading
        told = listing(f"{_among(degree, degrees.values())} for {shown(label)}" for label, degree in degrees.items())
        text = sentence(joined([f"at {place} the degree is {told}", *clauses]))
        if tied:
            text += f" The tie with {listing(map(shown, tied))} was broken by priority."
        return memory.settle(name, Outcome(DECIDED, winner, missing_of(position)), Reason(text, degrees=degrees))

    yield Step(f"choose the class of {name}", plan.start_of(finding) + plan.waits_for(*axes), fire)
