"""What a CDS Hooks service asks a health record system to send, and whether all of it came."""

from collections.abc import Mapping
from datetime import date
from urllib.parse import quote

from epicrisis.errors import EpicrisisError
from epicrisis.fhir.bundles import Bundle
from epicrisis.fhir.details import has_died
from epicrisis.fhir.elements import Json, part, refusal, text
from epicrisis.fhir.subjects import Subject
from epicrisis.language.recorded import Recorded
from epicrisis.wording import shortened

HOOK = "patient-view"

_PATIENT = "{{context.patientId}}"
_PAGE = 1_000  # a paged answer cannot be used, so ask for more than a chart is likely to have


class PrefetchError(EpicrisisError):
    """Data that the service needs did not come, and it never fetches any."""


def templates(records: Mapping[str, Recorded]) -> dict[str, str]:
    queries = {"Patient": f"Patient/{_PATIENT}"}
    for kind in ("Observation", "Condition"):
        held = [each for each in records.values() if each.holder == kind.lower()]
        if codes := dict.fromkeys(code for each in held for code in (*each.codes, *each.set_aside)):
            tokens = ",".join(f"{quote(system, ':/')}|{quote(code, '')}" for system, code in codes)
            queries[kind] = f"{kind}?patient={_PATIENT}&code={tokens}&_count={_PAGE}"
    return queries


def read_call(call: object, records: Mapping[str, Recorded]) -> tuple[Bundle, str]:
    """All that was prefetched, and whose it is. Raises RefusalError or PrefetchError."""
    if not isinstance(call, dict):
        raise refusal("it must be a JSON object", "request")
    if call.get("hook") != HOOK:
        raise refusal(f"this service answers only `{HOOK}`", "hook")
    if not text(call, "hookInstance"):
        raise refusal("it is required", "hookInstance")
    if not (patient_id := text(part(call, "context"), "patientId").removeprefix("Patient/")):
        raise refusal("it is required", "context.patientId")
    if not isinstance(call.get("prefetch") or {}, dict):
        raise refusal("it must be an object", "prefetch")
    sent = {key.capitalize().removesuffix("s"): value for key, value in part(call, "prefetch").items()}
    faults = {key: _fault(key, sent) for key in templates(records)}
    bundle = _holding(*(sent[key] for key, fault in faults.items() if sent.get(key) and not fault))
    subject = Subject(bundle)
    if subject.entry and subject.entry.id != patient_id:
        fault = f"it is `{shortened(patient_id)}`, but the prefetch is of {subject.entry.name}"
        raise refusal(fault, "context.patientId")
    if subject.entry is None:
        faults["Patient"] = faults["Patient"] or "holds no Patient"
    told = "; ".join(f"prefetch `{key}` {fault}" for key, fault in faults.items() if fault)
    if told and not has_died(subject, date.today()):  # no more data could bring the dead a card
        raise PrefetchError(f"{told}; this service fetches nothing itself")
    return bundle, f"Patient/{shortened(patient_id, 200)}"


def _holding(*resources: object) -> Bundle:
    return Bundle({"resourceType": "Bundle", "entry": [{"resource": each} for each in resources]})


def _fault(key: str, sent: Json) -> str:
    """Only null, or a search that found nothing, means that there is none."""
    if key not in sent:
        return "was not sent"
    if sent[key] is None:
        return ""
    kind = text(part(sent, key), "resourceType")
    if kind not in ("Bundle", "OperationOutcome", key):
        raise refusal(f"it must be null, a Bundle, an OperationOutcome or one {key}", f"prefetch.{key}")
    found = _holding(sent[key])
    if kind == "OperationOutcome" or found.failed:
        return "failed"
    return "is only one page of the results" if found.paged else ""
