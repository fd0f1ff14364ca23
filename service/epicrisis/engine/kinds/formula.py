"""`formula`: one firing works it out."""

from collections.abc import Callable, Iterator

from epicrisis.engine.evaluate import evaluator
from epicrisis.engine.explain import grounds, passed_on, pieces, stated
from epicrisis.engine.memory import Facts, Memory, Step
from epicrisis.engine.plan import Plan
from epicrisis.engine.templates import assembled, literal, value_of
from epicrisis.language.kinds.formula import Formula
from epicrisis.language.pack import Finding, Input
from epicrisis.wording import sentence


def steps(finding: Finding[Formula], plan: Plan) -> Iterator[Step]:
    fire = _condition(finding) if finding.subject.type.kind == "boolean" else _value(finding, plan)
    needs = plan.start_of(finding) + plan.waits_for(finding.body.expression)
    yield Step(needs, fire, leads_to=(finding.name,))


def _condition(finding: Finding[Formula]) -> Callable[[Memory], Facts]:
    name, evaluate, why = finding.name, evaluator(finding.body.expression), grounds(finding.body.expression)

    def fire(memory: Memory) -> Facts:
        outcome = evaluate(memory)
        if outcome.value is None:
            return memory.settle(name, outcome)
        memory.clauses[name] = clauses = [*dict.fromkeys(why(memory))]
        return memory.settle(name, outcome, stated(clauses))

    return fire


def _value(finding: Finding[Formula], plan: Plan) -> Callable[[Memory], Facts]:
    name, subject, expression = finding.name, finding.subject, finding.body.expression
    evaluate = evaluator(expression)
    how = assembled([f"{literal(subject.label)} is {value_of(name)}: ", *pieces(expression)])
    # A formula that only passes on a model's answer, or an assumed value, must not hide where that came from.
    telling = {
        used
        for used in finding.uses
        if (each.assumption if isinstance(each := plan.pack[used], Input) else each.model_behind)
    }
    picked = passed_on(expression) if telling and subject.type.numeric else None

    def fire(memory: Memory) -> Facts:
        outcome = evaluate(memory)
        settled = memory.settle(name, outcome)
        if outcome.value is None:
            return settled
        if picked and (source := picked(memory)) in telling and source in memory.reasons:
            memory.retell(name, source)
        else:
            clauses: list[str] = []
            text = sentence(how(memory, clauses))
            memory.reasons[name] = f"{text} {stated(clauses)}" if clauses else text
        return settled

    return fire
