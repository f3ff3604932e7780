"""Backups. One is a SQLite database, so an old one opens through the same migrations as any other."""

import shutil
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa
from sqlmodel import Session, SQLModel

from brokenly.model.errors import Conflict, InvalidInput
from brokenly.store.accounts.accounts import DEFAULT
from brokenly.store.database import Database, StoreUnavailable, run
from brokenly.store.schema import migrate, open_database, stored_revision
from brokenly.store.tables.accounts import Account
from brokenly.store.tables.columns import table_of
from brokenly.store.tables.jobs import Job

_ROWS_AT_ONCE = 2000


def back_up(db: Database, file: Path) -> dict[str, int]:
    """Everything as it stood at one moment, while jobs go on. Gives each table's number of rows."""
    try:
        with TemporaryDirectory(prefix=".brokenly-", dir=file.parent) as folder:
            draft = Path(folder) / "backup"
            with (
                closing(open_database(_address(draft))) as copy,
                db.snapshot() as source,
                copy.write() as target,
            ):
                rows = _copy(source, target)
            draft.replace(file)
    except OSError as error:
        raise InvalidInput(f"Cannot write {file}: {error.strerror}.") from None
    return rows


def restore(db: Database, file: Path, replace: bool) -> dict[str, int]:
    """All or nothing. The file is left as it is."""
    with TemporaryDirectory() as folder, closing(_opened_copy(file, Path(folder))) as backup:
        with backup.snapshot() as source, db.write() as target:
            if not replace and _holds_data(target):
                raise Conflict(f"The database at {db} is not empty. Give --replace to discard what it holds.")
            for table in reversed(SQLModel.metadata.sorted_tables):
                run(target, table.delete())
            rows = _copy(source, target)
            run(target, table_of(Job).update().values(runner=None))  # unfinished ones resume here
            if db.is_postgres:
                _advance_sequences(target)
        return rows


def _address(file: Path) -> str:
    return sa.URL.create("sqlite", database=str(file)).render_as_string()


def _opened_copy(file: Path, folder: Path) -> Database:
    try:
        backup = Database(_address(shutil.copyfile(file, folder / "backup")))
        with backup.read() as session:
            whole = stored_revision(session) and session.scalar(sa.text("PRAGMA quick_check")) == "ok"
    except OSError as error:
        raise InvalidInput(f"Cannot read {file}: {error.strerror}.") from None
    except StoreUnavailable:
        whole = False
    if not whole:
        raise InvalidInput(f"{file} is not a Brokenly backup, or it is damaged.")
    migrate(backup)
    return backup


def _copy(source: Session, target: Session) -> dict[str, int]:
    copied = {}
    for table in SQLModel.metadata.sorted_tables:
        copied[table.name] = 0
        found = run(source, table.select().execution_options(yield_per=_ROWS_AT_ONCE))
        for rows in found.mappings().partitions(_ROWS_AT_ONCE):
            run(target, table.insert(), [dict(row) for row in rows])
            copied[table.name] += len(rows)
    return copied


def _holds_data(session: Session) -> bool:
    """Beyond what merely starting Brokenly makes: the default account, and a set-up link."""
    accounts = table_of(Account)
    owned = [table for table in SQLModel.metadata.sorted_tables if "account_id" in table.c]
    queries = [accounts.select().where(accounts.c.name != DEFAULT), *(table.select() for table in owned)]
    return any(session.scalar(sa.select(query.exists())) for query in queries)


def _advance_sequences(session: Session) -> None:
    for table in SQLModel.metadata.sorted_tables:
        if (column := table.autoincrement_column) is not None:
            sequence = sa.func.pg_get_serial_sequence(f'"{table.name}"', column.name)
            following = sa.func.coalesce(sa.func.max(column), 0) + 1
            session.scalar(sa.select(sa.func.setval(sequence, following, False)))
