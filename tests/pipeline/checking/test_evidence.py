import pytest
import sqlalchemy as sa

from brokenly.service.actions.links import recheck_job
from brokenly.service.actions.subscribers import add_recipient
from brokenly.store.queries.links import link_at
from brokenly.store.scanning import jobs
from brokenly.store.tables.targets import CHANGE
from tests.support import markup
from tests.support.internet import SITE, Reply, redirect
from tests.support.suggesting import product

SHOP = "https://stoves.com"
STOVE = SHOP + "/products/stove"
SHELL = '<title>Stoves</title><div id="app"></div>'
SOLD_OUT = markup.page("Stove", markup.PROSE + '<p class="stock out-of-stock">Out of stock</p>') + (
    '<script type="application/ld+json">{"@type": "Product", "name": "Stove", '
    '"offers": {"@type": "Offer", "availability": "OutOfStock"}}</script>'
)


@pytest.fixture
def shop_answers(internet, monkeypatch):
    """Sets what the shop says to a made-up address, and gives that address."""
    monkeypatch.setattr("secrets.randbelow", lambda _: 7)

    def route(answer):
        internet.routes[SHOP + "/products/brokenly-missing-7"] = answer

    return route


def test_a_shop_is_asked_once_in_a_scan_with_no_click_or_charge(scan, internet, db, shop_answers):
    nowhere = "<title>Stoves</title><p>Ilmoitus 404: hakemasi liesi on valitettavasti kadonnut jonnekin."
    pages = [f"{STOVE}-{number}" for number in range(6)]
    internet.publish({"/post/": [markup.awin(page) for page in pages]})
    internet.routes |= dict.fromkeys(pages, markup.page("Stove"))
    add_recipient(db, scan().site, "editor@campfire-blog.com")  # whose alerts take a second look
    assert not internet.asked("/products/brokenly")

    internet.routes |= dict.fromkeys(pages, nowhere)
    shop_answers(nowhere)
    scanned = scan()
    assert {link["reason"] for link in scanned.links.values()} == {"soft_404"}
    assert len(internet.asked(pages[-1])) > 2
    assert internet.asked("products/brokenly") + internet.asked("%2Fbrokenly") == [
        SHOP + "/products/brokenly-missing-7"
    ]
    assert scanned.job.links_checked == len(pages)


def test_the_made_up_address_is_not_followed_into_a_network(scan, internet, shop_answers):
    internet.publish({"/post/": [markup.awin(STOVE)]})
    internet.routes[STOVE] = SHELL
    shop_answers(redirect(markup.awin(SHOP + "/brokenly-missing-7")))
    assert list(scan(clicks="none").statuses.values()) == ["healthy"]
    assert not internet.asked("awin1")


@pytest.mark.parametrize("clicks", ["none", "sampled", "all"])
def test_a_cart_is_judged_by_its_products_and_never_filled(scan, internet, clicks):
    asins = [markup.amazon_page(n).rpartition("/")[2] for n in (1, 2)]
    amazon = "https://www.amazon.com/gp/aws/cart/add.html?AssociateTag=camp-20&ASIN.1={}&ASIN.2={}".format(
        *asins
    )
    expected = {
        amazon: "out_of_stock",
        "https://amzn.to/3Cart": "out_of_stock",
        markup.awin(STOVE + "?add-to-cart=5"): "out_of_stock",
        markup.awin(SHOP + "/cart/11:1"): "out_of_stock",
        markup.awin(SHOP + "/buy-now"): "out_of_stock",
        markup.awin(SHOP + "/cart/99:1"): "could_not_verify",
        markup.awin(SHOP + "/checkout/?add-to-cart=6"): "could_not_verify",
        markup.awin(SHOP + "/cart.php?action=add&product_id=6"): "could_not_verify",
    }
    internet.publish({"/post/": list(expected)})
    internet.routes |= {
        "https://amzn.to/3Cart": redirect(amazon),
        markup.amazon_page(1): markup.amazon(),
        markup.amazon_page(2): markup.amazon(markup.SOLD_OUT),
        SHOP + "/buy-now": redirect("/cart/add?id=11"),
        SHOP + "/variants/11": redirect(STOVE + "?variant=11"),
        STOVE: SOLD_OUT,
    }
    scanned = scan(clicks=clicks)
    assert scanned.statuses == expected
    assert f"Not healthy: {markup.amazon_page(2)} (Out of Stock)" in scanned.links[amazon]["notes"][0]
    assert [url for url in internet.asked("cart") if "awin1" not in url] == []
    assert (len(internet.asked("awin1")) == 1) == (clicks == "sampled")


