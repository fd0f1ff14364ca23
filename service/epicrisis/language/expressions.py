"""A checked expression: a tree of constants, names and operators, each with its type."""

from dataclasses import dataclass

from epicrisis.language.types import Scalar, Type
from epicrisis.wording import capitalised


@dataclass(frozen=True)
class Name:
    """An input or a finding, with the words that reasons use for it."""

    name: str
    type: Type
    label: str
    at: str = ""
    if_true: str = ""
    if_false: str = ""

    @property
    def bare_label(self) -> str:
        return self.label.removeprefix("the ")

    @property
    def title(self) -> str:
        return capitalised(self.bare_label)


@dataclass(frozen=True)
class Constant:
    value: Scalar
    type: Type
    text: str


@dataclass(frozen=True)
class Operation:
    """An operator or a function, applied. The operands of "if" are the condition and its two branches."""

    operator: str
    operands: "tuple[Expression, ...]"
    type: Type


Expression = Name | Constant | Operation


def names_in(*expressions: Expression) -> tuple[str, ...]:
    names: list[str] = []
    for expression in expressions:
        if isinstance(expression, Name):
            names.append(expression.name)
        elif isinstance(expression, Operation):
            names += names_in(*expression.operands)
    return tuple(dict.fromkeys(names))
