"""Conditions, which can say yes or add to a count. Nothing here ever says no."""

from collections import defaultdict
from collections.abc import Callable
from datetime import date

from epicrisis.fhir.bundles import Bundle, Entry
from epicrisis.fhir.dates import When, read_when
from epicrisis.fhir.elements import Json, codings, part, text
from epicrisis.fhir.ledger import LISTED, Ledger
from epicrisis.fhir.matching import Matcher
from epicrisis.fhir.subjects import Subject
from epicrisis.fhir.values import UnusableError
from epicrisis.language.recorded import Recorded
from epicrisis.wording import shortened

_ENDED = {"inactive", "remission", "resolved"}


def take_conditions(bundle: Bundle, subject: Subject, ledger: Ledger, day_of: Callable[[str], date]) -> None:
    matcher = Matcher(ledger, subject, "condition")
    found: dict[str, list[tuple[When | None, Entry]]] = defaultdict(list)
    for entry in bundle.of("Condition"):
        for hit in matcher.hits(entry):
            try:
                onset = _onset(entry.resource, subject.born)
                _require_true(entry.resource, onset, ledger.records[hit.input], day_of(hit.input))
                found[hit.input].append((onset, entry))
            except UnusableError as error:
                ledger.set_aside(hit.input, entry, str(error))
    for name, conditions in found.items():
        conditions.sort(key=lambda each: (each[0].order if each[0] else float("inf"), each[1].id))
        first, entries = conditions[0][0], [entry for _, entry in conditions[:LISTED]]
        since, accepts = f"since {first}" if first else "undated", ledger.pack.inputs[name].accepts
        if accepts.kind == "boolean":
            ledger.take(name, True, entries, since)
            continue
        # One event is often recorded at several visits, so only a stated day of onset tells two apart.
        days = {
            when.first for when, entry in conditions if when and when.first == when.last and _stated(entry.resource)
        }
        ledger.take(name, float(min(max(len(days), 1), accepts.high)), entries, f"at least, {since}")


def _stated(condition: Json) -> object:
    return condition.get("onsetDateTime", part(condition, "onsetPeriod").get("start"))


def _onset(condition: Json, born: When | None) -> When | None:
    """When it began; failing that, when it was recorded."""
    written, age = _stated(condition), part(condition, "onsetAge")
    years = age.get("value")
    if written is None and born and age.get("code") == "a" and isinstance(years, int | float) and 0 <= years < 200:
        written = f"{born.first.year + int(years):04}"
    if written is None and (written := condition.get("recordedDate")) is None:
        return None
    if not isinstance(written, str) or not (when := read_when(written)):
        raise UnusableError("it has a date that cannot be read")
    return when


def _statuses(condition: Json, key: str) -> set[str]:
    """Before R4 a status was a plain code, and some systems still send that."""
    concept = part(condition, key)
    return {each.code for each in codings(concept)} or {text(condition, key) or text(concept, "text").lower()}


def _require_true(condition: Json, onset: When | None, recorded: Recorded, day: date) -> None:
    verified = _statuses(condition, "verificationStatus")
    if "verificationStatus" in condition and "confirmed" not in verified:
        raise UnusableError(f"its verification status is `{shortened(min(verified))}`")
    if onset and (fault := onset.outside(day, recorded.within)):
        raise UnusableError(fault)
    if onset is None and recorded.within:
        raise UnusableError("it has no date")
    end = read_when(text(condition, "abatementDateTime") or text(part(condition, "abatementPeriod"), "end"))
    abated = any(key.startswith("abatement") for key in condition) or _statuses(condition, "clinicalStatus") & _ENDED
    if not recorded.ever and (end.first <= day if end else abated):
        raise UnusableError("it has ended")
