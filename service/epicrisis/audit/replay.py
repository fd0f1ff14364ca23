"""Decides logged patients again."""

from collections.abc import Iterator
from functools import lru_cache

from epicrisis.audit.reader import Logged, Reader, Selection
from epicrisis.authoring.diff.patients import Comparison, Difference
from epicrisis.catalog import load_files
from epicrisis.decision import Decision, Patient, RefusalError
from epicrisis.engine.decider import Decider
from epicrisis.errors import EpicrisisError
from epicrisis.language.pack import Pack
from epicrisis.wording import listing

_VERSIONS_KEPT = 16


def replay(reader: Reader, selection: Selection) -> Iterator[tuple[Logged, list[str]]]:
    """Each decision, with how the version of the pack that made it answers differently now."""

    @lru_cache(_VERSIONS_KEPT)
    def stored(pack: str, manifest: str, research: bool) -> Decider:
        return load_files(pack, reader.files(manifest), research=research)

    for logged in reader.select(selection):
        decider = stored(logged.pack, logged.manifest, logged.research)
        findings = logged.decision.findings.values()  # they show what the request asked for
        drivers, what_if = any(each.contributions for each in findings), any(each.what_if for each in findings)
        try:
            again = decider.decide(logged.inputs, drivers=drivers, what_if=what_if)
        except RefusalError as refusal:
            yield logged, [f"it is now refused: {refusal}"]
        else:
            yield logged, list(_differences(logged.decision, again))


def replay_edited(reader: Reader, selection: Selection, edited: Pack) -> Iterator[tuple[Logged, Difference]]:
    """Each decision, with how the edited pack answers differently from the version that made it."""

    @lru_cache(_VERSIONS_KEPT)
    def comparison(pack: str, manifest: str, research: bool) -> Comparison:
        stored = load_files(pack, reader.files(manifest), research=research)
        if stored.pack.findings.keys().isdisjoint(edited.findings):
            raise EpicrisisError(f"`{edited.name}` is no edit of `{pack}`: they have no finding in common")
        return Comparison(stored, Decider(edited, research=research))

    if len(packs := reader.packs(selection)) > 1:
        if edited.name not in packs:
            raise EpicrisisError(f"say with --of which pack `{edited.name}` is an edit of: {listing(packs, 'or')}")
        selection = selection._replace(pack=edited.name)
    for logged in reader.select(selection):
        yield logged, comparison(logged.pack, logged.manifest, logged.research).patient(Patient(logged.inputs))


def _differences(logged: Decision, again: Decision) -> Iterator[str]:
    """Every way in which an answer is not the logged one, down to the wording of a reason."""
    for name in {**logged.findings, **again.findings}:
        was, now = logged.findings.get(name), again.findings.get(name)
        if was is None or now is None:
            yield f"{name} is {'gone' if was else 'new'}"
        elif was != now:
            field = next(field for field in was._fields if getattr(was, field) != getattr(now, field))
            yield f"{name}: its `{field}` was {getattr(was, field)}, and is now {getattr(now, field)}"
    for field in ("fingerprint", "questions", "assumptions"):
        if getattr(logged, field) != getattr(again, field):
            yield f"its `{field}` changed"
