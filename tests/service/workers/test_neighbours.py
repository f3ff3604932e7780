"""One site or account cannot hold up another."""

import threading
from datetime import timedelta

import httpx
import pytest

from brokenly.service.actions.links import recheck_job
from brokenly.service.actions.sites import add_site
from brokenly.store.accounts import accounts
from brokenly.store.queries import links
from brokenly.store.scanning import jobs, ledger
from tests.support import markup
from tests.support.internet import SITE, redirect
from tests.support.processes import eventually
from tests.support.serving import completed, queue_scan, reloaded, statuses

pytestmark = pytest.mark.both_databases


def test_a_crawl_delay_slows_only_its_crawl_and_a_waiting_account_gets_a_place(db, account, internet, start):
    slow = []
    for shop in ("https://stoves.com", "https://tents.com"):
        internet.publish({"/a/": [], "/b/": []}, shop)
        internet.routes[f"{shop}/robots.txt"] = "User-agent: *\nCrawl-delay: 3600"
        slow.append(queue_scan(db, account, shop))
    start("serve", "--port", 0, BROKENLY_JOBS_AT_ONCE="2")
    eventually(lambda: len(internet.asked("stoves.com")) > 1 and len(internet.asked("tents.com")) > 1)
    products = [f"https://{shop}/products/item-{n}" for shop in ("stoves.com", "tents.com") for n in range(2)]
    internet.routes |= dict.fromkeys(products, markup.product())
    internet.publish({"/post/": [*map(markup.awin, products)]})

    neighbour = queue_scan(db, accounts.add_account(db, "neighbour"), host_delay=None)

    assert completed(db, neighbour).links_checked == 4
    assert set(statuses(db, neighbour.site_id).values()) == {"healthy"}
    eventually(lambda: sorted(reloaded(db, job).attempt for job in slow) == [1, 2])
    assert [reloaded(db, job).takeovers for job in slow] == [0, 0]


def test_a_scan_steps_aside_for_a_recheck_and_repeats_no_click(scan, db, account, internet, start):
    released = threading.Event()
    products = [f"https://stoves.com/products/item-{n}" for n in range(4)]
    published = [*map(markup.awin, products)]
    internet.publish({"/post/": published})
    internet.routes |= dict.fromkeys(products, markup.product())
    internet.routes |= {link: redirect(product) for link, product in zip(published, products, strict=True)}
    internet.routes[products[3]] = lambda _: released.wait(90) and markup.product()
    job = queue_scan(db, account, timeout=100)
    start("serve", "--port", 0, BROKENLY_JOBS_AT_ONCE="1")
    eventually(lambda: reloaded(db, job).links_checked == 3)
    site = add_site(db, account.id, SITE)[0]

    recheck, _ = jobs.create_job(db, recheck_job(db, site, links.link_at(db, site.id, published[0]).link))

    assert completed(db, recheck).links_checked == 1
    assert reloaded(db, job).status.is_active
    released.set()
    assert completed(db, job).links_checked == 4
    assert ledger.usage(db, account.id).used == 5
    assert set(internet.asked("awin1.com")) == {published[0]}


def test_a_job_that_nobody_takes_up_shows_as_stuck(db, account, start):
    jobs.claim_job(db, queue_scan(db, account).id, lease=timedelta(minutes=-1))
    server = start("serve", "--port", 0, "--no-worker", BROKENLY_METRICS_TOKEN="sesame")
    address = next(line for line in server.stdout if " is at " in line).split()[-1]

    assert httpx.get(f"{address}/healthz").text == "ok, but stuck jobs: 1\n"
    metrics = httpx.get(f"{address}/metrics", headers={"authorization": "Bearer sesame"})
    assert "brokenly_stuck_jobs 1.0" in metrics.text
