"""Real processes, killed, frozen and cut off from their database."""

import json
import random
import signal
import threading
import time
from datetime import UTC, datetime
from itertools import pairwise

import pytest
import sqlalchemy as sa

from brokenly.model.jobs import JobStatus
from brokenly.model.plans import Plan
from brokenly.model.schedule import Period
from brokenly.service.actions.jobs import start_scan
from brokenly.service.actions.sites import add_site, set_options
from brokenly.store.accounts import accounts
from brokenly.store.database import run
from brokenly.store.queries import link_lists
from brokenly.store.queries.link_lists import LinkFilter
from brokenly.store.scanning import jobs, ledger
from brokenly.store.scanning.claims import SILENCE_BEFORE_TAKEOVER
from brokenly.store.tables.columns import table_of
from brokenly.store.tables.jobs import Job
from brokenly.store.tables.targets import Check
from tests.support import markup
from tests.support.internet import SITE, Reply
from tests.support.processes import eventually
from tests.support.scanning import stock_shelf

IMPATIENT = {"BROKENLY_WORKER_TIMEOUT": "3"}


def queue_scan(db, account, domain=SITE, **options):
    site = set_options(db, add_site(db, account.id, domain)[0], {"host_delay": 0} | options)
    return start_scan(db, site)[0]


def reloaded(db, job):
    return jobs.get_job(db, job.account_id, job.id)


def completed(db, job):
    return eventually(lambda: (now := reloaded(db, job)).status is JobStatus.COMPLETED and now)


def statuses(db, site_id):
    return {listed.link.url: listed.link.status for listed in link_lists.each_link(db, site_id, LinkFilter())}


def checks_stored(db):
    with db.read() as session:
        return session.scalar(sa.select(sa.func.count()).select_from(table_of(Check)))


@pytest.fixture
def stalling(internet):
    """Twelve products, of which the last six do not answer until the event is set."""
    released = threading.Event()
    stock_shelf(internet, 12)
    for number in range(6, 12):
        internet.routes[markup.amazon_page(number)] = lambda _: released.wait(60) and markup.amazon()
    yield released
    released.set()


def halfway(db, account):
    job = queue_scan(db, account, per_host=12)
    return job, lambda: eventually(
        lambda: (now := reloaded(db, job)).links_checked == 6 and now.crawled and now
    )


def assert_finished_once(db, account, internet, job):
    assert completed(db, job).links_checked == checks_stored(db) == ledger.usage(db, account.id).used == 12
    assert set(statuses(db, job.site_id).values()) == {"healthy"}
    assert len(internet.asked("/post-")) == 12
    assert len(internet.asked(markup.amazon_page(0))) == 1


@pytest.mark.both_databases
@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_a_restart_resumes_the_job_with_nothing_lost_or_charged_twice(
    db, account, internet, start, stalling, ending
):
    job, wait = halfway(db, account)
    first = start("serve", "--port", 0, **IMPATIENT)
    wait()
    first.send_signal(ending)
    assert first.wait(30) == (0 if ending is signal.SIGTERM else -ending)
    assert (reloaded(db, job).runner is None) == (ending is signal.SIGTERM)
    stalling.set()

    start("serve", "--port", 0, **IMPATIENT)

    assert_finished_once(db, account, internet, job)
    assert all(json.loads(line)["level"] == "info" for line in first.log.read_text().splitlines())


def test_a_killed_scan_on_the_command_line_is_resumed_by_the_next(
    db, account, internet, start, command, stalling
):
    arguments = ("scan", SITE, "--host-delay", 0, "--per-host", 12)
    first = start(*arguments)
    job = eventually(lambda: [job for job in jobs.active_jobs(db) if job.links_checked == 6 and job.crawled])[
        0
    ]
    first.kill()
    first.wait()
    stalling.set()

    assert command(*arguments).returncode == 0
    assert_finished_once(db, account, internet, job)


@pytest.mark.postgres
def test_a_frozen_worker_that_wakes_writes_nothing(db, account, internet, start, stalling):
    job, wait = halfway(db, account)
    frozen = start("worker", **IMPATIENT)
    wait()
    frozen.send_signal(signal.SIGSTOP)
    with db.write() as session:  # rather than wait for it
        run(session, table_of(Job).update().values(heartbeat_at=datetime.now(UTC) - SILENCE_BEFORE_TAKEOVER))
    stalling.set()
    start("worker", **IMPATIENT)
    completed(db, job)

    frozen.send_signal(signal.SIGCONT)

    eventually(lambda: "job ended" in frozen.log.read_text() or "job interrupted" in frozen.log.read_text())
    assert_finished_once(db, account, internet, job)


