"""The result of an expression or a finding, with the absent inputs that could change it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from epicrisis.decision import Status

DECIDED = Status.DECIDED
UNKNOWN = Status.UNKNOWN
NOT_APPLICABLE = Status.NOT_APPLICABLE


@dataclass(slots=True)
class Outcome:
    """Never changed once made. Sets of inputs are bit masks, in the pack's order of inputs."""

    status: Status
    value: Any = None  # of the expression's checked type; None unless decided
    missing: int = 0  # supplying any other inputs changes neither status nor value
    detail: str = ""  # where a decided value was measured, or why the outcome does not apply
    blocking: int = 0  # the part of `missing` that an unknown outcome waits for
    may_not_apply: bool = False  # unknown, and so is whether it applies

    def also_missing(self, missing: int) -> "Outcome":
        if not missing & ~self.missing:
            return self
        return Outcome(self.status, self.value, self.missing | missing, self.detail, self.blocking, self.may_not_apply)


TRUE, FALSE = Outcome(DECIDED, True), Outcome(DECIDED, False)


def decided(value: object, missing: int = 0) -> Outcome:
    """Shares TRUE and FALSE, which `and` and `or` pass over at a glance."""
    if missing or type(value) is not bool:
        return Outcome(DECIDED, value, missing)
    return TRUE if value else FALSE


def missing_of(outcomes: Iterable[Outcome]) -> int:
    missing = 0
    for outcome in outcomes:
        missing |= outcome.missing
    return missing


def blocked_by(outcomes: Iterable[Outcome], missing: int = 0) -> Outcome:
    """The result of what cannot be worked out: unknown, unless only something not applicable is in the way."""
    blocking, detail, may_not_apply = 0, "", False
    for outcome in outcomes:
        missing |= outcome.missing
        if outcome.status is UNKNOWN:
            blocking |= outcome.blocking
            may_not_apply |= outcome.may_not_apply
        elif outcome.status is NOT_APPLICABLE:
            detail = detail or outcome.detail
            may_not_apply = True
    if blocking:
        return Outcome(UNKNOWN, None, missing, "", blocking, may_not_apply)
    return Outcome(NOT_APPLICABLE, None, missing, detail)
