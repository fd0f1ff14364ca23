"""Works every hash of a log out again."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, Row, exists, select

from epicrisis.audit.database import Database
from epicrisis.audit.entry import AuditError
from epicrisis.audit.hashes import ORIGIN, Content, link, next_head
from epicrisis.audit.reader import content_of, is_altered, paged
from epicrisis.audit.snapshots import is_intact, stored_files
from epicrisis.audit.tables import files, records
from epicrisis.wording import counted, shortened

FAULTS_KEPT = 50


@dataclass
class Verdict:
    head: str = ORIGIN
    decisions: int = 0
    pruned: int = 0
    writers: int = 0
    prunes: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)  # the first of them
    fault_count: int = 0


def verify(url: str, earlier_head: str | None = None) -> Verdict:
    database = Database(url)
    with database.opened() as connection:
        verifier = _Verifier(connection)
        verdict = verifier.verdict
        for fault in verifier.faults(database.backend.settled(connection), earlier_head):
            verdict.fault_count += 1
            if verdict.fault_count <= FAULTS_KEPT:
                verdict.faults.append(shortened(fault, 400))
    return verdict


class _Verifier:
    def __init__(self, connection: Connection) -> None:
        self.verdict = Verdict()
        self._connection = connection
        self._ends: dict[str, tuple[int, str]] = {}  # each writer's last position and hash
        self._manifests: set[str] = set()
        self._oldest = "9"  # the earliest time of a decision so far, as text

    def faults(self, last: int, earlier_head: str | None) -> Iterator[str]:
        reached = earlier_head in (None, ORIGIN)
        for row in paged(self._connection, select(records).where(records.c.number <= last)):
            yield from filter(None, [self._link_fault(row), self._content_fault(row)])
            self.verdict.head = next_head(self.verdict.head, row.hash)
            reached |= self.verdict.head == earlier_head
        self.verdict.writers = len(self._ends)
        if not reached:
            yield "the log never reaches the given head: records were cut off or rewritten, or it is another log's"
        yield from self._unmarked_prunes()
        yield from self._file_faults()

    def _link_fault(self, row: Row[Any]) -> str | None:
        position, previous = self._ends.get(row.writer, (0, ORIGIN))
        if not isinstance(row.position, int):
            return f"{_named(row)} was altered"
        self._ends[row.writer] = row.position, row.hash
        if (gap := row.position - position - 1) > 0:
            return f"{_named(row)} comes after a gap: its writer's chain is missing {counted(gap, 'record')}"
        if row.follows is not None:
            anchor = select(records.c.hash).where(records.c.number == row.follows, records.c.number < row.number)
            if position or not (previous := self._connection.scalar(anchor) or ""):
                return f"{_named(row)} follows record {row.follows}, which is missing"
        if row.hash != link(previous, row.writer, row.position, row.time, row.digest):
            return f"{_named(row)} does not match its hash: it, or the record that it follows, was altered"
        return None

    def _content_fault(self, row: Row[Any]) -> str | None:
        if content_of(row) == Content():
            self.verdict.pruned += 1
        elif is_altered(row):
            return f"{_named(row)} was altered"
        elif row.pruned_before:
            did = "began, but did not finish, pruning" if self._oldest < row.pruned_before else "pruned"
            self.verdict.prunes.append(f"{row.time}: {row.caller} {did} the decisions before {row.pruned_before}")
        else:
            self.verdict.decisions += 1
            self._manifests.add(row.manifest)
            self._oldest = min(self._oldest, str(row.time))
        return None

    def _unmarked_prunes(self) -> Iterator[str]:
        marker = records.alias()
        marked = exists().where(marker.c.pruned_before > records.c.time, marker.c.number > records.c.number)
        for row in paged(self._connection, select(records).where(records.c.id.is_(None), ~marked)):
            yield f"{_named(row)} was emptied, and no prune accounts for it"

    def _file_faults(self) -> Iterator[str]:
        for manifest in sorted(self._manifests):
            try:
                stored_files(self._connection, manifest)
            except AuditError as error:
                yield f"{error} (manifest {manifest[:12]})"
        for digest in self._connection.scalars(select(files.c.digest)).all():
            if not is_intact(digest, self._connection.scalar(select(files.c.content).where(files.c.digest == digest))):
                yield f"the stored file {digest} does not match its digest"


def _named(row: Row[Any]) -> str:
    return f"record {row.number} ({row.id})" if row.id else f"record {row.number}"
