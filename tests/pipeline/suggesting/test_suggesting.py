"""From a scan's problems to what is suggested for them."""

import csv
import json
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest

from brokenly.pipeline.suggesting import shops
from brokenly.service.actions import links, suggestions
from brokenly.store.database import run
from brokenly.store.queries.links import link_at
from brokenly.store.scanning import jobs
from brokenly.store.tables.columns import now
from brokenly.store.tables.suggestions import SUGGESTIONS
from tests.support import markup
from tests.support.creators import answer, asin, offered, refusal
from tests.support.internet import SITE, Reply, redirect
from tests.support.suggesting import (
    AMAZON,
    DEAD,
    NAME,
    OTHER,
    PAGE,
    SHOP,
    SHOPIFY,
    WOOCOMMERCE,
    feed_link,
    product,
    publish,
    shopify,
)


@pytest.fixture
def add_feed(command, tmp_path):
    def add(*rows):
        with (tmp_path / "feed.csv").open("w") as file:
            header = ("aw_deep_link", "product_name", "merchant_deep_link", "in_stock", "ean")
            csv.writer(file).writerows([header, *((*row, "")[:5] for row in rows)])
        done = command("feed", "add", tmp_path / "feed.csv")
        assert done.returncode == 0, done.stderr

    return add


@pytest.fixture
def stored(db):
    return lambda site: {
        one.link.url: one.suggestions for one in suggestions.for_problems(db, site, 0, 50)[0]
    }


@pytest.fixture
def suggest(db, scan, internet, stored):
    """Scans, then asks the shops. Only the requests of the asking are remembered."""

    def ask():
        site = scan().site
        internet.requests.clear()
        job = suggestions.suggesting_job(db, site)
        job.options["host_delay"] = 0
        ask.job = scan.run(jobs.take_job(db, job)).job
        assert not ask.job.error and not internet.asked("awin1.com")
        return stored(site)

    return ask


@pytest.mark.both_databases
def test_the_command_offers_the_same_product_then_similar_ones(internet, scan, add_feed, command):
    publish(internet, {DEAD: NAME})
    add_feed(
        (feed_link(1), "Summit Camping Stove", f"{OTHER}/p/1", 1),
        (feed_link(2), "Firefly Stove FX200", f"{OTHER}/p/2", 1),
        (feed_link(3), NAME, "https://www.third-shop.com/p/3", 0),
        (feed_link(4), "Firefly Head Torch", f"{OTHER}/p/4", 1),
        (feed_link(5, 7), NAME, f"{PAGE}?variant=2&utm_source=feed", 1),
    )
    scan()
    (problem,) = json.loads(command("suggest", SITE, "--format", "json").stdout)
    same, similar = problem["suggestions"]
    assert problem["url"] == DEAD and "same model number in the feed" in same.pop("why")
    assert same == {
        "url": feed_link(2),
        "destination": f"{OTHER}/p/2",
        "title": "Firefly Stove FX200",
        "same_product": True,
    }
    assert (similar["url"], similar["same_product"]) == (feed_link(1), False)
    assert "1. Firefly Stove FX200 (same product)" in command("suggest", SITE, DEAD).stdout
    assert not internet.asked("pclick") and not internet.asked(OTHER)


def test_the_command_says_why_it_cannot_help(internet, scan, command):
    publish(internet, {DEAD: NAME})
    internet.routes[PAGE] = product(NAME)
    command("site", "add", SITE)
    assert "Scan it first" in command("suggest", SITE).stderr
    scan()
    assert "no known problem" in command("suggest", SITE, DEAD).stderr
    assert "not one of the site's links" in command("suggest", SITE, OTHER).stderr
    assert json.loads(command("suggest", SITE, "--format", "json").stdout) == []


def test_a_scan_knows_a_dead_product_by_the_barcode_that_its_page_had(internet, scan, add_feed, stored):
    publish(internet, {DEAD: "Check the price"})
    internet.routes[PAGE] = product(NAME, gtin12="036000291452")
    add_feed((feed_link(1), "Gaskocher", f"{OTHER}/p/1", 1, "0036000291452"))
    scan()
    del internet.routes[PAGE]
    (found,) = stored(scan().site)[DEAD]
    assert found.same_product and "barcode" in found.why
    assert not internet.asked("suggest.json")


