"""`formula`: one firing works it out."""

from collections.abc import Iterator

from epicrisis.engine.evaluate import evaluator
from epicrisis.engine.explain import grounds, joined, passed_on, pieces
from epicrisis.engine.memory import Facts, Memory, Reason, Step
from epicrisis.engine.outcome import DECIDED
from epicrisis.engine.plan import Plan
from epicrisis.engine.templates import assembled, literal, value_of
from epicrisis.language.kinds.formula import Formula
from epicrisis.language.pack import Finding, Input
from epicrisis.wording import sentence


def steps(finding: Finding[Formula], plan: Plan) -> Iterator[Step]:
    name, subject, expression = finding.name, finding.subject, finding.body.expression
    evaluate = evaluator(expression)
    # A formula that only passes on a model's answer, or an assumed value, must not hide where that came from.
    telling = {used for used in finding.uses if isinstance(each := plan.pack[used], Input) or each.model_behind}
    picked = passed_on(expression) if telling and subject.type.numeric else None

    if subject.type.kind == "boolean":
        why = grounds(expression)

        def explain(memory: Memory) -> str:
            memory.clauses[name] = clauses = [*dict.fromkeys(why(memory))]
            return sentence(joined(clauses))

    else:
        how = assembled([f"{literal(subject.label)} is {value_of(name)}: ", *pieces(expression)])

        def explain(memory: Memory) -> str:
            clauses: list[str] = []
            text = sentence(how(memory, clauses))
            return f"{text} {sentence(joined(clauses))}" if clauses else text

    def fire(memory: Memory) -> Facts:
        outcome = evaluate(memory)
        settled = memory.settle(name, outcome)
        if outcome.status is DECIDED:
            passed = picked and (source := picked(memory)) in telling and memory.reasons.get(source)
            memory.reasons[name] = passed or Reason(explain(memory))
        return settled

    yield Step(f"work out {name}", plan.start_of(finding) + plan.waits_for(expression), fire)
