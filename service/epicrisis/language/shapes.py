"""The reference shapes of a class in a two-dimensional space."""

from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import Field, model_validator

from epicrisis.language.schema import Spec

MAX_CORNERS = 500

Coordinate = Annotated[float, Field(ge=-1e12, le=1e12)]
Point = tuple[Coordinate, Coordinate]


@dataclass(frozen=True)
class Line:
    """Through both points, and without end."""

    through: tuple[Point, Point]


@dataclass(frozen=True)
class Path:
    """One point, or straight pieces through several."""

    corners: tuple[Point, ...]


@dataclass(frozen=True)
class Polygon:
    corners: tuple[Point, ...]


class Circle(Spec):
    centre: Point
    radius: Annotated[Coordinate, Field(gt=0)]


Shape = Line | Path | Polygon | Circle


class ShapeSpec(Spec):
    point: Point | None = None
    line: tuple[Point, Point] | None = None
    polyline: Annotated[tuple[Point, ...], Field(min_length=2, max_length=MAX_CORNERS)] = ()
    circle: Circle | None = None
    rectangle: tuple[Point, Point] | None = None
    polygon: Annotated[tuple[Point, ...], Field(min_length=3, max_length=MAX_CORNERS)] = ()

    @model_validator(mode="after")
    def _is_one_shape(self) -> Self:
        if len(self.model_fields_set) != 1:
            raise ValueError("should be a list of shapes, each one point, line, polyline, circle, rectangle or polygon")
        if self.line and self.line[0] == self.line[1]:
            raise ValueError("has a line whose two points are the same")
        return self

    @property
    def shape(self) -> Shape:
        if self.rectangle:
            (left, bottom), (right, top) = self.rectangle
            return Polygon(((left, bottom), (right, bottom), (right, top), (left, top)))
        if self.line:
            return Line(self.line)
        if self.polygon:
            return Polygon(self.polygon)
        return self.circle or Path((self.point,) if self.point else self.polyline)
