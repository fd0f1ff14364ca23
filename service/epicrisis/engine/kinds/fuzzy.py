"""`fuzzy`: one firing reads each class's degree and picks the largest."""

from collections.abc import Callable, Iterator

import numpy as np

from epicrisis.engine.evaluate import evaluator
from epicrisis.engine.explain import joined, measured
from epicrisis.engine.memory import Facts, Memory, Reason, Step
from epicrisis.engine.outcome import DECIDED, Outcome, blocked_by, missing_of
from epicrisis.engine.plan import Plan
from epicrisis.language.kinds.fuzzy import Fuzzy, Points
from epicrisis.language.pack import Finding
from epicrisis.precision import DECIMALS, compare
from epicrisis.wording import listing, number, sentence, shown


def _curve(points: Points) -> Callable[[float], float]:
    from skfuzzy import interp_membership  # takes most of a second, and many packs have no fuzzy finding

    values, degrees = np.array(points).T.copy()
    # By default scikit-fuzzy gives zero beyond the last point, which would drop the sickest patients off a shoulder.
    return lambda value: float(interp_membership(values, degrees, value, zero_outside_x=False))


def steps(finding: Finding[Fuzzy], plan: Plan) -> Iterator[Step]:
    name, classes = finding.name, finding.body.classes
    axes = list(dict.fromkeys(each.over for each in classes))
    evaluators, describers = [evaluator(axis) for axis in axes], [measured(axis) for axis in axes]
    curves = [(each.name, axes.index(each.over), _curve(each.points)) for each in classes]

    def fire(memory: Memory) -> Facts:
        position = [evaluate(memory) for evaluate in evaluators]
        if any(outcome.status is not DECIDED for outcome in position):
            return memory.settle(name, blocked_by(position))
        degrees = {label: round(curve(position[axis].value), DECIMALS + 3) for label, axis, curve in curves}
        largest = max(degrees.values())
        clauses: list[str] = []
        place = " and ".join(f"{describe(memory, (), clauses)}," for describe in describers)
        if compare(largest, 0) == 0:
            why = f"at {place} no class has any degree"
            return memory.rule_out(name, why, missing_of(position), Reason(degrees=degrees))
        winner, *tied = (label for label, degree in degrees.items() if compare(degree, largest) == 0)
        everyone = list(degrees.values())
        told = listing(f"{number(degree, everyone)} for {shown(label)}" for label, degree in degrees.items())
        text = sentence(joined([f"at {place} the degree is {told}", *clauses]))
        if tied:
            text += f" The tie with {listing(map(shown, tied))} was broken by priority."
        return memory.settle(name, Outcome(DECIDED, winner, missing_of(position)), Reason(text, degrees=degrees))

    yield Step(f"choose the class of {name}", plan.start_of(finding) + plan.waits_for(*axes), fire)
