"""The operators and functions that need all their operands to be known."""

import math
import operator
from collections.abc import Callable, Sequence
from statistics import NormalDist, fmean
from typing import Any

from epicrisis.engine.pulse import UndefinedError
from epicrisis.engine.series import SERIES_FUNCTIONS
from epicrisis.precision import DECIMALS, NOISE


def _over_numbers(function: Callable[[Sequence[float]], float]) -> Callable[..., float]:
    """Let it take several numbers, or one series."""
    return lambda *values: function(values[0] if isinstance(values[0], tuple) else values)


def _equal(left: Any, right: Any) -> bool:
    return abs(left - right) <= NOISE if isinstance(left, float) else bool(left == right)


def _divide(left: float, right: float) -> float:
    if abs(right) <= NOISE:
        raise ZeroDivisionError
    return left / right


def _square_root(value: float) -> float:
    return math.sqrt(0 if -NOISE <= value < 0 else value)


STRICT: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "**": math.pow,
    "negate": operator.neg,
    "<": lambda left, right: left - right < -NOISE,
    "<=": lambda left, right: left - right <= NOISE,
    ">": lambda left, right: left - right > NOISE,
    ">=": lambda left, right: left - right >= -NOISE,
    "==": _equal,
    "!=": lambda left, right: not _equal(left, right),
    "not": operator.not_,
    "min": _over_numbers(min),
    "max": _over_numbers(max),
    "mean": _over_numbers(fmean),
    "count": lambda *conditions: float(sum(conditions)),
    "abs": abs,
    "floor": lambda value: float(math.floor(round(value, DECIMALS))),
    "exp": math.exp,
    "sqrt": _square_root,
    "ln": math.log,
    "normal_cdf": NormalDist().cdf,
    **SERIES_FUNCTIONS,
}


def why_undefined(operator_name: str, error: Exception) -> str:
    if isinstance(error, UndefinedError):
        return str(error)
    if isinstance(error, ZeroDivisionError):
        return "the calculation divides by zero"
    if isinstance(error, OverflowError | FloatingPointError):
        return "the calculation gives a number too large to hold"
    return f"the calculation takes `{operator_name}` of a number for which it is undefined"
