"""Compiles an expression to a function of the working memory, in three-valued logic."""

from collections.abc import Callable, Sequence
from math import isfinite
from operator import itemgetter

from epicrisis.engine.arithmetic import STRICT, why_undefined
from epicrisis.engine.memory import Memory
from epicrisis.engine.outcome import DECIDED, NOT_APPLICABLE, UNKNOWN, Outcome, blocked_by, firmest, missing_of
from epicrisis.engine.series import SERIES_FUNCTIONS, elementwise
from epicrisis.language.expressions import Constant, Expression, Name

Evaluator = Callable[[Memory], Outcome]


def evaluator(expression: Expression) -> Evaluator:
    if isinstance(expression, Name):
        return itemgetter(expression.name)
    if isinstance(expression, Constant):
        constant = Outcome(DECIDED, expression.value)
        return lambda _: constant
    operands = [evaluator(operand) for operand in expression.operands]
    match expression.operator:
        case "and" | "or":
            return _connective(operands, decisive=expression.operator == "or")
        case "if":
            return _conditional(*operands)
        case "known":
            return _known(*operands)
        case "applies":
            return _applies(*operands)
        case "first_known":
            return _first_known(operands)
        case "lowest_known" | "highest_known":
            sites = [operand.at if isinstance(operand, Name) else "" for operand in expression.operands]
            return _extreme_known(operands, sites, sign=1 if expression.operator == "lowest_known" else -1)
    function = STRICT[expression.operator]
    if expression.type.kind == "series" and expression.operator not in SERIES_FUNCTIONS:
        function = elementwise(function)
    return _strict(expression.operator, function, operands)


def _strict(operator: str, function: Callable[..., object], operands: Sequence[Evaluator]) -> Evaluator:
    def evaluate(memory: Memory) -> Outcome:
        outcomes = [operand(memory) for operand in operands]
        values = [outcome.value for outcome in outcomes]
        if None in values:
            return blocked_by(outcomes)
        return _applied(operator, function, missing_of(outcomes), *values)

    if len(operands) != 2:
        return evaluate
    first, second = operands

    def evaluate_pair(memory: Memory) -> Outcome:
        """Most operators take two operands, and this is twice as quick without the lists."""
        left, right = first(memory), second(memory)
        if left.value is None or right.value is None:
            return blocked_by((left, right))
        return _applied(operator, function, left.missing | right.missing, left.value, right.value)

    return evaluate_pair


def _applied(operator: str, function: Callable[..., object], missing: int, *values: object) -> Outcome:
    try:
        value = function(*values)
        if isinstance(value, float) and not isfinite(value):
            raise OverflowError
    except (ArithmeticError, ValueError) as error:
        return Outcome(NOT_APPLICABLE, None, missing, why_undefined(operator, error))
    return Outcome(DECIDED, value, missing)


def either(outcomes: Sequence[Outcome], decisive: bool, assumed: int) -> Outcome:
    """Kleene's `or` if true is the decisive value, and `and` if false is."""
    index = firmest(outcomes, decisive, assumed)
    if index is not None:
        return outcomes[index]
    missing = 0
    for outcome in outcomes:
        if outcome.status is not DECIDED:
            return blocked_by(outcomes)
        missing |= outcome.missing
    return Outcome(DECIDED, not decisive, missing)


def _connective(operands: Sequence[Evaluator], decisive: bool) -> Evaluator:
    def evaluate(memory: Memory) -> Outcome:
        outcomes = []
        for operand in operands:
            outcome = operand(memory)
            if outcome.value is decisive and not outcome.missing & ~memory.assumed:
                return outcome
            outcomes.append(outcome)
        return either(outcomes, decisive, memory.assumed)

    return evaluate


def _conditional(condition: Evaluator, then: Evaluator, otherwise: Evaluator) -> Evaluator:
    def evaluate(memory: Memory) -> Outcome:
        test = condition(memory)
        if test.status is NOT_APPLICABLE:
            return test
        if test.status is UNKNOWN:
            return blocked_by([test, then(memory), otherwise(memory)])
        return (then if test.value else otherwise)(memory).also_missing(test.missing)

    return evaluate


def _known(operand: Evaluator) -> Evaluator:
    def evaluate(memory: Memory) -> Outcome:
        outcome = operand(memory)
        if outcome.status is NOT_APPLICABLE:
            return outcome
        return Outcome(DECIDED, outcome.status is DECIDED, outcome.missing)

    return evaluate


def _applies(operand: Evaluator) -> Evaluator:
    def evaluate(memory: Memory) -> Outcome:
        outcome = operand(memory)
        if outcome.may_not_apply:
            return Outcome(UNKNOWN, None, outcome.missing, blocking=outcome.blocking)
        return Outcome(DECIDED, outcome.status is not NOT_APPLICABLE, outcome.missing)

    return evaluate


def _first_known(operands: Sequence[Evaluator]) -> Evaluator:
    def evaluate(memory: Memory) -> Outcome:
        passed: list[Outcome] = []
        for operand in operands:
            outcome = operand(memory)
            if outcome.status is not UNKNOWN:
                return outcome.also_missing(missing_of(passed))
            passed.append(outcome)
        return blocked_by(passed)

    return evaluate


def _extreme_known(operands: Sequence[Evaluator], sites: Sequence[str], sign: int) -> Evaluator:
    def evaluate(memory: Memory) -> Outcome:
        outcomes = [operand(memory) for operand in operands]
        best, site = None, ""
        for outcome, at in zip(outcomes, sites, strict=True):
            if outcome.status is NOT_APPLICABLE:
                return outcome
            if outcome.status is DECIDED and (best is None or sign * outcome.value < sign * best):
                best, site = outcome.value, at or outcome.detail
        return blocked_by(outcomes) if best is None else Outcome(DECIDED, best, missing_of(outcomes), site)

    return evaluate
