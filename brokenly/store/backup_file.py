"""A backup's file: a SQLite database with its own checksum in its header.

Format 0001 had no checksum, so such a file is examined in every way that its content allows.
"""

import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, NamedTuple

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.errors import InvalidInput
from brokenly.model.options import ScanOptions
from brokenly.store.database import Database, StoreUnavailable, run
from brokenly.store.schema import migrate, revisions, stored_revision, upgrade
from brokenly.store.tables.columns import url_hash
from brokenly.store.tables.every import METADATA

# The two fields of its header that SQLite leaves to applications.
_CHECKSUM, _APPLICATION = slice(60, 64), slice(68, 72)
_BROKENLY, _UNSET = b"Brkn", bytes(4)
_HEADER_SIZE, _PAGE_SIZE, _PAGES = 100, slice(16, 18), slice(28, 32)
_STORED_AS = {"INTEGER": "integer", "BIGINT": "integer", "BOOLEAN": "integer", "VARCHAR": "text"}
_COLUMNS = """
    SELECT stored.name, info.name, info.type, info."notnull", info.pk
    FROM sqlite_master AS stored, pragma_table_info(stored.name) AS info WHERE stored.type = 'table'
"""


class Backup(NamedTuple):
    db: Database
    has_checksum: bool


class _Damaged(Exception):
    """Its message ends a sentence about the file."""


def address_of(file: Path) -> str:
    return sa.URL.create("sqlite", database=str(file)).render_as_string()


def seal(file: Path) -> None:
    """Writes the checksum into a closed database, and the file to the disk."""
    with file.open("r+b") as opened:
        header = bytearray(opened.read(_HEADER_SIZE))
        header[_APPLICATION] = _BROKENLY
        header[_CHECKSUM] = _checksum(header, opened)
        opened.seek(0)
        opened.write(header)
        opened.flush()
        os.fsync(opened.fileno())


@contextmanager
def open_backup(file: Path) -> Iterator[Backup]:
    """A copy of it, checked and brought to the newest format."""
    with TemporaryDirectory() as folder:
        copy = Path(folder) / "backup"
        try:
            shutil.copyfile(file, copy)
        except OSError as error:
            raise InvalidInput(f"Cannot read {file}: {error.strerror or 'it is not a file'}.") from None
        with closing(Database(address_of(copy))) as db:
            try:
                if has_checksum := _check_bytes(copy):
                    _unseal(db)
                    migrate(db)
                else:
                    _examine_and_migrate(db, Path(folder) / "model")
            except _Damaged as damage:
                raise InvalidInput(f"{file} {damage}. Use another backup.") from None
            yield Backup(db, has_checksum)


def _unseal(db: Database) -> None:
    """Or the database that it becomes would carry a checksum that no longer fits."""
    with db.write() as session:
        run(session, sa.text("PRAGMA user_version = 0"))
        run(session, sa.text("PRAGMA application_id = 0"))


def _checksum(header: bytes | bytearray, rest: BinaryIO) -> bytes:
    total = zlib.crc32(header[: _CHECKSUM.start] + header[_CHECKSUM.stop :])
    while block := rest.read(1 << 20):
        total = zlib.crc32(block, total)
    return total.to_bytes(4)


def _check_bytes(file: Path) -> bool:
    """Whether it had a checksum to compare."""
    with file.open("rb") as opened:
        header = opened.read(_HEADER_SIZE)
        if not header.startswith(b"SQLite format 3\0"):
            raise _Damaged("is not a Brokenly backup, or it is damaged")
        size, written = (
            file.stat().st_size,
            int.from_bytes(header[_PAGE_SIZE]) * int.from_bytes(header[_PAGES]),
        )
        if size < max(written, _HEADER_SIZE):
            raise _Damaged(f"is damaged: it has been cut short, to {size:,} bytes")
        if header[_CHECKSUM] == header[_APPLICATION] == _UNSET and size == written:
            return False
        if header[_CHECKSUM] != _checksum(header, opened):
            raise _Damaged("is damaged: it has changed since it was written, and fails its checksum")
        return True


def _examine_and_migrate(db: Database, scratch: Path) -> None:
    try:
        with db.read() as session:
            if (revision := stored_revision(session)) not in revisions():
                raise _Damaged("is not a Brokenly backup, or it is damaged")
            _examine(session, _columns_at(str(revision), scratch))
        migrate(db)
        with db.read() as session:
            _read_every_row(session)
    except (StoreUnavailable, sa.exc.SQLAlchemyError, ValueError, LookupError, TypeError):
        raise _Damaged("is damaged: some of it cannot be read") from None


def _columns_at(revision: str, scratch: Path) -> set[Any]:
    with closing(Database(address_of(scratch))) as model, model.write() as session:
        upgrade(session, revision)
        return set(run(session, sa.text(_COLUMNS)))


def _examine(session: Session, columns: set[Any]) -> None:
    if session.scalar(sa.text("PRAGMA integrity_check(1)")) != "ok":
        raise _Damaged("is damaged: its tables and indexes disagree")
    if not columns <= set(run(session, sa.text(_COLUMNS))):
        raise _Damaged("is damaged: its tables are not Brokenly's")
    if run(session, sa.text("PRAGMA foreign_key_check")).first():
        raise _Damaged("is damaged: some rows are missing")
    for table, column, declared, *_ in columns:
        if kind := _STORED_AS.get(declared.partition("(")[0]):
            strays = f"""SELECT 1 FROM "{table}" WHERE typeof("{column}") NOT IN ('{kind}', 'null')"""
            if session.scalar(sa.text(strays)):
                raise _Damaged(f"is damaged: a value of {table}.{column} has changed")
    for table in ("link", "page"):
        addresses = run(session, sa.text(f"SELECT url, url_hash FROM {table}"))
        if any(url_hash(address) != stored for address, stored in addresses):
            raise _Damaged("is damaged: an address in it has changed")


def _read_every_row(session: Session) -> None:
    """Raises for text, a time, a choice or a setting that no longer parses."""
    for table in METADATA.sorted_tables:
        for row in run(session, table.select().execution_options(yield_per=2000)):
            if "options" in table.c:
                ScanOptions.model_validate(row.options)
