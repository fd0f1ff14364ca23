"""`ensemble`: one firing adds up the weighted members, all of them or none."""

from collections.abc import Iterator
from math import fsum

from epicrisis.engine.drivers import Drivers, combined, in_words
from epicrisis.engine.memory import NO_REASON, Facts, Memory, Reason, Step
from epicrisis.engine.outcome import DECIDED, Outcome, blocked_by, missing_of
from epicrisis.engine.plan import Plan
from epicrisis.language.kinds.ensemble import Ensemble
from epicrisis.language.pack import Finding
from epicrisis.wording import number, sentence, shown


def steps(finding: Finding[Ensemble], plan: Plan) -> Iterator[Step]:
    name, body, unit = finding.name, finding.body, finding.subject.type.unit
    members = [member.name for member in body.members]
    terms = [f"{number(weight)} × {each.bare_label}" for weight, each in zip(body.weights, body.members, strict=True)]
    performance = body.card.performance if body.card else ""

    def drivers_in(memory: Memory) -> Drivers | None:
        """Only if every member is a model, since the contributions must add up."""
        found = [drivers for member in members if (drivers := memory.reasons.get(member, NO_REASON).drivers)]
        return combined(zip(body.weights, found, strict=True)) if len(found) == len(members) else None

    def fire(memory: Memory) -> Facts:
        scores = [memory[member] for member in members]
        if any(score.status is not DECIDED for score in scores):
            return memory.settle(name, blocked_by(scores))
        value = fsum(weight * score.value for weight, score in zip(body.weights, scores, strict=True))
        told = " + ".join(f"{term} ({shown(score.value, unit)})" for term, score in zip(terms, scores, strict=True))
        caveats, drivers = memory.caveats_of(members), drivers_in(memory) if memory.wants_drivers else None
        parts = [sentence(f"{finding.subject.label} is {shown(value, unit)}: {told}"), *caveats]
        parts += [in_words(drivers, unit)] if drivers else []
        reason = Reason(" ".join([*parts, performance]).rstrip(), drivers=drivers, caveats=caveats)
        return memory.settle(name, Outcome(DECIDED, value, missing_of(scores)), reason)

    if demanded := plan.demanded_among(members):
        yield Step(f"ask the members of {name}", plan.start_of(finding), lambda memory: memory.demand(demanded, name))
    yield Step(f"combine the members of {name}", plan.start_of(finding) + plan.all_settled(members), fire)
