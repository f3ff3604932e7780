"""Backups. One is a SQLite database, so an old one opens through the same migrations as any other."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.errors import Conflict, InvalidInput, NotFound
from brokenly.store.accounts.accounts import DEFAULT
from brokenly.store.backup_file import address_of, open_backup, seal
from brokenly.store.database import Database, StoreUnavailable, run, url_of
from brokenly.store.presence import alone_with
from brokenly.store.schema import migrate, open_database, stored_revision
from brokenly.store.tables.accounts import Account
from brokenly.store.tables.columns import table_of
from brokenly.store.tables.every import METADATA
from brokenly.store.tables.jobs import JOBS
from brokenly.store.tables.sites import SITES

_ROWS_AT_ONCE = 2000


class Restored(NamedTuple):
    rows: dict[str, int]
    had_checksum: bool


def open_existing(address: str) -> Database:
    """Makes neither a file nor tables where there are none."""
    advice = "Nothing was backed up. Check BROKENLY_DATA_DIR and DATABASE_URL."
    url = url_of(address)
    if url.get_backend_name() == "sqlite" and not os.path.isfile(str(url.database)):  # noqa: PTH113
        raise NotFound(f"There is no database at {url.database}. {advice}")
    db = Database(address)
    with db.read() as session:
        if not stored_revision(session):
            raise NotFound(f"The database at {db} holds nothing of Brokenly's. {advice}")
    migrate(db)
    return db


def back_up(db: Database, file: Path) -> dict[str, int]:
    """Everything as it stood at one moment, while jobs go on. Gives each table's number of rows."""
    try:
        if file.exists() and _is_emptier_than(file, db):
            raise Conflict(
                f"The database at {db} has no sites, so {file} was not overwritten. "
                "Check BROKENLY_DATA_DIR and DATABASE_URL, or name another file."
            )
        with TemporaryDirectory(prefix=".brokenly-", dir=file.parent) as folder:
            draft = Path(folder) / "backup"
            (_write_rows if db.is_postgres else _write_pages)(db, draft)
            with closing(Database(address_of(draft))) as copy:
                rows = _count_rows(copy)
            seal(draft)
            draft.replace(file)
    except OSError as error:
        raise InvalidInput(f"Cannot write {file}: {error.strerror}.") from None
    except sqlite3.Error as error:
        raise StoreUnavailable(f"Cannot copy the database at {db} to {file}: {error}.") from None
    return rows


def restore(db: Database, file: Path, replace: bool) -> Restored:
    """All or nothing. The file is left as it is."""
    with alone_with(db), open_backup(file) as backup:
        migrate(db)
        with backup.db.write() as source, db.read() as target:
            if _holds_data(target) and not _holds_data(source):
                raise Conflict(f"{file} is a backup of an empty database, so nothing was replaced by it.")
            if _holds_data(target) and not replace:
                raise Conflict(f"The database at {db} is not empty. Give --replace to discard what it holds.")
            run(source, JOBS.update().values(runner=None))  # unfinished ones resume here
        # Without a checksum only the rows are known to be sound, and not the definitions of their tables.
        (_replace_pages if backup.has_checksum and not db.is_postgres else _replace_rows)(backup.db, db)
        return Restored(_count_rows(backup.db), backup.has_checksum)


def _write_pages(db: Database, file: Path) -> None:
    """Only those in use, so nothing that was deleted."""
    file.touch(mode=0o600)
    with closing(db.engine.raw_connection()) as connection:
        connection.cursor().execute("VACUUM INTO ?", [str(file.absolute())])


def _write_rows(db: Database, file: Path) -> None:
    with closing(open_database(address_of(file))) as copy, db.snapshot() as source, copy.write() as target:
        _copy_rows(source, target)


def _replace_pages(backup: Database, db: Database) -> None:
    with closing(backup.engine.raw_connection()) as source, closing(db.engine.raw_connection()) as target:
        try:
            source.backup(target.driver_connection)
        except sqlite3.Error as error:
            raise StoreUnavailable(f"Cannot use the database at {db}: {error}") from None


def _replace_rows(backup: Database, db: Database) -> None:
    with backup.snapshot() as source, db.write() as target:
        for table in reversed(METADATA.sorted_tables):
            run(target, table.delete())
        _copy_rows(source, target)
        if db.is_postgres:
            _advance_sequences(target)
            for table in METADATA.sorted_tables:  # or queries would be planned for empty ones
                run(target, sa.text(f'ANALYZE "{table.name}"'))


def _copy_rows(source: Session, target: Session) -> None:
    for table in METADATA.sorted_tables:
        found = run(source, table.select().execution_options(yield_per=_ROWS_AT_ONCE))
        for rows in found.partitions(_ROWS_AT_ONCE):
            run(target, table.insert(), [row._asdict() for row in rows])


def _count_rows(db: Database) -> dict[str, int]:
    with db.read() as session:
        return {
            name: run(session, sa.select(sa.func.count()).select_from(table)).scalar_one()
            for name, table in METADATA.tables.items()
        }


def _is_emptier_than(file: Path, db: Database) -> bool:
    with db.read() as session:
        if _holds_sites(session) or not file.stat().st_size:
            return False
        holds_data = _holds_data(session)
    try:
        with open_backup(file) as earlier, earlier.db.read() as session:
            return _holds_sites(session) or (_holds_data(session) and not holds_data)
    except InvalidInput:
        return True  # even a damaged backup is worth more


def _holds_sites(session: Session) -> bool:
    return bool(session.scalar(sa.select(SITES.select().exists())))


def _holds_data(session: Session) -> bool:
    """Beyond what merely starting Brokenly makes: the default account, and a set-up link."""
    accounts = table_of(Account)
    owned = [table for table in METADATA.sorted_tables if "account_id" in table.c]
    queries = [accounts.select().where(accounts.c.name != DEFAULT), *(table.select() for table in owned)]
    return any(session.scalar(sa.select(query.exists())) for query in queries)


def _advance_sequences(session: Session) -> None:
    for table in METADATA.sorted_tables:
        if (column := table.autoincrement_column) is not None:
            sequence = sa.func.pg_get_serial_sequence(f'"{table.name}"', column.name)
            following = sa.func.coalesce(sa.func.max(column), 0) + 1
            session.scalar(sa.select(sa.func.setval(sequence, following, False)))
