"""Each class's degree at a position. scikit-fuzzy builds the curves once, and a request only reads them."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from epicrisis.engine.geometry import distance
from epicrisis.language.curves import Curve, Gaussian, Polyline, Sigmoid
from epicrisis.language.kinds.fuzzy import FuzzyClass, Membership, Near, Over
from epicrisis.precision import DECIMALS, compare

Position = Sequence[float]  # a number for each axis

_TAIL = 30  # widths from a smooth curve's centre, past which it is level and its arithmetic would overflow


def degrees_of(classes: Sequence[FuzzyClass]) -> Callable[[Position], dict[str, float]]:
    built = [(each.name, each.trust, _membership(each.membership)) for each in classes]
    return lambda position: {name: round(min(trust, degree(position)), DECIMALS + 3) for name, trust, degree in built}


def leaders(degrees: Mapping[str, float]) -> list[str]:
    """The classes that share the largest degree, in order of priority; none if every degree is zero."""
    largest = max(degrees.values())
    return [name for name, degree in degrees.items() if compare(degree, largest) == 0 and compare(largest, 0)]


def _membership(membership: Membership) -> Callable[[Position], float]:
    if isinstance(membership, Over):
        axis, curve = membership.axis, _curve(membership.curve)
        return lambda position: curve(position[axis])
    if isinstance(membership, Near):
        shapes, curve = membership.shapes, _curve(membership.curve)
        return lambda position: curve(min(distance((position[0], position[1]), shape) for shape in shapes))
    pick, parts = min if membership.how == "minimum" else max, [_membership(part) for part in membership.parts]
    return lambda position: pick(part(position) for part in parts)


def _curve(curve: Curve) -> Callable[[float], float]:
    import skfuzzy  # takes most of a second, and many packs have no fuzzy finding

    if isinstance(curve, Gaussian):
        return lambda value: float(skfuzzy.gaussmf(_within_tails((value - curve.centre) / curve.width), 0, 1))
    if isinstance(curve, Sigmoid):
        return lambda value: float(skfuzzy.sigmf(_within_tails((value - curve.centre) * curve.slope), 0, 1))
    if isinstance(curve, Polyline):
        values, degrees = np.array(curve.points).T.copy()
    else:
        values = np.unique(curve.corners)
        degrees = skfuzzy.trapmf(values, curve.corners)
    # By default scikit-fuzzy gives zero beyond the last point, which would drop the sickest patients off a shoulder.
    return lambda value: float(skfuzzy.interp_membership(values, degrees, value, zero_outside_x=False))


def _within_tails(widths: float) -> float:
    return max(-_TAIL, min(_TAIL, widths))
