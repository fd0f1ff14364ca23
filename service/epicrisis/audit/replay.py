"""Decides logged patients again."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from epicrisis.audit.entry import AuditError
from epicrisis.audit.reader import Logged, Reader
from epicrisis.decision import Decision, RefusalError
from epicrisis.engine.decider import Decider
from epicrisis.language.loader import load_pack
from epicrisis.language.pack import Pack
from epicrisis.wording import shortened

Answer = Decision | RefusalError

_VERSIONS_KEPT = 32


def replay(reader: Reader, decisions: Iterable[Logged], edited: Pack | None = None) -> Iterator[tuple[Logged, Answer]]:
    """Each with its answer now: from the edited pack, or else from the version that decided it."""

    @lru_cache(_VERSIONS_KEPT)
    def decider(name: str, manifest: str | None, research: bool) -> Decider:
        return Decider(edited or _restored(name, reader.files(str(manifest))), research=research)

    for logged in decisions:
        again = decider(logged.pack, None if edited else logged.manifest, logged.research)
        # What the request asked for shows in its answer.
        findings = () if edited else logged.decision.findings.values()
        drivers, what_if = any(each.contributions for each in findings), any(each.what_if for each in findings)
        try:
            yield logged, again.decide(logged.inputs, logged.decision.reference, drivers=drivers, what_if=what_if)
        except RefusalError as refusal:
            yield logged, refusal


def differences(logged: Decision, again: Answer) -> Iterator[str]:
    """Every way in which an answer is not the logged one, down to the wording of a reason."""
    if isinstance(again, RefusalError):
        yield f"it is now refused: {again}"
        return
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


def _restored(name: str, files: Mapping[str, bytes]) -> Pack:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        for path, content in files.items():
            file = (folder / path).resolve()
            if not file.is_relative_to(folder):
                raise AuditError(f"a stored version of `{name}` names a file outside its folder: {shortened(path)}")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        return replace(load_pack(folder), name=name)
