"""One side may be sent as an input, and the other only as what that input is worked out from."""

from collections.abc import Iterator, Mapping
from itertools import islice, product

from epicrisis.decision import RefusalError
from epicrisis.engine.decider import Decider
from epicrisis.fhir.choosing import Study
from epicrisis.fhir.ledger import Ledger
from epicrisis.language.types import Value
from epicrisis.precision import compare

_MOST_TRIES = 32


def weigh_sides(study: Study, ledger: Ledger, decider: Decider, given: Mapping[str, object]) -> None:
    """Keep such an input only if its side surely counts. Else the pack's assumption works it out from the other."""
    for name, chosen in study.chosen.items():
        take, sent = ledger.records[name].take, {result.hit.side for result in study.results[name]}
        sources = decider.pack.resting_on([name]) - {name}
        others = [
            other
            for source, other in study.chosen.items()
            if source in sources and other.hit.side and sent.isdisjoint(["", other.hit.side])
        ]
        if not take or not others or not isinstance(chosen.value, float):
            continue
        known = {each: origin.value for each, origin in ledger.taken.items()} | dict(given)
        beats = -1 if take == "lowest" else 1
        rivals = _worked_out(name, {each: known.get(each) for each in ledger.pack.inputs if each in sources}, decider)
        if any(not isinstance(rival, float) or compare(rival, chosen.value) == beats for rival in rivals):
            del ledger.taken[name]
            side, label = others[0].hit.side, decider.pack[others[0].hit.input].subject.label
            ledger.set_aside(name, chosen.entry, f"the {side} side, which has only {label}, may be the {take}")


def _worked_out(name: str, inputs: Mapping[str, object], decider: Decider) -> Iterator[Value | None]:
    """Its assumed value, under each way to make the choices that are absent. None if that cannot be told."""
    choices = {each: decider.pack.inputs[each].accepts.choices for each, value in inputs.items() if value is None}
    choices = {each: values for each, values in choices.items() if values}
    ways = product(*choices.values())
    for way in islice(ways, _MOST_TRIES):
        try:
            yield decider.chain({**inputs, **dict(zip(choices, way, strict=True))})[name].value
        except RefusalError:
            yield None
    if next(ways, None):
        yield None
