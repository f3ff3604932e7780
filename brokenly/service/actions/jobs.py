"""Asking for work. Each function leaves a job row for whichever process runs jobs."""

from collections.abc import Mapping
from typing import Any

from brokenly.model.jobs import Clicks, JobKind
from brokenly.rules.options import looking_also_for, merged_options
from brokenly.rules.urls.site_address import parse_site
from brokenly.service.actions.sites import add_site, note_scanned_address
from brokenly.store.database import Database
from brokenly.store.scanning import jobs
from brokenly.store.tables.jobs import Job
from brokenly.store.tables.sites import Site


def new_job(
    site: Site, kind: JobKind, url: str | None = None, overrides: Mapping[str, Any] | None = None
) -> Job:
    """Not yet stored. `overrides` hold for this job only."""
    options = merged_options(site.options, overrides or {}).model_dump(mode="json")
    return Job(account_id=site.account_id, site_id=site.id, kind=kind, url=url or site.url, options=options)


def follow_up(db: Database, site: Site, kind: JobKind, url: str | None = None, **overrides: Any) -> Job:
    """Not yet stored. It looks for every link that the last scan did, or it would take some for gone."""
    job = new_job(site, kind, url, overrides)
    # One that failed may have added links, but took none away.
    for scan in filter(None, (jobs.last_scan(db, site.id, believed=True), jobs.last_scan(db, site.id))):
        job.options = looking_also_for(job.scan_options, scan.scan_options).model_dump(mode="json")
    return job


def start_scan(
    db: Database, site: Site, overrides: Mapping[str, Any] | None = None, confirm_gone: bool = False
) -> tuple[Job, bool]:
    """The site's scan, and whether it is new: one that is under way is not started twice."""
    job = new_job(site, JobKind.SCAN, overrides=overrides)
    job.confirm_gone = confirm_gone
    return jobs.create_job(db, job)


def start_carry_over(db: Database, site: Site) -> None:
    """It finishes the last scan's work, so it makes no click that was forbidden to that."""
    job = follow_up(db, site, JobKind.CARRY_OVER)
    if scan := jobs.last_scan(db, site.id):
        job.allow_private = scan.allow_private
        if scan.scan_options.clicks is Clicks.NONE:
            job.options["clicks"] = Clicks.NONE.value
    jobs.create_job(db, job)


def take_scan(
    db: Database,
    account_id: int,
    typed: str,
    overrides: Mapping[str, Any],
    allow_private: bool = False,
    confirm_gone: bool = False,
) -> tuple[Site, Job]:
    """A scan for this process to run: a new one, or the same one if a killed process left it unfinished."""
    merged_options({}, overrides)  # before a site is added for nothing
    site, url = add_site(db, account_id, typed, by_operator=True)[0], None
    if site.home:
        url = parse_site(typed).url
        site = note_scanned_address(db, site, url)
    wanted = new_job(site, JobKind.SCAN, url, overrides)
    wanted.allow_private, wanted.confirm_gone = allow_private, confirm_gone
    return site, jobs.take_job(db, wanted)
