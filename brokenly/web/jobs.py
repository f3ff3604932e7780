"""The history of an account's jobs."""

from functools import partial

from starlette.responses import Response

from brokenly.model.jobs import JobStatus
from brokenly.store import jobs, overview
from brokenly.web.paging import paged
from brokenly.web.routing import get, post
from brokenly.web.visit import Visit


def jobs_page(visit: Visit) -> Response:
    status, site_id = visit.query_choice("status", JobStatus), visit.query_number("site")
    page = paged(visit, partial(jobs.list_jobs, visit.db, visit.account.id, status, site_id))
    return visit.render("jobs.html", page=page, domains=overview.domains(visit.db, visit.account.id))


def cancel(visit: Visit) -> Response:
    jobs.cancel_job(visit.db, jobs.get_job(visit.db, visit.account.id, visit.number("job")).id)
    return visit.back("/jobs", "Cancelled. The results so far are kept.")


ROUTES = [get("/jobs", jobs_page), post("/jobs/{job}/cancel", cancel)]
