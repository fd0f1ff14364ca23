"""The functions of a series."""

from collections.abc import Callable
from itertools import repeat
from math import isfinite
from typing import Any

import numpy as np

from epicrisis.engine.pulse import Pulse, UndefinedError, measure


class Series(tuple[float, ...]):
    """It keeps its pulse once measured, so several findings share the work and none of it outlives the decision."""

    def pulse(self, rate: float) -> Pulse:
        measured: dict[float, Pulse | str] = vars(self).setdefault("measured", {})  # the pulse, or why there is none
        if rate not in measured:
            try:
                with np.errstate(over="raise", invalid="raise"):
                    measured[rate] = measure(np.array(self), rate)
            except UndefinedError as error:
                measured[rate] = str(error)
        found = measured[rate]
        if isinstance(found, str):
            raise UndefinedError(found)
        return found


def elementwise(function: Callable[..., float]) -> Callable[..., Series]:
    """A number among the operands goes with every element."""

    def apply(*operands: Any) -> Series:
        result = Series(map(function, *(each if isinstance(each, tuple) else repeat(each) for each in operands)))
        if not all(map(isfinite, result)):
            raise OverflowError
        return result

    return apply


def _at(series: Series, *positions: float) -> float | Series:
    picked = Series(series[int(position) - 1] for position in positions)
    return picked if len(picked) > 1 else picked[0]


def _window(series: Series, rate: float, new_rate: float, length: float) -> Series:
    """From the first clean beat's rise, so that windows are in step."""
    times = (series.pulse(rate).first_rise + np.arange(int(length)) / new_rate) * rate
    if times[-1] > len(series) - 1:
        raise UndefinedError(f"the trace has less than {length / new_rate:g} s after its first clean beat")
    return Series(np.interp(times, np.arange(len(series)), series).tolist())


def _of_pulse(field: str) -> Callable[[Series, float], float]:
    return lambda series, rate: float(getattr(series.pulse(rate), field))


SERIES_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "at": _at,
    "length": lambda series: float(len(series)),
    "where_highest": lambda series: float(series.index(max(series)) + 1),
    "where_lowest": lambda series: float(series.index(min(series)) + 1),
    "pulse_beats": _of_pulse("beats"),
    "pulse_rate": _of_pulse("per_minute"),
    "pulse_peak": _of_pulse("peak"),
    "pulse_end": _of_pulse("end"),
    "pulse_mean": _of_pulse("mean"),
    "pulse_window": _window,
}
