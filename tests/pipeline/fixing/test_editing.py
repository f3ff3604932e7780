"""Each kind of edit, from its preview to its undo."""

import random
from html import escape
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.pipeline.fixing.conftest import ALSO_DEAD, DEAD, NEW, OTHER, place_named, states
from tests.support import markup
from tests.support.internet import redirect
from tests.support.wordpress import paragraphs


@pytest.mark.both_databases
def test_a_link_is_previewed_replaced_counted_as_fixed_and_put_back(blog, wordpress, internet):
    wordpress.show_whole_posts_in_lists()
    odd = f'<p>Café \\ 🏕\r\n<a href="{escape(DEAD)}" class=x>this stove</a></p><iframe src="/v"></iframe>\n\n'
    stoves = wordpress.publish("Stoves", paragraphs({"a tent": OTHER}) + odd)
    page = wordpress.rest("POST", "/pages", title="Kit", content=paragraphs({"it": DEAD}), status="publish")
    draft = wordpress.rest("POST", "/posts", title="Soon", content=paragraphs({"it": DEAD}))
    untouched = wordpress.publish("Tents", paragraphs({"a tent": OTHER}))
    before = wordpress.text_of(stoves)
    blog.scan()

    status, printed = blog.run("fix", "replace", wordpress.url, DEAD, markup.amazon_page(1))
    assert status == 0, printed
    for said in ("[this stove]", f"becomes {NEW}", "modified date", "requests each link", "add --apply"):
        assert said in printed
    assert wordpress.text_of(stoves) == before and blog.fix("list") == []

    internet.requests.clear()
    batch = blog.fix("replace", DEAD, markup.amazon_page(1), "--apply")
    assert states(batch) == {"Stoves": "fixed", "Kit": "fixed", "Soon": "saved"}
    assert wordpress.text_of(stoves) == before.replace(escape(DEAD), escape(NEW))
    assert escape(NEW) in wordpress.text_of(page, "pages") and escape(NEW) in wordpress.text_of(draft)
    assert (wordpress.revisions_of(stoves), wordpress.revisions_of(untouched)) == (1, 0)
    assert internet.asked() == [markup.amazon_page(1)]
    assert blog.statuses() == {NEW: "healthy", OTHER: "healthy"}
    assert "1 link fixed" in blog.run("digest", "--preview")[1]
    [listed] = blog.fix("list")
    assert "command line" in listed["applied_by"] and listed["counts"] == {"saved": 1, "fixed": 2}

    assert set(states(blog.fix("undo")).values()) == {"undone"}
    assert wordpress.text_of(stoves) == before
    assert blog.statuses() == {DEAD: "unavailable", OTHER: "healthy"}
    assert "no edits to undo" in blog.fix("undo", status=2)


def test_a_replacement_with_a_problem_is_written_only_if_the_user_insists(blog, wordpress):
    post = wordpress.publish("Stoves", paragraphs({"stove": DEAD}))
    refused = blog.fix("replace", DEAD, ALSO_DEAD, "--apply", status=1)
    assert refused["links"][0]["status"] == "unavailable" and states(refused) == {"Stoves": "left"}
    assert wordpress.revisions_of(post) == 0

    assert states(blog.fix("replace", DEAD, ALSO_DEAD, "--apply", "--insist")) == {"Stoves": "fixed"}


def test_an_import_saves_each_post_once_and_leaves_only_its_bad_rows(blog, wordpress, tmp_path):
    absent = markup.amazon_link(9)
    post = wordpress.publish("Stoves", paragraphs({"one": DEAD, "two": ALSO_DEAD, "three": OTHER}))
    blog.scan()
    rows = [("url", "replace_with"), (DEAD, NEW), (ALSO_DEAD, "unlink"), (OTHER, "ask Jo"), (absent, NEW)]
    file = tmp_path / "fixes.csv"
    file.write_text("\r\n".join(map(";".join, rows)), encoding="utf-8-sig")

    batch = blog.fix("import", file, "--apply", status=1)
    assert {link["url"] for link in batch["links"] if link["reason"]} == {OTHER, absent}
    expected = (
        paragraphs({"one": NEW}) + "<p>two</p>" + paragraphs({"three": OTHER}).removeprefix(markup.PROSE)
    )
    assert (wordpress.text_of(post), wordpress.revisions_of(post)) == (expected, 1)
    assert blog.statuses() == {NEW: "healthy", OTHER: "healthy"}


