"""Turns an entry into what is stored."""

import json
from importlib.metadata import version
from typing import NamedTuple

import zstandard

from epicrisis.audit.entry import Entry
from epicrisis.audit.hashes import Content
from epicrisis.audit.snapshots import Snapshot, snapshot_of
from epicrisis.language.pack import Pack

RELEASE = version("epicrisis")


class Sealed(NamedTuple):
    content: Content
    digest: str
    snapshot: Snapshot | None = None


class Sealer:
    """Threads may share one."""

    def __init__(self) -> None:
        self._latest: dict[str, tuple[Pack, Snapshot]] = {}  # by name, so that reloads do not pile up

    def seal(self, entry: Entry) -> Sealed:
        snapshot = self._snapshot(entry.pack)
        content = Content(
            id=entry.id,
            caller=storable(entry.caller),
            reference=storable(entry.reference),
            pack=entry.pack.name,
            fingerprint=entry.pack.fingerprint,
            manifest=snapshot.manifest,
            research=int(entry.research),
            release=RELEASE,
            inputs=json.dumps(dict(entry.inputs)),
            decision=zstandard.compress(entry.decision, 1),
        )
        return Sealed(content, content.digest(), snapshot)

    def _snapshot(self, pack: Pack) -> Snapshot:
        latest = self._latest.get(pack.name)
        if latest is None or latest[0] is not pack:
            latest = self._latest[pack.name] = pack, snapshot_of(pack.files)
        return latest[1]


def storable(text: str) -> str:
    """PostgreSQL refuses a NUL, and one caller's text must not fail the others in its group."""
    return text.encode(errors="replace").decode().replace("\0", "\ufffd")
