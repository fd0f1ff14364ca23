"""`formula`: one firing works it out."""

from collections.abc import Iterator

from epicrisis.engine.evaluate import evaluator
from epicrisis.engine.explain import grounds, joined, passed_on, working
from epicrisis.engine.memory import Facts, Memory, Reason, Step
from epicrisis.engine.outcome import DECIDED
from epicrisis.engine.plan import Plan
from epicrisis.language.kinds.formula import Formula
from epicrisis.language.pack import Finding, Input
from epicrisis.wording import sentence, shown


def steps(finding: Finding[Formula], plan: Plan) -> Iterator[Step]:
    name, subject, expression = finding.name, finding.subject, finding.body.expression
    evaluate = evaluator(expression)
    # A formula that only passes on a model's answer, or an assumed value, must not hide where that came from.
    telling = {used for used in finding.uses if isinstance(each := plan.pack[used], Input) or each.model_behind}
    picked = passed_on(expression) if telling and subject.type.numeric else None

    if subject.type.kind == "boolean":
        why = grounds(expression)

        def explain(memory: Memory, value: object) -> str:
            memory.clauses[name] = clauses = list(dict.fromkeys(why(memory)))
            return sentence(joined(clauses))

    else:
        how = working(expression)

        def explain(memory: Memory, value: object) -> str:
            clauses: list[str] = []
            text = sentence(f"{subject.label} is {shown(value, subject.type.unit)}: {how(memory, clauses)}")
            return f"{text} {sentence(joined(clauses))}" if clauses else text

    def fire(memory: Memory) -> Facts:
        outcome = evaluate(memory)
        if outcome.status is not DECIDED:
            return memory.settle(name, outcome)
        if picked and (source := picked(memory)) in telling and source in memory.reasons:
            return memory.settle(name, outcome, memory.reasons[source])
        return memory.settle(name, outcome, Reason(explain(memory, outcome.value)))

    yield Step(f"work out {name}", plan.start_of(finding) + plan.waits_for(expression), fire)
