"""Keeps a restore and every other process off the database at the same time, by locks that die with them."""

import fcntl
import os
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from brokenly.model.errors import Conflict
from brokenly.store.database import Database, StoreUnavailable

_LOCK = 0x62726F6C  # any number that all processes agree on, other than the schema's


def announce(db: Database) -> None:
    """Says that this process uses the database, once any restore has ended. Call it before any query."""
    if db.is_postgres:
        # Each connection holds it, so it is taken again after PostgreSQL restarts.
        sa.event.listen(db.engine, "connect", _share_lock)
    else:
        lock = _open_lock_file(db)
        weakref.finalize(db, os.close, lock)
        fcntl.flock(lock, fcntl.LOCK_SH)


@contextmanager
def alone_with(db: Database) -> Iterator[None]:
    with (_postgres_lock if db.is_postgres else _file_lock)(db) as taken:
        if not taken:
            raise Conflict(
                f"The database at {db} is in use by a running Brokenly. "
                "Stop every server, worker and scan, and try again."
            )
        yield


def _share_lock(connection: Any, _: object) -> None:
    connection.execute("SELECT pg_advisory_lock_shared(%s)", [_LOCK])
    connection.commit()


@contextmanager
def _postgres_lock(db: Database) -> Iterator[bool]:
    with db.read() as session:
        connection = session.connection(execution_options={"isolation_level": "AUTOCOMMIT"})
        try:
            yield bool(connection.scalar(sa.select(sa.func.pg_try_advisory_lock(_LOCK))))
        finally:
            connection.invalidate()  # closing it lets go of the lock


@contextmanager
def _file_lock(db: Database) -> Iterator[bool]:
    with os.fdopen(_open_lock_file(db)) as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            taken = False
        else:
            taken = True
        yield taken


def _open_lock_file(db: Database) -> int:
    """A file of its own, since closing the database's would drop SQLite's locks on it."""
    path = f"{Path(str(db)).resolve()}-lock"
    try:
        return os.open(path, os.O_RDONLY | os.O_CREAT, 0o644)
    except OSError as error:
        raise StoreUnavailable(f"Cannot open {path}: {error.strerror}") from error
