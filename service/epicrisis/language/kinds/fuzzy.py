"""`fuzzy`: the class with the largest degree of membership."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, ClassVar

from pydantic import Field, field_validator

from epicrisis.language.expressions import Expression
from epicrisis.language.kinds.base import Checked, FindingSpec, ranks_all
from epicrisis.language.schema import Number, Spec
from epicrisis.language.scope import Scope
from epicrisis.language.source import Node
from epicrisis.language.types import Type

Points = tuple[tuple[Number, Annotated[float, Field(ge=0, le=1)]], ...]


@dataclass(frozen=True)
class Membership:
    """Straight lines through the points, level beyond the first and the last."""

    name: str
    over: Expression
    points: Points


@dataclass(frozen=True)
class Fuzzy:
    kind: ClassVar[str] = "fuzzy"
    classes: tuple[Membership, ...]  # the winner of a tie first


class MembershipSpec(Spec):
    over: str
    points: Points

    @field_validator("points")
    @classmethod
    def _run_left_to_right(cls, points: Points) -> Points:
        if len(points) < 2 or any(left >= right for (left, _), (right, _) in pairwise(points)):
            raise ValueError("should be two or more [value, degree] pairs, each value above the one before")
        return points


class FuzzySpec(FindingSpec):
    fuzzy: dict[str, MembershipSpec]
    priority: tuple[str, ...] = ()

    def check(self, node: Node, scope: Scope) -> Checked | None:
        names = tuple(self.fuzzy)
        classes = [
            Membership(name, over, spec.points)
            for name, spec in self.fuzzy.items()
            if (over := scope.expression(node["fuzzy"][name]["over"], "a number"))
        ]
        if self.priority and ranks_all(node["priority"], list(self.priority), names, names, scope):
            classes.sort(key=lambda each: self.priority.index(each.name))
        return Checked(Fuzzy(tuple(classes)), Type("choice", choices=names))
