"""At the default pace a scan is slow, so the wait has to be of use."""

import os
import pty
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from brokenly.model.verdict import Status
from brokenly.report.wording import time_left
from brokenly.rules.verdicts.urgency import urgency
from brokenly.service.actions.links import recheck_job
from brokenly.store.accounts import accounts
from brokenly.store.database import run
from brokenly.store.queries import links
from brokenly.store.scanning import jobs
from brokenly.store.tables.targets import CHECKS, TARGETS
from tests.support import markup
from tests.support.internet import SITE, Reply
from tests.support.scanning import stock_shelf

OTHER = "https://paddle-blog.com"
WEEK = timedelta(days=7)


def test_what_is_most_read_and_likeliest_to_have_broken_is_most_urgent():
    ranked = [
        urgency(90_000, 1, Status.HEALTHY, WEEK, False),
        urgency(100, 1, None, timedelta(), False),
        urgency(100, 1, Status.HEALTHY, WEEK, True),
        urgency(100, 1, Status.HEALTHY, 3 * WEEK, False),
        urgency(100, 1, Status.HEALTHY, WEEK, False),
        urgency(0, 1, Status.HEALTHY, WEEK, False),
        urgency(90_000, 1, Status.BROKEN, WEEK, True),
    ]
    assert ranked == sorted(set(ranked), reverse=True)


def test_a_new_link_is_checked_before_those_that_worked_last_time(scan, internet):
    stock_shelf(internet, 60)
    scan()
    stock_shelf(internet, 61)
    internet.requests.clear()
    scan(per_host=1, max_checks=100)
    assert internet.asked("/dp/")[0] == markup.amazon_page(60)


@pytest.mark.both_databases
def test_a_product_just_read_for_one_site_is_not_fetched_for_another(scan, db, internet):
    good, gone, walled = stock_shelf(internet, 3)
    stock_shelf(internet, 3, OTHER)
    internet.routes |= {markup.amazon_page(1): Reply(404), markup.amazon_page(2): markup.AMAZON_ROBOT_CHECK}
    first = scan()
    internet.requests.clear()

    second = scan(OTHER)

    assert set(internet.asked("/dp/")) == {markup.amazon_page(2)}
    for url in (good, gone, walled):
        for field in ("status", "reason", "message", "stock", "product", "warnings", "http_status"):
            assert second.links[url][field] == first.links[url][field]
    scan()  # which does not take back what it lent
    assert markup.amazon_page(0) in internet.asked("/dp/")


@pytest.mark.parametrize("asking", ["a recheck", "another account", "a second scan", "hours later"])
def test_who_looks_afresh(scan, db, internet, asking):
    (link,) = stock_shelf(internet, 1)
    stock_shelf(internet, 1, OTHER)
    if asking == "a recheck":
        site = scan(OTHER).site
        scan()
    scan()
    if asking == "a second scan":
        scan(OTHER)
    internet.routes[markup.amazon_page(0)] = Reply(404)
    if asking == "a second scan":
        seen = scan(OTHER)
    elif asking == "a recheck":
        seen = scan.run(jobs.take_job(db, recheck_job(db, site, links.link_at(db, site.id, link).link)))
    elif asking == "another account":
        seen = scan(OTHER, accounts.add_account(db, "other").name)
    else:
        earlier = datetime.now(UTC) - timedelta(hours=2)
        with db.write() as session:
            run(session, CHECKS.update().values(at=earlier))
            run(session, TARGETS.update().values(checked_at=earlier))
        seen = scan(OTHER)
    assert seen.statuses == {link: "unavailable"}


@pytest.mark.parametrize(
    ("seconds", "may_grow", "words"),
    [
        (None, False, ""),
        (20, True, ""),
        (20, False, "under a minute"),
        (1000, True, "at least 17 minutes"),
        (10_000, False, "about 3 hours"),
    ],
)
def test_time_left_in_words(seconds, may_grow, words):
    assert time_left(seconds, may_grow) == words


def test_a_terminal_shows_a_problem_and_the_time_left_while_the_scan_goes_on(db, internet):
    stock_shelf(internet, 200)
    internet.routes |= {"https://stoves.com/products/gone": Reply(404)}
    internet.routes[f"{SITE}/post-0/"] = markup.post([markup.awin("https://stoves.com/products/gone")])
    screen, terminal = pty.openpty()
    line = [sys.executable, "-m", "brokenly", "scan", SITE]
    with subprocess.Popen(
        line, stdout=subprocess.DEVNULL, stderr=terminal, env=os.environ | {"COLUMNS": "120", "TERM": "xterm"}
    ) as scan:
        os.close(terminal)
        shown = b""
        while not (b"Broken" in shown and b"checked, about" in shown):
            shown += os.read(screen, 65536)
        (job,) = jobs.active_jobs(db)
        scan.kill()
    os.close(screen)
    assert job.links_checked < 200 and job.seconds_left > 60
