"""The Observations that could give each input, each with its date and its value."""

from collections import defaultdict
from datetime import date
from typing import NamedTuple

from epicrisis.fhir.bundles import Bundle, Entry
from epicrisis.fhir.dates import When, read_when
from epicrisis.fhir.elements import Json, part, parts, text
from epicrisis.fhir.ledger import Ledger
from epicrisis.fhir.matching import Hit, Matcher
from epicrisis.fhir.subjects import Subject
from epicrisis.fhir.values import UnclearError, UnusableError, read_value
from epicrisis.language.types import Scalar
from epicrisis.wording import shortened

STANDINGS = {"preliminary": 0, "unknown": 1, "final": 1, "amended": 2, "corrected": 2}


class Result(NamedTuple):
    entry: Entry
    report: Entry | None
    hit: Hit
    when: When
    status: str
    value: Scalar | None
    doubt: str = ""  # why it has no value


def read_results(bundle: Bundle, subject: Subject, ledger: Ledger, day: date) -> dict[str, list[Result]]:
    matcher, types = Matcher(ledger, subject, "observation"), ledger.pack.input_types
    reports = {
        report.target(reference): report
        for report in sorted(bundle.of("DiagnosticReport"), key=lambda report: not _withdrawn(report))
        for reference in parts(report.resource, "result")
    }
    results: dict[str, list[Result]] = defaultdict(list)
    for entry in bundle.of("Observation"):
        if not (hits := matcher.hits(entry)):
            continue
        addresses = entry.addresses if reports else []
        report = next((reports[address] for address in addresses if address in reports), entry.container)
        status, when = text(entry.resource, "status"), _date(entry, report, day)
        fault = _fault(status, report)
        about_another = not all(subject.is_named_by(entry, each) for each in parts(entry.resource, "focus"))
        for hit in hits:
            recorded = ledger.records[hit.input]
            try:
                if fault or when is None:
                    raise UnusableError(fault or "it has no date that can be read")
                if about_another and not recorded.any_focus:
                    raise UnusableError("its focus is someone or something other than the patient")
                if recorded.answers and _has_ended(part(entry.resource, "effectivePeriod"), day):
                    raise UnusableError(f"it held only until {when}")
                try:
                    value, doubt = read_value(hit.holder, recorded, types[hit.input]), ""
                except UnclearError as error:
                    value, doubt = None, str(error)
                results[hit.input].append(Result(entry, report, hit, when, status, value, doubt))
            except UnusableError as error:
                ledger.set_aside(hit.input, entry, str(error))
    return results


def _withdrawn(report: Entry) -> bool:
    return text(report.resource, "status") in ("entered-in-error", "cancelled")


def _fault(status: str, report: Entry | None) -> str:
    if status not in STANDINGS:
        return f"its status is `{shortened(status)}`" if status else "it has no status"
    return f"the status of its report is `{report.resource['status']}`" if report and _withdrawn(report) else ""


def _date(entry: Entry, report: Entry | None, day: date) -> When | None:
    """When it was measured; failing that, when it was issued."""
    for resource in (entry.resource, report.resource if report else {}):
        if period := part(resource, "effectivePeriod"):
            start, end = read_when(text(period, "start")), read_when(text(period, "end"))
            return end if end and (start is None or end.last <= day) else start
        for key in ("effectiveDateTime", "effectiveInstant"):
            if key in resource:
                return read_when(text(resource, key))
    return read_when(text(entry.resource, "issued"))


def _has_ended(period: Json, day: date) -> bool:
    """A period of over a day is how long a state lasted, not how long it took to observe."""
    start, end = read_when(text(period, "start")), read_when(text(period, "end"))
    return bool(start and end and (end.first - start.last).days > 1 and end.last < day)
