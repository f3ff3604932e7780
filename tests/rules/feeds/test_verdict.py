from datetime import UTC, datetime, timedelta

import pytest

from brokenly.model.feeds import FeedMatch, FeedProduct
from brokenly.model.trace import Failure, Hop, Landing, Stock, Trace
from brokenly.rules.affiliate.classifier import TABLE_ONLY
from brokenly.rules.feeds.addresses import keys_of
from brokenly.rules.feeds.verdict import sought_for, with_feed
from brokenly.rules.verdicts.judge import judge
from tests.support.feeds import SHOP, link, page, product_link

NOW = datetime(2026, 3, 10, tzinfo=UTC)
TENT, WALL = page("tent"), Landing(wall="Cloudflare")
IN, OUT = "feed_in_stock", "feed_out_of_stock"


def row(url=TENT, in_stock=True, days=1, **more):
    return FeedMatch(FeedProduct(url=url, in_stock=in_stock, **more), "Alp", NOW - timedelta(days=days))


def decided(rows, *urls, status=403, landing=WALL, failure=None):
    *before, last = urls or [TENT]
    trace = Trace((*(Hop(url, status=302) for url in before), Hop(last, status=status)), failure, landing)
    verdict = judge(trace, TABLE_ONLY)
    if not (sought := sought_for(verdict, trace, TABLE_ONLY)):
        return verdict
    return with_feed(verdict, sought, [r for r in rows if set(keys_of(r.product)) & set(sought.keys)], NOW)[0]


@pytest.mark.parametrize(
    ("status", "landing", "failure", "expected"),
    [
        (403, WALL, None, OUT),
        (403, Landing(), None, OUT),
        (429, Landing(), None, OUT),
        (200, Landing(unreadable=True), None, OUT),
        (200, Landing(shows_product=True), None, OUT),
        (None, None, Failure.BACKED_OFF, OUT),
        (200, Landing(bars_country=True), None, OUT),
        (200, Landing(is_shut=True), None, "closed_for_now"),
        (200, Landing(stock=Stock.IN_STOCK), None, "in_stock"),
        (200, Landing(stock=Stock.DISCONTINUED), None, "discontinued"),
        (200, Landing(listing=True), None, "ok"),
        (404, Landing(), None, "not_found"),
        (500, Landing(), None, "server_error"),
        (None, None, Failure.TIMEOUT, "timeout"),
    ],
)
def test_a_page_that_could_be_read_wins(status, landing, failure, expected):
    assert decided([row(in_stock=False)], status=status, landing=landing, failure=failure).reason == expected


@pytest.mark.parametrize(
    ("url", "rows", "expected"),
    [
        (TENT, [], "bot_wall"),
        (TENT, [row(days=7)], IN),
        (TENT, [row(days=7.1)], "bot_wall"),
        (TENT, [row(in_stock=None)], "bot_wall"),
        (TENT, [row(days=3), row(in_stock=False)], OUT),
        (TENT, [row(days=3), row(in_stock=None)], IN),
        (TENT, [row(page("tent-2"))], "bot_wall"),
        (TENT, [row(page("tent", "https://uk.walled-shop.com"))], "bot_wall"),
        (f"{TENT}?utm_source=a&ref=b#reviews", [row("http://walled-shop.com/products/tent/?gclid=1")], IN),
        (f"{SHOP}/collections/all/products/t%65nt", [row(f"{TENT}?cm_mmc=feed")], IN),
        (f"{SHOP}/item.php?id=1", [row(f"{SHOP}/item.php?id=2")], "bot_wall"),
        (
            f"{SHOP}/view?art=1&x=2",
            [row(f"{SHOP}/view?art=2&x=2"), row(f"{SHOP}/view?x=2&art=1", False)],
            OUT,
        ),
        (f"{SHOP}/view?ref=1", [row(f"{SHOP}/view?ref=2")], "bot_wall"),
        (f"{TENT}?pack=6", [row()], "bot_wall"),
        (TENT, [row(f"{TENT}?variant=1", False), row(f"{TENT}?variant=2")], IN),
        (TENT, [row(f"{TENT}?variant=1", False), row(f"{TENT}?variant=2", None)], "bot_wall"),
        (f"{TENT}?variant=1", [row(f"{TENT}?variant=1", False), row(f"{TENT}?variant=2")], OUT),
        (f"{TENT}?variant=3", [row(f"{TENT}?variant=1", False)], "bot_wall"),
        (f"{TENT}?variant=1", [row(in_stock=False, sku="1"), row(sku="2")], OUT),
        (f"{TENT}?variant=1", [row()], "bot_wall"),
        (f"{TENT}?variant=1", [row(in_stock=False)], OUT),
        (f"{SHOP}/", [row(f"{SHOP}/", False)], "bot_wall"),
    ],
)
def test_which_rows_decide(url, rows, expected):
    assert decided(rows, url).reason == expected


def test_the_chain():
    assert decided([row()], link("tent"), TENT, f"{SHOP}/blocked?from=1").reason == IN
    assert decided([row()], link("tent"), TENT, "https://shop.queue-it.net/?c=1").reason == IN
    assert decided([row()], link("tent"), TENT, f"{SHOP}/").reason == "bot_wall"
    assert decided([row(), row("", False, product_id="Awin|5")], product_link(5), TENT).reason == OUT


def test_an_id_that_was_left_in_a_link_to_another_page_does_not_count():
    reused = f"https://shop.sjv.io/c/1/2/3?prodsku=T1&u={page('pan')}"
    assert decided([row(product_id="Impact|3|T1")], reused, page("pan")).reason == "bot_wall"


def test_the_reason_names_the_feed_and_its_date():
    assert "“Alp” of 2026-03-09" in decided([row()]).message
