"""`ensemble`: one firing adds up the weighted members, all of them or none."""

from collections.abc import Iterator
from math import fsum

from epicrisis.engine.memory import Facts, Memory, Reason, Step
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

    def fire(memory: Memory) -> Facts:
        scores = [memory[member] for member in members]
        if any(score.status is not DECIDED for score in scores):
            return memory.settle(name, blocked_by(scores))
        value = fsum(weight * score.value for weight, score in zip(body.weights, scores, strict=True))
        told = " + ".join(f"{term} ({shown(score.value, unit)})" for term, score in zip(terms, scores, strict=True))
        caveats = memory.caveats_of(members)
        text = " ".join([sentence(f"{finding.subject.label} is {shown(value, unit)}: {told}"), *caveats, performance])
        return memory.settle(name, Outcome(DECIDED, value, missing_of(scores)), Reason(text.rstrip(), caveats=caveats))

    if demanded := plan.demanded_among(members):
        yield Step(f"ask the members of {name}", plan.start_of(finding), lambda memory: memory.demand(demanded, name))
    yield Step(f"combine the members of {name}", plan.start_of(finding) + plan.all_settled(members), fire)