def test_a_dead_links_own_row_in_a_feed_names_it(internet, scan, add_feed, stored):
    publish(internet, {DEAD: "Check the price"})
    add_feed((feed_link(1, 7), NAME, PAGE, 0), (feed_link(2, 7), NAME, f"{SHOP}/products/new", 1))
    (found,) = stored(scan().site)[DEAD]
    assert (found.url, found.same_product) == (markup.awin(f"{SHOP}/products/new"), True)


def test_a_scan_stands_when_no_index_can_be_made(internet, scan, monkeypatch, tmp_path):
    publish(internet, {DEAD: NAME})
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "missing"))
    scanned = scan()
    assert not scanned.job.error and "not looked for" in scanned.notices["shops_not_searched"]


def test_the_heading_names_what_a_button_is_for(internet, scan, add_feed, stored):
    publish(internet, {DEAD: "Check the price"}, f"<h2>Tents</h2><h3>2. {NAME}</h3><p>It boils fast.</p>")
    add_feed((feed_link(1), NAME, f"{OTHER}/p/1", 1))
    assert [(one.url, one.same_product) for one in stored(scan().site)[DEAD]] == [(feed_link(1), False)]


def test_a_feeds_link_gets_the_sites_own_id(internet, scan, add_feed, stored):
    publish(internet, {DEAD: NAME} | {markup.awin(f"{SHOP}/products/{n}"): "This" for n in range(3)})
    add_feed((feed_link(1, publisher=999), NAME, f"{OTHER}/p/1", 1))
    assert [one.url for one in stored(scan().site)[DEAD]] == [feed_link(1)]


def test_a_variant_in_stock_keeps_the_old_links_programme_and_sub_id(internet, scan, stored):
    sold_out = markup.awin(f"{PAGE}?variant=1").replace("&ued", "&clickref=stoves&ued")
    offers = [
        {"@type": "Offer", "url": f"{PAGE}?variant={number}", "availability": stock}
        for number, stock in ((1, "OutOfStock"), (2, "InStock"))
    ]
    internet.routes[PAGE] = product(NAME, offers=offers)
    publish(internet, {sold_out: "This"})
    (found,) = stored(scan().site)[sold_out]
    assert found.url == sold_out.replace("variant%3D1", "variant%3D2") and not found.same_product


@pytest.mark.both_databases
def test_a_link_of_the_site_is_offered_until_a_check_finds_it_sold_out(db, internet, scan, stored):
    working = markup.awin(f"{OTHER}/products/stove", 8)
    publish(internet, {DEAD: NAME, working: "Another"})
    internet.routes[f"{OTHER}/products/stove"] = product("Summit Camping Stove")
    site = scan().site
    assert [one.url for one in stored(site)[DEAD]] == [working]
    internet.routes[f"{OTHER}/products/stove"] = product("Summit Camping Stove", "OutOfStock")
    scan.run(links.recheck(db, site, link_at(db, site.id, working).link))
    assert stored(site) == {DEAD: [], working: []}


def test_a_cloak_is_replaced_in_the_programme_that_it_hides(internet, suggest):
    publish(internet, {f"{SITE}/go/firefly-fx-200/": NAME})
    internet.routes[f"{SITE}/go/firefly-fx-200/"] = redirect(DEAD)
    internet.routes[SHOPIFY] = shopify((NAME, "/products/new", True))
    ((found,),) = suggest().values()
    assert found.url == markup.awin(f"{SHOP}/products/new")


def test_shopifys_answer_is_sifted_and_outlasts_scans_for_a_week(db, internet, scan, suggest, stored):
    publish(internet, {DEAD: NAME})
    internet.routes[SHOPIFY] = shopify(
        ("Wool Socks", "/products/socks", True),
        ("Firefly FX-300 Camping Stove", "/products/300", False),
        (NAME, "https://www.elsewhere.com/products/x", True),
        (NAME, "/products/new", True),
    )
    (found,) = suggest()[DEAD]
    assert (found.url, found.same_product) == (markup.awin(f"{SHOP}/products/new"), True)
    assert len(internet.requests) == 2 and "Another address" in found.why
    assert stored(scan().site)[DEAD] == [found]
    with db.write() as session:
        run(session, SUGGESTIONS.update().values(found_at=now() - timedelta(days=8)))
    assert stored(scan().site)[DEAD] == []


