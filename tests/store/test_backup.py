from contextlib import closing

import pytest
from sqlmodel import SQLModel

from brokenly.model.errors import Conflict, InvalidInput
from brokenly.service.actions.subscribers import add_recipient
from brokenly.service.actions.tokens import create_token
from brokenly.store.accounts.accounts import account_named
from brokenly.store.backup import back_up, restore
from brokenly.store.database import run
from brokenly.store.schema import open_database
from tests.support import markup
from tests.support.scanning import Scanner, stock_shelf


def contents(db):
    with db.read() as session:
        tables = SQLModel.metadata.sorted_tables
        return {
            table.name: run(session, table.select().order_by(*table.primary_key)).all() for table in tables
        }


@pytest.fixture
def backup(scan, internet, db, account, tmp_path):
    stock_shelf(internet, 3)
    internet.routes[markup.amazon_page(1)] = markup.amazon(markup.SOLD_OUT)
    add_recipient(db, scan(find_links=True).site, "owner@example.com")
    create_token(db, account.id, "deploys")
    back_up(db, tmp_path / "what? a 100% backup")
    return tmp_path / "what? a 100% backup"


@pytest.mark.both_databases
@pytest.mark.parametrize("target_kind", ["sqlite", "postgres"])
def test_everything_moves_between_databases_and_work_goes_on(db, settings, backup, new_database, target_kind):
    with closing(open_database(new_database(target_kind))) as target:
        account_named(target)
        restore(target, backup, replace=False)

        assert contents(target) == contents(db)
        assert Scanner(target, settings)().job.links_checked == 3


def test_a_database_that_holds_data_is_replaced_only_when_asked(scan, db, backup):
    saved = contents(db)
    scan()
    with pytest.raises(Conflict, match="not empty"):
        restore(db, backup, replace=False)
    assert contents(db) != saved

    restore(db, backup, replace=True)
    assert contents(db) == saved


@pytest.mark.parametrize("damage", [lambda _: b"", lambda _: b"url,views\n" * 500, lambda data: data[:-9000]])
def test_a_damaged_backup_is_refused_and_nothing_is_lost(db, backup, damage):
    before = contents(db)
    backup.write_bytes(damage(backup.read_bytes()))
    with pytest.raises(InvalidInput, match="not a Brokenly backup"):
        restore(db, backup, replace=True)
    assert contents(db) == before


def test_the_commands_never_overwrite_unasked(command, db, backup):
    assert "exists" in command("backup", backup).stderr
    assert "the database itself" in command("backup", str(db), "--replace").stderr
    assert "1 site, 3 links" in command("restore", backup, "--replace").stdout
