"""Removes old decisions. Their records stay as bare hashes, so every chain and every earlier head still holds."""

import time
from contextlib import closing
from datetime import datetime
from uuid import uuid4

from sqlalchemy import select

from epicrisis.audit.database import Database
from epicrisis.audit.hashes import Content, timestamp
from epicrisis.audit.reader import PAGE, Selection
from epicrisis.audit.sealing import RELEASE, Sealed, storable
from epicrisis.audit.tables import records
from epicrisis.audit.writer import Writer


def prune(url: str, before: datetime, by: str) -> int:
    """Return how many decisions were removed. The marker goes first, so a prune that is cut short still verifies."""
    database, pruned = Database(url), 0
    with database.opened("prune") as connection:
        last = database.backend.settled(connection)
        old = select(records.c.number).where(records.c.number <= last, *Selection(before=before).conditions())
        page = old = old.order_by(records.c.number).limit(PAGE)
        while numbers := connection.scalars(page).all():
            if not pruned:
                _leave_marker(database, before, by)
            started = time.monotonic()
            connection.execute(records.update().where(records.c.number.in_(numbers)).values(Content()._asdict()))
            time.sleep(time.monotonic() - started)  # SQLite has one writer at a time, and the service needs its turn
            pruned += len(numbers)
            page = old.where(records.c.number > numbers[-1])
        database.backend.scrub(connection)
    return pruned


def _leave_marker(database: Database, before: datetime, by: str) -> None:
    marker = Content(str(uuid4()), storable(by), release=RELEASE, pruned_before=timestamp(before))
    with closing(Writer(database, create=False)) as writer:
        writer.append([Sealed(marker, marker.digest())])
