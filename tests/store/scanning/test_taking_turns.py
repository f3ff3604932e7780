"""The command line, the scheduler and the web, all at work on one site."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from brokenly.model.errors import NotFound
from brokenly.model.jobs import JobKind, JobStatus
from brokenly.model.plans import Plan
from brokenly.model.schedule import Interval, Period
from brokenly.service.actions.jobs import start_scan, take_scan
from brokenly.service.actions.links import recheck_job, rescan_job
from brokenly.service.actions.sites import add_site, scan_at_next_tick, set_options, set_schedule
from brokenly.service.workers.scheduler import start_due_jobs
from brokenly.store import sites
from brokenly.store.accounts import accounts
from brokenly.store.database import run
from brokenly.store.queries import links
from brokenly.store.scanning import audits, jobs, ledger, link_queue
from brokenly.store.scanning.jobs import claim_job
from brokenly.store.tables.columns import table_of
from brokenly.store.tables.links import Link
from tests.support.internet import SITE
from tests.support.processes import eventually
from tests.support.scanning import next_in_line, stock_shelf

pytestmark = pytest.mark.both_databases


@pytest.fixture
def site(db, account):
    """As `brokenly site add` leaves it."""
    site = set_options(db, add_site(db, account.id, SITE)[0], {"host_delay": 0})
    site = set_schedule(db, site, Interval.WEEKLY)
    scan_at_next_tick(db, site)
    return site


@pytest.fixture
def held_back(db, account, site, internet, scan):
    """Scans four links on a plan that allows one, and then raises the plan."""

    def scan_and_raise(**options):
        stock_shelf(internet, 4)
        accounts.set_plan(db, account.id, Plan(1, Period.MONTH))
        set_schedule(db, site, Interval.MONTHLY)
        scan(**options)
        accounts.set_plan(db, account.id, Plan(100, Period.MONTH))

    return scan_and_raise


def kinds_after_a_tick(db):
    start_due_jobs(db)
    return [job.kind for job in jobs.active_jobs(db)]


@pytest.mark.parametrize("is_queued", [False, True])
@pytest.mark.parametrize(("options", "left"), [({"per_host": 3}, []), ({"max_pages": 1}, [JobKind.SCAN])])
def test_only_a_full_scan_by_hand_stands_in_for_the_one_that_is_due(
    db, account, site, internet, scan, options, left, is_queued
):
    stock_shelf(internet, 2)
    if is_queued:
        start_due_jobs(db)
    scan(**options)
    assert kinds_after_a_tick(db) == left


def test_a_schedule_that_falls_due_during_a_partial_scan_fires_after_it(db, account, site, internet, scan):
    stock_shelf(internet, 2)
    _, partial = take_scan(db, account.id, SITE, {"max_pages": 1})
    start_due_jobs(db)
    scan.run(partial)
    assert kinds_after_a_tick(db) == [JobKind.SCAN]


def test_a_recheck_by_hand_leaves_an_interrupted_scan_to_be_resumed(db, account, site, internet, scan):
    first, *_ = stock_shelf(internet, 3)
    scan(max_checks=0)
    interrupted, _ = start_scan(db, site)
    claim = claim_job(db, interrupted.id)
    link_queue.make_all_due(claim)
    ledger.reserve_checks(claim, False)
    claim.hand_back()

    recheck = jobs.take_job(db, recheck_job(db, site, links.link_at(db, site.id, first).link))

    assert scan.run(recheck).job.links_checked == ledger.usage(db, account.id).used == 1
    resumed = scan.run(interrupted)
    assert (resumed.job.status, set(resumed.statuses.values())) == (JobStatus.COMPLETED, {"healthy"})
    assert resumed.job.links_admitted == ledger.usage(db, account.id).used - 1 == 2


def test_a_service_leaves_a_site_alone_once_the_command_line_has_taken_it(db, site):
    start_due_jobs(db)
    jobs.take_job(db, rescan_job(db, site, "/post/"))
    assert next_in_line(db) == []


def test_a_waiting_scan_that_the_command_line_takes_is_not_offered_to_a_service(db, account, site):
    waiting, _ = start_scan(db, site)
    assert take_scan(db, account.id, SITE, {})[1].id == waiting.id
    assert next_in_line(db) == []


def test_carried_links_do_not_wait_for_the_next_scan_however_near(db, site, held_back):
    held_back()
    sites.change_site(db, site.id, next_scan_at=datetime.now(UTC) + timedelta(minutes=10))
    assert kinds_after_a_tick(db) == [JobKind.CARRY_OVER]


def test_a_scan_takes_the_place_of_a_carry_over_that_has_not_begun(db, site, held_back):
    held_back()
    assert kinds_after_a_tick(db) == [JobKind.CARRY_OVER]
    start_scan(db, site)
    assert kinds_after_a_tick(db) == [JobKind.SCAN]


def test_links_carried_from_a_scan_with_no_clicks_are_not_clicked(db, held_back):
    held_back(clicks="none", patterns=["/deals/*"])
    start_due_jobs(db)
    (carry_over,) = jobs.active_jobs(db)
    assert (carry_over.options["clicks"], carry_over.options["patterns"]) == ("none", ["/deals/*"])


def test_a_site_stops_waiting_once_rechecks_have_emptied_its_backlog(db, site, held_back, scan):
    held_back()
    for number in range(4):
        last = scan.run(jobs.take_job(db, rescan_job(db, site, f"/post-{number}/")))
    assert not last.site.awaits_quota


def test_cancelling_the_job_of_a_deleted_site_says_so(db, site):
    job, _ = start_scan(db, site)
    sites.delete_site(db, site.id)
    with pytest.raises(NotFound):
        jobs.cancel_job(db, job.id)


@pytest.mark.postgres
def test_a_change_to_many_links_in_the_web_waits_for_a_scans_batch(db, site, internet, scan, postgres_admin):
    stock_shelf(internet, 3)
    middle = sorted(link["id"] for link in scan().links.values())[1]
    claim, table = claim_job(db, start_scan(db, site)[0].id), table_of(Link)
    waiting = "SELECT 1 FROM pg_stat_activity WHERE datname = %s AND wait_event_type = 'Lock'"

    with ThreadPoolExecutor(1) as web, claim.write() as session:
        run(session, table.update().where(table.c.id == middle).values(searchable="checked"))
        corrected = web.submit(audits.correct_ids, db, site.id, {"amazon.com": ["other-20"]})
        eventually(lambda: postgres_admin.execute(waiting, [db.url.database]).fetchone())
        run(session, table.update().values(searchable="checked"))

    assert corrected.result().own_ids["amazon.com"] == ["other-20"]
