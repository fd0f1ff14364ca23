"""One chain of records, on one connection."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from uuid import uuid4

from sqlalchemy import select, text
from sqlalchemy.exc import DBAPIError

from epicrisis.audit.database import Database
from epicrisis.audit.hashes import ORIGIN, Content, link, timestamp
from epicrisis.audit.sealing import Sealed
from epicrisis.audit.snapshots import Snapshot
from epicrisis.audit.tables import files, probes, records

GROUP = 200  # records in one commit

_COLUMNS = ("writer", "position", "follows", "time", "digest", "hash", *Content._fields)
_INSERT = f"INSERT INTO {records.name} ({', '.join(_COLUMNS)}) VALUES "
_STORE = text(f"INSERT INTO {files.name} VALUES (:digest, :content) ON CONFLICT DO NOTHING")
_PROBE_SIZE = 256 * 1024  # so that a disk with room for one decision is not called writable


class Writer:
    """After any error, close it and start another: whether or not the failed commit landed, both chains are whole."""

    def __init__(self, database: Database, *, create: bool = True) -> None:
        self._database = database
        self._connection = database.connect(create=create)
        self._identity = database.backend.identity()
        self._row = f"({', '.join([database.backend.placeholder] * len(_COLUMNS))})"
        self._name, self._position, self._hash = uuid4().hex[:16], 0, ORIGIN
        self._stored: set[str] = set()

    def append(self, entries: Sequence[Sealed]) -> None:
        """With no entries, it only shows that the log is still there."""
        with self._database.errors("write"):
            for entry in entries:
                if entry.snapshot and entry.snapshot.manifest not in self._stored:
                    self._store(entry.snapshot)
            for start in range(0, len(entries), GROUP):
                self._insert(entries[start : start + GROUP])
            if not entries:
                self._connection.scalar(select(records.c.number).limit(1))
        if self._database.backend.identity() != self._identity:
            raise self._database.error("write", "its file was moved or deleted")

    def probe(self) -> None:
        """Show that the log can be written, and leave nothing in it."""
        with self._database.errors("write"):
            self._connection.execute(probes.insert().values(filler=bytes(_PROBE_SIZE)))
            self._connection.execute(probes.delete())

    def close(self) -> None:
        with suppress(DBAPIError):
            self._connection.close()

    def _store(self, snapshot: Snapshot) -> None:
        held = set(self._connection.scalars(select(files.c.digest).where(files.c.digest.in_(list(snapshot.contents)))))
        for digest in snapshot.contents.keys() - held:
            self._connection.execute(_STORE, {"digest": digest, "content": snapshot.contents[digest]})
        self._stored.add(snapshot.manifest)

    def _insert(self, entries: Sequence[Sealed]) -> None:
        """One statement, its own commit: after each call to the driver, a busy process is slow to give back the GIL."""
        now = timestamp(datetime.now(UTC))
        values: list[object] = []
        for content, digest, _ in entries:
            follows = None if self._position else self._anchor()
            self._position += 1
            self._hash = link(self._hash, self._name, self._position, now, digest)
            values += (self._name, self._position, follows, now, digest, self._hash, *content)
        self._connection.exec_driver_sql(_INSERT + ", ".join([self._row] * len(entries)), tuple(values))

    def _anchor(self) -> int | None:
        """Start from the log's last record, so that the chains before this one cannot be removed unnoticed."""
        last = select(records.c.number, records.c.hash).order_by(records.c.number.desc()).limit(1)
        number, self._hash = self._connection.execute(last).first() or (None, ORIGIN)
        return number
