import pytest

from tests.support import markup
from tests.support.internet import SITE, Reply, redirect

pytestmark = pytest.mark.both_databases


def test_a_scan_says_which_links_lose_money_and_on_which_posts(scan, internet):
    gone, sold_out = markup.awin("https://stoves.com/products/gone"), markup.amazon_link(1)
    internet.publish({"/stoves/": [gone, "https://amzn.to/3abc"], "/pots/": [gone]})
    internet.routes |= {
        "https://stoves.com/products/gone": Reply(404),
        "https://amzn.to/3abc": redirect(sold_out),
        markup.amazon_page(1): markup.amazon(markup.SOLD_OUT),
    }

    scanned = scan()

    assert scanned.statuses == {gone: "broken", "https://amzn.to/3abc": "out_of_stock"}
    assert sorted(scanned.links[gone]["pages"]) == [f"{SITE}/pots/", f"{SITE}/stoves/"]
    assert not internet.asked("tag=")
