"""Brings a database to the newest schema."""

from pathlib import Path
from typing import TYPE_CHECKING

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.errors import BrokenlyError
from brokenly.store.database import Database

if TYPE_CHECKING:
    from alembic.config import Config

MIGRATIONS = Path(__file__).parent / "migrations"
SQLITE_SCHEMA = MIGRATIONS / "sqlite.sql"  # what they make, with no need to load Alembic
_LOCK = 0x62726F6B  # any number that all processes agree on


def revisions() -> list[str]:
    """From the file names, because importing Alembic would slow every start."""
    return sorted(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def open_database(address: str) -> Database:
    database = Database(address)
    migrate(database)
    return database


def migrate(database: Database) -> None:
    known = revisions()
    with database.read() as session:
        stored = stored_revision(session)
    if stored == known[-1]:
        return
    if stored and stored not in known:
        raise BrokenlyError(
            f"The database was made by a newer Brokenly (format {stored}). Upgrade to open it."
        )
    with database.write() as session:
        if database.is_postgres:
            lock_schema(session)
        elif not stored_revision(session):  # asked again, since another process may have been quicker
            for statement in SQLITE_SCHEMA.read_text().splitlines():
                session.connection().exec_driver_sql(statement)
        if stored_revision(session) != known[-1]:
            upgrade(session, known[-1])


def upgrade(session: Session, revision: str) -> None:
    from alembic import command

    command.upgrade(alembic_config(session.connection()), revision)


def stored_revision(session: Session) -> str | None:
    if not sa.inspect(session.connection()).has_table("alembic_version"):
        return None
    revision: str | None = session.scalar(sa.text("SELECT version_num FROM alembic_version"))
    return revision


def lock_schema(session: Session) -> None:
    """Processes that start together on PostgreSQL change its tables one at a time."""
    session.scalar(sa.select(sa.func.pg_advisory_xact_lock(_LOCK)))


def alembic_config(connection: sa.Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config
