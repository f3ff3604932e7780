"""How each page of a site answered in a scan."""

from functools import partial

from starlette.responses import Response

from brokenly.model.errors import NotFound
from brokenly.report.as_csv import pages_csv
from brokenly.store.channels import titles_of
from brokenly.store.queries import tasks
from brokenly.store.queries.tasks import TaskView
from brokenly.store.scanning import jobs
from brokenly.store.tables.jobs import Job
from brokenly.store.tables.sites import Site
from brokenly.web.framework.downloads import download
from brokenly.web.framework.page_request import PageRequest
from brokenly.web.framework.paging import paged
from brokenly.web.framework.routing import get, on_site


def pages_page(visit: PageRequest, site: Site) -> Response:
    job, view = _job(visit, site), visit.query_choice("view", TaskView)
    if not job:
        return visit.render("pages.html", site=site, job=None)
    latest = not visit.query("job")
    page = paged(visit, partial(tasks.list_tasks, visit.db, job.id, view, with_rescans=latest))
    return visit.render(
        "pages.html",
        site=site,
        job=job,
        view=view,
        counts=tasks.view_counts(visit.db, job.id, with_rescans=latest),
        page=page,
        titles=titles_of(visit.db, site.id, [task.url for task in page.rows]) if site.channel_id else {},
        slow=tasks.SLOW_MILLISECONDS,
    )


def pages_download(visit: PageRequest, site: Site) -> Response:
    job, view = _job(visit, site), visit.query_choice("view", TaskView)
    listed = tasks.each_task(visit.db, job.id, view, with_rescans=not visit.query("job")) if job else ()
    return download(f"{site.domain}-pages.csv", pages_csv(listed))


def task_page(visit: PageRequest, site: Site) -> Response:
    job = _own_job(visit, site, visit.number("job"))
    task = tasks.get_task(visit.db, job.id, visit.number("task", most=2**63 - 1))
    active = {other.url: other for other in jobs.active_jobs(visit.db, site_id=site.id)}
    rescan = tasks.later_rescan(visit.db, task)
    return visit.render(
        "task.html", site=site, job=job, task=rescan or task, rescanned=bool(rescan), active=active
    )


def _job(visit: PageRequest, site: Site) -> Job | None:
    job_id = visit.query_number("job")
    return _own_job(visit, site, job_id) if job_id else jobs.last_scan(visit.db, site.id)


def _own_job(visit: PageRequest, site: Site, job_id: int) -> Job:
    job = jobs.get_job(visit.db, site.account_id, job_id)
    if job.site_id != site.id:
        raise NotFound(f"Job {job_id} is not one of {site.name}.")
    return job


ROUTES = [
    get("/sites/{site}/pages", on_site(pages_page)),
    get("/sites/{site}/pages.csv", on_site(pages_download)),
    get("/sites/{site}/pages/{job}/{task}", on_site(task_page)),
]
