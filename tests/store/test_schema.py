from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from brokenly.model.errors import BrokenlyError
from brokenly.store.database import Database
from brokenly.store.schema import SQLITE_SCHEMA, migrate, open_database, revisions, stored_revision, upgrade
from brokenly.store.tables.every import METADATA


@pytest.mark.both_databases
def test_the_migrations_make_the_tables_that_the_code_uses(db):
    with db.read() as session:
        assert compare_metadata(MigrationContext.configure(session.connection()), METADATA) == []


def test_a_new_sqlite_database_is_exactly_what_the_migrations_make(db, tmp_path):
    # SQLite chooses between the many indexes of `link` by their order, where it thinks them equally good.
    order = "CASE tbl_name WHEN 'link' THEN rowid ELSE name END"

    def parts_of(statement):  # a table that Alembic has rebuilt has its constraints in any order
        return set(" ".join(statement.split()).removesuffix(" )").split(", CONSTRAINT "))

    def statements(database):
        with database.read() as session:
            made = session.scalars(
                sa.text(f"SELECT sql FROM sqlite_master WHERE sql NOT NULL ORDER BY {order}")
            )
            return list(map(parts_of, made)), stored_revision(session)

    migrated = Database(f"sqlite:///{tmp_path}/migrated.db")
    with migrated.write() as session:
        upgrade(session, "head")
    assert statements(db) == statements(migrated)
    assert f"VALUES ('{revisions()[-1]}')" in SQLITE_SCHEMA.read_text(), "Run scripts/dump-schema."


def test_a_database_from_a_newer_version_is_refused(db):
    with db.write() as session:
        session.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(BrokenlyError, match="newer Brokenly"):
        migrate(db)


@pytest.mark.both_databases
def test_processes_that_start_together_on_an_empty_database_all_succeed(db, command):
    with db.write() as session:
        METADATA.drop_all(session.connection())
        session.execute(sa.text("DROP TABLE alembic_version"))
    with ThreadPoolExecutor(3) as threads:
        ended = list(threads.map(lambda _: command("migrate"), range(3)))
    assert [(run.returncode, run.stderr) for run in ended] == [(0, "")] * 3


def test_the_database_file_is_private(tmp_path):
    open_database(f"sqlite:///{tmp_path}/new/folder/brokenly.db").close()
    assert (tmp_path / "new/folder/brokenly.db").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("mysql://host/name", "must look like"),
        ("brokenly.db", "must look like"),
        ("postgres://anna:hunter2@/name?host=/no/such/folder&password=hunter2", "Cannot use the database"),
    ],
)
def test_an_unusable_address_is_named_without_its_password(address, cause):
    with pytest.raises(BrokenlyError, match=cause) as raised:
        open_database(address)
    assert "hunter2" not in str(raised.value)
