"""The whole service in headless Chromium: a real server, which runs real scans."""

import threading

from playwright.sync_api import expect

from brokenly.service.actions import access
from tests.support import markup
from tests.support.browser import sign_in
from tests.support.internet import SITE
from tests.support.visitor import EMAIL, PASSWORD, publish_blog


def test_the_first_user_adds_a_site_and_watches_it_being_scanned(db, page, internet):
    publish_blog(internet)
    released = threading.Event()
    internet.routes[f"{SITE}/down/"] = lambda _: released.wait(60) and markup.post([])
    page.goto(access.setup_path(db))
    page.get_by_label("Email address").fill(EMAIL)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("Repeat it").fill(PASSWORD)
    page.get_by_role("button", name="Create user").click()
    page.get_by_label("Your site's domain").fill("www.campfire-blog.com")
    page.get_by_role("button", name="Add site").click()

    cancel = page.get_by_role("button", name="Cancel")
    cancel.focus()
    expect(page.locator(".figures")).to_contain_text("Pages crawled3")
    expect(page.locator(".figures")).to_contain_text("Links found4")
    expect(cancel).to_be_focused()
    released.set()
    expect(cancel).to_be_hidden()
    expect(page.locator(".major strong")).to_have_text(["4", "1", "3", "0"])
    expect(page.get_by_role("button", name="Scan now")).to_be_visible()


def test_a_link_is_found_rechecked_and_shared(user, blog, base, page, browser, internet):
    sign_in(page, f"{base}/links")
    expect(page.locator("tbody tr")).to_have_count(4)
    page.get_by_role("combobox", name="Network").select_option("awin")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.get_by_role("row").filter(has_text="stove-shop.com/stove").get_by_role("link").click()

    internet.routes["https://www.stove-shop.com/stove"] = markup.product()
    page.get_by_role("button", name="Recheck now").click()
    expect(page.locator(".verdict .badge")).to_have_text(["Healthy"])

    page.get_by_role("link", name="Share").click()
    page.get_by_role("button", name="Create share link").click()
    client = browser.new_page()
    client.goto(page.locator("#share-link").input_value())
    expect(client.locator(".major strong")).to_have_text(["4", "2", "2", "0"])
    expect(client.get_by_role("button")).to_have_count(0)
    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_role("button", name="Create share link")).to_be_visible()
    assert client.reload().status == 404
