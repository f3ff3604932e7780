"""Runs jobs in the test's own process, and reads their reports."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from brokenly.pipeline.job import run_job
from brokenly.pipeline.run import WorkerContext
from brokenly.report.as_json import report_json
from brokenly.report.site_report import SiteReport
from brokenly.rules.turns import line_of
from brokenly.service.actions.jobs import take_scan
from brokenly.store import sites
from brokenly.store.accounts import accounts
from brokenly.store.scanning import jobs
from brokenly.store.tables.jobs import Job
from brokenly.store.tables.sites import Site
from tests.support import markup
from tests.support.internet import SITE


@dataclass
class Scanned:
    site: Site
    job: Job
    report: dict

    @property
    def links(self):
        return {link["url"]: link for link in self.report["links"]}

    @property
    def statuses(self):
        return {url: link["status"] for url, link in self.links.items()}

    @property
    def pages(self):
        return {page["url"]: page for page in self.report["pages"]}

    @property
    def notices(self):
        return {notice["code"]: notice["message"] for notice in self.job.notices}


class Scanner:
    def __init__(self, db, settings):
        self.db, self.settings = db, settings
        self.has_spare_core = False

    def __call__(self, site=SITE, account=None, **options):
        """As `brokenly scan` does, with no delay between requests."""
        account_id = accounts.account_named(self.db, account).id
        return self.run(take_scan(self.db, account_id, site, {"host_delay": 0} | options)[1])

    def run(self, job):
        # In a thread, so that it works whether or not the test has an event loop running.
        with ThreadPoolExecutor(1) as thread:
            context = WorkerContext(self.db, self.settings, has_spare_core=self.has_spare_core)
            thread.submit(asyncio.run, run_job(context, job.id)).result()
        job = jobs.get_job(self.db, job.account_id, job.id)
        site = sites.get_site(self.db, job.account_id, job.site_id)
        return Scanned(site, job, json.loads(b"".join(report_json(SiteReport.of(self.db, site, job)))))


def stock_shelf(internet, products, site=SITE, first=0):
    """Publishes a post for each of so many Amazon products, all in stock, and returns their links."""
    numbers = range(first, first + products)
    internet.routes |= {markup.amazon_page(n): markup.amazon() for n in numbers}
    internet.publish({f"/post-{n}/": [markup.amazon_link(n)] for n in numbers}, site)
    return [markup.amazon_link(n) for n in numbers]


def next_in_line(db):
    return [job for _, job in line_of(jobs.contending_jobs(db))]
