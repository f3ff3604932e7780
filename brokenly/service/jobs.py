"""Asking for work. Each function leaves a job row for whichever process runs jobs."""

from collections.abc import Mapping
from typing import Any

from brokenly.model.errors import Conflict
from brokenly.model.jobs import JobKind, JobStatus
from brokenly.rules import urls
from brokenly.rules.options import merged_options
from brokenly.rules.site_address import parse_site
from brokenly.service.sites import add_site
from brokenly.store import jobs, sites
from brokenly.store.claims import is_held
from brokenly.store.database import Database
from brokenly.store.tables.jobs import Job
from brokenly.store.tables.sites import Site


def new_job(
    site: Site, kind: JobKind, url: str | None = None, overrides: Mapping[str, Any] | None = None
) -> Job:
    """Not yet stored. `overrides` hold for this job only."""
    options = merged_options(site.options, overrides or {}).model_dump(mode="json")
    return Job(account_id=site.account_id, site_id=site.id, kind=kind, url=url or site.url, options=options)


def start_scan(db: Database, site: Site, overrides: Mapping[str, Any] | None = None) -> tuple[Job, bool]:
    """The site's scan, and whether it is new: one that is under way is not started twice."""
    return jobs.create_job(db, new_job(site, JobKind.SCAN, overrides=overrides))


def take_scan(
    db: Database, account_id: int, typed: str, overrides: Mapping[str, Any], allow_private: bool = False
) -> tuple[Site, Job]:
    """A scan for this process to run: a new one, or the same one if a killed process left it unfinished."""
    merged_options({}, overrides)  # before a site is added for nothing
    address = parse_site(typed)
    site, _ = add_site(db, account_id, typed, by_operator=True)
    is_root = urls.path_of(address.url) == "/" and not urls.query_of(address.url)
    if is_root and address.url != site.url:
        site = sites.change_site(db, site.id, url=address.url)
    wanted = new_job(site, JobKind.SCAN, address.url, overrides)
    wanted.allow_private = allow_private
    return site, take(db, site, wanted)


def take(db: Database, site: Site, wanted: Job) -> Job:
    """Stores a job that this process will run at once."""
    for job in jobs.active_jobs(db, site_id=site.id):
        if is_held(job):
            raise Conflict(f"{site.domain} is being scanned already (job {job.id}). Try again when it ends.")
        if _asks_the_same(job, wanted):
            return job
        if job.status is JobStatus.RUNNING or job.kind is wanted.kind is JobKind.SCAN:
            jobs.cancel_job(db, job.id)
    return jobs.create_job(db, jobs.reserved(wanted))[0]


def _asks_the_same(a: Job, b: Job) -> bool:
    return (a.kind, a.url, a.options, a.allow_private) == (b.kind, b.url, b.options, b.allow_private)