@pytest.mark.postgres
def test_a_worker_rides_out_the_loss_of_its_database(db, account, internet, start, stalling, postgres_admin):
    job, wait = halfway(db, account)
    worker = start("worker", **IMPATIENT)
    wait()
    name = db.url.database
    postgres_admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
    postgres_admin.execute(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [name]
    )
    eventually(lambda: "job interrupted" in worker.log.read_text() and "queue lost" in worker.log.read_text())
    postgres_admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    with db.write() as session:  # rather than wait for it
        run(session, table_of(Job).update().values(heartbeat_at=datetime.now(UTC) - SILENCE_BEFORE_TAKEOVER))
    stalling.set()

    assert_finished_once(db, account, internet, job)
    assert worker.poll() is None


@pytest.mark.postgres
def test_a_shared_hosts_pace_holds_across_workers(db, account, internet, start):
    for worker in [start("worker", BROKENLY_JOBS_AT_ONCE="1") for _ in range(2)]:
        worker.stdout.readline()
    queued = []
    for number in range(2):
        links = [markup.amazon_link(number * 10 + n) for n in range(10)]
        internet.routes |= {link.partition("?")[0]: markup.amazon() for link in links}
        internet.publish({"/post/": links}, f"https://blog{number}.com")
        queued.append(queue_scan(db, account, f"blog{number}.com", host_delay=0.3))
    eventually(lambda: len({job.runner for job in jobs.active_jobs(db)} - {None}) == 2)
    for job in queued:
        completed(db, job)

    times = [request.at for request in internet.requests if "/dp/" in request.url]
    assert len(times) == 20
    # Two workers that each kept the pace alone would take half as long.
    assert sum(after - before for before, after in pairwise(times)) > 19 * 0.3 * 0.8


@pytest.mark.postgres
def test_twenty_kills_across_three_workers_change_no_verdict_and_no_charge(
    scan, db, account, internet, start
):
    domains = [f"blog{number}.com" for number in range(3)]
    for number, domain in enumerate(domains):
        products = [f"https://shop{number}.com/products/item-{n}" for n in range(60)]
        internet.publish(
            {f"/post-{n}/": [markup.awin(url)] for n, url in enumerate(products)}, f"https://{domain}"
        )
        for n, url in enumerate(products):
            internet.routes[url] = [markup.product(), markup.product("OutOfStock"), Reply(404)][n % 3]
    calm = accounts.add_account(db, "calm")
    undisturbed = {url: status for d in domains for url, status in scan(d, "calm").statuses.items()}
    assert ledger.usage(db, calm.id).used == checks_stored(db) == 180

    internet.latency = 0.25
    accounts.set_plan(db, account.id, Plan(150, Period.MONTH))
    queued = [queue_scan(db, account, domain, concurrency=2, per_host=2) for domain in domains]
    workers = [start("worker", BROKENLY_JOBS_AT_ONCE="1", **IMPATIENT) for _ in range(3)]
    dice = random.Random(6)
    for _ in range(20):
        eventually(lambda: at_work(db, workers) or not jobs.active_jobs(db))
        time.sleep(dice.uniform(0, 1.2))
        victim = dice.choice(at_work(db, workers) or workers)
        victim.kill()
        victim.wait()
        workers[workers.index(victim)] = start("worker", BROKENLY_JOBS_AT_ONCE="1", **IMPATIENT)
    internet.latency = 0
    assert sum(completed(db, job).attempt - 1 for job in queued) >= 10
    eventually(lambda: ledger.usage(db, account.id).used == 150 and not jobs.active_jobs(db))

    def verdicts():
        return {url: status for job in queued for url, status in statuses(db, job.site_id).items()}

    checked = {url: status for url, status in verdicts().items() if status != "pending"}
    assert len(checked) == checks_stored(db) - 180 == ledger.usage(db, account.id).used == 150
    assert checked.items() <= undisturbed.items()

    accounts.set_plan(db, account.id, Plan(1000, Period.MONTH))
    eventually(lambda: verdicts() == undisturbed and not jobs.active_jobs(db))
    assert checks_stored(db) - 180 == ledger.usage(db, account.id).used == 180


def at_work(db, workers):
    holders = {int(job.runner.rpartition(":")[2]) for job in jobs.active_jobs(db) if job.runner}
    return [worker for worker in workers if worker.pid in holders]
