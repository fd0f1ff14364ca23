"""CDS Hooks cards: the few things that the pack says are worth a clinician's attention."""

from collections.abc import Iterator, Mapping
from typing import get_args

from epicrisis.decision import Decision, Status
from epicrisis.engine.decider import Decider
from epicrisis.engine.evaluate import evaluator
from epicrisis.fhir.elements import Json
from epicrisis.fhir.markdown import escaped
from epicrisis.language.expressions import names_in
from epicrisis.language.pack import Card, Indicator, Pack
from epicrisis.wording import shown

MAX_CARDS = 3

_MOST_LISTED = 3


def cards_for(decision: Decision, decider: Decider, inputs: Mapping[str, object]) -> list[Json]:
    """The most urgent first. A card's uuid is its decision's id, with the card's place as the last two digits."""
    if decision.intake and decision.intake.deceased:
        return []
    pack, memory = decider.pack, decider.chain(inputs)
    due = [
        (place, card)
        for place, card in enumerate(pack.cards, start=1)
        if all(name in memory for name in names_in(card.when)) and evaluator(card.when)(memory).value is True
    ]
    due.sort(key=lambda each: get_args(Indicator).index(each[1].indicator))
    return [
        {
            "uuid": f"{decision.id[:-2]}{place % 100:02}",
            "summary": card.summary,
            "indicator": card.indicator,
            "detail": "\n\n".join(_paragraphs(card, decision, pack)),
            "source": {"label": decision.findings[card.reasons[0]].source or pack.title},
        }
        for place, card in due[:MAX_CARDS]
    ]


def _paragraphs(card: Card, decision: Decision, pack: Pack) -> Iterator[str]:
    findings = [decision.findings[name] for name in card.reasons]
    for finding in findings:
        if finding.status is Status.DECIDED:
            answer = f"{finding.title}: {shown(finding.value, finding.unit)}{' (provisional)' * finding.provisional}."
            yield f"**{escaped(answer)}** {escaped(finding.because)}"
    if card.note:
        yield escaped(card.note)
    used = pack.resting_on([*card.reasons, *names_in(card.when)])
    missing = {name for finding in findings for name in finding.missing}
    origins, set_aside = (decision.intake.origins, decision.intake.set_aside) if decision.intake else ((), ())
    taken = {origin.input for origin in origins}
    # What was set aside matters to the reader only where nothing took its place.
    unread = [each for each in set_aside if each.resource and each.input in used - taken]
    lists = {
        "From the record": [each.text for each in origins if each.input in used],
        "Set aside": [f"{each.resource}: {each.reason}" for each in unread[:_MOST_LISTED]],
        "Assumed": [each.text for each in decision.assumptions if each.input in missing],
        "It could change with": [each.text for each in decision.questions if each.input in missing][:_MOST_LISTED],
    }
    for heading, items in lists.items():
        if items:
            yield "\n".join([f"{heading}:", *(f"- {escaped(item)}" for item in items)])
    yield escaped(f"{pack.title}, decision {decision.id}")