def test_another_product_at_amazon_is_a_warning_while_it_lasts(scan, internet):
    link, page = markup.amazon_link(1), markup.amazon_page(1)
    internet.publish({"/post/": [link]})
    internet.routes |= {page: redirect(markup.amazon_page(2)), markup.amazon_page(2): markup.amazon()}
    found = scan().links[link]
    assert (found["status"], "different_product" in found["warnings"]) == ("healthy", True)
    internet.routes[page] = markup.amazon()
    assert "different_product" not in scan().links[link]["warnings"]


def test_a_cloak_that_wordpress_guesses_at_is_broken_until_it_is_restored(scan, internet):
    cloak = SITE + "/go/stove"
    internet.publish({"/post/": [cloak], "/kit/": []})
    internet.routes |= {cloak: redirect("/kit/", 301, x_redirect_by="WordPress"), STOVE: markup.page("Stove")}
    assert [scan().links[cloak]["reason"] for _ in range(2)] == ["cloak_lost"] * 2
    internet.routes[cloak] = redirect(markup.awin(STOVE), 301, x_redirect_by="WordPress")
    assert scan().statuses == {cloak: "healthy"}


def test_a_link_that_is_thrown_home_is_not_also_said_to_drop_its_tag(scan, internet):
    internet.publish({"/post/": [markup.awin(STOVE)]})
    internet.routes[STOVE] = redirect("/")
    (link,) = scan().links.values()
    assert (link["status"], "tag_dropped" in link["warnings"]) == ("homepage", False)


def test_a_soft_404_does_not_recover_because_the_made_up_address_fails(scan, internet, shop_answers):
    nowhere = "<title>Stoves</title><p>Ilmoitus 404: hakemasi liesi on valitettavasti kadonnut jonnekin."
    internet.publish({"/post/": [link := markup.awin(STOVE)]})
    internet.routes[STOVE] = nowhere
    for answer, status in ((nowhere, "broken"), (Reply(503), "could_not_verify"), (nowhere, "broken")):
        shop_answers(answer)
        assert scan().statuses == {link: status}


def test_a_recheck_knows_the_sites_own_page_for_missing_addresses(scan, db, internet, monkeypatch):
    monkeypatch.setattr("secrets.token_hex", lambda _: "7")
    internet.publish({"/post/": [gone := SITE + "/old-guide/"]})
    internet.routes |= dict.fromkeys((gone, SITE + "/brokenly-missing-7/"), markup.page("Campfire"))
    site = scan(all_links=True).site
    scan.run(jobs.take_job(db, recheck_job(db, site, link_at(db, site.id, gone).link)))
    assert (link_at(db, site.id, gone).link.reason, len(internet.asked("/old-guide/"))) == ("like_missing", 2)


@pytest.mark.parametrize("is_own", [False, True])
def test_a_doubt_stands_until_the_made_up_address_answers(
    scan, internet, db, monkeypatch, shop_answers, is_own
):
    monkeypatch.setattr("secrets.token_hex", lambda _: "7")
    nowhere = (
        "<title>Liedet</title><p>Hakemasi liesi on valitettavasti kadonnut jonnekin kauas, pahoittelemme."
    )
    page = SITE + "/old-guide/" if is_own else STOVE
    internet.publish({"/post/": [link := page if is_own else markup.awin(page)]})
    internet.routes[page] = nowhere
    seen = []
    for answer in (nowhere, Reply(503), Reply(403), Reply(404)):
        shop_answers(answer)
        internet.routes[SITE + "/brokenly-missing-7/"] = answer if is_own else Reply(404)
        site = scan(all_links=True).site
        seen.append(link_at(db, site.id, link).link.reason)
    assert seen == ["like_missing", "like_missing", "like_missing", "ok"]