def test_woocommerce_is_asked_more_widely_until_it_has_something(internet, suggest):
    def search(request):
        found = {"name": "Summit &amp; Co Stove", "permalink": f"{SHOP}/product/summit/", "is_in_stock": True}
        return answer([found, 7] if parse_qs(urlsplit(request.url).query)["search"] == ["stove"] else [])

    publish(internet, {DEAD: NAME})
    internet.routes[WOOCOMMERCE] = search
    assert [(one.title, one.same_product) for one in suggest()[DEAD]] == [("Summit & Co Stove", False)]


def test_a_shop_with_no_search_shows_the_new_address_in_its_sitemap(internet, suggest):
    new, sold_out = f"{SHOP}/gear/firefly-fx-200-stove", f"{SHOP}/gear/firefly-fx-200-camping-stove"
    publish(internet, {DEAD: NAME})
    internet.routes |= {
        f"{SHOP}/sitemap.xml": markup.urlset([new, sold_out, f"{SHOP}/gear/wool-socks"]),
        new: product(NAME),
        sold_out: product(NAME, "OutOfStock"),
    }
    assert [(one.destination, one.same_product) for one in suggest()[DEAD]] == [(new, True)]
    assert not internet.asked("socks")


@pytest.mark.parametrize(
    "robots", ["User-agent: *\nDisallow: /", "User-agent: *\nCrawl-delay: 60", Reply(503), Reply(403)]
)
def test_a_shop_that_does_not_want_robots_is_asked_nothing(internet, suggest, robots):
    publish(internet, {DEAD: NAME, markup.awin(f"{SHOP}/products/8"): "Summit Tent"})
    internet.routes |= {f"{SHOP}/robots.txt": robots, SHOPIFY: shopify((NAME, "/products/new", True))}
    assert not any(suggest().values())
    assert internet.asked() == [f"{SHOP}/robots.txt"]


def test_a_search_that_redirects_to_an_affiliate_link_is_not_followed(internet, suggest):
    publish(internet, {DEAD: NAME})
    internet.routes[SHOPIFY] = redirect(markup.awin(OTHER))
    assert suggest() == {DEAD: []}


def test_one_shop_gets_only_so_many_requests(internet, suggest, monkeypatch):
    monkeypatch.setattr(shops, "MOST_REQUESTS", 4)
    publish(internet, {markup.awin(f"{SHOP}/products/{n}"): f"Firefly FX-{n}00 Stove" for n in range(1, 6)})
    internet.routes[SHOPIFY] = shopify()
    suggest()
    assert len(internet.requests) == 4 and "stove-shop.com" in suggest.job.notices[0]["message"]


def item(number, title, stock="IN_STOCK"):
    return {"asin": asin(number), "itemInfo": {"title": {"displayValue": title}}} | offered(stock)


def test_amazons_variations_keep_the_tag_and_only_the_asin(internet, connected, suggest):
    connected.catalogue[asin(1)] = offered("OUT_OF_STOCK")
    publish(internet, {markup.amazon_link(1): NAME})
    kin = [item(1, NAME), item(2, f"{NAME}, Red", "OUT_OF_STOCK"), item(3, f"{NAME}, Tangerine")]
    internet.routes[f"{AMAZON}/getVariations"] = answer({"variationsResult": {"items": kin}})
    (found,) = suggest()[markup.amazon_link(1)]
    assert found.url == markup.amazon_link(3) and "Tangerine" not in repr(found)
    assert json.loads(internet.requests[-1].body)["asin"] == asin(1)


def test_amazon_is_searched_when_there_is_no_variation_and_an_outage_is_told(internet, connected, suggest):
    connected.catalogue[asin(1)] = offered("OUT_OF_STOCK")
    publish(internet, {markup.amazon_link(1): NAME})
    internet.routes[f"{AMAZON}/getVariations"] = refusal(404)
    internet.routes[f"{AMAZON}/searchItems"] = answer(
        {"searchResult": {"items": [item(4, "Sock"), item(5, NAME)]}}
    )
    (found,) = suggest()[markup.amazon_link(1)]
    assert (found.url, found.same_product) == (markup.amazon_link(5), True)
    internet.routes[f"{AMAZON}/getVariations"] = refusal(403)
    assert suggest()[markup.amazon_link(1)] == [found]
    assert "gave no suggestions" in suggest.job.notices[0]["message"]
