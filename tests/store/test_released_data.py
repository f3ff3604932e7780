"""What the released version stored opens whole, however it arrives."""

import json
import shutil
from contextlib import closing
from datetime import UTC, datetime

import pytest
import sqlalchemy as sa
from alembic import command as alembic
from starlette.testclient import TestClient

from brokenly.service.notifications.alerts import queue_alerts
from brokenly.service.notifications.outbox import deliver
from brokenly.settings import read_settings
from brokenly.store import schema
from brokenly.store.backup import restore
from brokenly.store.database import Database
from brokenly.store.notifications.digests import findings
from brokenly.store.notifications.subscribers import list_recipients
from brokenly.web.app import create_app
from tests.support import released as blog
from tests.support.api import data, mounted
from tests.support.internet import SITE
from tests.support.visitor import Visitor

SAID = blog.answers()
LINKS = {answer["url"]: answer for path, answer in SAID["default"]["api"].items() if "/links/" in path}
# Spellings of one product may come to share their verdict, muting and history.
SPELLINGS = [
    [blog.SOLD_OUT, blog.OTHER_TAG],
    [blog.HEALTHY, blog.SHORT],
    blog.LANTERNS,
    [blog.MAT.format(week) for week in (1, 2, 3)],
]
OWN = ("id", "url", "network", "shop", "publisher_id", "destination", "warnings", "status")
SHARED = ("reason", "http_status", "final_url", "checked_at", "last_conclusive_status", "since", "ignored")
ARRIVALS = ["sqlite upgraded", "postgres upgraded", "sqlite restored", "postgres restored"]
every_way = pytest.mark.parametrize("arrival", ARRIVALS)


def as_released(url, rows):
    """Gives a PostgreSQL database the released version's tables, and the rows of its SQLite one."""
    with closing(Database(url)) as db, db.write() as session:
        target, tables, source_tables = session.connection(), sa.MetaData(), sa.MetaData()
        target.exec_driver_sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public; SET TIME ZONE 'UTC'")
        alembic.upgrade(schema.alembic_config(target), "0001")
        tables.reflect(target, only=lambda name, _: name != "alembic_version")
        with closing(Database(f"sqlite:///{rows}")) as sqlite, sqlite.engine.connect() as source:
            source_tables.reflect(source)
            for table in tables.sorted_tables:
                if found := source.execute(source_tables.tables[table.name].select()).mappings().all():
                    target.execute(table.insert(), [dict(row) for row in found])
                    if "id" in table.c:
                        sequence = sa.func.pg_get_serial_sequence(f'"{table.name}"', "id")
                        target.execute(sa.select(sa.func.setval(sequence, sa.func.max(table.c.id))))


@pytest.fixture
def arrival():
    return ARRIVALS[0]


@pytest.fixture
def db(arrival, new_database, tmp_path, monkeypatch):
    kind, way = arrival.split()
    url = new_database(kind)
    if arrival == "sqlite upgraded":
        shutil.move(blog.unpacked("database", tmp_path), sa.make_url(url).database)
    elif way == "upgraded":
        as_released(url, blog.unpacked("database", tmp_path))
    monkeypatch.setenv("DATABASE_URL", url)
    with closing(schema.open_database(url)) as database:
        if way == "restored":
            restore(database, blog.unpacked("backup", tmp_path), replace=False)
        yield database


def api_of(account, db, settings):
    headers = {"authorization": f"Bearer {SAID[account]['token']}"}
    return TestClient(mounted(db, settings), base_url="http://127.0.0.1/v1", headers=headers)


def spellings_of(then):
    return [LINKS[url] for group in SPELLINGS if then["url"] in group for url in group] or [then]


def only(names, record):
    return {name: record[name] for name in names}


