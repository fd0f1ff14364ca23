"""Numbers that agree to nine decimals are equal, so arithmetic noise never moves a boundary."""

DECIMALS = 9
NOISE = 0.5 * 10.0**-DECIMALS


def compare(left: float, right: float) -> int:
    """Return -1, 0 or 1 as `left` is below, at or above `right`."""
    difference = left - right
    return (difference > NOISE) - (difference < -NOISE)