def test_unlinking_a_posts_only_link_is_a_fix(blog, wordpress):
    post = wordpress.publish("Stoves", paragraphs({"this stove": DEAD}))
    blog.scan()
    assert states(blog.fix("unlink", DEAD, "--apply")) == {"Stoves": "fixed"}
    assert wordpress.text_of(post) == f"{markup.PROSE}<p>this stove</p>"
    assert blog.statuses() == {}
    blog.fix("undo")
    assert blog.statuses() == {DEAD: "unavailable"}


def test_retag_reaches_drafts_asks_no_shop_and_lists_short_links(blog, wordpress, internet):
    old = [markup.amazon_link(n, tag="old-20") for n in range(3)]
    internet.routes["https://amzn.to/3abcdef"] = redirect(old[1], 301)
    post = wordpress.publish("Stoves", paragraphs({"a": old[0], "b": "https://amzn.to/3abcdef"}))
    draft = wordpress.rest("POST", "/posts", title="Soon", content=paragraphs({"c": old[2]}))
    blog.scan()
    internet.requests.clear()

    batch = blog.fix("retag", "old-20", "new-20", "--apply", status=1)
    [short] = [link for link in batch["links"] if link["reason"]]
    assert short["url"] == "https://amzn.to/3abcdef" and "made anew" in short["reason"]
    assert "old-20" not in wordpress.text_of(post) + wordpress.text_of(draft)
    assert blog.statuses()[markup.amazon_link(0, tag="new-20")] == "unavailable"
    assert internet.asked() == []


def test_a_move_clicks_the_new_programme_once(blog, wordpress, internet):
    pages = [f"https://www.tent-shop.com/tent-{n}" for n in range(4)]
    internet.routes |= dict.fromkeys(pages, markup.page("A tent"))
    like = "https://www.shareasale.com/r.cfm?b=1&u=22&m=333&urllink=www.tent-shop.com%2Ftent-0"
    internet.routes["https://www.shareasale.com/r.cfm"] = lambda request: redirect(
        "https://" + parse_qs(urlsplit(request.url).query)["urllink"][0].removeprefix("https://")
    )
    elsewhere = markup.awin("https://www.map-shop.com/atlas")
    post = wordpress.publish(
        "Tents", paragraphs({url[-1]: markup.awin(url) for url in pages} | {"m": elsewhere})
    )
    blog.scan()

    batch = blog.fix("move", "--shop", "tent-shop.com", "--like", like, "--apply")
    assert states(batch) == {"Tents": "fixed"} and wordpress.text_of(post).count("awin1.com") == 1
    assert [status for url, status in blog.statuses().items() if "shareasale" in url] == ["healthy"] * 4
    assert len(internet.asked("shareasale.com")) == 1


def test_tidy_adds_what_is_missing_and_then_has_nothing_to_do(blog, wordpress):
    post = wordpress.publish("Stoves", paragraphs({"a": NEW, "b": markup.amazon_page(2)}))
    blog.scan()
    assert states(blog.fix("tidy", "--apply")) == {"Stoves": "fixed"}
    assert wordpress.text_of(post).count("sponsored") == 2 and escape(OTHER) in wordpress.text_of(post)
    assert blog.fix("tidy", "--apply")["places"] == []


def test_a_link_is_edited_where_it_lives(blog, wordpress):
    anchor = f'<p><a href="{escape(DEAD)}">stove</a></p>'
    custom = "add_action('init', fn() => register_post_type('review', ['public'=>1, 'show_in_rest'=>1]));"
    with wordpress.plugin(custom):
        wordpress.php("flush_rewrite_rules();")
        block = wordpress.rest("POST", "/blocks", title="Pick", content=anchor, status="publish")
        post = wordpress.publish("Stoves", f'{markup.PROSE}<!-- wp:block {{"ref":{block["id"]}}} /-->')
        wordpress.rest("POST", "/review", title="Review", content=markup.PROSE + anchor, status="publish")
        settings = {"title": "We like", "content": anchor}
        widget = wordpress.rest(
            "POST", "/widgets", id_base="custom_html", sidebar="sidebar-1", instance={"raw": settings}
        )
        wordpress.add_menu({"Our stove": DEAD})
        link = f'<!-- wp:navigation-link {{"label":"Stove","url":"{DEAD}"}} /-->'
        menu = wordpress.rest("POST", "/navigation", title="Blocks", content=link, status="publish")
        part = wordpress.rest("POST", "/template-parts", slug="foot", title="Foot", content=anchor)
        blog.scan()

        seen = dict.fromkeys(("Pick", "Review", "We like", "Our stove", "Blocks", "Foot"), "fixed")
        assert states(blog.fix("replace", DEAD, NEW, "--apply")) == seen
        assert wordpress.revisions_of(post) == 0
        assert wordpress.text_of(menu, "navigation") == link.replace(DEAD, NEW)
        assert wordpress.text_of(part, "template-parts") == anchor.replace(escape(DEAD), escape(NEW))
        assert blog.statuses() == {NEW: "healthy"}

        assert set(states(blog.fix("undo")).values()) == {"undone"}
        assert wordpress.rest("GET", f"/widgets/{widget['id']}")["instance"]["raw"] == settings
        assert blog.statuses() == {DEAD: "unavailable"}


