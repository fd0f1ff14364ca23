"""An Observation's value, as the input takes it."""

import math
import re
from functools import lru_cache

from epicrisis.fhir.elements import Json, answers_in, part, text
from epicrisis.language.codes import Coding
from epicrisis.language.recorded import Recorded
from epicrisis.language.types import Scalar, Type
from epicrisis.language.units import conversion
from epicrisis.precision import DECIMALS, compare
from epicrisis.wording import quantity, shortened, span_of

UCUM = "http://unitsofmeasure.org"

_LONGEST_UNIT = 60
_ANNOTATION = re.compile(r"\{[^{}]*\}")
_CUSTOMARY = re.compile(r"\[([a-z]+)_(?:av|i)\]")
_INVERSE = re.compile(r"\.([A-Za-z]+)-(?:1|([2-9]))")


class UnusableError(Exception):
    """There is no such result, so an older one may stand."""


class UnclearError(Exception):
    """There is a result, and it outdates older ones, but it gives no one value."""


def read_value(holder: Json, recorded: Recorded, accepts: Type) -> Scalar:
    if accepts.kind == "boolean" and isinstance(value := holder.get("valueBoolean"), bool):
        return value
    if accepts.numeric and (measured := part(holder, "valueQuantity") or _bare(holder)):
        try:
            return _number(measured, recorded, accepts)
        except UnusableError as error:
            # The study was done, so neither an older one nor its other side can speak for it.
            if recorded.part_of and measured.get("value") is not None:
                raise UnclearError(str(error)) from None
            raise
    if recorded.answers and (said := answers_in(holder)):
        return meaning(said, recorded)
    if any(key in holder for key in ("valueRange", "valueString", "valueCodeableConcept")):
        raise UnclearError(f"its value is not {accepts}")
    raise UnusableError("it has no value")


def meaning(said: list[Coding], recorded: Recorded) -> Scalar:
    meant = {recorded.answers[each] for each in said if each in recorded.answers}
    if len(meant) != 1:
        raise UnclearError("its codes disagree" if meant else f"the pack gives `{shortened(str(said[0]))}` no meaning")
    return meant.pop()


def plausible(value: float, accepts: Type) -> float:
    if not math.isfinite(value):
        raise UnusableError("its value is not a finite number")
    if compare(value, accepts.low) < 0 or compare(value, accepts.high) > 0:
        found = quantity(value, accepts.unit, (accepts.low, accepts.high))
        raise UnusableError(f"{found} is outside the range {span_of(accepts.low, accepts.high, accepts.unit)}")
    if accepts.kind == "integer" and compare(value, round(value)):
        raise UnusableError("its value is not a whole number")
    return value


def _bare(holder: Json) -> Json:
    return {"value": holder["valueInteger"]} if "valueInteger" in holder else {}


def _number(measured: Json, recorded: Recorded, accepts: Type) -> float:
    written = measured.get("value")
    if isinstance(written, bool) or not isinstance(written, int | float):
        raise UnusableError("it has no value" if written is None else "its value is not a number")
    if "comparator" in measured:
        raise UnclearError(f"its value is only a bound (`{shortened(text(measured, 'comparator'))}`)")
    scale, offset = _conversion(measured, recorded, accepts.unit)
    try:
        value = float(written)
    except OverflowError:
        value = math.inf
    return plausible(value if (scale, offset) == (1, 0) else round(value * scale + offset, DECIMALS + 3), accepts)


def _conversion(measured: Json, recorded: Recorded, wanted: str) -> tuple[float, float]:
    """A quantity's `unit` is for display, so it is read only when there is no UCUM code."""
    code = text(measured, "code") if text(measured, "system") in (UCUM, "") else ""
    return _converting((code or text(measured, "unit"))[:_LONGEST_UNIT], recorded.unit_spellings, wanted)


@lru_cache(maxsize=256)
def _converting(written: str, spellings: tuple[str, ...], wanted: str) -> tuple[float, float]:
    unit = _INVERSE.sub(r"/\1\2", _CUSTOMARY.sub(r"\1", _ANNOTATION.sub("", written)))
    if wanted in (written, unit) or (unit == "1" and not wanted):
        return 1, 0
    if written.lower() in map(str.lower, spellings):
        return 1, 0
    if unit and wanted and (found := conversion(unit, wanted)):
        return found
    if not written:
        raise UnusableError("it has no unit")
    raise UnusableError(f"its unit, `{shortened(written)}`, does not convert to {wanted or 'a plain number'}")
