from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from brokenly.model.errors import Conflict
from brokenly.model.jobs import JobKind, JobStatus
from brokenly.model.schedule import Interval
from brokenly.service.actions.jobs import new_job, start_scan, take_scan
from brokenly.service.actions.links import rescan_post
from brokenly.service.actions.sites import add_site, set_schedule
from brokenly.store import sites
from brokenly.store.database import run
from brokenly.store.queries import links, tasks
from brokenly.store.scanning import jobs, schedules
from brokenly.store.scanning.claims import Superseded
from brokenly.store.scanning.jobs import claim_job
from brokenly.store.tables.columns import table_of
from brokenly.store.tables.targets import Check
from tests.support import markup
from tests.support.internet import SITE, Reply
from tests.support.scanning import next_in_line, stock_shelf

pytestmark = pytest.mark.both_databases


@pytest.fixture
def site(db, account):
    return add_site(db, account.id, SITE)[0]


def fire(db, at):
    return schedules.fire_due(db, at, lambda site: new_job(site, JobKind.SCAN))


def test_a_site_runs_one_job_at_a_time_and_other_sites_beside_it(db, account, site):
    scan, is_new = start_scan(db, site)
    rescan = rescan_post(db, site, "/post/")
    elsewhere, _ = start_scan(db, add_site(db, account.id, "paddle-blog.com")[0])

    assert is_new and start_scan(db, site)[0].id == scan.id
    assert [job.id for job in next_in_line(db)] == [rescan.id, elsewhere.id]
    assert claim_job(db, scan.id) and claim_job(db, elsewhere.id)
    assert not claim_job(db, scan.id) and not claim_job(db, rescan.id)
    assert next_in_line(db) == []
    with pytest.raises(Conflict, match="being scanned already"):
        take_scan(db, account.id, SITE, {})


def test_a_silent_run_is_taken_over_and_can_write_nothing(db, account, site):
    job, _ = start_scan(db, site)
    frozen = claim_job(db, job.id)
    frozen.record(held_until=datetime.now(UTC))

    assert claim_job(db, job.id).attempt == 2
    with pytest.raises(Superseded):
        frozen.record(total_tasks=99)
    jobs.finish_job(frozen, [], error="too late")
    assert jobs.get_job(db, account.id, job.id).status is JobStatus.RUNNING


def test_after_downtime_a_site_runs_once_and_keeps_its_slots(db, account, site):
    site = set_schedule(db, site, Interval.EVERY_6_HOURS)
    first = site.next_scan_at

    assert fire(db, first - timedelta(seconds=1)) == 0
    assert fire(db, first + timedelta(days=3, hours=1)) == 1
    assert sites.get_site(db, account.id, site.id).next_scan_at == first + timedelta(days=3, hours=6)


def test_schedulers_that_tick_together_fire_a_schedule_once(db, account, site):
    due = set_schedule(db, site, Interval.WEEKLY).next_scan_at
    asked = []

    def job_for(site):
        asked.append(site.id)
        return new_job(site, JobKind.SCAN)

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda _: schedules.fire_due(db, due, job_for), range(8)))

    assert asked == [site.id]


def test_a_paused_site_does_not_run(db, site):
    due = set_schedule(db, site, Interval.WEEKLY).next_scan_at
    set_schedule(db, site, Interval.WEEKLY, paused=True)
    assert fire(db, due + timedelta(days=30)) == 0


def test_old_checks_and_tasks_are_pruned_and_changes_stay(scan, internet, db, monkeypatch):
    monkeypatch.setattr(jobs, "SCANS_WITH_TASKS", 1)
    (link,) = stock_shelf(internet, 1)
    internet.routes[markup.amazon_page(0)] = Reply(404)
    first = scan()
    with db.write() as session:
        run(session, table_of(Check).update().values(at=datetime.now(UTC) - jobs.CHECKS_KEPT))
    internet.routes[markup.amazon_page(0)] = markup.amazon()

    second = scan()

    link_id = second.links[link]["id"]
    assert [check.status for check in links.checks_of(db, link_id)] == ["healthy"]
    assert [change.kind for change in links.changes_of(db, link_id)] == ["recovered", "broke"]
    assert [len(list(tasks.each_task(db, ran.job.id))) for ran in (first, second)] == [0, 1]
