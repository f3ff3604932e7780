from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from brokenly.model.errors import Conflict
from brokenly.model.jobs import JobKind
from brokenly.model.plans import Plan
from brokenly.model.schedule import Period
from brokenly.service.actions import links as link_actions
from brokenly.service.actions.jobs import start_scan
from brokenly.service.actions.sites import set_options, set_schedule
from brokenly.service.workers.scheduler import start_due_jobs
from brokenly.store import sites
from brokenly.store.accounts import accounts
from brokenly.store.database import Database, run
from brokenly.store.queries import links
from brokenly.store.scanning import jobs, ledger, link_queue
from brokenly.store.scanning.claims import Superseded
from brokenly.store.scanning.jobs import claim_job
from brokenly.store.tables.accounts import Charge
from brokenly.store.tables.columns import table_of
from brokenly.store.tables.targets import Target
from tests.support import markup
from tests.support.internet import SITE, Reply, in_turn, redirect
from tests.support.scanning import stock_shelf

pytestmark = pytest.mark.both_databases
OTHER_SITE = "https://www.paddle-blog.com"


@pytest.fixture
def allow(db, account):
    return lambda checks, period=Period.DAY: accounts.set_plan(db, account.id, Plan(checks, period))


@pytest.fixture
def used(db, account):
    return lambda: ledger.usage(db, account.id).used


def move_into_the_past(db, by=timedelta(days=1)):
    with db.write() as session:
        for table, column in ((table_of(Charge), "at"), (table_of(Target), "due_since")):
            for row in run(session, table.select().where(table.c[column].is_not(None))).all():
                run(
                    session,
                    table.update().where(table.c.id == row.id).values({column: getattr(row, column) - by}),
                )


def run_what_is_due(scan, db):
    start_due_jobs(db)
    return [scan.run(job) for job in jobs.active_jobs(db)]


def claimed_with_links_waiting(db, site):
    claim = claim_job(db, start_scan(db, site)[0].id)
    link_queue.make_all_due(claim)
    return claim


def test_a_scan_spends_the_allowance_and_carries_the_rest_over(scan, internet, db, account, allow):
    stock_shelf(internet, 10)
    allow(4)

    scanned = scan()

    assert Counter(scanned.statuses.values()) == {"healthy": 4, "pending": 6}
    assert len(internet.asked("/dp/")) == 4
    usage = ledger.usage(db, account.id)
    assert (usage.used, usage.remaining, usage.carried_over, usage.pages_crawled) == (4, 0, 6, 10)
    assert "carried_over" in scanned.notices


def test_overflow_is_checked_when_the_cycle_turns_with_no_crawl(scan, internet, db, allow, used):
    stock_shelf(internet, 10)
    allow(4)
    set_options(db, scan().site, {"host_delay": 0})
    assert run_what_is_due(scan, db) == []

    spent = []
    for _ in range(3):
        move_into_the_past(db)
        spent.append(([ran.job.kind for ran in run_what_is_due(scan, db)], used()))

    assert spent == [([JobKind.CARRY_OVER], 4), ([JobKind.CARRY_OVER], 2), ([], 0)]
    assert len(internet.asked("/dp/")) == len(set(internet.asked("/dp/"))) == 10
    assert len(internet.asked("/post-")) == 10


def test_a_large_backlog_does_not_starve_a_small_site(scan, internet, db, allow):
    stock_shelf(internet, 30)
    stock_shelf(internet, 4, OTHER_SITE, first=100)
    allow(6)
    for site in (SITE, OTHER_SITE):
        set_options(db, scan(site).site, {"host_delay": 0})
    move_into_the_past(db)

    assert [ran.job.links_checked for ran in run_what_is_due(scan, db)] == [3, 3]


def test_what_a_users_own_cap_or_a_pause_holds_back_is_not_checked_unasked(scan, internet, db, allow):
    stock_shelf(internet, 5)
    stock_shelf(internet, 5, OTHER_SITE, first=100)
    scan(max_checks=2)
    allow(3)
    set_schedule(db, scan(OTHER_SITE).site, None, paused=True)
    move_into_the_past(db)

    assert run_what_is_due(scan, db) == []


