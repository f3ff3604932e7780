import random
import resource
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa

from brokenly.model.errors import Conflict, InvalidInput
from brokenly.service.actions.subscribers import add_recipient
from brokenly.service.actions.tokens import create_token
from brokenly.store.accounts.accounts import account_named
from brokenly.store.backup import back_up, restore
from brokenly.store.database import run
from brokenly.store.schema import open_database
from brokenly.store.sites import delete_site, list_sites
from brokenly.store.tables.every import METADATA
from tests.support import markup, released
from tests.support.processes import eventually
from tests.support.scanning import Scanner, stock_shelf


def contents(db):
    with db.read() as session:
        tables = METADATA.sorted_tables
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


def flipped(data, place):
    return data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]


DAMAGE = {
    "emptied": (lambda _: b"", "not a Brokenly backup"),
    "another file": (lambda _: b"url,views\n" * 500, "not a Brokenly backup"),
    "half a header": (lambda data: data[:50], "cut short"),
    "a byte short": (lambda data: data[:-1], "cut short"),
    "a page short": (lambda data: data[:-4096], "cut short"),
    "a byte more": (lambda data: data + b"\n", "damaged"),
    "a page of zeros": (lambda data: data[:8192] + bytes(4096) + data[12288:], "damaged"),
    "a link": (lambda data: data.replace(b"B0CAMP0001?", b"B0CAMP0007?"), "damaged"),
    "a recipient": (lambda data: data.replace(b"owner@", b"owned@", 1), "damaged"),
    "a column": (lambda data: data.replace(b"anchor_text", b"anchor_test"), "damaged"),
    "a setting": (lambda data: data.replace(b'"host_delay"', b'"host_relay"'), "damaged"),
    "a status": (lambda data: data.replace(b"completed", b"complexed"), "damaged"),
    "no longer text": (lambda data: data.replace(b"See the price", b"See the pric\xff"), "damaged"),
}


@pytest.mark.parametrize("made_by", ["this version", "the released version"])
def test_a_damaged_backup_is_refused_and_nothing_is_lost(db, backup, tmp_path, made_by):
    before = contents(db)
    whole = (backup if made_by == "this version" else released.unpacked("backup", tmp_path)).read_bytes()
    for damage, cause in DAMAGE.values():
        backup.write_bytes(damage(whole))
        with pytest.raises(InvalidInput, match=cause):
            restore(db, backup, replace=True)
    assert contents(db) == before


def test_any_changed_byte_is_noticed(db, backup):
    whole = backup.read_bytes()
    for place in [*range(100), *random.Random(1).sample(range(len(whole)), 200), len(whole) - 1]:
        backup.write_bytes(flipped(whole, place))
        with pytest.raises(InvalidInput, match="damaged"):
            restore(db, backup, replace=True)


def test_a_backup_is_still_a_database_that_may_be_looked_into(db, backup):
    with closing(sqlite3.connect(backup)) as looking:
        assert looking.execute("SELECT domain FROM site").fetchall() == [("campfire-blog.com",)]
    assert restore(db, backup, replace=True).had_checksum


def test_a_backup_is_private_and_holds_nothing_that_was_deleted(db, account, backup):
    assert backup.stat().st_mode & 0o077 == 0
    delete_site(db, list_sites(db, account.id)[0][0].id)
    backup.unlink()
    back_up(db, backup)
    assert b"owner@example.com" not in backup.read_bytes()


def test_a_copy_of_a_restored_database_is_not_taken_for_a_damaged_backup(db, backup, tmp_path):
    restore(db, backup, replace=True)
    db.close()
    assert not restore(db, Path(shutil.copy(str(db), tmp_path / "copy")), replace=True).had_checksum


