import gzip
import io
import logging
from base64 import b64encode
from datetime import timedelta
from email.utils import format_datetime

import pytest
import sqlalchemy as sa

from brokenly.model.errors import Conflict, InvalidInput, NotFound
from brokenly.model.feeds import FeedProduct
from brokenly.net.http.pool import Pool
from brokenly.service.actions import feeds
from brokenly.store import backup
from brokenly.store.accounts.accounts import add_account
from brokenly.store.accounts.credentials import secret_names
from brokenly.store.feeds import copies
from brokenly.store.feeds.feeds import feeds_of, update_feed
from brokenly.store.queries.walled_shops import walled_shops
from brokenly.store.tables.columns import now
from brokenly.store.tables.feeds import COPIES, KEYS, ROWS
from brokenly.store.tables.targets import CHANGE
from tests.support import markup
from tests.support.feeds import ADDRESS, KEY, WALL, awin, link, page, product_link, table
from tests.support.internet import Reply, redirect

OTHER = "https://www.other-shop.com"


@pytest.fixture(autouse=True)
def secret_key(monkeypatch):
    monkeypatch.setenv("BROKENLY_SECRET_KEY", "a key for tests")


@pytest.fixture
def walled(internet):
    internet.publish({"/tents/": [link("tent"), link("pan"), link("mug")]})
    internet.routes |= {page(slug): WALL for slug in ("tent", "pan", "mug")}
    internet.routes[ADDRESS] = Reply(200, gzip.compress(awin(tent=1, pan=0)), {"etag": '"one"'})
    return internet


@pytest.fixture
def add(db, settings, account):
    return lambda url=ADDRESS: feeds.add_address(db, settings, account.id, url)


@pytest.fixture
def days_pass(db, account):
    def move(days):
        for feed in feeds_of(db, account.id):
            times = {name: getattr(feed, name) for name in ("tried_at", "fetched_at", "dated_at")}
            update_feed(db, feed.id, **{name: at and at - timedelta(days=days) for name, at in times.items()})

    return move


def statuses(scanned):
    return [scanned.statuses[link(slug)] for slug in ("tent", "pan", "mug")]


def stored(db):
    with db.read() as session:
        return [session.scalar(sa.select(sa.func.count()).select_from(t)) for t in (COPIES, ROWS, KEYS)]


@pytest.mark.both_databases
def test_a_walled_shop_from_blocked_to_known_and_back(walled, scan, add, days_pass, db):
    first = scan()
    assert statuses(first) == ["blocked"] * 3
    assert walled_shops(db, first.site) == [("walled-shop.com", 3, None, False)]

    feed = add()
    second = scan()
    assert statuses(second) == ["healthy", "out_of_stock", "blocked"]
    pan = second.links[link("pan")]
    assert (pan["stock"], pan["product"]) == ("out_of_stock", "Pan")
    assert f"“walled-shop.com” of {now():%Y-%m-%d}" in pan["message"]
    assert walled_shops(db, first.site) == [("walled-shop.com", 1, "walled-shop.com", True)]
    assert len(walled.asked(KEY)) == 1

    days_pass(1)
    walled.routes[ADDRESS] = awin(tent=0, pan=1, mug=1)
    assert statuses(scan()) == ["out_of_stock", "healthy", "healthy"]
    assert (len(walled.asked(KEY)), stored(db), walled_shops(db, first.site)) == (2, [1, 3, 6], [])

    feeds.remove(db, feed)
    assert (stored(db), secret_names(db, feed.account_id)) == ([0, 0, 0], {})
    assert statuses(scan()) == ["blocked"] * 3


@pytest.mark.parametrize(
    "reply",
    [b"", awin(), gzip.compress(awin(tent=0))[:-6], Reply(500), Reply(reset=True), markup.page("Sign in")],
    ids=["empty", "no rows", "cut", "error", "reset", "web page"],
)
def test_a_bad_download_keeps_the_last_good_copy_for_a_week(walled, scan, add, days_pass, db, reply):
    add()
    days_pass(2)
    walled.routes[ADDRESS] = reply
    scanned = scan()
    assert statuses(scanned) == ["healthy", "out_of_stock", "blocked"]
    assert "was not renewed" in scanned.notices["feed_stale"]
    assert KEY not in str(scanned.report) + str(scanned.notices)
    asked = len(walled.asked(KEY))
    scan()
    assert (len(walled.asked(KEY)), stored(db)) == (asked, [1, 2, 4])
    days_pass(6)
    assert statuses(scan()) == ["blocked"] * 3


