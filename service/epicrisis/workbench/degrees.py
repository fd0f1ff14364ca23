"""The engine's memberships, for thousands of positions at once. A property test holds the two equal."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import skfuzzy
from numpy.typing import NDArray

from epicrisis.language.curves import Curve, Gaussian, Polyline, Sigmoid
from epicrisis.language.kinds.fuzzy import FuzzyClass, Membership, Near, Over
from epicrisis.language.shapes import Circle, Line, Path, Point, Shape
from epicrisis.precision import DECIMALS, NOISE

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

NO_CLASS = -1

_TAIL = 30  # as in the engine


def degrees_at(classes: Sequence[FuzzyClass], positions: Floats) -> Floats:
    """`positions` has a row for each axis, and the result a row for each class."""
    degrees: Floats = np.array([np.minimum(each.trust, _degree(each.membership, positions)) for each in classes])
    return degrees.round(DECIMALS + 3)


def winners(degrees: Floats) -> Indices:
    """The index of each position's class. A tie goes to the first."""
    largest = degrees.max(axis=0)
    return np.where(largest > NOISE, (largest - degrees <= NOISE).argmax(axis=0), NO_CLASS)


def _degree(membership: Membership, positions: Floats) -> Floats:
    if isinstance(membership, Over):
        return _along(membership.curve, positions[membership.axis])
    if isinstance(membership, Near):
        distances = [_distance(positions[0], positions[1], shape) for shape in membership.shapes]
        return _along(membership.curve, np.min(distances, axis=0))
    pick = np.min if membership.how == "minimum" else np.max
    return np.asarray(pick([_degree(part, positions) for part in membership.parts], axis=0))


def _along(curve: Curve, values: Floats) -> Floats:
    if isinstance(curve, Gaussian):
        return np.asarray(skfuzzy.gaussmf(((values - curve.centre) / curve.width).clip(-_TAIL, _TAIL), 0, 1))
    if isinstance(curve, Sigmoid):
        return np.asarray(skfuzzy.sigmf(((values - curve.centre) * curve.slope).clip(-_TAIL, _TAIL), 0, 1))
    if isinstance(curve, Polyline):
        turns, degrees = np.array(curve.points).T
        return np.asarray(np.interp(values, turns, degrees))
    corners = np.unique(curve.corners)
    return np.asarray(np.interp(values, corners, skfuzzy.trapmf(corners, curve.corners)))


def _distance(x: Floats, y: Floats, shape: Shape) -> Floats:
    if isinstance(shape, Circle):
        return np.maximum(0, np.hypot(x - shape.centre[0], y - shape.centre[1]) - shape.radius)
    if isinstance(shape, Line):
        return np.sqrt(_squared_to_piece(x, y, *shape.through, endless=True))
    corners = (
        shape.corners if isinstance(shape, Path) and len(shape.corners) > 1 else (*shape.corners, shape.corners[0])
    )
    nearest, inside = np.full(len(x), np.inf), np.zeros(len(x), dtype=bool)
    for (x1, y1), (x2, y2) in pairwise(corners):
        nearest = np.minimum(nearest, _squared_to_piece(x, y, (x1, y1), (x2, y2)))
        if y1 != y2 and not isinstance(shape, Path):
            inside ^= ((y1 > y) != (y2 > y)) & (x < x1 + (y - y1) / (y2 - y1) * (x2 - x1))
    return np.where(inside, 0, np.sqrt(nearest))


def _squared_to_piece(x: Floats, y: Floats, start: Point, end: Point, endless: bool = False) -> Floats:
    x, y, run, rise = x - start[0], y - start[1], end[0] - start[0], end[1] - start[1]
    share = (x * run + y * rise) / (run * run + rise * rise or 1)
    share = share if endless else share.clip(0, 1)
    return np.square(x - share * run) + np.square(y - share * rise)
