"""Cloaks, page builders and caches. The plug-ins are stand-ins, inside a real WordPress."""

import json
from html import escape
from pathlib import Path

import pytest

from tests.pipeline.fixing.conftest import DEAD, NEW, OTHER, place_named, states
from tests.support import markup
from tests.support.wordpress import paragraphs

STAND_INS = (Path(__file__).parents[2] / "support" / "wordpress_plugins.php").read_text()
CLOAKS = {"Pretty Links": "/go/stove", "ThirstyAffiliates": "/recommends/stove/", "Redirection": "/out/stove"}
PAGE_CACHE = """add_action('template_redirect', function () {
    if ($_GET || !is_single()) return;
    $key = 'cached' . $_SERVER['REQUEST_URI'];
    if ($page = get_option($key)) exit($page);
    ob_start(fn($page) => update_option($key, $page) ? $page : $page);
});"""


def set_option(wordpress, name, value):
    wordpress.php(f"update_option('{name}', json_decode('{json.dumps(value)}', true));")


@pytest.fixture
def plugins(wordpress):
    with wordpress.plugin(STAND_INS):
        wordpress.php("flush_rewrite_rules();")
        yield


@pytest.fixture
def cloaked(wordpress, plugins):
    """A post with a dead cloak of each plug-in. Each has a neighbour whose name begins alike."""
    names = {1: "stove-2", 2: "stove"}
    pretty = {n: {"id": n, "slug": f"go/{name}", "url": DEAD} for n, name in names.items()}
    rules = {
        n: {"id": n, "url": f"/out/{name}", "match_type": "url", "action_data": {"url": DEAD}}
        for n, name in names.items()
    }
    set_option(wordpress, "pretty_links", pretty)
    set_option(wordpress, "redirections", rules)
    wordpress.rest("POST", "/thirstylink", title="Stove", status="publish", _ta_destination_url=DEAD)
    return wordpress.publish(
        "Stoves", paragraphs({name: wordpress.url + path for name, path in CLOAKS.items()})
    )


@pytest.mark.parametrize("plugin", CLOAKS)
def test_a_cloaks_target_is_changed_and_no_post_is(blog, wordpress, cloaked, plugin):
    cloak = wordpress.url + CLOAKS[plugin]
    blog.scan()
    before = blog.statuses()
    assert list(before.values()) == ["unavailable"] * 3

    [place] = blog.fix("replace", cloak, markup.amazon_page(1), "--apply")["places"]
    assert (place["kind"], place["state"]) == (f"{plugin} cloak", "fixed")
    assert blog.statuses() == before | {cloak: "healthy"}
    assert wordpress.revisions_of(cloaked) == 0

    blog.fix("undo")
    assert blog.statuses() == before


def test_an_id_is_changed_behind_cloaks_too(blog, wordpress, cloaked):
    blog.scan()
    batch = blog.fix("retag", DEAD.rpartition("=")[2], "new-20", "--apply")
    assert states(batch) == dict.fromkeys(CLOAKS.values(), "fixed")


def test_undo_leaves_a_cloak_that_someone_has_pointed_elsewhere(blog, wordpress, cloaked):
    blog.fix("replace", wordpress.url + CLOAKS["Pretty Links"], NEW, "--apply")
    set_option(wordpress, "pretty_links", {2: {"id": 2, "slug": "go/stove", "url": OTHER}})
    [place] = blog.fix("undo", status=1)["places"]
    assert place["state"] == "not_undone" and OTHER in place["reason"]


def test_a_cloak_that_the_user_may_not_edit_is_left_and_so_are_its_posts(blog, wordpress, cloaked):
    blog.connect("editor", wordpress.add_user("editor")[1])
    batch = blog.fix("replace", wordpress.url + CLOAKS["Pretty Links"], NEW, "--apply", status=1)
    assert "It is a cloak" in batch["links"][0]["reason"] and wordpress.revisions_of(cloaked) == 0


def test_elementor_and_tablepress_are_left_with_the_reason_and_an_edit_link(blog, wordpress, plugins):
    text, anchor = paragraphs({"stove": DEAD}), f'<a href="{escape(DEAD)}">buy</a>'
    data = json.dumps([{"settings": {"editor": text}}])
    built = wordpress.publish("Built", text, meta={"_elementor_data": data})
    wordpress.php(f"update_option('table_1', '{anchor}');")
    table = wordpress.publish("Table", f"{markup.PROSE}[table id=1 /]")
    wordpress.rest("POST", "/blocks", title="Unused", content=anchor, status="publish")
    wordpress.publish("Both", f"{text}[table id=1 /]")
    blog.scan()

    batch = blog.fix("replace", DEAD, NEW, "--apply", status=1)
    assert states(batch).items() >= {"Built": "left", "Table": "left", "Both": "still_shown"}.items()
    for post, plugin in ((built, "Elementor"), (table, "TablePress")):
        place = place_named(batch, post["title"]["raw"])
        assert plugin in place["reason"] and f"post={post['id']}&" in place["edit_url"]
        assert wordpress.revisions_of(post) == 0
    assert "TablePress" in place_named(batch, "Both")["reason"]
    assert blog.statuses()[DEAD] == "unavailable"


def test_a_cached_page_is_not_called_fixed_until_visitors_see_it(blog, wordpress):
    post = wordpress.publish("Stoves", paragraphs({"stove": DEAD}))
    with wordpress.plugin(PAGE_CACHE):
        blog.scan()
        batch = blog.fix("replace", DEAD, NEW, "--apply")
    assert states(batch) == {"Stoves": "cached"} and blog.statuses() == {DEAD: "unavailable"}

    assert states(blog.fix("apply", batch["id"])) == {"Stoves": "fixed"}
    assert blog.statuses() == {NEW: "healthy"} and wordpress.revisions_of(post) == 1


def test_a_holding_page_confirms_nothing(blog, wordpress):
    wordpress.publish("Stoves", paragraphs({"stove": DEAD}))
    blog.scan()
    with wordpress.plugin("add_filter('template_include', fn() => exit('<title>Soon</title>Back soon'));"):
        assert states(blog.fix("unlink", DEAD, "--apply")) == {"Stoves": "saved"}
    assert blog.statuses() == {DEAD: "unavailable"}