@pytest.mark.parametrize(("stock", "changes"), [("InStock", ["broke", "recovered"]), ("", ["broke"])])
def test_only_a_page_that_says_so_is_back_in_stock(scan, internet, db, stock, changes):
    internet.publish({"/post/": [link := markup.awin(STOVE)]})
    back = markup.page("Stove", markup.PROSE) + SOLD_OUT[SOLD_OUT.index("<script type") :]
    pages = (SOLD_OUT, Reply(403), back.replace("OutOfStock", stock))
    for page, status in zip(pages, ("out_of_stock", "blocked", "healthy"), strict=True):
        internet.routes[STOVE] = page
        assert scan().statuses == {link: status}
    with db.read() as session:
        assert list(session.scalars(sa.select(CHANGE.kind).order_by(CHANGE.id))) == changes


@pytest.mark.parametrize("ends_at", ["/products/stove", "/maintenance.html"])
def test_a_dead_link_is_not_fixed_by_a_page_that_stands_in_for_all(scan, internet, db, shop_answers, ends_at):
    internet.publish({"/post/": [link := markup.awin(STOVE)]})
    assert scan().statuses == {link: "broken"}
    stand_in = markup.page("Welcome") if ends_at in STOVE else markup.page("Hetki", "<p>Palaamme pian.</p>")
    internet.routes |= {STOVE: redirect(ends_at), SHOP + ends_at: stand_in}
    shop_answers(internet.routes[STOVE])
    assert scan().statuses == {link: "could_not_verify"}
    with db.read() as session:
        assert list(session.scalars(sa.select(CHANGE.kind))) == ["broke"]


@pytest.mark.both_databases
@pytest.mark.parametrize(("dead", "status"), [(STOVE, "homepage"), (SHOP + "/", "healthy")])
def test_a_dead_product_is_not_mended_by_a_redirect_to_the_homepage(scan, internet, dead, status):
    opaque = "https://www.anrdoezrs.net/click-1234567-7654321"
    internet.routes |= {opaque: redirect(dead), dead: Reply(404)}
    internet.publish({"/post/": [opaque]})
    assert scan().statuses == {opaque: "broken"}
    internet.routes[SHOP + "/"] = markup.page("Stoves")
    home = redirect(SHOP + "/")
    for answer, expected in [(Reply(403), "blocked"), (home, status), (home, status)]:
        internet.routes[opaque] = answer
        assert scan().statuses == {opaque: expected}


@pytest.mark.both_databases
@pytest.mark.parametrize(
    ("codes", "is_cloaked", "status"),
    [({"sku": "FX-200"}, False, "homepage"), ({}, False, "healthy"), ({"sku": "FX-200"}, True, "healthy")],
)
def test_a_link_that_hides_its_page_is_held_to_the_product_that_it_showed(
    scan, internet, codes, is_cloaked, status
):
    opaque, cloak = "https://www.anrdoezrs.net/click-1234567-7654321", f"{SITE}/go/stove"
    internet.routes |= {
        STOVE: product("Stove", **codes),
        SHOP + "/": markup.page("Stoves"),
        cloak: redirect(opaque),
    }
    internet.publish({"/post/": [cloak if is_cloaked else opaque]})
    home = redirect(SHOP + "/")
    history = [(redirect(STOVE), "healthy"), (home, status), (Reply(403), "blocked"), (home, status)]
    for answer, expected in [*history, history[0]]:
        internet.routes[opaque] = answer
        assert list(scan().statuses.values()) == [expected]
