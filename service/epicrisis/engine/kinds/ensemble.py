"""`ensemble`: one firing adds up the weighted members, all of them or none."""

from collections.abc import Iterator
from math import fsum
from operator import mul

from epicrisis.engine.drivers import Drivers, combined, in_words
from epicrisis.engine.memory import Facts, Memory, Step
from epicrisis.engine.outcome import DECIDED, Outcome, blocked_by, missing_of
from epicrisis.engine.plan import Plan
from epicrisis.engine.templates import literal, value_of
from epicrisis.language.kinds.ensemble import Ensemble
from epicrisis.language.pack import Finding
from epicrisis.wording import capitalised, number


def steps(finding: Finding[Ensemble], plan: Plan) -> Iterator[Step]:
    name, body, unit = finding.name, finding.body, finding.subject.type.unit
    members = [member.name for member in body.members]
    terms = [
        f"{number(weight)} × {literal(each.bare_label)} ({value_of(each.name)})"
        for weight, each in zip(body.weights, body.members, strict=True)
    ]
    told = f"{literal(capitalised(finding.subject.label))} is {value_of(name)}: {' + '.join(terms)}."
    closing = f" {body.card.performance}".rstrip() if body.card else ""

    def drivers_in(memory: Memory) -> Drivers | None:
        """Only if every member is a model, since the contributions must add up."""
        found = [memory.drivers[member] for member in members if member in memory.drivers]
        return combined(zip(body.weights, found, strict=True)) if len(found) == len(members) else None

    def fire(memory: Memory) -> Facts:
        scores = [memory[member] for member in members]
        values = [score.value for score in scores]
        if None in values:
            return memory.settle(name, blocked_by(scores))
        # The weights need only nearly add up to 1, and must not carry a probability past it.
        value = min(max(values), max(min(values), fsum(map(mul, body.weights, values))))
        settled = memory.settle(name, Outcome(DECIDED, value, missing_of(scores)))
        parts = [told % memory.shown]
        if caveats := memory.caveats_of(members):
            memory.caveats[name] = caveats
            parts += caveats
        if memory.drivers and (drivers := drivers_in(memory)):
            memory.drivers[name] = drivers
            parts.append(in_words(drivers, unit))
        memory.reasons[name] = " ".join(parts) + closing
        return settled

    if demanded := plan.demanded_among(members):
        yield Step(plan.start_of(finding), lambda memory: memory.demand(demanded, name))
    yield Step(plan.start_of(finding) + plan.all_settled(members), fire)
