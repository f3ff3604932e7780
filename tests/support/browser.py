"""Headless Chromium, and a real server for it that runs real jobs."""

import shutil
import socket
import sys
import threading

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from brokenly.pipeline.run import WorkerContext
from brokenly.service.workers.background import in_background
from brokenly.service.workers.runner import run_jobs
from tests.support.visitor import EMAIL, PASSWORD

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
