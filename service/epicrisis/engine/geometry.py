"""The distance from a patient to a reference shape. Inside a closed shape it is zero."""

from collections.abc import Sequence
from itertools import pairwise
from math import dist, hypot

from epicrisis.language.shapes import Circle, Line, Path, Point, Shape


def distance(point: Point, shape: Shape) -> float:
    if isinstance(shape, Circle):
        return max(0.0, dist(point, shape.centre) - shape.radius)
    if isinstance(shape, Line):
        return abs(_along_and_across(point, *shape.through)[1])
    if isinstance(shape, Path):
        return _to_path(point, shape.corners)
    outline = (*shape.corners, shape.corners[0])
    return 0.0 if _encloses(outline, point) else _to_path(point, outline)


def _along_and_across(point: Point, start: Point, end: Point) -> tuple[float, float]:
    """The point's place, measured from `start` towards `end` and at right angles to that."""
    length = dist(start, end)
    cosine, sine = (end[0] - start[0]) / length, (end[1] - start[1]) / length
    x, y = point[0] - start[0], point[1] - start[1]
    return x * cosine + y * sine, y * cosine - x * sine


def _to_path(point: Point, corners: Sequence[Point]) -> float:
    nearest = dist(point, corners[0])
    for start, end in pairwise(corners):
        if start != end:
            along, across = _along_and_across(point, start, end)
            nearest = min(nearest, hypot(max(0.0, -along, along - dist(start, end)), across))
    return nearest


def _encloses(outline: Sequence[Point], point: Point) -> bool:
    """A ray from inside crosses the outline an odd number of times."""
    x, y = point
    crossings = sum(
        (y1 > y) != (y2 > y) and x < x1 + (y - y1) / (y2 - y1) * (x2 - x1) for (x1, y1), (x2, y2) in pairwise(outline)
    )
    return crossings % 2 == 1
