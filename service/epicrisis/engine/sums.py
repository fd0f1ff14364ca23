"""Sums and products of named numbers, worked out on bare floats.

Most equations are of this form. Nothing in one can be undefined, and an overflow anywhere reaches the result, so it
needs none of the checks that other arithmetic has at each step.
"""

from collections.abc import Callable

from epicrisis.engine.memory import Memory
from epicrisis.language.expressions import Constant, Expression, Name, Operation
from epicrisis.precision import NOISE

Sum = Callable[[Memory], float]


def plain_sum(expression: Expression) -> Sum | None:
    """None for any other form. The function needs every name in the expression to be decided."""
    match expression:
        case _ if not expression.type.numeric:
            return None
        case Constant(float() as number):
            return lambda _: number
        case Name(name):
            return lambda memory: memory[name].value
        case Operation("*", (Constant(float() as factor), Name(name))):
            return lambda memory: factor * memory[name].value
        case Operation("/", (dividend, Constant(float() as divisor))) if abs(divisor) > NOISE:
            return _combined("/", plain_sum(dividend), lambda _: divisor)
        case Operation("+" | "-" | "*" as symbol, (first, second)):
            return _combined(symbol, plain_sum(first), plain_sum(second))
    return None


def _combined(symbol: str, left: Sum | None, right: Sum | None) -> Sum | None:
    if left is None or right is None:
        return None
    operators: dict[str, Sum] = {
        "+": lambda memory: left(memory) + right(memory),
        "-": lambda memory: left(memory) - right(memory),
        "*": lambda memory: left(memory) * right(memory),
        "/": lambda memory: left(memory) / right(memory),
    }
    return operators[symbol]