def with_the_fields_of(then, now):
    """Leaves out the fields that have been added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {name: with_the_fields_of(then[name], now[name]) for name in then}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [with_the_fields_of(*pair) for pair in zip(then, now, strict=True)]
    return now


def assert_same_link(then, now):
    assert only(OWN, now) == only(OWN, then)
    assert now["stock"] == (now["reason"] if now["reason"] in ("in_stock", "out_of_stock") else "unknown")
    for name in SHARED:
        assert now[name] in [spelling[name] for spelling in spellings_of(then)], (then["url"], name)
    assert now["ignored"] or not then["ignored"]
    snoozed = then["snoozed_until"] and datetime.fromisoformat(then["snoozed_until"]) > datetime.now(UTC)
    assert now["snoozed_until"] == (then["snoozed_until"] if snoozed else None)
    assert (sorted(now["pages"]), now["views"]) == (sorted(then["pages"]), then["views"])
    assert with_the_fields_of(then["placements"], now["placements"]) == then["placements"]


@every_way
def test_the_report_lists_each_link_as_it_did(command):
    for account, site in blog.SITES.items():
        then = SAID[account]["report"]
        now = json.loads(command("site", "report", site, "--format", "json", "--account", account).stdout)
        links = {link["url"]: link for link in now["links"]}
        assert set(links) == {link["url"] for link in then["links"]}
        for link in then["links"]:
            assert_same_link(link, links[link["url"]])
        assert with_the_fields_of(then["pages"], now["pages"]) == then["pages"]
        figures = ("status", "finished_at", "links", "carried_over", "problems", "by_status")
        assert only(figures, now["summary"]) == only(figures, then["summary"])


@every_way
def test_old_tokens_find_the_same_settings_recipients_and_jobs(db, settings):
    settings = settings.model_copy(update={"base_url": "https://links.example.com"})
    for account, said in SAID.items():
        api = api_of(account, db, settings)
        for path, then in said["api"].items():
            if "/links/" not in path:
                assert with_the_fields_of(then, data(api.get(path))) == then, path


@every_way
def test_each_link_keeps_its_history_though_it_be_retired(db, settings):
    api = api_of("default", db, settings)
    for link in LINKS.values():
        now = data(api.get(f"/sites/1/links/{link['id']}"))
        for part, fields in (
            ("changes", ("at", "kind", "to_status")),
            ("checks", ("at", "status", "reason")),
        ):
            kept = [only(fields, entry) for entry in now[part]]
            histories = [[only(fields, entry) for entry in each[part]] for each in spellings_of(link)]
            assert any(all(entry in kept for entry in history) for history in histories), link["url"]
            assert all(any(entry in history for history in histories) for entry in kept), link["url"]


@every_way
async def test_only_what_was_untold_is_told_and_scanning_goes_on(db, scan, internet):
    async def newly_told():
        internet.requests.clear()
        queue_alerts(db, read_settings())
        await deliver(db, read_settings())
        events = [json.loads(request.body) for request in internet.requests if request.url == blog.WEBHOOK]
        return [link["url"] for event in events for item in event["broke"]["items"] for link in item["links"]]

    blog.publish(internet)
    assert await newly_told() == [blog.UNTOLD]

    scanned = scan()
    assert scanned.statuses == {link["url"]: link["status"] for link in SAID["default"]["report"]["links"]}
    assert scanned.links[blog.AFTER_DIGEST]["since"] == LINKS[blog.AFTER_DIGEST]["since"]
    assert await newly_told() == [blog.UNCONFIRMED]


@every_way
def test_what_an_alert_told_is_not_new_in_the_next_digest(db):
    owner = next(one for one in list_recipients(db, 1) if one.address == blog.OWNER)
    found = findings(db, 1, owner.last_digest_at, owner)
    new = {listed.link.url for item in found.new.items for listed in item.links}
    assert (blog.UNTOLD in new, blog.AFTER_DIGEST in new) == (True, False)


def test_carried_over_links_go_first(command, internet):
    blog.publish(internet)
    waiting = {link["url"] for link in SAID[blog.CLIENT]["report"]["links"] if link["status"] == "pending"}
    command("plan", "set", "unlimited", "--account", blog.CLIENT)
    scanned = command("scan", blog.CLIENT_SITE, "--max-checks", 3, "--account", blog.CLIENT)
    assert scanned.returncode == 0, scanned.stderr
    assert set(internet.asked("amazon.com/dp")) == {url.partition("?")[0] for url in waiting}


async def test_the_user_signs_in_with_the_old_password(db, settings):
    page = await Visitor(create_app(db, settings)).sign_in(blog.OWNER, blog.PASSWORD)
    assert SITE.removeprefix("https://www.") in page.text


@every_way
def test_links_are_found_by_where_they_end(db, settings):
    api = api_of("default", db, settings)
    links_path = next(path for path in SAID["default"]["api"] if "/links/" in path).rpartition("/")[0]
    ending = [link for link in data(api.get(links_path))["links"] if link["final_url"]]
    assert ending
    for link in ending:
        assert link in data(api.get(links_path, params={"search": link["final_url"]}))["links"]
