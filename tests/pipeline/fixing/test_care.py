"""Other people's work, a user whose text is filtered, and things going wrong half way."""

import pytest

from tests.pipeline.fixing.conftest import DEAD, NEW, OTHER, place_named, states
from tests.support.processes import eventually
from tests.support.wordpress import paragraphs

OLD_TEXT, NEW_TEXT = paragraphs({"stove": DEAD}), paragraphs({"stove": NEW})
BEFORE_SAVING, AFTER_SAVING = "rest_pre_insert_post", "rest_after_insert_post"


def on_save(hook, number, action):
    """PHP that counts saves, and acts on one of them."""
    return f"""add_filter('{hook}', function ($post) {{
        update_option('saves', $count = get_option('saves', 0) + 1);
        if ($count == {number}) {{ {action} }}
        return $post;
    }});"""


def saves(wordpress):
    return int(wordpress.php("echo get_option('saves', 0);"))


@pytest.fixture
def posts(wordpress):
    return [wordpress.publish(title, OLD_TEXT) for title in "ABC"]


def test_an_author_saves_only_what_wordpress_would_keep(blog, wordpress):
    author, password = wordpress.add_user("author")
    plain = wordpress.publish("Plain", OLD_TEXT, author=author)
    left = {
        "<iframe>": wordpress.publish("Video", OLD_TEXT + '<iframe src="/v"></iframe>', author=author),
        "display:flex": wordpress.publish("Box", OLD_TEXT + '<p style="display:flex">x</p>', author=author),
        "its title": wordpress.publish("Pots & pans", OLD_TEXT, author=author),
        "may edit": wordpress.publish("Another", OLD_TEXT),
    }
    blog.scan()
    assert "unfiltered_html" in blog.connect("author", password)[1]

    batch = blog.fix("replace", DEAD, NEW, "--apply", status=1)
    assert states(batch)["Plain"] == "fixed" and wordpress.text_of(plain) == NEW_TEXT
    for cause, post in left.items():
        [place] = [place for place in batch["places"] if place["url"] == post["link"]]
        assert cause in place["reason"] and place["edit_url"] and wordpress.revisions_of(post) == 0
    blog.fix("undo")
    assert wordpress.text_of(plain) == OLD_TEXT


def test_an_administrator_is_filtered_where_the_site_says_so(blog, wordpress):
    post = wordpress.publish("Video", OLD_TEXT + '<iframe src="/v"></iframe>')
    with wordpress.plugin("define('DISALLOW_UNFILTERED_HTML', true);"):
        assert states(blog.fix("replace", DEAD, NEW, "--apply", status=1)) == {"Video": "left"}
    assert wordpress.revisions_of(post) == 0


def test_what_happens_after_the_preview_is_kept_and_reported(blog, wordpress, posts):
    preview = blog.fix("replace", DEAD, NEW)
    wordpress.rest("POST", f"/posts/{posts[0]['id']}", content=OLD_TEXT + OLD_TEXT)
    wordpress.rest("POST", f"/posts/{posts[1]['id']}/autosaves", content=OLD_TEXT + "<p>Unsaved</p>")
    wordpress.replace_link(posts[2], DEAD, OTHER)
    later = wordpress.publish("Later", OLD_TEXT)

    batch = blog.fix("apply", preview["id"], status=1)
    assert states(batch) == {"A": "fixed", "B": "left", "C": "left"}
    assert "the preview showed 1, and 2 were found" in place_named(batch, "A")["note"]
    assert "autosave" in place_named(batch, "B")["reason"]
    texts = [NEW_TEXT + NEW_TEXT, OLD_TEXT, paragraphs({"stove": OTHER}), OLD_TEXT]
    assert list(map(wordpress.text_of, [*posts, later])) == texts


def test_undo_keeps_later_edits_or_says_why_it_cannot(blog, wordpress, posts):
    blog.fix("replace", DEAD, NEW, "--apply")
    wordpress.rest("POST", f"/posts/{posts[0]['id']}", content=f"<p>New start</p>{NEW_TEXT}")
    wordpress.replace_link(posts[1], NEW, OTHER)

    batch = blog.fix("undo", status=1)
    assert states(batch) == {"A": "undone", "B": "not_undone", "C": "undone"}
    texts = [f"<p>New start</p>{OLD_TEXT}", paragraphs({"stove": OTHER}), OLD_TEXT]
    assert list(map(wordpress.text_of, posts)) == texts


