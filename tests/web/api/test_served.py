"""The API as `brokenly serve` mounts it, with its jobs really run."""

import subprocess
import sys
import time

import httpx
import pytest

from brokenly.service.actions.tokens import create_token
from tests.support import markup
from tests.support.api import data, error
from tests.support.internet import SITE
from tests.support.scanning import stock_shelf

POSTS = 2000
STOPS_WITHIN = 2  # seconds


@pytest.fixture
def served(db, account, internet):
    line = [sys.executable, "-m", "brokenly", "serve", "--port", "0"]
    headers = {"authorization": f"Bearer {create_token(db, account.id, 'tests')}"}
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1]
            with httpx.Client(base_url=f"{address}/v1", headers=headers, timeout=30) as client:
                yield client
        finally:
            server.terminate()


def job_when(api, job, condition):
    deadline = time.monotonic() + 60
    while not condition(found := data(api.get(f"/jobs/{job['id']}"))):
        assert time.monotonic() < deadline, found
        time.sleep(0.1)
    return found


def test_a_cancelled_jobs_requests_stop_and_its_results_stay(served, internet):
    stock_shelf(internet, POSTS)
    internet.latency = 0.05
    options = {"concurrency": 2, "host_delay": 0}
    job = data(served.post("/jobs", json={"domain": SITE, "options": options}), 201)
    before = job_when(served, job, lambda found: found["progress"]["links_checked"] >= 3)["progress"]

    assert data(served.post(f"/jobs/{job['id']}/cancel"))["status"] == "cancelled"
    time.sleep(STOPS_WITHIN)  # silence cannot be waited for
    asked = len(internet.asked(SITE) + internet.asked("amazon"))

    # A whole scan of another site gives the cancelled one time to show itself.
    other = "https://other-blog.example"
    internet.publish({f"/{n}/": markup.post([], f"Note {n}") for n in range(10)}, other)
    second = data(served.post("/jobs", json={"domain": other, "options": options}), 201)
    job_when(served, second, lambda found: found["status"] == "completed")
    assert len(internet.asked(SITE) + internet.asked("amazon")) == asked

    after = data(served.get(f"/jobs/{job['id']}"))
    assert after["status"] == "cancelled"
    assert before["completed_tasks"] <= after["progress"]["completed_tasks"] < POSTS
    tasks = data(served.get(f"/jobs/{job['id']}/tasks?status=completed"))
    assert tasks["total"] == after["progress"]["completed_tasks"]
    assert (
        data(served.get(f"/sites/{job['site_id']}/links?status=healthy"))["total"] >= before["links_checked"]
    )


def test_the_web_around_the_api_leaves_its_answers_alone(served):
    assert error(served.get("/nothing"), 404)["code"] == "not_found"
    assert error(served.post("/jobs", content=b" " * 30_000_000), 413)["code"] == "body_too_large"
    site = data(served.post("/sites", json={"domain": SITE}), 201)
    status_page = httpx.get(data(served.post(f"/sites/{site['id']}/share"))["share_url"])
    assert (status_page.status_code, site["domain"] in status_page.text) == (200, True)
