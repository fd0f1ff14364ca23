"""Turns a pack into steps: one for each assumption and condition, and those of each finding's kind."""

from collections.abc import Iterator

from epicrisis.engine.evaluate import evaluator
from epicrisis.engine.explain import grounds, joined
from epicrisis.engine.kinds import STEPS
from epicrisis.engine.memory import Facts, Memory, Step, settled
from epicrisis.engine.outcome import DECIDED, UNKNOWN, Outcome
from epicrisis.engine.plan import Plan
from epicrisis.language.expressions import Constant, Expression
from epicrisis.language.pack import Assumption, Body, Finding, Input
from epicrisis.language.types import BOOLEAN

_ALWAYS = Constant(True, BOOLEAN, "true")


def compile_steps(plan: Plan) -> Iterator[Step]:
    for name in plan.pack.order:
        definition = plan.pack[name]
        if isinstance(definition, Input):
            if definition.assumption:
                yield _assume(name, definition.assumption, plan)
        elif name not in plan.withheld:
            if definition.applies_when:
                yield _gate(definition, definition.applies_when, plan)
            yield from STEPS[definition.body.kind](definition, plan)


def _assume(name: str, assumption: Assumption, plan: Plan) -> Step:
    when = assumption.when or _ALWAYS
    holds, assumed, bit, done = evaluator(when), evaluator(assumption.value), plan.bits[name], (settled(name),)

    def fire(memory: Memory) -> Facts:
        if memory[name].status is DECIDED:
            return done
        condition = holds(memory)
        stand_in = assumed(memory) if condition.value else condition
        missing = bit | condition.missing | stand_in.missing
        if condition.value and stand_in.status is DECIDED:
            memory.assumed |= bit
            memory[name] = Outcome(DECIDED, stand_in.value, missing)
        else:
            memory[name] = Outcome(UNKNOWN, None, missing, blocking=bit | stand_in.blocking)
        return done

    return Step(f"assume {name}", plan.waits_for(when, assumption.value), fire)


def _gate(finding: Finding[Body], condition: Expression, plan: Plan) -> Step:
    name, applies = finding.name, plan.start_of(finding)
    holds, why = evaluator(condition), grounds(condition)

    def fire(memory: Memory) -> Facts:
        outcome = holds(memory)
        if outcome.value:
            memory.basis[name] = memory.basis.get(name, 0) | outcome.missing
            return applies
        if outcome.status is DECIDED:
            return memory.rule_out(name, joined(why(memory)), outcome.missing)
        if outcome.status is UNKNOWN:
            outcome = Outcome(UNKNOWN, None, outcome.missing, blocking=outcome.blocking, may_not_apply=True)
        return memory.settle(name, outcome)

    return Step(f"test whether {name} applies", plan.demand_for(finding) + plan.waits_for(condition), fire)
