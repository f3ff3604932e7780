"""Real processes, killed, frozen and cut off from their database."""

import json
import signal
import threading
from itertools import pairwise

import pytest

from brokenly.store.scanning import jobs, ledger
from tests.support import markup
from tests.support.internet import SITE
from tests.support.processes import eventually
from tests.support.scanning import stock_shelf
from tests.support.serving import checks_stored, completed, queue_scan, reloaded, statuses

IMPATIENT = {"BROKENLY_WORKER_TIMEOUT": "3"}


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
    stalling.set()
    start("worker", **IMPATIENT)
    completed(db, job)

    frozen.send_signal(signal.SIGCONT)

    eventually(lambda: "job ended" in frozen.log.read_text() or "job interrupted" in frozen.log.read_text())
    assert_finished_once(db, account, internet, job)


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