@pytest.mark.parametrize(("hook", "requests"), [(AFTER_SAVING, 3), (BEFORE_SAVING, 4)])
def test_a_lost_reply_or_request_ends_in_one_save(blog, wordpress, posts, hook, requests):
    with wordpress.plugin(on_save(hook, 2, "status_header(504); exit;")):
        assert set(states(blog.fix("replace", DEAD, NEW, "--apply")).values()) == {"fixed"}
    assert saves(wordpress) == requests
    with wordpress.plugin(on_save(hook, requests + 1, "status_header(504); exit;")):
        blog.fix("undo")
    assert [(wordpress.text_of(post), wordpress.revisions_of(post)) for post in posts] == [(OLD_TEXT, 2)] * 3


@pytest.mark.parametrize("then", ["again", "undo"])
def test_after_kill_9_nothing_is_written_twice_and_all_can_be_undone(blog, wordpress, posts, start, then):
    blog.scan()
    saved = wordpress.folder / f"saved-{then}"
    with wordpress.plugin(on_save(AFTER_SAVING, 2, f"touch('{saved}'); sleep(2);")):
        process = start("fix", "replace", wordpress.url, DEAD, NEW, "--apply")
        eventually(saved.exists)
        process.kill()
        process.wait()
        if then == "again":
            assert states(blog.fix("replace", DEAD, NEW, "--apply")) == dict.fromkeys("ABC", "fixed")
            assert saves(wordpress) == 3 and blog.statuses() == {NEW: "healthy"}
    blog.fix("undo")
    assert list(map(wordpress.text_of, posts)) == [OLD_TEXT] * 3
    assert len(blog.fix("list")) == 1 and blog.statuses() == {DEAD: "unavailable"}


def test_a_site_that_goes_down_stops_the_batch_which_can_be_taken_up_again(blog, wordpress, posts):
    down = "file_put_contents(ABSPATH . '.maintenance', '<?php $upgrading = time();');"
    with wordpress.plugin(on_save(AFTER_SAVING, 1, down)):
        batch = blog.fix("replace", DEAD, NEW, "--apply", status=1)
        assert states(batch) == {"A": "saved", "B": "left", "C": "left"}
        (wordpress.folder / "site" / ".maintenance").unlink()
        assert states(blog.fix("apply", batch["id"])) == dict.fromkeys("ABC", "fixed")
    assert saves(wordpress) == 3


def test_a_save_that_harms_a_post_stops_the_batch(blog, wordpress, posts):
    with wordpress.plugin("add_filter('content_save_pre', fn($text) => strip_tags($text, '<a>'));"):
        batch = blog.fix("replace", DEAD, NEW, "--apply", status=1)
    assert states(batch) == {"A": "harmed", "B": "left", "C": "left"}
    assert [wordpress.revisions_of(post) for post in posts] == [1, 0, 0]
    blog.fix("undo")
    assert wordpress.text_of(posts[0]) == OLD_TEXT


@pytest.mark.parametrize(("kept_tags", "state"), [("<a>", "harmed"), ("<p>", "unsure")])
def test_a_harmful_save_stops_the_batch_though_its_reply_is_lost(blog, wordpress, posts, kept_tags, state):
    strips = f"add_filter('content_save_pre', fn($text) => strip_tags($text, '{kept_tags}'));"
    with wordpress.plugin(strips + on_save(AFTER_SAVING, 1, "status_header(504); exit;")):
        batch = blog.fix("replace", DEAD, NEW, "--apply", status=1)
    assert states(batch) == {"A": state, "B": "left", "C": "left"}
    assert list(map(wordpress.text_of, posts[1:])) == [OLD_TEXT] * 2
    assert states(blog.fix("apply", batch["id"], status=1)) == {"A": state, "B": "fixed", "C": "fixed"}


def test_two_lost_replies_stop_the_batch_until_it_is_applied_anew(blog, wordpress, posts):
    with wordpress.plugin(f"add_filter('{BEFORE_SAVING}', function () {{ status_header(504); exit; }});"):
        batch = blog.fix("replace", DEAD, NEW, "--apply", status=1)
    assert states(batch) == {"A": "unsure", "B": "left", "C": "left"}
    assert states(blog.fix("apply", batch["id"])) == dict.fromkeys("ABC", "fixed")


def test_a_firewall_that_refuses_one_save_costs_only_that_post(blog, wordpress, posts):
    with wordpress.plugin(on_save(BEFORE_SAVING, 2, "status_header(403); exit('Denied');")):
        batch = blog.fix("replace", DEAD, NEW, "--apply", status=1)
    assert states(batch) == {"A": "fixed", "B": "left", "C": "fixed"}
    assert "firewall" in place_named(batch, "B")["reason"]
