"""Inputs that are not results: the Patient's age and coded details, and the maker of a study's device."""

from datetime import date

from epicrisis.fhir.bundles import Bundle
from epicrisis.fhir.choosing import Study
from epicrisis.fhir.dates import completed, read_when
from epicrisis.fhir.elements import answers_in, part, parts, refusal, text, word, words
from epicrisis.fhir.ledger import Ledger
from epicrisis.fhir.subjects import Subject
from epicrisis.fhir.values import UnclearError, UnusableError, meaning, plausible
from epicrisis.language.recorded import AGE, GENDER
from epicrisis.wording import shortened


def has_died(subject: Subject, day: date) -> bool:
    if "deceasedDateTime" in subject.resource:
        died = read_when(text(subject.resource, "deceasedDateTime"))
        return died is None or died.first <= day or day >= date.today()
    return subject.resource.get("deceasedBoolean") not in (None, False)


def take_age(name: str, subject: Subject, ledger: Ledger, day: date) -> None:
    """From a partial date of birth, it is the least that the patient can be."""
    accepts, born = ledger.pack.inputs[name].accepts, subject.born
    try:
        if born is None:
            raise UnusableError("it has no date of birth that can be read")
        if born.first > day:
            raise UnusableError(f"the patient was born after {day}")
        least, most = (max(completed(start, day, accepts.unit), 0) for start in (born.last, born.first))
        remark = f"on {day}" if least == most else f"at least, on {day}"
        ledger.take(name, plausible(float(least), accepts), filter(None, [subject.entry]), remark)
    except UnusableError as error:
        if subject.entry:
            ledger.set_aside(name, subject.entry, str(error))
        _forbid_todays_age(name, ledger, day)


def _forbid_todays_age(name: str, ledger: Ledger, day: date) -> None:
    """The pack may assume that an age at a study is today's, and the record shows that it need not be."""
    study = ledger.records[name].as_at
    ages = [other for other, recorded in ledger.records.items() if recorded.patient == (AGE,)]
    if study and name not in ledger.given and any(age in ledger.given or age in ledger.taken for age in ages):
        raise refusal(f"the record has {study} of {day}, but not the age at it; give this input too", name)


def take_coded(name: str, subject: Subject, ledger: Ledger) -> None:
    """Each place that the pack names is read, and those that say anything must agree."""
    recorded, patient = ledger.records[name], subject.resource
    said = [word(gender)] if GENDER in recorded.patient and (gender := text(patient, GENDER)) else []
    for extension in parts(patient, "extension"):
        said += answers_in(extension) if text(extension, "url") in recorded.patient else []
    if said and subject.entry:
        try:
            ledger.take(name, meaning(said, recorded), [subject.entry], "as recorded")
        except UnclearError as error:
            ledger.set_aside(name, subject.entry, str(error))


def take_device(name: str, study: Study, bundle: Bundle, ledger: Ledger) -> None:
    devices, recorded = bundle.by_address("Device"), ledger.records[name]
    makers = {}
    for result in study.chosen.values():
        reference = part(result.entry.resource, "device")
        device = devices.get(result.entry.target(reference))
        if maker := (text(device.resource, "manufacturer") if device else "") or text(reference, "display"):
            makers[device or result.entry] = maker
    meant = [{recorded.answers.get(each) for each in words(maker)} - {None} for maker in makers.values()]
    if meant and len(meant[0]) == 1 and meant.count(meant[0]) == len(meant) and (value := meant[0].pop()) is not None:
        ledger.take(name, value, makers, f"at {recorded.device} of {study.when}")
        return
    for entry, maker in makers.items():
        ledger.set_aside(name, entry, f"the device's maker, `{shortened(maker)}`, does not settle it")
