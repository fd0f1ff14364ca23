"""`cascade`: a firing for each stage reached. A stage that does not answer asks for the next one's model."""

from collections.abc import Iterator

from epicrisis.engine.drivers import in_words
from epicrisis.engine.explain import grounds, joined, limit, measured
from epicrisis.engine.memory import Facts, Memory, Step
from epicrisis.engine.outcome import DECIDED, UNKNOWN, Outcome, missing_of
from epicrisis.engine.plan import Plan
from epicrisis.language.kinds.cascade import Cascade
from epicrisis.language.pack import Finding
from epicrisis.precision import compare
from epicrisis.wording import number


def steps(finding: Finding[Cascade], plan: Plan) -> Iterator[Step]:
    yield Step(plan.start_of(finding), lambda memory: _reach(0, finding, plan, memory))
    for index in range(len(finding.body.stages)):
        yield _stage(index, finding, plan)


def _reached(index: int, name: str) -> str:
    return f"stage {index + 1} of {name} is reached"


def _reach(index: int, finding: Finding[Cascade], plan: Plan, memory: Memory) -> Facts:
    asked = plan.demanded_among([finding.body.stages[index].ask.name])
    return (_reached(index, finding.name), *memory.demand(asked, finding.name))


def _stage(index: int, finding: Finding[Cascade], plan: Plan) -> Step:
    name, otherwise = finding.name, finding.body.otherwise
    stage, *later = finding.body.stages[index:]
    later_reads = [read for each in later for read in plan.ready_without_demand(each.ask.name)]
    answers = [stage.then, *(each.then for each in later), *([] if otherwise is None else [otherwise])]
    threshold = limit(stage.threshold, number(stage.threshold), stage.ask.type.unit)
    describe, why = measured(stage.ask), grounds(stage.ask)

    def judge(memory: Memory, score: float | bool) -> tuple[bool, str]:
        if isinstance(score, bool):
            return score, joined(why(memory))
        passes = compare(score, stage.threshold) > 0
        return passes, f"{describe(memory, [stage.threshold], [])}, is {'above' if passes else 'at most'} {threshold}"

    def fire(memory: Memory) -> Facts:
        asked, trail = memory[stage.ask.name], memory.trails.setdefault(name, [])
        if asked.status is not DECIDED:
            waiting = missing_of(memory[read] for read in later_reads) if asked.status is UNKNOWN else 0
            memory.possible[name] = tuple(dict.fromkeys(answers))
            return memory.settle(name, asked.also_missing(waiting), " ".join(trail))
        passes, told = judge(memory, asked.value)
        trail += [f"Stage {index + 1}: {told}.", *(c for c in memory.caveats_of([stage.ask.name]) if c not in trail)]
        memory.basis[name] = memory.basis.get(name, 0) | asked.missing
        if passes and (drivers := memory.drivers.get(stage.ask.name)):
            trail.append(in_words(drivers, stage.ask.type.unit))
        if passes:
            memory.answered_by[name] = index
            return memory.settle(name, Outcome(DECIDED, stage.then), " ".join(trail))
        if later:
            return _reach(index + 1, finding, plan, memory)
        if otherwise is None:
            return memory.rule_out(name, "no stage answered", 0, " ".join(trail))
        return memory.settle(name, Outcome(DECIDED, otherwise), " ".join([*trail, "No stage answered."]))

    needs = (_reached(index, name), *plan.all_settled([stage.ask.name, *later_reads]))
    return Step(needs, fire)
