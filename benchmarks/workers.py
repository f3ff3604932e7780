"""Times twelve small sites on one, two and four workers, where waiting for hosts is the limit.

scripts/with-postgres .venv/bin/python -m benchmarks.workers
"""

import subprocess
import time
from contextlib import closing

from benchmarks.internet import BROKENLY, Internet, staged
from benchmarks.postgres import empty_database
from brokenly.service.actions.jobs import start_scan
from brokenly.service.actions.sites import add_site
from brokenly.store.accounts.accounts import account_named
from brokenly.store.scanning import jobs
from brokenly.store.schema import open_database

OPTIONS = {"host_delay": 0, "concurrency": 4, "per_host": 4}


def links_a_second(stage, internet, url, count):
    environment = stage.environment | {"DATABASE_URL": url, "BROKENLY_JOBS_AT_ONCE": "1"}
    with closing(open_database(url)) as db:
        account = account_named(db)
        sites = [add_site(db, account.id, blog)[0] for blog in internet.blogs]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        workers = [subprocess.Popen([*BROKENLY, "worker"], env=environment, **streams) for _ in range(count)]
        try:
            for worker in workers:
                worker.stdout.readline()
            started = time.perf_counter()
            for site in sites:
                start_scan(db, site, OPTIONS)
            while jobs.active_jobs(db):
                time.sleep(0.1)
            seconds = time.perf_counter() - started
        finally:
            for worker in workers:
                worker.terminate()
                worker.communicate()
        return sum(job.links_checked for job in jobs.list_jobs(db, account.id)[0]) / seconds


def main():
    internet = Internet(posts=20, blogs=12, latency=0.25, scale=0.1, amazon=False)
    with staged(internet) as stage:
        for count in (1, 2, 4):
            with empty_database() as url:
                print(f"workers: {count}  {links_a_second(stage, internet, url, count):.0f} links a second")


if __name__ == "__main__":
    main()
