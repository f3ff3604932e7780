"""The whole loop of fixing, in Chromium, against a real WordPress. Only the shops are played."""

import pytest
from playwright.sync_api import expect

from tests.support import markup
from tests.support.browser import sign_in
from tests.support.internet import Reply
from tests.support.wordpress import paragraphs

DEAD, NEW, SOLD_OUT, ALSO_DEAD = map(markup.amazon_link, range(4))
STOVE, NEW_STOVE = "https://www.stove-shop.com/stove", "https://www.stove-shop.com/stove-2"
EMBED = '<iframe src="https://video.example/1"></iframe>'


@pytest.fixture
def shops(internet):
    gone = Reply(404, markup.page("Page Not Found"))
    internet.routes |= {markup.amazon_page(0): gone, markup.amazon_page(3): gone, STOVE: gone}
    internet.routes |= {markup.amazon_page(1): markup.amazon(), NEW_STOVE: markup.product()}
    internet.routes[markup.amazon_page(2)] = markup.amazon(markup.SOLD_OUT)


@pytest.fixture
def scanned(command, wordpress, shops, user):
    def scan():
        assert command("site", "add", wordpress.url, "--host-delay", 0).returncode == 0
        assert command("scan", wordpress.url).returncode == 1

    return scan


def connect(page, user, password):
    page.get_by_role("link", name="Connect WordPress").click()
    page.get_by_label("WordPress user name").fill(user)
    page.get_by_label("Application password").fill(password)
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Fix links").click()


def heading(page, name):
    return page.get_by_role("heading", name=name, exact=True)


def test_an_administrator_fixes_every_problem_on_one_screen_and_undoes_it(wordpress, scanned, page):
    tents = wordpress.publish("Tents", paragraphs({"our tent": DEAD, "a stove": markup.awin(STOVE)}) + EMBED)
    boots = wordpress.publish("Boots", paragraphs({"our tent": DEAD, "these boots": ALSO_DEAD}))
    before = [wordpress.text_of(post) for post in (tents, boots)]
    scanned()
    page.set_viewport_size({"width": 320, "height": 700})
    sign_in(page, "/sites/1/fix")
    expect(page.get_by_role("link", name="Edit in WordPress")).to_have_count(4)
    connect(page, wordpress.user, wordpress.app_password)

    page.get_by_role("group", name="these boots").get_by_label("Unlink").check()
    page.get_by_label("Replace a stove with").fill(NEW_STOVE)
    page.get_by_label("Replace our tent with").fill(markup.amazon_page(1))
    page.keyboard.press("ArrowDown")
    expect(page.locator("[inputmode=url]").nth(1)).to_be_focused()
    page.keyboard.press("Enter")
    expect(heading(page, "Preview: 2 places to change")).to_be_visible()
    expect(page.locator("#batch")).to_contain_text("modified date")
    assert sorted(page.locator("mark").all_inner_texts()) == [
        "a stove",
        "our tent",
        "our tent",
        "these boots",
    ]
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert [wordpress.text_of(post) for post in (tents, boots)] == before

    page.get_by_role("button", name="Apply changes").click()
    expect(heading(page, "Fixed in 2 places")).to_be_visible()
    assert (
        wordpress.text_of(tents) == paragraphs({"our tent": NEW, "a stove": markup.awin(NEW_STOVE)}) + EMBED
    )
    assert wordpress.text_of(boots) == paragraphs({"our tent": NEW}) + "<p>these boots</p>"
    page.get_by_role("link", name="Fix more").click()
    expect(heading(page, "Nothing to fix")).to_be_visible()

    page.get_by_role("link", name="History").click()
    page.get_by_role("button", name="Undo").click()
    expect(heading(page, "Undone")).to_be_visible()
    assert [wordpress.text_of(post) for post in (tents, boots)] == before


def test_an_author_with_no_javascript_insists_and_loses_no_embed(wordpress, scanned, browser, address):
    author, password = wordpress.add_user("author")
    own = wordpress.publish("Own", paragraphs({"our tent": DEAD}), author=author)
    others = [
        wordpress.publish("With a video", paragraphs({"our tent": DEAD}) + EMBED, author=author),
        wordpress.publish("Someone else's", paragraphs({"our tent": DEAD})),
    ]
    scanned()
    page = browser.new_page(base_url=address, java_script_enabled=False)
    sign_in(page, "/sites/1/fix")
    connect(page, "author", password)

    page.get_by_label("Replace our tent with").fill(markup.amazon_page(2))
    page.get_by_role("button", name="Preview changes").click()
    page.get_by_label("Use it anyway").check()
    page.get_by_role("button", name="Apply changes").click()
    expect(heading(page, "Fixed in 1 of 3 places")).to_be_visible()
    assert wordpress.text_of(own) == paragraphs({"our tent": SOLD_OUT})
    for post in others:
        assert wordpress.text_of(post) == post["content"]["raw"]
        card = page.locator("section").filter(has_text=post["title"]["raw"][:7])
        assert f"post={post['id']}&" in card.get_by_role("link", name="Edit in WordPress").get_attribute(
            "href"
        )
        expect(card.get_by_label("Address to paste")).to_have_value(SOLD_OUT)

    page.get_by_role("button", name="Undo").click()
    expect(heading(page, "Undone")).to_be_visible()
    assert wordpress.text_of(own) == own["content"]["raw"]
