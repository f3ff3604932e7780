import asyncio
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from pydantic import SecretStr

from brokenly.model.errors import Conflict
from brokenly.model.verdict import ChangeKind
from brokenly.service.actions import subscribers
from brokenly.settings import Settings, read_settings
from brokenly.store.backup_file import address_of
from brokenly.store.clear_secrets import seal_clear_secrets
from brokenly.store.database import Database
from brokenly.store.tables.every import METADATA
from brokenly.store.tables.mail import AlertSettings, Channel, Message
from brokenly.web.app import create_app
from tests.support import released
from tests.support.api import client_for, data, mounted
from tests.support.internet import Reply
from tests.support.visitor import Visitor

URLS = {Channel.WEBHOOK: "https://hooks.example/h1dden", Channel.SLACK: "https://slack.example/T0/pr1vate"}


def with_key(settings, key):
    return settings.model_copy(update={"secret_key": key and SecretStr(key)})


def everything_in(db):
    with db.read() as session:
        return str([session.connection().execute(t.select()).all() for t in METADATA.sorted_tables])


def choices(blog):
    return subscribers.alert_choices(blog.db, blog.settings, blog.site.id)


@pytest.fixture
def hooked(blog, internet):
    blog.use_server(None)
    blog.settings = with_key(blog.settings, "the first key")
    subscribers.set_alert_settings(blog.db, blog.settings, blog.site, False, False, URLS)
    return blog


@pytest.mark.both_databases
def test_no_table_holds_an_address_or_the_secret_while_messages_wait(hooked, internet):
    internet.routes |= dict.fromkeys(URLS.values(), Reply(503))
    hooked.link("stove", change=ChangeKind.BROKE)
    hooked.tick()
    assert (set(internet.asked()), hooked.backlog[0]) == (set(URLS.values()), 2)
    stored = everything_in(hooked.db)
    assert not [
        text for text in ("h1dden", "pr1vate", choices(hooked).hooks["webhook"].secret) if text in stored
    ]


def test_a_lost_key_is_shown_and_loses_nothing(hooked, internet, account):
    before, right = choices(hooked).hooks, hooked.settings
    internet.routes |= dict.fromkeys(URLS.values(), "ok")
    hooked.settings = with_key(right, "another key")
    hooked.link("stove", change=ChangeKind.BROKE)
    hooked.tick()
    assert not internet.requests and "cannot be decrypted" in hooked.backlog[1]

    with client_for(mounted(hooked.db, hooked.settings), hooked.db, account) as api:
        answer = data(api.patch(f"/sites/{hooked.site.id}/alerts", json={"on_move": True}))
    assert answer["on_move"] and "cannot be decrypted" in answer["slack_error"]
    visitor = Visitor(create_app(hooked.db, hooked.settings, account.id), origin="https://localhost")
    page = asyncio.run(visitor.press(f"/sites/{hooked.site.id}/settings", "Save", "#alerts"))
    assert "cannot be decrypted" in page.texts("#webhook_url-error")[0]

    hooked.settings = right
    hooked.retry()
    assert (choices(hooked).hooks, set(internet.asked())) == (before, set(URLS.values()))


def test_what_a_command_encrypted_without_the_servers_key_still_opens(blog):
    subscribers.set_alert_settings(blog.db, with_key(blog.settings, None), blog.site, False, False, URLS)
    blog.settings = with_key(blog.settings, "the server's own")
    assert {channel: hook.url for channel, hook in choices(blog).hooks.items()} == URLS


@pytest.mark.postgres
def test_on_postgresql_old_addresses_work_on_until_there_is_a_key(blog, internet, caplog):
    hook, db, site = URLS[Channel.WEBHOOK], blog.db, blog.site
    blog.use_server(None)
    blog.settings = keyless = with_key(blog.settings, None)
    blog.add(AlertSettings(site_id=site.id, webhook_url=hook, webhook_secret="0ld"))
    blog.add(
        Message(account_id=site.account_id, site_id=site.id, channel=Channel.WEBHOOK, target=hook, body="{}")
    )
    seal_clear_secrets(db, keyless)
    assert "BROKENLY_SECRET_KEY" in caplog.text
    subscribers.set_alert_settings(db, keyless, site, True, False, {Channel.WEBHOOK: hook})
    with pytest.raises(Conflict, match="BROKENLY_SECRET_KEY"):
        subscribers.set_alert_settings(db, keyless, site, True, False, URLS)
    before = choices(blog).hooks

    blog.settings = with_key(keyless, "at last")
    seal_clear_secrets(db, blog.settings)
    assert choices(blog).hooks == before and before["webhook"].url == hook
    assert "h1dden" not in everything_in(db)


@pytest.mark.parametrize("way", ["opened", "backed up", "restored"])
def test_the_released_versions_are_encrypted_and_leave_no_trace_in_a_file(
    command, tmp_path, monkeypatch, way
):
    folder = tmp_path / "data"
    folder.mkdir()
    monkeypatch.setenv("DATABASE_URL", address_of(folder / "live"))
    old = released.unpacked("backup" if way == "restored" else "database", tmp_path)
    with closing(sqlite3.connect(old)) as file, file:
        (secret,) = file.execute("SELECT max(webhook_secret) FROM alert_settings").fetchone()
        file.execute(
            "INSERT INTO outbox (account_id, site_id, channel, target, reference, subject, body, html,"
            " unsubscribe_url, created_at, attempts) VALUES (1, 1, 'webhook', ?, '', '', '{}', '', '', ?, 1)",
            (released.WEBHOOK, "2026-01-01 00:00:00.000000"),
        )
    if way != "restored":
        shutil.copy(old, folder / "live")
    words = {"opened": ["migrate"], "backed up": ["backup", folder / "copy"], "restored": ["restore", old]}
    done = command(*words[way])
    assert (done.returncode, done.stderr) == (0, "")

    written = b"".join(map(Path.read_bytes, folder.iterdir()))
    assert released.WEBHOOK.encode() not in written and secret.encode() not in written
    with closing(Database(read_settings().database)) as db:
        hook = subscribers.alert_choices(db, Settings(), 1).hooks["webhook"]
        with db.read() as session:
            assert session.scalar(sa.text("SELECT count(*) FROM outbox WHERE channel = 'webhook'")) == 1
    assert (hook.url, hook.secret) == (released.WEBHOOK, secret)
