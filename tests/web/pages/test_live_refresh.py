import threading

from playwright.sync_api import expect

from brokenly.service.actions.links import rescan_post
from tests.support import markup
from tests.support.browser import sign_in
from tests.support.internet import SITE
from tests.support.visitor import WORKING


def test_focus_stays_on_the_same_posts_button(db, user, blog, base, page, internet):
    released = threading.Event()
    internet.routes[f"{SITE}/boots/"] = lambda _: released.wait(60) and markup.post([WORKING], "Boots")
    rescan_post(db, blog.site, f"{SITE}/boots/")
    sign_in(page, f"{base}/links?view=post&status=all")
    last_post = page.get_by_role("button", name="Rescan this post").last
    url = last_post.evaluate("button => button.form.elements.url.value")
    last_post.focus()
    released.set()
    expect(page.get_by_role("button", name="Rescan this post")).to_have_count(3)
    assert page.evaluate("document.activeElement.form.elements.url.value") == url
