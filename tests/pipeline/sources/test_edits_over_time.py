"""A problem is neither lost nor wrongly fixed when its link or its post changes."""

import itertools
from html import escape

import pytest
import sqlalchemy as sa

from brokenly.model.jobs import JobStatus
from brokenly.service.actions import links as acting
from brokenly.store.queries import fixes, links
from brokenly.store.tables.targets import TARGETS
from tests.support import markup
from tests.support.internet import SITE, Reply, redirect

SHOP = "https://www.gear-shop.com/products/"
DEAD, GOOD, ALSO_DEAD = (markup.awin(SHOP + name) for name in ("dead", "good", "also"))
OTHERS = {
    f"/post-{n}/": markup.page(f"Notes {n}", f"<p>{letter * 700}</p>") for n, letter in enumerate("abcdef")
}
LABELLED = {
    "cloak": lambda name, label: f"{SITE}/go/{name}?v={label}",
    "bare cloak": lambda name, label: f"{SITE}/{name}?sid={label}",
    "short link": lambda name, label: f"https://bit.ly/{name}?zz={label}",
    "destination": lambda name, label: markup.awin(f"{SHOP}{name}?sid={label}"),
}


@pytest.fixture(autouse=True)
def shop(internet):
    internet.routes[SHOP + "good"] = markup.product()
    for name, place in itertools.product(("dead", "good"), (f"{SITE}/go", SITE, "https://bit.ly")):
        internet.routes[f"{place}/{name}"] = redirect(markup.awin(SHOP + name))


def fixed(db, site):
    return [(fix.link.url, fix.replaced_by) for fix in fixes.list_fixes(db, site.id, 0, 10)[0]]


def target_ids(db):
    with db.read() as session:
        return set(session.scalars(sa.select(TARGETS.c.id)))


@pytest.mark.parametrize("kind", LABELLED)
@pytest.mark.both_databases
def test_a_changing_label_keeps_its_problem_muting_and_turn(db, internet, scan, kind):
    def load(label, **options):
        spelt = {name: LABELLED[kind](name, label) for name in ("dead", "good")}
        internet.publish({"/tents/": list(spelt.values())})
        scanned = scan(**options)
        return scanned.site, spelt["dead"], [scanned.statuses.get(url) for url in spelt.values()]

    site, dead, _ = load("a1")
    acting.ignore(db, links.link_at(db, site.id, dead).link)
    first = target_ids(db)
    assert load("b2")[2] == ["broken", "healthy"]
    assert load("c3", max_checks=0)[2][0] == "broken"
    internet.requests.clear()
    for label in ("d4", "e5"):
        _, dead, statuses = load(label, max_checks=1)
        assert statuses[0] == "broken"
    assert internet.asked(SHOP + "dead") and internet.asked(SHOP + "good")
    assert target_ids(db) == first and links.link_at(db, site.id, dead).link.ignored and not fixed(db, site)
    internet.routes[SHOP + "dead"] = markup.product()
    assert load("f6")[2] == ["healthy"] * 2 and len(fixed(db, site)) == 1


def test_a_value_that_was_changed_on_one_post_of_two_is_another_link(internet, scan):
    red, blue = (f"{SHOP}tent?c={colour}" for colour in ("red", "blue"))
    internet.routes[blue] = markup.product()
    internet.publish({"/a/": [markup.awin(red)], "/b/": [markup.awin(red)]})
    scan()
    internet.publish({"/a/": [markup.awin(blue)], "/b/": [markup.awin(red)]})
    assert scan().statuses == {markup.awin(red): "broken", markup.awin(blue): "healthy"}


def test_a_relabelled_link_is_not_called_healthy_unchecked(internet, scan):
    for label, options, status in (("a", {}, "healthy"), ("b", {"max_checks": 0}, "pending")):
        internet.publish({"/tents/": [url := LABELLED["destination"]("good", label)]})
        assert scan(**options).statuses == {url: status}


