"""Real workers on a real PostgreSQL, which is stopped under them."""

import random
import signal
import threading
import time
from functools import partial

import pytest

from brokenly.model.plans import Plan
from brokenly.model.schedule import Period
from brokenly.store.accounts import accounts
from brokenly.store.scanning import jobs, ledger
from tests.support import markup
from tests.support.internet import Reply
from tests.support.processes import eventually
from tests.support.serving import checks_stored, completed, queue_scan, reloaded, statuses

IMPATIENT = {"BROKENLY_WORKER_TIMEOUT": "5"}


@pytest.fixture
def db(own_postgres):
    return own_postgres.db


@pytest.mark.parametrize("mode", ["fast", "immediate"])
def test_one_worker_resumes_all_its_scans_after_a_restart(own_postgres, db, account, internet, start, mode):
    released, queued = threading.Event(), []
    for number in range(4):
        products = [f"https://shop{number}.com/products/item-{n}" for n in range(2)]
        internet.publish({"/post/": [*map(markup.awin, products)]}, f"https://blog{number}.com")
        internet.routes |= dict.fromkeys(products, lambda _: released.wait(90) and markup.product())
        queued.append(queue_scan(db, account, f"blog{number}.com", timeout=100))
    worker = start("worker", **IMPATIENT)
    eventually(lambda: all(reloaded(db, job).crawled for job in queued))

    own_postgres.stop(mode)
    eventually(lambda: "job interrupted" in worker.log.read_text())
    own_postgres.start()
    released.set()

    assert [completed(db, job).links_checked for job in queued] == [2] * 4
    assert checks_stored(db) == ledger.usage(db, account.id).used == 8
    assert worker.poll() is None


def test_twenty_kills_three_restarts_and_a_frozen_worker_change_no_verdict_and_no_charge(
    own_postgres, scan, db, account, internet, start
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
    new_worker = partial(start, "worker", BROKENLY_JOBS_AT_ONCE="1", **IMPATIENT)
    workers = [new_worker() for _ in range(3)]
    dice = random.Random(6)
    for kills in range(20):
        eventually(lambda: at_work(db, workers) or not jobs.active_jobs(db))
        time.sleep(dice.uniform(0, 1.2))
        if kills in (3, 9, 15):
            own_postgres.stop("immediate" if kills == 9 else "fast")
            time.sleep(dice.uniform(0, 2))
            own_postgres.start()
        if kills == 5:
            eventually(lambda: at_work(db, workers))
            frozen = workers.pop(workers.index(dice.choice(at_work(db, workers) or workers)))
            frozen.send_signal(signal.SIGSTOP)
        if kills == 13:
            frozen.send_signal(signal.SIGCONT)
            workers.append(frozen)
        # One that started while the database was away has said so, and ended.
        workers[:] = [w if w.poll() is None else new_worker() for w in workers]
        victim = dice.choice(at_work(db, workers) or workers)
        victim.kill()
        victim.wait()
        workers[workers.index(victim)] = new_worker()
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
