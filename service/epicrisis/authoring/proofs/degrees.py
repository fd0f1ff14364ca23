"""A fuzzy membership's degree, in linear arithmetic."""

import math
from collections.abc import Sequence
from functools import reduce
from itertools import pairwise

import z3

from epicrisis.authoring.proofs.symbols import Symbols
from epicrisis.authoring.proofs.terms import highest, lowest
from epicrisis.language.curves import Curve, Gaussian, Polyline, Sigmoid
from epicrisis.language.kinds.fuzzy import Membership, Near, Over
from epicrisis.language.shapes import Circle, Line, Point, Polygon, Shape
from epicrisis.language.types import NUMBER, Type
from epicrisis.precision import NOISE

# A length is at least its shadow in each of these directions, and at most 0.5% over the longest shadow.
_ANGLES = [math.pi / 16 * step for step in range(9)]
_SLACK = 1 / math.cos(math.pi / 32) + 1e-5

# How far from its centre a smooth curve falls to what the engine takes for zero.
_GAUSSIAN_REACH = math.sqrt(-2 * math.log(NOISE))
_SIGMOID_REACH = -math.log(NOISE)


class Degrees:
    def __init__(self, position: Sequence[z3.ArithRef], symbols: Symbols) -> None:
        self._position = position
        self._symbols = symbols
        self._number = symbols.constant

    def of(self, membership: Membership) -> z3.ArithRef:
        if isinstance(membership, Over):
            return self._on(membership.curve, self._position[membership.axis])
        if isinstance(membership, Near):
            return self._on(membership.curve, lowest([self._distance(shape) for shape in membership.shapes]))
        return (lowest if membership.how == "minimum" else highest)([self.of(part) for part in membership.parts])

    def _on(self, curve: Curve, value: z3.ArithRef) -> z3.ArithRef:
        number = self._number
        if isinstance(curve, Gaussian | Sigmoid):
            return self._smooth(curve, value - number(curve.centre))
        if isinstance(curve, Polyline):
            points = [*curve.points]
        else:
            start, top, top_end, end = curve.corners
            points = sorted(({start: 0.0, end: 0.0} | {top: 1.0, top_end: 1.0}).items())
        degree = number(points[0][1])
        for (left, low), (right, high) in pairwise((number(x), number(y)) for x, y in points):
            self._symbols.keep_time()
            degree = z3.If(value > left, low + (high - low) / (right - left) * (value - left), degree)
        return z3.If(value >= number(points[-1][0]), number(points[-1][1]), degree)

    def _smooth(self, curve: Gaussian | Sigmoid, offset: z3.ArithRef) -> z3.ArithRef:
        """The solver knows where it is above zero, and no more."""
        number = self._number
        if isinstance(curve, Gaussian):
            above_zero = z3.Abs(offset) < number(curve.width) * number(_GAUSSIAN_REACH)
        else:
            above_zero = offset * number(curve.slope) > number(-_SIGMOID_REACH)
        degree = self._symbols.approximation("a smooth curve", repr(curve), [offset], Type("number", low=0, high=1))
        self._symbols.premises.facts.append(degree > number(NOISE))
        return z3.If(above_zero, degree, number(0.0))

    def _distance(self, shape: Shape) -> z3.ArithRef:
        zero = self._number(0.0)
        if isinstance(shape, Circle):
            return highest([zero, self._to_piece(shape.centre, shape.centre) - self._number(shape.radius)])
        if isinstance(shape, Line):
            return z3.Abs(self._along_and_across(*shape.through)[1])
        corners = shape.corners
        pieces = [*pairwise((*corners, corners[0] if isinstance(shape, Polygon) else corners[-1]))]
        to_outline = lowest([self._to_piece(*piece) for piece in pieces])
        return z3.If(self._enclosed_by(pieces), zero, to_outline) if isinstance(shape, Polygon) else to_outline

    def _along_and_across(self, start: Point, end: Point) -> tuple[z3.ArithRef, z3.ArithRef]:
        angle = math.atan2(end[1] - start[1], end[0] - start[0])
        cosine, sine = self._number(round(math.cos(angle), 15)), self._number(round(math.sin(angle), 15))
        x, y = self._position[0] - self._number(start[0]), self._position[1] - self._number(start[1])
        return x * cosine + y * sine, y * cosine - x * sine

    def _to_piece(self, start: Point, end: Point) -> z3.ArithRef:
        self._symbols.keep_time()
        number = self._number
        along, across = self._along_and_across(start, end)
        beyond, aside = highest([number(0.0), -along, along - number(math.dist(start, end))]), z3.Abs(across)
        # Rounded down, so that each is still no longer than the length.
        shadows = [number(_cut(math.cos(angle))) * beyond + number(_cut(math.sin(angle))) * aside for angle in _ANGLES]
        length = self._symbols.free(NUMBER)
        self._symbols.premises.approximated.append("a distance")
        self._symbols.premises.facts += [length >= shadow for shadow in shadows]
        self._symbols.premises.facts.append(z3.Or([length <= number(_SLACK) * shadow for shadow in shadows]))
        return z3.If(beyond == 0, aside, length)

    def _enclosed_by(self, pieces: Sequence[tuple[Point, Point]]) -> z3.BoolRef:
        """A ray from inside crosses the outline an odd number of times."""
        x, y = self._position[:2]
        sloping = [map(self._number, (*start, *end)) for start, end in pieces if start[1] != end[1]]
        crossings = [
            z3.And((y1 > y) != (y2 > y), x < x1 + (y - y1) / (y2 - y1) * (x2 - x1)) for x1, y1, x2, y2 in sloping
        ]
        return reduce(z3.Xor, crossings, self._symbols.false)


def _cut(value: float) -> float:
    return math.floor(value * 1e6) / 1e6