def test_undoing_an_edit_to_a_themes_own_part_removes_the_copy(blog, wordpress):
    file = wordpress.folder / "site/wp-content/themes/twentytwentyone/parts/promo.html"
    file.parent.mkdir(exist_ok=True)
    file.write_text(f'<p><a href="{escape(DEAD)}">stove</a></p>')
    try:
        blog.fix("replace", DEAD, NEW, "--apply")
        assert wordpress.rest("GET", "/template-parts/twentytwentyone//promo")["source"] == "custom"
        blog.fix("undo")
        assert wordpress.rest("GET", "/template-parts/twentytwentyone//promo")["source"] == "theme"
    finally:
        file.unlink()


def test_with_no_connection_each_post_gets_an_edit_link_and_the_address(unconnected, wordpress):
    post = wordpress.publish("Stoves", paragraphs({"stove": DEAD}))
    unconnected.scan()
    status, printed = unconnected.run("fix", "replace", wordpress.url, DEAD, markup.amazon_page(1))
    assert status == 1 and NEW in printed
    assert f"Edit in WordPress: {wordpress.url}/wp-admin/post.php?post={post['id']}&action=edit" in printed
    assert "not connected" in unconnected.fix("replace", DEAD, NEW, "--apply", status=2)


def test_another_spelling_of_the_link_stays_and_is_named(blog, wordpress):
    labelled = f"{DEAD}&ascsubtag=top"
    post = wordpress.publish("Stoves", paragraphs({"a": DEAD, "b": labelled}))
    blog.scan()
    batch = blog.fix("replace", DEAD, NEW, "--apply")
    assert wordpress.text_of(post) == paragraphs({"a": NEW, "b": labelled})
    assert labelled in batch["notes"][0] and len(place_named(batch, "Stoves")["mentions"]) == 1


def test_apply_then_undo_is_the_identity_in_every_spelling(blog, wordpress):
    chance, link = random.Random(12), f"{DEAD}&th=1"
    holders = {
        '<p><a href="{}">stove</a></p>': ("&", "&amp;", "&#038;"),
        "<a class=x href='{}'><img src=/a.png></a>": ("&", "&amp;"),
        '<!-- wp:social-link {{"url":"{}","service":"chain"}} /-->': (r"\u0026", r"\u0026amp;"),
        '[button url="{}"]': ("&", "&amp;"),
    }
    spelt = [
        holder.format(link.replace("&", one)) for holder, spellings in holders.items() for one in spellings
    ]
    others = ["\r\n", "\\n \\\\", "🏕 é", "<script>a && b</script>", "  ", f'<a href="{link}0">near miss</a>']
    texts = ["".join(chance.choices(spelt + others, k=8)) + spelt[n] for n in range(len(spelt))]
    posts = [wordpress.publish(f"Post {n}", text) for n, text in enumerate(texts)]

    blog.fix("replace", link, f"{NEW}&th=1", "--apply")
    old, new = (url.partition("?")[0] for url in (DEAD, NEW))
    edited = [text.replace(old, new).replace(f"{NEW}&th=10", f"{link}0") for text in texts]
    assert list(map(wordpress.text_of, posts)) == edited
    blog.fix("undo")
    assert list(map(wordpress.text_of, posts)) == texts


def test_a_preview_from_before_the_connection_asks_for_a_new_one(unconnected, wordpress):
    wordpress.publish("Stoves", paragraphs({"stove": DEAD}))
    unconnected.scan()
    preview = unconnected.fix("replace", DEAD, NEW, status=1)
    unconnected.connect()
    assert "Make a new one" in unconnected.fix("apply", preview["id"], status=2)