@pytest.mark.parametrize("words", [("backup", "--replace"), ("restore", "--replace")])
def test_a_full_disk_is_named_and_nothing_is_lost(db, backup, words):
    before, good = contents(db), backup.read_bytes()
    line = [sys.executable, "-m", "brokenly", *words, backup]

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(good) + (1 if "restore" in words else -4096),) * 2)

    done = subprocess.run(line, preexec_fn=fill_the_disk, capture_output=True, text=True, check=False)
    assert (done.returncode, "disk" in done.stderr, "Traceback" in done.stderr) == (2, True, False)
    assert (contents(db), backup.read_bytes()) == (before, good)


def test_a_backup_with_no_checksum_restores_and_says_so(command, tmp_path):
    restored = command("restore", released.unpacked("backup", tmp_path))
    assert (restored.returncode, "2 sites" in restored.stdout, "checksums" in restored.stdout) == (
        0,
        True,
        True,
    )


def test_a_mistyped_data_folder_is_neither_made_nor_backed_up(command, backup, tmp_path, monkeypatch):
    good = backup.read_bytes()
    monkeypatch.delenv("DATABASE_URL")
    monkeypatch.setenv("BROKENLY_DATA_DIR", str(tmp_path / "mistyped"))
    slip = command("backup", backup, "--replace")
    assert (slip.returncode, "There is no database" in slip.stderr) == (2, True)
    assert not (tmp_path / "mistyped").exists()

    command("token", "create")  # which does make it
    slip = command("backup", backup, "--replace")
    assert (slip.returncode, "has no sites" in slip.stderr) == (2, True)
    assert backup.read_bytes() == good


@pytest.mark.postgres
def test_another_programs_database_gets_no_tables(command, db, tmp_path):
    with db.write() as session:
        run(session, sa.text("DROP SCHEMA public CASCADE; CREATE SCHEMA public"))
    assert "holds nothing of Brokenly's" in command("backup", tmp_path / "nightly").stderr
    assert (sa.inspect(db.engine).get_table_names(), (tmp_path / "nightly").exists()) == ([], False)


def test_an_empty_backup_replaces_only_another_empty_one(db, backup, new_database, tmp_path):
    with closing(open_database(new_database("sqlite"))) as empty:
        back_up(empty, tmp_path / "nightly")
        assert back_up(empty, tmp_path / "nightly")["site"] == 0
    with pytest.raises(Conflict, match="backup of an empty database"):
        restore(db, tmp_path / "nightly", replace=True)


@pytest.mark.parametrize(
    ("database_kind", "service"),
    [("sqlite", "serve --port 0"), ("postgres", "serve --port 0 --no-worker"), ("postgres", "worker")],
)
def test_nothing_is_restored_under_a_running_service(command, start, backup, service):
    process = start(*service.split())
    assert process.stdout.readline()
    refused = command("restore", backup, "--replace")
    assert (refused.returncode, "in use by a running Brokenly" in refused.stderr) == (2, True)
    assert command("backup", backup, "--replace").returncode == 0

    process.kill()
    process.wait()
    assert command("restore", backup, "--replace").returncode == 0


@pytest.mark.postgres
def test_a_service_is_noticed_after_it_has_reconnected(start, db, backup, postgres_admin):
    assert start("serve", "--port", 0, "--no-worker").stdout.readline()
    connected = "FROM pg_stat_activity WHERE datname = %s"
    postgres_admin.execute(f"SELECT pg_terminate_backend(pid, 5000) {connected}", [db.url.database])
    busy = f"SELECT 1 {connected} AND query IN ('COMMIT', 'ROLLBACK')"
    eventually(lambda: postgres_admin.execute(busy, [db.url.database]).fetchone())
    with pytest.raises(Conflict, match="in use"):
        restore(db, backup, replace=True)


def test_the_commands_never_overwrite_unasked(command, db, backup):
    assert "exists" in command("backup", backup).stderr
    assert "the database itself" in command("backup", str(db), "--replace").stderr
    assert "1 site, 3 links" in command("restore", backup, "--replace").stdout
