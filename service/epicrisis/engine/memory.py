"""One decision's working memory, and the steps that fill it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, NamedTuple

from epicrisis.engine.drivers import Drivers
from epicrisis.engine.outcome import NOT_APPLICABLE, Outcome
from epicrisis.language.types import Scalar

Facts = tuple[str, ...]

NO_DEGREES: Mapping[str, float] = MappingProxyType({})


class Reason(NamedTuple):
    """What a firing has to say. Why a finding is unknown or does not apply is read from its outcome."""

    text: str = ""
    answered_by: int | None = None  # the place of the rule or stage that answered, as written; None for `otherwise`
    possible: tuple[Scalar, ...] = ()
    degrees: Mapping[str, float] = NO_DEGREES
    drivers: Drivers | None = None
    caveats: tuple[str, ...] = ()  # sentences of `text` that an ensemble or a cascade must repeat


NO_REASON = Reason()


class Memory(dict[str, Outcome]):
    """The outcome of each input and settled finding, by name, with what the firings left for each other."""

    def __init__(self, absent: Mapping[str, Outcome], show: Mapping[str, Callable[[Any], str]]) -> None:
        super().__init__(absent)
        self._show = show
        self.shown: dict[str, str] = {}  # each decided value in words, since reasons quote most of them many times
        self.turns: dict[int, int | None] = {}  # which operand settled an `and`, `or`, `if` or `first_known`, by its id
        self.wants_drivers = False
        self.assumed = 0
        self.reasons: dict[str, Reason] = {}
        self.basis: dict[str, int] = {}  # what was missing on the way to a finding: its condition, its demand
        self.tested: dict[str, Outcome] = {}  # rules' conditions
        self.clauses: dict[str, list[str]] = {}  # why a true-or-false formula came out as it did
        self.trails: dict[str, list[str]] = {}  # a sentence for each stage that a cascade has asked

    def hold(self, name: str, outcome: Outcome) -> None:
        self[name] = outcome
        self.shown[name] = self._show[name](outcome.value)

    def settle(self, name: str, outcome: Outcome, reason: Reason = NO_REASON) -> Facts:
        self[name] = outcome.also_missing(self.basis[name]) if name in self.basis else outcome
        if outcome.value is not None:
            self.shown[name] = self._show[name](outcome.value)
        self.reasons[name] = reason
        return (name,)

    def rule_out(self, name: str, why: str, missing: int, reason: Reason = NO_REASON) -> Facts:
        return self.settle(name, Outcome(NOT_APPLICABLE, None, missing, why), reason)

    def caveats_of(self, names: Sequence[str]) -> tuple[str, ...]:
        caveats: tuple[str, ...] = ()
        for name in names:
            caveats += self.reasons.get(name, NO_REASON).caveats
        return caveats and tuple(dict.fromkeys(caveats))

    def demand(self, names: Sequence[str], asker: str) -> Facts:
        """Ask for findings that run only on demand. Whatever could stop the asker from asking is missing for them."""
        for name in names:
            self.basis.setdefault(name, self.basis.get(asker, 0))
        return tuple(map(needed, names))


@dataclass(frozen=True)
class Step:
    """Fires once, when all the facts that it needs are declared, and returns those that it declares.

    A bare name is the fact that this input or finding is settled.
    """

    name: str
    needs: Facts
    fire: Callable[[Memory], Facts]


def needed(name: str) -> str:
    return f"{name} is needed"