@pytest.mark.both_databases
def test_taking_the_last_tag_off_a_dead_link_keeps_its_problem(db, internet, scan):
    internet.publish({"/tents/": [markup.amazon_link(1)]})
    assert list(scan().statuses.values()) == ["unavailable"]
    internet.publish({"/tents/": [bare := markup.amazon_page(1)]})
    for _ in range(2):
        scanned = scan()
        assert scanned.statuses == {bare: "unavailable"} and "missing_tag" in scanned.links[bare]["warnings"]
    internet.publish({"/tents/": []})
    assert not scan().links and len(fixed(db, scanned.site)) == 1


@pytest.mark.parametrize("old_address", ["redirects", "redirects and is listed", "is missing"])
@pytest.mark.parametrize(("link", "expected"), [(GOOD, [(DEAD, GOOD)]), (ALSO_DEAD, []), (DEAD, [])])
def test_a_post_that_is_renamed_as_its_link_is_replaced(db, internet, scan, old_address, link, expected):
    internet.publish(OTHERS | {"/tents/": markup.post([DEAD], "Tents of 2026")})
    scan()
    old = Reply(404) if old_address == "is missing" else redirect(f"{SITE}/best-tents/", 301)
    listed = {"/tents/": old} if old_address.endswith("listed") else {}
    internet.publish(OTHERS | listed | {"/best-tents/": markup.post([link], "Tents of 2027")})
    internet.routes[f"{SITE}/tents/"] = old
    for _ in range(2):
        scanned = scan()
        assert scanned.links[link]["pages"] == [f"{SITE}/best-tents/"] and len(scanned.links) == 1
        assert fixed(db, scanned.site) == expected


@pytest.mark.parametrize(
    ("query", "rel"), [("subid=1", ""), ("utm_source=post&ref=a", ""), ("zz=1", "sponsored")]
)
def test_a_bare_cloak_with_a_query_is_found_and_a_filter_is_not_asked_for(internet, scan, query, rel):
    cloak = f"{SITE}/dead?{query}"
    anchors = f'<a rel="{rel}" href="{escape(cloak)}">Buy</a><a href="/shop?colour=red">Red ones</a>'
    internet.publish({"/tents/": markup.page("Tents", markup.PROSE + anchors)})
    assert [scan().statuses for _ in range(2)] == [{cloak: "broken"}] * 2
    assert not internet.asked("colour")


def test_a_short_page_is_a_site_unless_it_stands_at_every_address(internet, scan):
    class Everywhere(dict):
        def get(self, url, default=None):
            return page

    page = markup.page("Ridge notes", "<p>Notes on tents, stoves and long walks, by one who camps.</p>" * 4)
    routes, internet.routes = internet.routes, Everywhere()
    assert scan().job.status is JobStatus.FAILED
    internet.routes = routes | {f"{SITE}/": markup.page("Soon", "<p>Back soon.</p>")}
    assert scan().job.status is JobStatus.FAILED
    internet.routes[f"{SITE}/"] = page
    assert [scan().job.status for _ in range(2)] == [JobStatus.COMPLETED] * 2


@pytest.mark.both_databases
@pytest.mark.parametrize(
    ("ending", "is_fixed"),
    [("", True), ('<div class="mepr-unauthorized-message"><p>For members.</p></div>', False)],
)
def test_a_link_that_goes_behind_a_paywall_is_not_fixed(db, internet, scan, ending, is_fixed):
    start = f'<p>{"tent " * 200}</p><a href="{escape(GOOD)}">Tent</a>'
    for rest in (f'<a href="{escape(DEAD)}">Stove</a>', ending):
        internet.publish({**OTHERS, "/tents/": markup.page("Tents", start + rest)})
        scanned = scan()
    assert scanned.statuses == {GOOD: "healthy"}
    assert fixed(db, scanned.site) == ([(DEAD, None)] if is_fixed else [])
    assert any("a paywall" in notice["message"] for notice in scanned.job.notices) is not is_fixed
