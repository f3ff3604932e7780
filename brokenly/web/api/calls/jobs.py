"""Starting, watching and cancelling jobs."""

from datetime import datetime
from typing import Self

from pydantic import Field

from brokenly.model.jobs import JobKind, JobStatus
from brokenly.model.notices import Notice
from brokenly.model.options import ScanOptions
from brokenly.service.actions.jobs import start_scan
from brokenly.service.actions.sites import add_site
from brokenly.store import sites
from brokenly.store.scanning import jobs
from brokenly.store.tables.columns import MAX_ID
from brokenly.store.tables.jobs import Job
from brokenly.store.tables.sites import Site
from brokenly.web.api.endpoint import Caller, Endpoints
from brokenly.web.api.envelope import Code, Refusal
from brokenly.web.api.shapes import Data, Paged, Paging
from brokenly.web.api.site_bodies import WithDomain

endpoints = Endpoints("Jobs")


class Progress(Data):
    total_tasks: int
    completed_tasks: int
    failed_tasks: int
    skipped_tasks: int
    percentage: float
    seconds_left: int | None = Field(description="A forecast. It may grow until the crawl is over.")
    links_found: int
    links_checked: int
    carried_over: int


class Stats(Data):
    avg_response_time: int | None = Field(description="Milliseconds.")
    cache_hit_ratio: float | None = Field(description="From 0 to 1; null if no page gave a cache status.")
    total_bytes: int


class JobData(Data):
    id: int
    domain: str
    site_id: int
    organisation_id: int
    kind: JobKind
    url: str
    status: JobStatus
    options: ScanOptions
    progress: Progress
    stats: Stats
    error: str | None
    coverage_gap: str | None = Field(
        description="Why some of the site may have gone unread; null if none did."
    )
    can_confirm_gone: bool = Field(description="It failed over pages that `confirm_gone` would let go.")
    notices: list[Notice]
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None

    @classmethod
    def of(cls, job: Job, site: Site) -> Self:
        derived = {"domain": site.domain, "organisation_id": job.account_id, "progress": job, "stats": job}
        judged = {"coverage_gap": job.coverage_gap(site.kind.words), "can_confirm_gone": job.can_confirm_gone}
        return cls.model_validate(job.model_dump() | derived | judged)


class ScanRequest(WithDomain):
    confirm_gone: bool = Field(
        False, description="Accept that the pages which seem gone or emptied really are."
    )


class JobList(Paged):
    jobs: list[JobData]


class JobQuery(Paging):
    status: JobStatus | None = None
    site_id: int | None = Field(None, ge=1, le=MAX_ID)


@endpoints.add("POST", "/jobs", status=201)
def create_job(caller: Caller, body: ScanRequest) -> JobData:
    """Scan a site.

    A new site is added; a known one is scanned at its stored URL. The options hold for this job only.
    """
    options = body.given_options()
    site, _ = add_site(caller.db, caller.account_id, body.domain)
    job, is_new = start_scan(caller.db, site, options, body.confirm_gone)
    if not is_new:
        message = f"{site.name} already has an unfinished scan, job {job.id}. Wait for it, or cancel it."
        raise Refusal(Code.SCAN_IN_PROGRESS, message, job_id=job.id)
    return JobData.of(job, site)


@endpoints.add("GET", "/jobs")
def list_jobs(caller: Caller, query: JobQuery) -> JobList:
    """List jobs, newest first."""
    db, account_id = caller.db, caller.account_id
    page, total = jobs.list_jobs(db, account_id, query.status, query.site_id, query.offset, query.limit)
    by_id = {site_id: sites.get_site(db, account_id, site_id) for site_id in {job.site_id for job in page}}
    return JobList(jobs=[JobData.of(job, by_id[job.site_id]) for job in page], **query.of(total))


@endpoints.add("GET", "/jobs/{job_id}")
def get_job(caller: Caller, job: Job) -> JobData:
    """Read a job's status, progress and figures."""
    return JobData.of(job, sites.get_site(caller.db, caller.account_id, job.site_id))


@endpoints.add("POST", "/jobs/{job_id}/cancel")
def cancel_job(caller: Caller, job: Job) -> JobData:
    """Cancel a job.

    Its requests stop within two seconds, and its results so far stay.
    """
    return get_job(caller, jobs.cancel_job(caller.db, job.id))
