"""Turns a pack into steps: one for each assumption and condition, and those of each finding's kind."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from epicrisis.engine.evaluate import evaluator
from epicrisis.engine.explain import grounds, joined, passed_on
from epicrisis.engine.kinds import STEPS
from epicrisis.engine.memory import Facts, Memory, Step
from epicrisis.engine.outcome import DECIDED, NOT_APPLICABLE, UNKNOWN, Outcome
from epicrisis.engine.plan import Plan
from epicrisis.language.expressions import Constant, Expression
from epicrisis.language.kinds.formula import Formula
from epicrisis.language.pack import Assumption, Body, Finding, Input
from epicrisis.language.types import BOOLEAN

_ALWAYS = Constant(True, BOOLEAN, "true")
_WORKED_OUT = "all that follows from the inputs by formulas is worked out"


def compile_steps(plan: Plan) -> Iterator[Step]:
    """Assumptions and formulas that wait for no rule, band or model share the first firing, as they choose nothing."""
    first: dict[str, Callable[[Memory], Facts]] = {}
    others: list[Step] = []
    for name, step in _steps(plan):
        if name and all(fact in first for fact in step.needs):
            first[name] = step.fire
        else:
            others.append(step)

    def work_out(memory: Memory) -> Facts:
        for fire in first.values():
            fire(memory)
        return (_WORKED_OUT,)

    yield Step("work out what follows from the inputs", (), work_out)
    for step in others:
        yield replace(step, needs=tuple(_WORKED_OUT if fact in first else fact for fact in step.needs))


def _steps(plan: Plan) -> Iterator[tuple[str, Step]]:
    """Each step, with its name if it is an assumption's or a formula's."""
    # Findings with the same condition share its test, unless one waits to be demanded.
    gated: dict[tuple[Expression, Facts], list[Finding[Body]]] = {}
    for name in plan.pack.order:
        definition = plan.pack[name]
        if isinstance(definition, Input):
            if definition.assumption:
                yield name, _assume(name, definition.assumption, plan)
        elif name not in plan.withheld:
            if definition.applies_when:
                gated.setdefault((definition.applies_when, plan.demand_for(definition)), []).append(definition)
            for step in STEPS[definition.body.kind](definition, plan):
                yield name if isinstance(definition.body, Formula) else "", step
    for (condition, demand), findings in gated.items():
        yield "", _gate(findings, condition, demand, plan)


def _assume(name: str, assumption: Assumption, plan: Plan) -> Step:
    when = assumption.when or _ALWAYS
    holds, assumed, bit, done = evaluator(when), evaluator(assumption.value), plan.bits[name], (name,)
    origin = passed_on(assumption.value)

    def fire(memory: Memory) -> Facts:
        if memory[name].status is DECIDED:
            return done
        condition = holds(memory)
        stand_in = assumed(memory) if condition.value else condition
        missing = bit | condition.missing | stand_in.missing
        if condition.value and stand_in.status is DECIDED:
            memory.assumed |= bit
            memory.hold(name, Outcome(DECIDED, stand_in.value, missing))
            if (source := origin(memory)) in memory.reasons:
                memory.reasons[name] = memory.reasons[source]
        elif condition.value and stand_in.status is NOT_APPLICABLE:
            memory[name] = stand_in.also_missing(missing)
        else:
            memory[name] = Outcome(UNKNOWN, None, missing, blocking=bit | stand_in.blocking)
        return done

    return Step(f"assume {name}", plan.waits_for(when, assumption.value), fire)


def _gate(findings: list[Finding[Body]], condition: Expression, demand: Facts, plan: Plan) -> Step:
    names = tuple(finding.name for finding in findings)
    applying = tuple(fact for finding in findings for fact in plan.start_of(finding))
    holds, why = evaluator(condition), grounds(condition)

    def fire(memory: Memory) -> Facts:
        outcome = holds(memory)
        missing = outcome.missing | memory.basis.get(names[0], 0)
        if outcome.value:
            if missing:
                memory.basis.update(dict.fromkeys(names, missing))
            return applying
        if outcome.status is UNKNOWN:
            outcome = Outcome(UNKNOWN, None, missing, blocking=outcome.blocking, may_not_apply=True)
        else:
            detail = joined(why(memory)) if outcome.status is DECIDED else outcome.detail
            outcome = Outcome(NOT_APPLICABLE, None, missing, detail)
        memory.update(dict.fromkeys(names, outcome))
        return names

    return Step(f"test whether {names[0]} applies", demand + plan.waits_for(condition), fire)
