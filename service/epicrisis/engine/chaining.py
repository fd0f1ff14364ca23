"""Steps as experta rules, with the matcher and strategy that let experta's run loop chain them in linear time."""

from bisect import insort
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from types import MappingProxyType

from epicrisis.engine._experta import Activation, Agenda, Fact, KnowledgeEngine, Matcher, Rule, Strategy
from epicrisis.engine.memory import Facts, Memory, Step

START = "the inputs are in"

_SALIENCE = attrgetter("key")


class _Firing(Activation):  # type: ignore[misc]
    """A rule binds no variables, so one activation serves every decision. Being small spares the processor's cache."""

    __slots__ = ("_fire", "key")
    facts, context = (), MappingProxyType[str, object]({})

    def __init__(self, step: Step, salience: int) -> None:
        self._fire, self.key = step.fire, salience

    def rule(self, engine: "StockEngine") -> None:
        engine.new_facts = self._fire(engine.memory)


class RuleBase:
    """Read-only once built, so every decision and thread can share it."""

    def __init__(self, steps: Iterable[Step]) -> None:
        self.rules: list[Rule] = []
        matching: dict[str, list[_Firing]] = {}
        # Unique saliences fix the order of firing: experta's order among equals varies between processes.
        for salience, step in enumerate(reversed([*steps])):
            firing = _Firing(step, salience)
            patterns = [Fact(that=fact) for fact in dict.fromkeys(step.needs or (START,))]
            self.rules.append(Rule(*patterns, salience=salience)(firing.rule))
            for pattern in patterns:
                matching.setdefault(pattern["that"], []).append(firing)
        self.pattern_counts = [len(rule) for rule in self.rules]  # by salience
        self.matching = {fact: tuple(firings) for fact, firings in matching.items()}


class StockEngine(KnowledgeEngine):  # type: ignore[misc]
    """experta as it comes. An engine serves one decision, so nothing is left in it for the next patient."""

    def __init__(self, rule_base: RuleBase, memory: Memory) -> None:
        self.rule_base = rule_base
        self.memory = memory
        self.new_facts: Facts = (START,)
        super().__init__()

    def get_rules(self) -> list[Rule]:
        return self.rule_base.rules

    def chain(self) -> None:
        self.reset()
        while self.new_facts:
            facts, self.new_facts = self.new_facts, ()
            self.declare(*(Fact(that=fact) for fact in facts))
            self.run(steps=1)


class CountingMatcher(Matcher):  # type: ignore[misc]
    """Every pattern is one exact fact and none is retracted, so a rule is active when its count reaches zero."""

    def __init__(self, engine: StockEngine) -> None:
        self._rule_base = engine.rule_base
        self.reset()

    def reset(self) -> None:
        self._matching = self._rule_base.matching.copy()
        self._unmatched = self._rule_base.pattern_counts.copy()

    def changes(self, adding: Iterable[str] = (), deleting: None = None) -> tuple[list[Activation], tuple[()]]:
        unmatched, added = self._unmatched, []
        for fact in adding:
            for firing in self._matching.pop(fact, ()):  # popped, so that a fact declared twice counts once
                unmatched[firing.key] -= 1
                if not unmatched[firing.key]:
                    added.append(firing)
        return added, ()


class SalienceStrategy(Strategy):  # type: ignore[misc]
    def _update_agenda(self, agenda: Agenda, added: Sequence[Activation], removed: Sequence[Activation]) -> None:
        for activation in added:
            insort(agenda.activations, activation, key=_SALIENCE)

    update_agenda: Callable[..., None] = _update_agenda  # the inherited one only adds logging


class IndexedEngine(StockEngine):
    """experta's agenda and run loop, with new facts handed straight to our matcher."""

    __matcher__ = CountingMatcher
    __strategy__ = SalienceStrategy

    def __init__(self, rule_base: RuleBase, memory: Memory) -> None:
        """As the inherited one, without the list of facts, which our matcher never reads."""
        self.rule_base = rule_base
        self.memory = memory
        self.new_facts = (START,)
        self.agenda, self.matcher, self.strategy = Agenda(), self.__matcher__(self), self.__strategy__()

    def get_activations(self) -> tuple[list[Activation], tuple[()]]:
        return CountingMatcher.changes(self.matcher, self.new_facts)

    def chain(self) -> None:
        self.run()
