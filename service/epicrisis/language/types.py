"""The values that an input, a finding or an expression can take."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from epicrisis.language.problems import Code
from epicrisis.language.units import same_unit

Kind = Literal["number", "integer", "boolean", "choice", "series"]
Scalar = float | bool | str
Value = Scalar | tuple[float, ...]

_DESCRIPTIONS = {
    "number": "a number",
    "integer": "a whole number",
    "boolean": "true or false",
    "choice": "a choice",
    "series": "a series",
}


@dataclass(frozen=True)
class Type:
    kind: Kind
    unit: str = ""
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()
    min_length: int = 0
    max_length: int = 0

    @property
    def numeric(self) -> bool:
        return self.kind in ("number", "integer")

    @property
    def measured(self) -> bool:
        """It has a range, as a condition and a choice do not."""
        return self.numeric or self.kind == "series"

    @property
    def width(self) -> int:
        """How many numbers it is to a model."""
        return self.max_length or 1

    def __str__(self) -> str:
        return _DESCRIPTIONS[self.kind]


BOOLEAN = Type("boolean")
NUMBER = Type("number")


class MismatchError(Exception):
    """Types do not fit together. Whoever catches it knows the place in the file."""

    def __init__(self, code: Code, message: str, advice: str = "") -> None:
        self.code = code
        self.message = message
        self.advice = advice


def type_of(value: Scalar) -> Type:
    if isinstance(value, bool):
        return BOOLEAN
    if isinstance(value, str):
        return Type("choice", choices=(value,))
    return Type("integer" if value.is_integer() else "number", low=value, high=value)


def common_unit(types: Sequence[Type]) -> str:
    """A value with no stated unit fits any."""
    first, *others = [each.unit for each in types if each.unit] or [""]
    for other in others:
        if not same_unit(first, other):
            advice = "if an equation does mix them, multiply each by its coefficient first"
            raise MismatchError(Code.UNIT_CLASH, f"this mixes the units `{first}` and `{other}`", advice)
    return first


def union(types: Sequence[Type]) -> Type:
    """The type of a value that may be any one of these."""
    first = types[0]
    for other in types:
        if other.kind != first.kind and not (other.numeric and first.numeric):
            raise MismatchError(Code.TYPE_CLASH, f"this mixes {first} with {other}")
    return Type(
        first.kind if all(each.kind == first.kind for each in types) else "number",
        common_unit(types),
        min(each.low for each in types),
        max(each.high for each in types),
        tuple(dict.fromkeys(choice for each in types for choice in each.choices)),
        min(each.min_length for each in types),
        max(each.max_length for each in types),
    )
