"""`formula`: the value of an expression."""

from dataclasses import dataclass
from typing import ClassVar

from epicrisis.language.expressions import Expression
from epicrisis.language.kinds.base import Checked, FindingSpec
from epicrisis.language.scope import Scope
from epicrisis.language.source import Node


@dataclass(frozen=True)
class Formula:
    kind: ClassVar[str] = "formula"
    expression: Expression


class FormulaSpec(FindingSpec):
    formula: str

    def check(self, node: Node, scope: Scope) -> Checked | None:
        expression = scope.expression(node["formula"])
        value_type = expression and scope.union([expression.type], node["formula"].span)
        return Checked(Formula(expression), value_type) if expression and value_type else None
