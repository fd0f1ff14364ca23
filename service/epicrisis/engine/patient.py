"""Holds a patient's inputs to the pack's definitions, and refuses them whole if any is at fault."""

import math
import re
from collections.abc import Mapping, Sequence
from numbers import Real

from epicrisis.decision import RefusalError, Violation
from epicrisis.engine.evaluate import evaluator
from epicrisis.engine.memory import Memory
from epicrisis.engine.outcome import DECIDED, UNKNOWN, Outcome, decided
from epicrisis.engine.plan import Plan
from epicrisis.engine.series import Series
from epicrisis.language.expressions import names_in
from epicrisis.language.types import Type, Value
from epicrisis.language.units import conversion
from epicrisis.precision import compare
from epicrisis.wording import listing, quantity, shortened, span_of, suggestion

MAX_INPUTS = 2_000

_LONGEST_QUANTITY = 100
_SUGGESTIONS = 20  # finding the nearest name is slow
_QUANTITY = re.compile(r"([-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)\s*([^\d\s,.]\S*)?")


class BadValueError(Exception):
    pass


class Admission:
    def __init__(self, plan: Plan) -> None:
        pack = plan.pack
        self._types = pack.input_types
        self._show = plan.show
        self._absent = {name: Outcome(UNKNOWN, None, bit, blocking=bit) for name, bit in plan.bits.items()}
        self._constraints = [(evaluator(each.refuse), names_in(each.refuse), each.because) for each in pack.constraints]

    def admit(self, inputs: Mapping[str, object], reference: str) -> Memory:
        require_few(len(inputs), reference)
        memory = Memory(self._absent, self._show)
        violations: list[Violation] = []
        for name, given in inputs.items():
            accepts = self._types.get(name)
            if accepts is None:
                advice = suggestion(str(name), self._types) if len(violations) < _SUGGESTIONS else ""
                violations.append(Violation(shortened(str(name)), _with("there is no such input", advice)))
            elif given is not None:
                try:
                    memory.hold(name, decided(admitted(given, accepts)))
                except BadValueError as error:
                    violations.append(Violation(name, str(error)))
        for broken, names, because in self._constraints:
            if broken(memory).value:
                given_names = [name for name in names if memory[name].status is DECIDED]
                violations += [Violation(name, because) for name in given_names or names]
        if violations:
            raise RefusalError(violations, reference)
        return memory


def require_few(inputs: int, reference: str = "") -> None:
    if inputs > MAX_INPUTS:
        raise RefusalError([Violation("inputs", f"there are over {MAX_INPUTS:,} of them")], reference)


def _with(fault: str, advice: str) -> str:
    return f"{fault}; {advice}" if advice else fault


def _quoted(given: object) -> str:
    match given:
        case bool():
            return str(given).lower()
        case str():
            return f'"{shortened(given)}"'
        case float():
            return f"{given:g}"
        case Mapping():
            return "an object"
    return "null" if given is None else "a list" if isinstance(given, Sequence) else shortened(str(given))


def admitted(given: object, accepts: Type) -> Value:
    if isinstance(given, float) and accepts.kind == "number" and accepts.low < given < accepts.high:
        return float(given)  # most inputs
    if accepts.kind == "boolean":
        if not isinstance(given, bool):
            raise BadValueError(f"{_quoted(given)} is not true or false")
        return given
    if accepts.kind == "choice":
        if isinstance(given, int | float) and not isinstance(given, bool):  # a grade such as 2
            given = next((each for each in accepts.choices if each.isdecimal() and int(each) == given), given)
        if not isinstance(given, str) or given not in accepts.choices:
            raise BadValueError(f"{_quoted(given)} is not {listing(accepts.choices, 'or')}")
        return given
    return _series(given, accepts) if accepts.kind == "series" else _number(given, accepts)


def _series(given: object, accepts: Type) -> Series:
    if isinstance(given, Series):  # admitted already, for the same pack, and it keeps its measured pulse
        return given
    if not isinstance(given, list | tuple):
        raise BadValueError(f"{_quoted(given)} is not a list of numbers")
    if not accepts.min_length <= len(given) <= accepts.max_length:
        lengths = dict.fromkeys([f"{accepts.min_length:,}", f"{accepts.max_length:,}"])
        raise BadValueError(f"it has {len(given):,} values, but must have {' to '.join(lengths)}")
    values: list[float] = []
    try:
        for each in given:
            values.append(_number(each, accepts))
    except BadValueError as error:
        raise BadValueError(f"at position {len(values) + 1}, {error}") from None
    return Series(values)


def _number(given: object, accepts: Type) -> float:
    if isinstance(given, str):
        value = _from_text(given, accepts.unit)
    elif isinstance(given, float | Real) and not isinstance(given, bool):
        try:
            value = float(given)
        except OverflowError:
            raise BadValueError("it is too large a number") from None
    else:
        raise BadValueError(f"{_quoted(given)} is not a number")
    if not math.isfinite(value):
        raise BadValueError(f"{_quoted(given)} is not a finite number")
    if compare(value, accepts.low) < 0 or compare(value, accepts.high) > 0:
        found = quantity(value, accepts.unit, (accepts.low, accepts.high))
        raise BadValueError(f"{found} is outside the range {span_of(accepts.low, accepts.high, accepts.unit)}")
    if accepts.kind == "integer":
        if compare(value, round(value)):
            raise BadValueError(f"{_quoted(given)} is not a whole number")
        return float(round(value))
    return value


def _from_text(text: str, unit: str) -> float:
    match = _QUANTITY.fullmatch(text.strip().replace("−", "-")) if len(text) <= _LONGEST_QUANTITY else None
    if match is None:
        advice = (
            "write decimals with a point, and no separators" if re.search(r"\d,\d", text[:_LONGEST_QUANTITY]) else ""
        )
        raise BadValueError(_with(f"{_quoted(text)} is not a number", advice))
    if match[2] is None:
        return float(match[1])
    if not unit:
        raise BadValueError(f"{_quoted(text)} is not a plain number, and this input has no unit")
    converting = conversion(match[2], unit)
    if converting is None:
        raise BadValueError(f"`{shortened(match[2])}` is not a unit that converts to {unit}")
    return float(match[1]) * converting[0] + converting[1]
