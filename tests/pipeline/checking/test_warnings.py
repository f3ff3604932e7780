"""The commission audit, from a published post to the report."""

import csv
import io
import json
from html import escape

import pytest

from brokenly.store.scanning.jobs import active_jobs
from brokenly.web.app import create_app
from tests.support import markup
from tests.support.api import client_for, data, mounted
from tests.support.internet import SITE, redirect
from tests.support.markup import amazon_link, amazon_page
from tests.support.visitor import Visitor

SHORT = "https://bit.ly/3Stove"
SHOP = "https://www.stove-shop.com/stove"
SHAREASALE = "https://www.shareasale.com/r.cfm?b=1&u=777&m=9&urllink=www.stove-shop.com%2Fstove"
HOPS = [f"https://www.stove-shop.com/hop-{number}?awc=1" for number in range(8)]
WARNED = {
    "missing_tag": amazon_page(9),
    "foreign_tag": amazon_link(9, tag="stranger-20"),
    "wrong_store_tag": amazon_link(9, tag="campfire-21"),
    "tag_dropped": markup.awin("https://www.stove-shop.com/old"),
    "retired_network": SHAREASALE,
    "long_chain": markup.awin("https://www.stove-shop.com/far"),
}


def marked(*links, rel="sponsored"):
    anchors = "".join(f'<a rel="{rel}" href="{escape(link)}">See the price</a>' for link in links)
    return markup.page("Gear notes", markup.PROSE + anchors)


@pytest.fixture
def publish(internet):
    """Publishes posts beside six that carry the site's own tag."""
    internet.routes |= {amazon_page(number): markup.amazon() for number in range(20)}
    internet.routes |= {
        hop: redirect(onward) for hop, onward in zip(HOPS, [*HOPS[1:], f"{SHOP}?awc=1"], strict=True)
    }
    internet.routes |= {
        SHOP: markup.product(),
        SHAREASALE: redirect(f"{SHOP}?sscid=1"),
        "https://www.stove-shop.com/old": redirect(SHOP, 301),
        WARNED["long_chain"]: redirect(HOPS[0]),
    }
    own = {f"/own-{number}/": marked(amazon_link(number)) for number in range(6)}
    return lambda posts: internet.publish(own | posts)


@pytest.fixture
def api(db, settings, account):
    return client_for(mounted(db, settings), db, account)


def warnings_in(scanned):
    return {url: link["warnings"] for url, link in scanned.links.items() if link["warnings"]}


@pytest.mark.parametrize("short", [False, True], ids=["direct", "behind a short link"])
@pytest.mark.parametrize("code", [*WARNED, "missing_sponsored"])
def test_each_warning_reaches_json_and_csv_and_leaves_the_status_alone(
    scan, internet, publish, api, code, short
):
    target = WARNED.get(code, amazon_link(9))
    link = SHORT if short else target
    internet.routes[SHORT] = redirect(target, 301)
    publish({"/post/": marked(link, rel="noopener" if code == "missing_sponsored" else "nofollow")})
    scanned = scan()
    assert warnings_in(scanned) == {link: [code]}
    assert scanned.statuses[link] == "healthy"
    exported = api.get(f"/sites/{scanned.site.id}/links/export?format=csv").content.decode("utf-8-sig")
    rows = csv.DictReader(io.StringIO(exported))
    assert {row["url"]: row["warnings"] for row in rows if row["warnings"]} == {link: code}


def test_amazons_own_short_link_is_audited_by_where_it_leads(scan, internet, publish):
    codes = ("missing_tag", "foreign_tag", "wrong_store_tag")
    shorts = {f"https://amzn.to/3Stove{number}": code for number, code in enumerate(codes)}
    internet.routes |= {short: redirect(WARNED[code], 301) for short, code in shorts.items()}
    publish({"/post/": marked(*shorts)})
    assert warnings_in(scan()) == {short: [code] for short, code in shorts.items()}


def test_several_tags_of_the_sites_own_raise_nothing(scan, publish):
    second = {f"/second-{n}/": marked(amazon_link(n, tag="trailmail-20")) for n in range(10, 14)}
    publish(second | {"/pin/": marked(amazon_link(8, tag="campfire-pins-20"), WARNED["foreign_tag"])})
    assert warnings_in(scan()) == {WARNED["foreign_tag"]: ["foreign_tag"]}


def test_the_owners_correction_holds_at_once_and_after_a_scan(scan, publish, command, api):
    publish({"/post/": marked(WARNED["foreign_tag"])})
    flagged = f"/sites/{scan().site.id}/links?warning=foreign_tag"
    assert data(api.get(flagged))["total"] == 1
    assert "not yours" not in command("site", "ids", SITE, "amazon.com", "campfire-20", "Stranger-20").stdout
    assert data(api.get(flagged))["total"] == 0
    assert warnings_in(scan()) == {}


@pytest.mark.both_databases
def test_an_untagged_link_is_listed_only_while_the_site_tags_that_store(scan, internet, publish):
    internet.routes[SHORT] = redirect(amazon_page(8), 301)
    bare = {"/post/": marked(amazon_page(9), SHORT, amazon_page(9, "de"), rel="nofollow")}
    for _ in range(2):
        others = (
            url.removeprefix(SITE) for url in internet.routes if url.startswith(SITE) and url[-1] == "/"
        )
        internet.publish(dict.fromkeys(others, marked()) | bare)
        assert scan().links == {}
        publish(bare)
        assert warnings_in(scan()) == {amazon_page(9): ["missing_tag"], SHORT: ["missing_tag"]}


@pytest.mark.parametrize("through", ["web", "api"])
async def test_a_rescan_confirms_an_added_tag_and_reads_one_post(
    db, settings, scan, internet, publish, api, through
):
    publish({"/post/": marked(amazon_page(9), rel="nofollow")})
    scanned = scan()
    site, flagged = scanned.site, scanned.links[amazon_page(9)]
    publish({"/post/": marked(amazon_link(9))})
    internet.requests.clear()
    if through == "api":
        data(api.post(f"/sites/{site.id}/rescan", json={"url": "/post/"}), 202)
    else:
        owner = Visitor(create_app(db, settings, demo_account_id=site.account_id))
        await owner.press(f"/sites/{site.id}/links/{flagged['id']}", "Rescan this post")
    rescanned = scan.run(*active_jobs(db, site_id=site.id))
    assert (warnings_in(rescanned), len(rescanned.links)) == ({}, 7)
    assert (internet.asked("/own-"), len(internet.asked("/dp/"))) == ([], 1)


def test_the_rescan_command_tells_whether_the_post_is_mended(scan, internet, publish, command):
    publish({"/post/": marked(markup.awin("https://www.stove-shop.com/gone"))})
    scan()
    assert command("rescan", SITE, "/post/").returncode == 1
    publish({"/post/": marked(markup.awin(SHOP))})
    mended = command("rescan", SITE, f"{SITE}/post/", "--format", "json")
    assert mended.returncode == 0
    assert [(link["url"], link["status"]) for link in json.loads(mended.stdout)] == [
        (markup.awin(SHOP), "healthy")
    ]