def test_an_unchanged_feed_is_not_sent_again_and_grows_old(walled, scan, add, days_pass):
    add()
    walled.routes[ADDRESS] = lambda request: Reply(304 if '"one"' in request.headers.values() else 500)
    days_pass(2)
    scanned = scan()
    assert (statuses(scanned)[0], "feed_stale" in scanned.notices) == ("healthy", False)
    days_pass(6)
    scanned = scan()
    assert (statuses(scanned)[0], "too old" in scanned.notices["feed_stale"]) == ("blocked", True)


def test_a_feed_that_lapses_brings_no_recovery(walled, scan, add, db):
    walled.routes[page("pan")] = markup.page("Pan")
    feed = add()
    assert statuses(scan())[1] == "out_of_stock"
    feeds.remove(db, feed)
    assert statuses(scan())[1] == "healthy"
    with db.read() as session:
        assert list(session.scalars(sa.select(CHANGE.kind))) == ["broke"]


def test_a_feed_is_as_old_as_its_server_or_its_rows_say(walled, scan, add):
    old = now() - timedelta(days=30)
    walled.routes[ADDRESS] = Reply(200, awin(tent=1), {"last-modified": format_datetime(old, usegmt=True)})
    add()
    assert statuses(scan())[0] == "blocked"
    other_shop = awin(OTHER, f"{now():%F}", lamp=1).partition(b"\n")[2]
    walled.routes[ADDRESS] = awin(updated=f"{old:%F}", tent=1) + other_shop
    add()
    assert statuses(scan())[0] == "blocked"


def test_a_scan_that_can_read_its_pages_fetches_no_feed(walled, scan, add, days_pass):
    add()
    days_pass(2)
    walled.routes |= {page(slug): markup.product() for slug in ("tent", "pan", "mug")}
    assert statuses(scan()) == ["healthy"] * 3
    assert len(walled.asked(KEY)) == 1


def test_a_link_that_hides_its_page_is_found_by_its_id_with_no_click(walled, scan, add):
    walled.publish({"/tents/": [product_link(2)]})
    add()
    assert scan(clicks="none").statuses == {product_link(2): "out_of_stock"}
    assert walled.asked("awin1.com") == []


def test_a_wall_is_no_new_landing_page(walled, scan, add):
    add()
    walled.routes[page("tent")] = markup.product()
    scan()
    walled.routes |= {page("tent"): redirect("/blocked"), "https://www.walled-shop.com/blocked": WALL}
    scanned = scan()
    assert (statuses(scanned)[0], "moved" in str(scanned.report)) == ("healthy", False)


def test_a_feed_serves_only_its_own_account(walled, scan, add, db):
    add()
    other = add_account(db, "other")
    feeds.add_file(db, scan.settings, other.id, "feed.csv", io.BytesIO(awin(lamp=1)))
    assert statuses(scan(account="other")) == ["blocked"] * 3


@pytest.mark.both_databases
def test_awins_list_brings_the_joined_shops_and_follows_them(walled, scan, add, days_pass, db, account):
    def listing(status):
        headings = (
            "Advertiser ID",
            "Advertiser Name",
            "Membership Status",
            "Feed ID",
            "Last Imported",
            "URL",
        )
        rows = [
            (8, "Alp", status, 1, f"{now():%F %T}", ADDRESS),
            (9, "Lumen", "active", 2, "", f"{ADDRESS}2"),
        ]
        return table([headings, *rows, (10, "Else", "Not Joined", 3, "", f"{ADDRESS}3")])

    address = f"https://productdata.awin.com/datafeed/list/apikey/{KEY}"
    walled.routes[address] = listing("active")
    add(address)
    scanned = scan()
    assert statuses(scanned) == ["healthy", "out_of_stock", "blocked"]
    assert "“Lumen” was not renewed" in scanned.notices["feed_stale"]
    assert walled.asked(f"{ADDRESS}3") == []
    with pytest.raises(Conflict, match="would bring it back"):
        feeds.remove(db, feeds_of(db, account.id)[1])

    days_pass(1)
    walled.routes[address] = listing("Not Joined")
    assert statuses(scan()) == ["blocked"] * 3
    assert [feed.name for feed in feeds_of(db, account.id)] == ["Awin's list of feeds", "Lumen"]


