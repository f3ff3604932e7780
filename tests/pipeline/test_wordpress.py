"""A real WordPress through its life, by the command line. Only the shops are played."""

import json

import pytest

from tests.support import markup
from tests.support.internet import Reply
from tests.support.wordpress import paragraphs

TENT, OLD_STOVE, NEW_STOVE, BOOTS = map(markup.amazon_link, range(4))
MENU = markup.awin("https://www.map-shop.com/atlas")
FIRST_VERDICTS = {TENT: "healthy", OLD_STOVE: "unavailable", BOOTS: "out_of_stock", MENU: "broken"}
OUTAGES = {
    "maintenance": lambda wordpress: wordpress.maintenance(),
    "a fatal error": lambda wordpress: wordpress.plugin("no_such_function();"),
    "a fatal error in the theme alone": lambda wordpress: wordpress.plugin(
        "add_filter('template_include', 'no_such_function');"
    ),
    "a holding page": lambda wordpress: wordpress.plugin(
        "add_filter('template_include', fn() => exit('<title>Bald zurück</title><h1>Wir bauen um</h1>'));"
    ),
}


@pytest.fixture
def posts(wordpress, internet):
    """The homepage, the category and the author's page show them whole."""
    internet.routes |= {
        markup.amazon_page(0): markup.amazon(),
        markup.amazon_page(1): Reply(404, markup.page("Page Not Found")),
        markup.amazon_page(2): markup.amazon(),
        markup.amazon_page(3): markup.amazon(markup.SOLD_OUT),
    }
    wordpress.show_whole_posts_in_lists()
    wordpress.add_menu({"Our maps": MENU})
    gear = wordpress.rest("POST", "/categories", name="Gear")["id"]
    written = {"Tents": {"our tent": TENT}, "Stoves": {"this stove": OLD_STOVE}, "Boots": {"boots": BOOTS}}
    return {
        title: wordpress.publish(title, paragraphs(links), categories=[gear])
        for title, links in written.items()
    }


@pytest.fixture
def links_after(command, wordpress, posts):
    """Runs a command on the site, and gives its exit status and the site's links by address."""
    assert command("site", "add", wordpress.url, "--host-delay", 0).returncode == 0

    def run(name, *arguments):
        done = command(name, wordpress.url, *arguments)
        report = json.loads(command("site", "report", wordpress.url, "--format", "json").stdout)
        return done.returncode, {link["url"]: link for link in report["links"]}

    return run


def verdicts(links):
    return {url: link["status"] for url, link in links.items()}


def test_links_are_found_in_posts_and_the_menu_and_an_edit_is_seen(
    wordpress, posts, links_after, internet, command
):
    status, links = links_after("scan")
    assert (status, verdicts(links)) == (1, FIRST_VERDICTS)
    places = {one["page"]: one["place"] for one in links[OLD_STOVE]["placements"]}
    assert places.pop(posts["Stoves"]["link"]) == "post" and set(places.values()) == {"copy"}
    assert links[MENU]["everywhere"]
    assert command("digest", "--preview").stdout.count("on every page") == 1
    assert {placement["text"] for placement in links[OLD_STOVE]["placements"]} == {"this stove"}
    assert {(one["text"], one["section"]) for one in links[MENU]["placements"]} == {("Our maps", "header")}
    assert len(internet.asked("awin1.com")) <= 1

    wordpress.replace_link(posts["Stoves"], OLD_STOVE, NEW_STOVE)
    _, links = links_after("rescan", posts["Stoves"]["link"])
    assert links[NEW_STOVE]["status"] == "healthy"
    assert OLD_STOVE not in links
    assert "1 link fixed" in command("digest", "--preview").stdout

    _, links = links_after("scan")
    assert verdicts(links) == {TENT: "healthy", NEW_STOVE: "healthy", BOOTS: "out_of_stock", MENU: "broken"}


@pytest.mark.parametrize("outage", OUTAGES)
def test_an_outage_fails_the_scan_and_loses_nothing(wordpress, links_after, outage):
    _, before = links_after("scan")
    assert verdicts(before) == FIRST_VERDICTS

    with OUTAGES[outage](wordpress):
        status, during = links_after("scan")
    assert status == 2
    assert verdicts(during) == FIRST_VERDICTS
    assert {url: link["pages"] for url, link in during.items()} == {
        url: link["pages"] for url, link in before.items()
    }

    status, after = links_after("scan")
    assert (status, verdicts(after)) == (1, FIRST_VERDICTS)
    assert after[MENU]["since"] == before[MENU]["since"]
