"""Units, written as in UCUM. A unit that pint does not know is a label that matches only itself."""

import math
import re
from functools import cache, lru_cache
from typing import Any

# pint evaluates arithmetic in a unit, so only plain spellings such as "g/cm2" reach it.
_PLAIN_UNIT = re.compile(r"(?:[^\W\d]|[%°]){1,20}\d?(?:/[^\W\d]{1,20}\d?){0,2}")
_SPELLINGS = {
    "y": "year",
    "yrs": "year",
    "mo": "month",
    "wk": "week",
    "wks": "week",
    "Cel": "degC",
    "C": "degC",
    "bpm": "/min",
    "F": "degF",
    "[degF]": "degF",
    "[lb_av]": "lb",
    "[in_i]": "inch",
    "mm[Hg]": "mmHg",
    "Kg": "kg",
    "KG": "kg",
    "CM": "cm",
    "LB": "lb",
    "LBS": "lb",
}
_COUNTS = {"": "count", "10*3": "kilocount", "10*6": "megacount", "10*9": "gigacount", "10*12": "teracount"}


@cache
def _registry() -> Any:
    import pint  # takes most of a second, and most calls need no conversion

    return pint.UnitRegistry()


def load_units() -> None:
    """So that nobody waits for the first conversion."""
    _registry()


def _for_pint(unit: str) -> str | None:
    unit = _SPELLINGS.get(unit, unit).replace("^", "").replace("²", "2").replace("³", "3")
    above, per, below = unit.partition("/")
    unit = _COUNTS.get(above, above) + per + below if per else unit
    return re.sub(r"(\d)", r"**\1", unit) if _PLAIN_UNIT.fullmatch(unit) else None


@lru_cache(maxsize=256)
def conversion(source: str, target: str) -> tuple[float, float] | None:
    """Return the scale and offset that take `source` to `target`, or None if they measure different things."""
    if _SPELLINGS.get(source, source) == _SPELLINGS.get(target, target):
        return 1.0, 0.0
    spelt_source, spelt_target = _for_pint(source), _for_pint(target)
    if not spelt_source or not spelt_target:
        return None
    try:
        zero, one = (_registry().Quantity(value, spelt_source).m_as(spelt_target) for value in (0.0, 1.0))
    except Exception:  # pint's parser raises many kinds, not only its own
        return None
    return one - zero, zero


def same_unit(first: str, second: str) -> bool:
    scale, offset = conversion(first, second) or (0, 0)
    return math.isclose(scale, 1) and not offset
