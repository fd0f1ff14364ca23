"""For each kind of finding, the function that gives its steps."""

from collections.abc import Callable, Iterator
from typing import Any

from epicrisis.engine.kinds import cascade, classify, ensemble, formula, fuzzy, model, rules
from epicrisis.engine.memory import Step
from epicrisis.engine.plan import Plan
from epicrisis.language.pack import Finding

STEPS: dict[str, Callable[[Finding[Any], Plan], Iterator[Step]]] = {
    "formula": formula.steps,
    "classify": classify.steps,
    "rules": rules.steps,
    "fuzzy": fuzzy.steps,
    "model": model.steps,
    "ensemble": ensemble.steps,
    "cascade": cascade.steps,
}
