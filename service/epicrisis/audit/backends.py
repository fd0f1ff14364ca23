"""All that differs between SQLite and PostgreSQL."""

import os
import sqlite3
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import ClassVar

from platformdirs import user_state_path
from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, func, select, text
from sqlalchemy.exc import ArgumentError, DataError, DBAPIError

from epicrisis.audit.entry import AuditError
from epicrisis.audit.tables import records

_WAIT = 4  # seconds for a lock or a connection: less than the log waits, so that the true cause is what it reports


def default_path() -> Path:
    try:
        return user_state_path("epicrisis") / "audit.sqlite"
    except RuntimeError:
        raise AuditError("this user has no home for the audit log: set XDG_STATE_HOME, or pass --audit") from None


class Backend(ABC):
    placeholder: ClassVar[str]
    _begin_exclusively: ClassVar[str]
    name: str  # fit to show

    @abstractmethod
    def __init__(self, url: URL) -> None: ...

    @abstractmethod
    def connect(self, create: bool) -> Connection: ...

    @abstractmethod
    def cause(self, error: DBAPIError) -> str:
        """What went wrong, without the values that SQLAlchemy and the database quote."""

    @abstractmethod
    def identity(self) -> object:
        """It changes if what a connection writes to is no longer the log."""

    @abstractmethod
    def settled(self, connection: Connection) -> int:
        """The last record's number, once no record with a lower one can still appear."""

    @abstractmethod
    def scrub(self, connection: Connection) -> None:
        """Drop the copies of overwritten rows that the database keeps."""

    @contextmanager
    def exclusively(self, connection: Connection) -> Iterator[None]:
        """One transaction, in one process at a time. After an error, closing the connection undoes it."""
        connection.exec_driver_sql(self._begin_exclusively)
        yield
        connection.exec_driver_sql("COMMIT")


class Sqlite(Backend):
    placeholder = "?"
    _begin_exclusively = "BEGIN IMMEDIATE"

    def __init__(self, url: URL) -> None:
        if url.host or url.query or url.database in (None, "", ":memory:"):
            raise AuditError("a SQLite audit log is a file: write sqlite:///audit.sqlite or sqlite:////full/path")
        self._path = Path(os.path.expanduser(str(url.database))).absolute()  # noqa: PTH111 (Path's can raise)
        self.name = f"sqlite:///{self._path}"
        self._engine = _engine("sqlite://", creator=self._open)

    def connect(self, create: bool) -> Connection:
        if create:
            self._create()
            return self._with_write_ahead_log(self._engine.connect())
        if self.identity() is None:
            raise AuditError(f"there is no audit log at {self._path}")
        return self._engine.connect()

    def _create(self) -> None:
        """SQLite gives its -wal and -shm files the mode of this one."""
        try:
            if not self._path.parent.exists() and self._path == default_path():
                self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with suppress(FileExistsError):
                self._path.touch(mode=0o600, exist_ok=False)
        except OSError as error:
            raise AuditError(f"cannot create the audit log {self.name}: {error.strerror}") from None

    def _with_write_ahead_log(self, connection: Connection) -> Connection:
        """With it, readers hold up no writer. Of all statements, this one does not wait its turn by itself."""
        deadline = time.monotonic() + _WAIT
        while True:
            try:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL").close()
                return connection
            except DBAPIError as error:
                if "locked" not in self.cause(error) or time.monotonic() > deadline:
                    connection.close()
                    raise
            time.sleep(0.01)

    def _open(self) -> sqlite3.Connection:
        address = f"{self._path.as_uri()}?mode=rw"
        # Each size of group is a statement, and a cached one holds on to its last values.
        connection = sqlite3.connect(address, _WAIT, uri=True, check_same_thread=False, cached_statements=16)
        connection.text_factory = lambda stored: stored.decode(errors="replace")  # the error would quote the text
        connection.executescript("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON")
        return connection

    def cause(self, error: DBAPIError) -> str:
        return str(error.orig)

    def identity(self) -> object:
        """SQLite would go on writing to a file that was deleted or replaced."""
        with suppress(OSError):
            return self._path.stat().st_ino
        return None

    def settled(self, connection: Connection) -> int:
        return connection.scalar(select(func.max(records.c.number))) or 0

    def scrub(self, connection: Connection) -> None:
        if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
            raise AuditError(f"a reader keeps copies of pruned decisions in {self._path}-wal; prune again once it ends")


class Postgres(Backend):
    placeholder = "%s"
    _begin_exclusively = "BEGIN; SELECT pg_advisory_xact_lock(hashtext('epicrisis audit'), 0)"

    def __init__(self, url: URL) -> None:
        self.name = URL.create("postgresql", url.username, None, url.host, url.port, url.database).render_as_string()
        defaults = {
            "application_name": "epicrisis",
            "client_encoding": "utf8",
            "connect_timeout": str(_WAIT),
            "keepalives_idle": "10",
            "tcp_user_timeout": "20000",
        }
        try:
            self._engine = _engine(url.set("postgresql+psycopg", query={**defaults, **url.query}))
        except ImportError:
            raise AuditError("PostgreSQL needs psycopg; install epicrisis with its `postgres` extra") from None
        except ArgumentError:
            raise AuditError("the hosts and ports in the audit log's URL cannot be read") from None

    def connect(self, create: bool) -> Connection:
        connection = self._engine.connect()
        if connection.scalar(text("SHOW server_encoding")) not in ("UTF8", "SQL_ASCII"):
            connection.close()
            raise AuditError(f"the audit log {self.name} cannot hold all text: create it with ENCODING 'UTF8'")
        connection.exec_driver_sql(f"SET lock_timeout = '{_WAIT}s'")
        if connection.scalar(text("SHOW synchronous_commit")) == "off":  # every other setting waits for the disk
            connection.exec_driver_sql("SET synchronous_commit = on")
        return connection

    def cause(self, error: DBAPIError) -> str:
        if isinstance(error, DataError):
            return f"it refused a value ({type(error.orig).__name__})"
        return str(error.orig).partition("\n")[0]  # later lines can hold the row

    def identity(self) -> object:
        return self.name

    def settled(self, connection: Connection) -> int:
        """The table's trigger has each insert hold a share of this lock."""
        query = "SELECT max(number), pg_advisory_xact_lock('audit_records'::regclass::bigint) FROM audit_records"
        return connection.scalar(text(query)) or 0

    def scrub(self, connection: Connection) -> None:
        connection.exec_driver_sql("VACUUM ANALYZE audit_records")  # the statistics hold sampled values


def _engine(url: URL | str, **options: object) -> Engine:
    return create_engine(url, poolclass=NullPool, isolation_level="AUTOCOMMIT", hide_parameters=True, **options)
