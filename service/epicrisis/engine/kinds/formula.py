"""`formula`: one firing works it out."""

from collections.abc import Iterator

from epicrisis.engine.evaluate import evaluator
from epicrisis.engine.explain import grounds, joined, passed_on, working
from epicrisis.engine.memory import Facts, Memory, Reason, Step
from epicrisis.engine.outcome import DECIDED
from epicrisis.engine.plan import Plan
from epicrisis.language.kinds.formula import Formula
from epicrisis.language.pack import Finding
from epicrisis.wording import sentence, shown


def steps(finding: Finding[Formula], plan: Plan) -> Iterator[Step]:
    name, subject, expression = finding.name, finding.subject, finding.body.expression
    evaluate = evaluator(expression)
    modelled = {used for used in finding.uses if used in plan.pack.findings and plan.pack.findings[used].model_behind}
    picked = passed_on(expression) if modelled and subject.type.numeric else None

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
        # A formula that only picks among models must not hide how sure the model is, or what drove it.
        if picked and (source := picked(memory)) in modelled:
            return memory.settle(name, outcome, memory.reasons[source])
        return memory.settle(name, outcome, Reason(explain(memory, outcome.value)))

    yield Step(f"work out {name}", plan.start_of(finding) + plan.waits_for(expression), fire)
