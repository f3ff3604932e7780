"""The whole service in headless Chromium: a real server, which runs real scans."""

import shutil
import socket
import sys
import threading

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from brokenly.pipeline.run import WorkerContext
from brokenly.service.actions import access
from brokenly.service.workers.background import in_background
from brokenly.service.workers.runner import run_jobs
from tests.support import markup
from tests.support.internet import SITE
from tests.support.visitor import EMAIL, PASSWORD, STOVE, publish_blog

expect.set_options(timeout=30_000)


@pytest.fixture
def browser():
    # Not shared between tests: while it runs, it holds the thread's event loop.
    if not (chromium := shutil.which("chromium")):
        pytest.skip("the browser tests need `chromium` on the PATH (Debian: apt-get install chromium)")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--no-proxy-server"])


@pytest.fixture
def address(app, db, settings, internet):
    listener = socket.create_server(("127.0.0.1", 0))
    server = uvicorn.Server(uvicorn.Config(app, log_config=None))
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    interval = sys.getswitchinterval()
    with in_background(run_jobs(WorkerContext(db, settings))):
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
    sys.setswitchinterval(interval)
    server.should_exit = True
    thread.join()


@pytest.fixture
def page(browser, address):
    """Fails the test on a script error, a breach of the content policy, or a request to another host."""
    page, faults = browser.new_page(base_url=address), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
    yield page
    page.close()
    assert faults == []


def sign_in(page, path):
    page.goto(path)
    expect(page.get_by_label("Email address")).to_be_focused()
    page.keyboard.type(EMAIL)
    page.keyboard.press("Tab")
    page.keyboard.type(f"{PASSWORD}\n")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()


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


def test_no_page_is_wider_than_a_phone(user, blog, base, page):
    page.set_viewport_size({"width": 360, "height": 740})
    sign_in(page, "/")
    tails = ("", "/links", "/links?view=post", "/links?view=shop", "/audit", "/ids", "/pages", "/settings")
    for path in (
        "/",
        "/jobs",
        "/account",
        f"{base}/links/{blog.links[STOVE]['id']}",
        *(base + t for t in tails),
    ):
        assert page.goto(path).ok
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