def test_retries_hops_and_ordinary_short_links_are_free(scan, internet, allow, used):
    stove = "https://stoves.com/products/stove"
    internet.publish({"/post/": [f"{SITE}/go/about/", "https://bit.ly/news", markup.awin(stove)]})
    internet.routes |= {
        stove: in_turn(Reply(503), redirect("/products/stove-2")),
        f"{stove}-2": markup.product(),
        "https://bit.ly/news": redirect("https://news.com/"),
        f"{SITE}/go/about/": redirect("https://news.com/"),
    }
    allow(1)

    assert scan().statuses == {markup.awin(stove): "healthy"}
    assert used() == 1


def test_a_recheck_is_charged_and_refused_once_the_plan_is_spent(scan, internet, db, allow, used):
    first, _ = stock_shelf(internet, 2)
    allow(3)
    site = scan().site
    link = links.link_at(db, site.id, first).link

    assert scan.run(link_actions.recheck(db, site, link)).job.links_checked == 1
    assert used() == 3
    with pytest.raises(Conflict, match="used up"):
        link_actions.recheck(db, site, link)


def test_a_cancelled_job_gives_back_its_checks_and_can_write_no_more(scan, internet, db, allow, used):
    stock_shelf(internet, 5)
    allow(4)
    claim = claimed_with_links_waiting(db, scan(max_checks=0).site)
    assert (len(ledger.reserve_checks(claim, False)), used()) == (4, 4)

    jobs.cancel_job(db, claim.job_id)

    assert used() == 0
    with pytest.raises(Superseded):
        ledger.reserve_checks(claim, False)


def test_a_failed_job_gives_back_to_the_cycle_that_paid(scan, internet, db, account, allow, used):
    stock_shelf(internet, 3)
    allow(10)
    claim = claimed_with_links_waiting(db, scan(max_checks=0).site)
    ledger.reserve_checks(claim, False)
    move_into_the_past(db)

    jobs.finish_job(claim, [], error="The site went away.")

    assert used() == 0
    assert [(charge.checks, charge.returned) for charge in ledger.recent_charges(db, account.id)] == [(3, 3)]


def test_deleting_a_site_gives_nothing_back(scan, internet, db, allow, used):
    stock_shelf(internet, 3)
    allow(10)
    sites.delete_site(db, scan().site.id)
    assert used() == 3


def test_jobs_that_admit_at_once_spend_exactly_the_allowance(scan, internet, db, settings, allow, used):
    claims = []
    for number in range(6):
        stock_shelf(internet, 5, f"https://blog{number}.com", first=number * 5)
        claims.append(claimed_with_links_waiting(db, scan(f"blog{number}.com", max_checks=0).site))
    allow(13)

    def admit_alone(claim):
        own = Database(settings.database)
        try:
            return len(ledger.reserve_checks(replace(claim, db=own), False))
        finally:
            own.close()

    with ThreadPoolExecutor(6) as threads:
        shares = list(threads.map(admit_alone, claims))

    assert sorted(shares) == [2, 2, 2, 2, 2, 3]
    assert used() == 13


@pytest.mark.parametrize(
    ("period", "charged_at", "asked_at", "still_counts"),
    [
        (Period.MONTH, "2027-01-31T22:59", "2027-01-31T23:01", False),  # midnight in Berlin
        (Period.MONTH, "2028-01-31T23:01", "2028-02-29T22:59", True),
        (Period.DAY, "2027-10-30T22:01", "2027-10-31T22:59", True),  # a day of 25 hours
        (Period.DAY, "2027-03-27T23:01", "2027-03-28T22:01", False),  # and one of 23
    ],
)
def test_cycles_turn_at_local_midnight(
    db, account, allow, used, monkeypatch, period, charged_at, asked_at, still_counts
):
    charged_at, asked_at = (datetime.fromisoformat(at).replace(tzinfo=UTC) for at in (charged_at, asked_at))
    allow(10, period)
    accounts.set_plan_zone(db, account.id, "Europe/Berlin")
    with db.write() as session:
        session.add(Charge(account_id=account.id, domain="blog.com", at=charged_at, checks=7))
    monkeypatch.setattr(ledger, "now", lambda: asked_at)

    assert used() == (7 if still_counts else 0)


def test_a_user_cannot_turn_the_cycle_by_changing_their_time_zone(db, account, allow):
    allow(10)
    resets_at = ledger.usage(db, account.id).resets_at
    accounts.set_time_zone(db, account.id, "Pacific/Kiritimati")
    assert ledger.usage(db, account.id).resets_at == resets_at
