"""Patients and decisions to and from their protobuf messages, and the JSON form of a Decision."""

from collections.abc import Mapping
from functools import lru_cache
from numbers import Real
from operator import attrgetter
from typing import Any

from google.protobuf.struct_pb2 import Struct, Value

from epicrisis.decision import Assumption, Decision, Finding, Question, Status, WhatIf
from epicrisis.evidence import Evidence
from epicrisis.v1 import decision_pb2 as pb

STATUS_NAMES = {status: f"STATUS_{status.name}" for status in Status}
EVIDENCE_NAMES = {evidence: f"EVIDENCE_{evidence.name}" for evidence in Evidence}

_STATUSES = {pb.Status.Value(name): status for status, name in STATUS_NAMES.items()}
_EVIDENCE = {pb.Evidence.Value(name): evidence for evidence, name in EVIDENCE_NAMES.items()}
_PLAIN_FIELDS = ("name", "uses", "missing", "provisional", "title", "unit", "source", "working")
_IMPERSONAL = attrgetter("status", "evidence", *_PLAIN_FIELDS)


def write_inputs(inputs: Mapping[str, object], message: Struct) -> None:
    for name, given in inputs.items():
        _write_value(given, message.fields[encodable(str(name))])


def encodable(text: str) -> str:
    """JSON can hold half a surrogate pair, and protobuf cannot."""
    return text.encode(errors="replace").decode()


def _write_value(given: object, message: Value, nested: bool = False) -> None:
    """What no input can be is sent as an empty object, for the service to refuse along with any other faults."""
    if isinstance(given, bool):
        message.bool_value = given
    elif isinstance(given, str):
        message.string_value = encodable(given)
    elif isinstance(given, float | Real):
        try:
            message.number_value = float(given)
        except OverflowError:
            message.number_value = float("inf")
    elif given is None:
        message.null_value = message.null_value
    elif isinstance(given, list | tuple) and not nested:
        message.list_value.SetInParent()
        for each in given:
            _write_value(each, message.list_value.values.add(), nested=True)
    else:
        message.struct_value.SetInParent()


def read_inputs(message: Struct) -> dict[str, object]:
    return {name: _read_value(value) for name, value in message.fields.items()}


def _read_value(message: Value) -> Any:
    match kind := message.WhichOneof("kind"):
        case None | "null_value":
            return None
        case "list_value":
            return tuple(_read_value(each) for each in message.list_value.values)
        case "struct_value":
            return {}
    return getattr(message, kind)


def encode_decision(decision: Decision) -> bytes:
    """A serialised Decision message."""
    message = pb.Decision()
    message.id, message.pack, message.fingerprint = decision.id, decision.pack, decision.fingerprint
    message.reference = decision.reference
    for finding in decision.findings.values():
        entry = message.findings.add()
        entry.MergeFromString(_impersonal_part(*_IMPERSONAL(finding)))
        entry.because = finding.because
        if finding.value is not None:
            _write_value(finding.value, entry.value)
        if finding.degrees:
            entry.degrees.update(finding.degrees)
        if finding.contributions:
            entry.contributions.update(finding.contributions)
        for value in finding.possible:
            _write_value(value, entry.possible.add())
        for change in finding.what_if:
            written = entry.what_if.add(input=change.input, text=change.text, exact=change.exact)
            _write_value(change.value, written.value)
            _write_value(change.becomes, written.becomes)
    for question in decision.questions:
        message.questions.add(input=question.input, text=question.text)
    for assumption in decision.assumptions:
        message.assumptions.add(input=assumption.input, text=assumption.text)
    return message.SerializeToString()


@lru_cache(maxsize=8192)
def _impersonal_part(status: Status, evidence: Evidence, *others: Any) -> bytes:
    """Most of a finding holds no patient's value and recurs, and parsing it is quicker than setting each field."""
    fields = dict(zip(_PLAIN_FIELDS, others, strict=True))
    fields |= {"status": STATUS_NAMES[status], "evidence": EVIDENCE_NAMES[evidence]}
    return pb.Finding(**fields).SerializeToString()


def read_decision(message: pb.Decision) -> Decision:
    return Decision(
        id=message.id,
        pack=message.pack,
        fingerprint=message.fingerprint,
        reference=message.reference,
        findings={entry.name: _read_finding(entry) for entry in message.findings},
        questions=tuple(Question(each.input, each.text) for each in message.questions),
        assumptions=tuple(Assumption(each.input, each.text) for each in message.assumptions),
    )


def _read_finding(entry: pb.Finding) -> Finding:
    # Slicing a repeated field is several times quicker than iterating over it.
    return Finding(
        name=entry.name,
        status=_STATUSES[entry.status],
        value=_read_value(entry.value),
        because=entry.because,
        uses=tuple(entry.uses[:]),
        missing=tuple(entry.missing[:]),
        evidence=_EVIDENCE[entry.evidence],
        degrees=dict(entry.degrees) if entry.degrees else {},
        provisional=entry.provisional,
        possible=tuple(map(_read_value, entry.possible[:])),
        title=entry.title,
        unit=entry.unit,
        source=entry.source,
        working=entry.working,
        contributions=dict(entry.contributions) if entry.contributions else {},
        what_if=tuple(
            WhatIf(each.input, _read_value(each.value), _read_value(each.becomes), each.text, each.exact)
            for each in entry.what_if[:]
        ),
    )


def as_json(decision: Decision) -> dict[str, object]:
    """The Decision message in protobuf's JSON form, several times quicker than `json_format` gives it."""
    return {
        "id": decision.id,
        "pack": decision.pack,
        "fingerprint": decision.fingerprint,
        "reference": decision.reference,
        "findings": [_finding_as_json(finding) for finding in decision.findings.values()],
        "questions": [{"input": name, "text": text} for name, text in decision.questions],
        "assumptions": [{"input": name, "text": text} for name, text in decision.assumptions],
    }


def _finding_as_json(finding: Finding) -> dict[str, object]:
    fields = finding._asdict()
    fields["status"] = STATUS_NAMES[finding.status]
    fields["evidence"] = EVIDENCE_NAMES[finding.evidence]
    if finding.value is None:
        del fields["value"]
    for key in ("degrees", "contributions"):
        if entries := fields.pop(key):
            fields[key] = dict(sorted(entries.items()))
    if fields.pop("what_if"):
        fields["what_if"] = [change._asdict() for change in finding.what_if]
    return fields
