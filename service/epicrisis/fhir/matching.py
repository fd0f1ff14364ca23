"""Which inputs an Observation or a Condition bears on."""

from collections import defaultdict
from typing import NamedTuple

from epicrisis.fhir.bundles import Entry
from epicrisis.fhir.elements import Json, body_site, codings, has_any, part, parts, word
from epicrisis.fhir.ledger import Ledger
from epicrisis.fhir.subjects import Subject
from epicrisis.language.codes import Coding
from epicrisis.language.recorded import Match

_SIDES = {frozenset([word(side)]): side for side in ("left", "right")}
_BOTH = frozenset[Coding]().union(*_SIDES)


class Hit(NamedTuple):
    input: str
    holder: Json  # the resource, or one of its components
    side: str
    site: frozenset[Coding]


class Matcher:
    def __init__(self, ledger: Ledger, subject: Subject, holder: str) -> None:
        self._ledger = ledger
        self._subject = subject
        self._wanted: dict[Coding, list[tuple[str, Match]]] = defaultdict(list)
        self._mistakable: dict[Coding, tuple[str, str]] = {}
        for name, recorded in ledger.held_by(holder).items():
            self._mistakable |= {code: (name, reason) for code, reason in recorded.set_aside.items()}
            for match in recorded.matches:
                for code in match.codes:
                    self._wanted[code].append((name, match))
        self._by_code = {each.code: each for each in self._wanted}
        self._codes = {each.code.partition(":")[0] for each in (*self._wanted, *self._mistakable)}

    def hits(self, entry: Entry) -> list[Hit]:
        """What has an input's code, but cannot be used for it whatever its value, is set aside."""
        resource = entry.resource
        components = parts(resource, "component") if entry.kind == "Observation" and "component" in resource else []
        if not components and not has_any(resource.get("code"), self._codes):
            return []
        site = body_site(resource)
        hits = [hit for holder in (resource, *components) for hit in self._in(entry, holder, site)]
        if entry in self._subject.doubtful:
            fault = "its subject is not known to be the patient"
        elif resource.get("modifierExtension"):
            fault = "it has a modifier extension, which may change its meaning"
        else:
            return hits
        for hit in hits:
            self._ledger.set_aside(hit.input, entry, fault)
        return []

    def _in(self, entry: Entry, holder: Json, site: frozenset[Coding]) -> list[Hit]:
        codes = codings(part(holder, "code"))
        wanted = [(name, match, code) for code in codes for name, match in self._wanted.get(code, ())]
        if not wanted:
            self._note_near_misses(entry, codes)
            return []
        sides: dict[str, str] = {}
        for name, match, code in wanted:
            if match.fits(site):
                sides[name] = sides.get(name) or match.codes[code]
        if not sides:
            has_site = "bodySite" in entry.resource
            fault = "its body site is not this input's" if has_site else "its code needs a body site, and it has none"
            for name in dict.fromkeys(name for name, _, _ in wanted):
                self._ledger.set_aside(name, entry, fault)
        named = _SIDES.get(site & _BOTH, "")
        return [Hit(name, holder, side or named, site) for name, side in sides.items()]

    def _note_near_misses(self, entry: Entry, codes: list[Coding]) -> None:
        reasons = dict(self._mistakable[code] for code in codes if code in self._mistakable)
        for meant in filter(None, (self._by_code.get(each.code) for each in codes)):
            reasons.setdefault(
                self._wanted[meant][0][0], f"its code, {meant.code}, is not given as one of {meant.system}"
            )
        for name, reason in reasons.items():
            self._ledger.set_aside(name, entry, reason)
