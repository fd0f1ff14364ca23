"""Finds logged decisions."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple

import zstandard
from sqlalchemy import ColumnElement, Connection, Row, Select, func, select

from epicrisis.audit.database import Database
from epicrisis.audit.entry import AuditError
from epicrisis.audit.hashes import Content, timestamp
from epicrisis.audit.sealing import storable
from epicrisis.audit.snapshots import stored_files
from epicrisis.audit.tables import records
from epicrisis.decision import Decision
from epicrisis.messages import read_decision
from epicrisis.v1 import decision_pb2 as pb
from epicrisis.wording import shortened

PAGE = 200  # records


class Selection(NamedTuple):
    id: str | None = None
    since: datetime | None = None
    before: datetime | None = None
    pack: str | None = None
    reference: str | None = None
    caller: str | None = None

    def conditions(self) -> Iterator[ColumnElement[bool]]:
        yield records.c.pack.is_not(None)  # neither a marker nor pruned
        if self.since:
            yield records.c.time >= timestamp(self.since)
        if self.before:
            yield records.c.time < timestamp(self.before)
        for name in ("id", "pack", "reference", "caller"):
            if (wanted := getattr(self, name)) is not None:
                yield records.c[name] == storable(wanted)


class Logged(NamedTuple):
    id: str
    time: str
    caller: str
    reference: str
    pack: str
    manifest: str
    research: bool
    release: str
    inputs: dict[str, object]
    decision: Decision


class Reader:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def get(self, decision_id: str) -> Logged:
        for logged in self.select(Selection(decision_id)):
            return logged
        pruned = self._connection.scalar(select(func.max(records.c.pruned_before)))
        note = f"; those before {pruned} were pruned" if pruned else ""
        raise AuditError(f"the audit log has no decision `{shortened(decision_id)}`{note}")

    def select(self, selection: Selection) -> Iterator[Logged]:
        """Oldest first. Raises AuditError at a decision that was altered."""
        last = self._connection.scalar(select(func.max(records.c.number))) or 0  # or a busy log would never end
        query = select(records).where(records.c.number <= last, *selection.conditions())
        return map(_logged, paged(self._connection, query))

    def latest(self, selection: Selection, limit: int | None) -> Iterator[dict[str, str]]:
        """A few columns of each decision, newest first."""
        names = ("id", "time", "pack", "fingerprint", "reference", "caller")
        query = select(records.c.number, *records.c[names]).where(*selection.conditions())
        rows = islice(paged(self._connection, query, newest_first=True), limit)
        return (dict(zip(names, map(str, row[1:]), strict=True)) for row in rows)

    def count(self, selection: Selection) -> int:
        return self._connection.scalar(select(func.count()).where(*selection.conditions())) or 0

    def packs(self, selection: Selection) -> list[str]:
        return sorted(self._connection.scalars(select(records.c.pack).where(*selection.conditions()).distinct()))

    def files(self, manifest: str) -> dict[str, bytes]:
        return stored_files(self._connection, manifest)


@contextmanager
def open_log(url: str) -> Iterator[Reader]:
    with Database(url).opened() as connection:
        yield Reader(connection)


def paged(connection: Connection, query: Select[Any], *, newest_first: bool = False) -> Iterator[Row[Any]]:
    """In short reads, so that memory stays flat and the database need keep no old state for us."""
    number = records.c.number
    page = query = query.order_by(number.desc() if newest_first else number).limit(PAGE)
    while rows := connection.execute(page).all():
        yield from rows
        page = query.where(number < rows[-1].number if newest_first else number > rows[-1].number)


def content_of(row: Row[Any]) -> Content:
    return Content(*row[-len(Content._fields) :])


def is_altered(row: Row[Any]) -> bool:
    try:
        return bool(content_of(row).digest() != row.digest)
    except TypeError:  # SQLite lets any column hold any type
        return True


def _logged(row: Row[Any]) -> Logged:
    if is_altered(row):
        raise AuditError(f"record {row.number} of the audit log was altered; run `epicrisis audit verify`")
    decision = read_decision(pb.Decision.FromString(zstandard.decompress(row.decision)))
    return Logged(
        id=row.id,
        time=str(row.time),
        caller=row.caller,
        reference=row.reference,
        pack=row.pack,
        manifest=row.manifest,
        research=bool(row.research),
        release=row.release,
        inputs=json.loads(row.inputs),
        decision=decision,
    )
