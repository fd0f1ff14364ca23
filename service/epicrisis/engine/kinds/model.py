"""`model`: one firing holds the inputs to the card's ranges and calls the model."""

from collections.abc import Iterator, Sequence

from epicrisis.engine.drivers import drivers_of, in_words
from epicrisis.engine.explain import working
from epicrisis.engine.memory import Facts, Memory, Reason, Step
from epicrisis.engine.outcome import DECIDED, Outcome, blocked_by, missing_of
from epicrisis.engine.plan import Plan
from epicrisis.language.expressions import Name
from epicrisis.language.kinds.model import ModelCall
from epicrisis.language.pack import Finding
from epicrisis.language.types import Scalar, Value
from epicrisis.models.cards import Feature
from epicrisis.precision import NOISE
from epicrisis.wording import PROBABILITY, listing, quantity, sentence, shown


class _OutOfScopeError(Exception):
    """The model has nothing to say of such a patient."""


def _encoded(feature: Feature, argument: Name, value: Value, notes: list[str]) -> Sequence[float]:
    if isinstance(value, str):
        if not feature.codes or value not in feature.codes:
            raise _OutOfScopeError(f"{argument.label} is {shown(value)}, which the model was not trained on")
        return [feature.codes[value]]
    values, (low, high), unit = value if isinstance(value, tuple) else [float(value)], feature.range, argument.type.unit
    least, greatest = min(values), max(values)
    if low - NOISE <= least and greatest <= high + NOISE:
        return values
    passed = [("below", least, low, feature.below)] if least < low else []
    passed += [("above", greatest, high, feature.above)] if greatest > high else []
    subject = f"part of {argument.label}" if len(values) > 1 else argument.label
    for side, extreme, end, policy in passed:
        outside = f"{subject}, {quantity(extreme, unit, [end])}, is {side} the range that the model was trained on"
        if policy == "not_applicable":
            raise _OutOfScopeError(outside)
        notes.append(sentence(f"{outside}, so it was clamped to {quantity(end, unit)}"))
    return [min(high, max(low, each)) for each in values]


def steps(finding: Finding[ModelCall], plan: Plan) -> Iterator[Step]:
    name, model, arguments = finding.name, finding.body.model, finding.body.arguments
    card, unit = model.card, finding.subject.type.unit
    has_drivers = len(arguments) > 1 or card.inputs[0].length == 1  # a lone series is the whole answer
    phrasings = {argument.name: working(argument) for argument in arguments}

    def explained(memory: Memory, row: list[float], notes: list[str]) -> tuple[Scalar, Reason]:
        scores: list[float] = model.run([row])[0].tolist()
        best = scores.index(max(scores))
        degrees = dict(zip(card.output.classes, scores, strict=False))
        told = [f"{quantity(score, PROBABILITY)} for {shown(each)}" for each, score in degrees.items()]
        phrases = {each: phrase(memory, []) for each, phrase in phrasings.items()}
        answer = listing(told) if told else shown(scores[0], unit)
        parts = [sentence(f"{finding.subject.label} gives {answer} from {listing(phrases.values())}"), *notes]
        drivers = drivers_of(model, row, best, phrases) if memory.wants_drivers and has_drivers else None
        parts += [in_words(drivers, PROBABILITY if degrees else unit)] if drivers else []
        reason = Reason(" ".join([*parts, card.performance]).rstrip(), (), degrees, drivers, tuple(notes))
        return card.output.classes[best] if degrees else scores[0], reason

    def fire(memory: Memory) -> Facts:
        given = [memory[argument.name] for argument in arguments]
        row: list[float] = []
        notes: list[str] = []
        for feature, argument, outcome in zip(card.inputs, arguments, given, strict=True):
            if outcome.status is DECIDED:
                try:
                    row += _encoded(feature, argument, outcome.value, notes)
                except _OutOfScopeError as why:
                    return memory.rule_out(name, str(why), outcome.missing)
        if any(outcome.status is not DECIDED for outcome in given):
            return memory.settle(name, blocked_by(given))
        value, reason = explained(memory, row, notes)
        return memory.settle(name, Outcome(DECIDED, value, missing_of(given)), reason)

    yield Step(f"call the model of {name}", plan.start_of(finding) + plan.waits_for(*arguments), fire)
