"""`classify`: one firing picks the band."""

from collections.abc import Iterator

from epicrisis.engine.evaluate import evaluator
from epicrisis.engine.explain import limit, measured, stated
from epicrisis.engine.memory import Facts, Memory, Step
from epicrisis.engine.outcome import DECIDED, Outcome
from epicrisis.engine.plan import Plan
from epicrisis.language.kinds.classify import Classify
from epicrisis.language.pack import Finding


def steps(finding: Finding[Classify], plan: Plan) -> Iterator[Step]:
    name, measure, bands = finding.name, finding.body.measure, finding.body.bands
    evaluate, describe = evaluator(measure), measured(measure)
    limits = {band.name: [bound.limit for bound in band.bounds] for band in bands}
    wordings = {
        band.name: " and ".join(f"{b.words} {limit(b.limit, b.numeral, measure.type.unit)}" for b in band.bounds)
        for band in bands
    }

    def fire(memory: Memory) -> Facts:
        outcome = evaluate(memory)
        if outcome.status is not DECIDED:
            return memory.settle(name, outcome)
        band = next((band.name for band in bands if band.holds(outcome.value)), None)
        clauses: list[str] = []
        if band is None:  # the loader leaves no gap wider than arithmetic noise
            return memory.rule_out(name, f"{describe(memory, (), clauses)}, is in no band", outcome.missing)
        text = f"{describe(memory, limits[band], clauses)}, is {wordings[band]}"
        return memory.settle(name, Outcome(DECIDED, band, outcome.missing), stated([text, *clauses]))

    yield Step(plan.start_of(finding) + plan.waits_for(measure), fire)
