"""Codes and shelf lives, as an author writes them: `loinc 1234-5`, `2 years`."""

import re
from typing import NamedTuple, Self

from epicrisis.wording import counted, listing

SYSTEMS = {
    "loinc": "http://loinc.org",
    "snomed": "http://snomed.info/sct",
    "icd10": "http://hl7.org/fhir/sid/icd-10",
    "icd10cm": "http://hl7.org/fhir/sid/icd-10-cm",
}
_SHORT_NAMES = {system: name for name, system in SYSTEMS.items()}


class Coding(NamedTuple):
    """Without a system it is a plain word, in lower case."""

    system: str
    code: str

    @classmethod
    def parse(cls, text: str) -> Self:
        first, *rest = text.split(maxsplit=1) or [""]
        if not rest:
            return cls("", first.lower())
        if first.lower() not in SYSTEMS and ":" not in first:
            raise ValueError(f"should start with {listing(SYSTEMS, 'or')}, or with the address of a code system")
        return cls(SYSTEMS.get(first.lower(), first), rest[0])

    def __str__(self) -> str:
        return f"{_SHORT_NAMES.get(self.system, self.system)} {self.code}".strip()


class ShelfLife(NamedTuple):
    length: int
    unit: str

    @classmethod
    def parse(cls, text: str) -> Self:
        match = re.fullmatch(r"([0-9]{1,4}) *(day|week|month|year)s?", text)
        if not match:
            raise ValueError("should be a whole number of days, weeks, months or years, such as `2 years`")
        return cls(int(match[1]), match[2])

    def __str__(self) -> str:
        return counted(self.length, self.unit)
