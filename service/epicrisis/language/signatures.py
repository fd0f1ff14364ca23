"""What each operator and function takes, and the type that it gives.

A result's range is worked out too, so that bands need cover only the values that can occur.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from epicrisis.language.problems import Code
from epicrisis.language.types import BOOLEAN, NUMBER, Kind, MismatchError, Type, common_unit, union
from epicrisis.wording import listing, suggestion

Types = Sequence[Type]


@dataclass(frozen=True)
class Signature:
    result: Callable[[Types], Type]
    count: int | None = None  # of operands; None for one or more


def _numbers(types: Types) -> Types:
    for each in types:
        if not each.numeric:
            advice = "`count(a, b)` counts the conditions that hold" if each.kind == "boolean" else ""
            raise MismatchError(Code.TYPE_CLASH, f"this needs numbers, but is given {each}", advice)
    return types


def _kind(types: Types) -> Kind:
    return "integer" if all(each.kind == "integer" for each in types) else "number"


def _add(types: Types) -> Type:
    _numbers(types)
    return Type(_kind(types), common_unit(types), sum(t.low for t in types), sum(t.high for t in types))


def _negate(types: Types) -> Type:
    (operand,) = _numbers(types)
    return replace(operand, low=-operand.high, high=-operand.low)


def _multiply(types: Types) -> Type:
    left, right = _numbers(types)
    corners = [a * b if a and b else 0.0 for a in (left.low, left.high) for b in (right.low, right.high)]
    return Type(_kind(types), low=min(corners), high=max(corners))


def _divide(types: Types) -> Type:
    left, right = _numbers(types)
    if right.low <= 0 <= right.high:
        return NUMBER
    return _multiply([left, Type("number", low=1 / right.high, high=1 / right.low)])


def _absolute(types: Types) -> Type:
    (operand,) = _numbers(types)
    return replace(operand, low=max(0.0, operand.low, -operand.high), high=max(-operand.low, operand.high))


def _floor(types: Types) -> Type:
    (operand,) = _numbers(types)
    return replace(operand, kind="integer", low=operand.low // 1 if math.isfinite(operand.low) else -math.inf)


def _number_from(low: float) -> Callable[[Types], Type]:
    def result(types: Types) -> Type:
        _numbers(types)
        return Type("number", low=low)

    return result


def _one_of(types: Types) -> Type:
    """Any one of several numbers, or of the numbers in one series."""
    first = types[0]
    if len(types) == 1 and first.kind == "series":
        return Type("number", first.unit, first.low, first.high)
    return union(_numbers(types))


def _extreme(pick: Callable[[list[float]], float]) -> Callable[[Types], Type]:
    return lambda types: replace(_one_of(types), low=pick([t.low for t in types]), high=pick([t.high for t in types]))


def _conditions(types: Types) -> Type:
    for each in types:
        if each.kind != "boolean":
            raise MismatchError(Code.TYPE_CLASH, f"this needs true or false, but is given {each}", "compare it first")
    return BOOLEAN


def _count(types: Types) -> Type:
    _conditions(types)
    return Type("integer", low=0, high=len(types))


def _conditional(types: Types) -> Type:
    _conditions(types[:1])
    return union(types[1:])


def _order(types: Types) -> Type:
    common_unit(_numbers(types))
    return BOOLEAN


def _equality(types: Types) -> Type:
    if union(types).kind == "choice":
        fewer, more = sorted((each.choices for each in reversed(types)), key=len)
        if set(fewer).isdisjoint(more):
            advice = suggestion(fewer[0], more) or f"it can be {listing(more, 'or')}"
            raise MismatchError(Code.UNKNOWN_CHOICE, f"`{fewer[0]}` is not one of the values here", advice)
    return BOOLEAN


FUNCTIONS = {
    "known": Signature(lambda _: BOOLEAN, 1),
    "applies": Signature(lambda _: BOOLEAN, 1),
    "first_known": Signature(union),
    "lowest_known": Signature(lambda types: union(_numbers(types))),
    "highest_known": Signature(lambda types: union(_numbers(types))),
    "min": Signature(_extreme(min)),
    "max": Signature(_extreme(max)),
    "mean": Signature(lambda types: replace(_one_of(types), kind="number")),
    "count": Signature(_count),
    "abs": Signature(_absolute, 1),
    "floor": Signature(_floor, 1),
    "exp": Signature(_number_from(0), 1),
    "sqrt": Signature(_number_from(0), 1),
    "ln": Signature(_number_from(-math.inf), 1),
}

OPERATORS = {
    "+": Signature(_add),
    "-": Signature(lambda types: _add([types[0], _negate(types[1:])])),
    "negate": Signature(_negate),
    "*": Signature(_multiply),
    "/": Signature(_divide),
    "**": Signature(_number_from(-math.inf)),
    **dict.fromkeys(("<", "<=", ">", ">="), Signature(_order)),
    **dict.fromkeys(("==", "!="), Signature(_equality)),
    **dict.fromkeys(("and", "or", "not"), Signature(_conditions)),
    "if": Signature(_conditional),
}
