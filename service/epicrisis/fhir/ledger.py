"""The account of one intake: what was taken for each input, and what was set aside."""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from operator import itemgetter

from epicrisis.decision import Origin, SetAside
from epicrisis.fhir.bundles import Entry
from epicrisis.fhir.dates import When
from epicrisis.language.pack import Pack
from epicrisis.language.recorded import Recorded
from epicrisis.language.types import Scalar
from epicrisis.wording import sentence, shown

LISTED = 5  # for each input


class Ledger:
    def __init__(self, pack: Pack, records: Mapping[str, Recorded], given: Collection[str]) -> None:
        self.pack = pack
        self.records = records
        self.given = given
        self.taken: dict[str, Origin] = {}
        self._aside: dict[str, list[tuple[float, Entry, str]]] = defaultdict(list)

    def held_by(self, holder: str) -> dict[str, Recorded]:
        return {name: recorded for name, recorded in self.records.items() if recorded.holder == holder}

    def take(self, name: str, value: Scalar, entries: Iterable[Entry], remark: str) -> None:
        if name in self.given:
            for entry in entries:
                self.set_aside(name, entry, "the request gives this input")
            return
        subject = self.pack.inputs[name].subject
        text = f"{subject.title}: {shown(value, subject.type.unit)}, {remark}"
        self.taken[name] = Origin(name, value, tuple(dict.fromkeys(entry.name for entry in entries)), text)

    def set_aside(self, name: str, entry: Entry, reason: str, when: When | None = None) -> None:
        """Those with a date are listed latest first, after those without, which a reader is less likely to expect."""
        self._aside[name].append((when.order if when else math.inf, entry, reason))

    def origins(self) -> tuple[Origin, ...]:
        return tuple(self.taken[name] for name in self.pack.inputs if name in self.taken)

    def listed(self) -> list[SetAside]:
        listed: list[SetAside] = []
        for name in self.pack.inputs:
            aside = self._aside.get(name, [])
            latest = heapq.nlargest(LISTED, aside, key=itemgetter(0))
            listed += dict.fromkeys(SetAside(name, entry.name, sentence(reason)) for _, entry, reason in latest)
            if len(aside) > LISTED:
                listed.append(SetAside(name, "", f"And {len(aside) - LISTED:,} more."))
        return listed