def test_a_password_goes_only_to_the_feeds_own_host(internet, add):
    internet.routes["https://files.example/feed.zip"] = redirect("https://cdn.example/feed")
    internet.routes["https://cdn.example/feed"] = awin(tent=1)
    add("https://me:p%40ss@files.example/feed.zip")
    sent = [
        {name.lower(): value for name, value in r.headers.items()}.get("authorization")
        for r in internet.requests
    ]
    assert sent == [f"Basic {b64encode(b'me:p@ss').decode()}", None]


def test_only_the_operator_may_give_a_private_address(internet, add, db, settings, account):
    internet.routes[url := f"{internet.address}/feed.csv"] = awin(tent=1)
    with pytest.raises(InvalidInput, match="private"):
        add(url)
    assert (internet.requests, feeds_of(db, account.id), secret_names(db, account.id)) == ([], [], {})
    feed = feeds.add_address(db, settings, account.id, url, by_operator=True)
    assert feeds.summary_of(db, feed).products == 1


def test_a_fault_in_a_library_does_not_log_the_address(internet, add, monkeypatch, caplog):
    def fail(self, url, *_):
        raise ValueError(url)

    monkeypatch.setattr(Pool, "request", fail)
    with caplog.at_level(logging.DEBUG), pytest.raises(InvalidInput) as refusal:
        add()
    assert caplog.records
    assert KEY not in f"{[vars(record) for record in caplog.records]} {refusal.value}"


def test_a_file_replaces_only_its_own_shops_file(db, settings, account):
    for content in (awin(tent=1), awin(OTHER, lamp=1), awin(tent=1, pan=1)):
        feeds.add_file(db, settings, account.id, "datafeed.csv", io.BytesIO(content))
    with pytest.raises(InvalidInput):
        feeds.add_file(db, settings, account.id, "datafeed.csv", io.BytesIO(awin()))
    kept = [(feed.shops, feed.products) for feed in feeds_of(db, account.id)]
    assert kept == [(["other-shop.com"], 1), (["walled-shop.com"], 2)]


@pytest.mark.both_databases
def test_a_backup_holds_the_feed_and_not_its_address_in_clear(walled, scan, add, days_pass, db, tmp_path):
    feed = add()
    backup.back_up(db, file := tmp_path / "backup")
    assert KEY.encode() not in file.read_bytes()
    feeds.remove(db, feed)
    backup.restore(db, file, replace=True)
    assert statuses(scan()) == ["healthy", "out_of_stock", "blocked"]
    days_pass(1)
    walled.routes[ADDRESS] = awin(tent=0)
    assert statuses(scan()) == ["out_of_stock", "blocked", "blocked"]


def test_the_commands(walled, command, tmp_path):
    (file := tmp_path / "feed.csv").write_bytes(awin(OTHER, lamp=1))
    done = [command("feed", "add", "-", stdin=f"{ADDRESS}\n"), command("feed", "add", file)]
    done += [command("feed", "list", "--format", "json"), command("feed", "remove", "feed.csv")]
    done += [command("feed", "add", ADDRESS.removeprefix("https://")), command("feed", "list")]
    assert [one.returncode for one in done] == [0, 0, 0, 0, 2, 0]
    assert done[-1].stdout == f"1. walled-shop.com: 2 products of walled-shop.com, dated {now():%F}.\n"
    assert KEY not in "".join(one.stdout + one.stderr for one in done)


@pytest.mark.both_databases
def test_a_feed_that_is_removed_while_it_loads_leaves_nothing(walled, add, db):
    feed = add()

    def products():
        feeds.remove(db, feed)
        yield FeedProduct(url=page("tent"))

    with pytest.raises(NotFound):
        copies.put_in_use(db, feed.id, copies.write_copy(db, feed.id, products()))
    assert stored(db) == [0, 0, 0]


def test_the_demo_knows_a_walled_shops_stock_by_its_feed(command):
    assert "feed “Coldfront” of" in command("demo", "--no-serve").stdout


@pytest.mark.both_databases
def test_a_feed_ends_no_closed_programme_but_does_end_its_own_sold_out(walled, scan, add):
    add()
    walled.routes |= {link("tent"): Reply(404, markup.page("Not Found", "")), link("pan"): WALL}
    assert statuses(scan(clicks="all"))[:2] == ["broken", "out_of_stock"]

    walled.routes |= {link("tent"): WALL, ADDRESS: Reply(200, gzip.compress(awin(tent=1, pan=1)))}
    add()
    assert statuses(scan(clicks="all"))[:2] == ["blocked", "healthy"]
