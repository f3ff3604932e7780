"""The history of an account's jobs."""

from functools import partial

from starlette.responses import Response

from brokenly.model.jobs import JobStatus
from brokenly.store.queries import overview
from brokenly.store.scanning import jobs
from brokenly.web.framework.page_request import PageRequest
from brokenly.web.framework.paging import paged
from brokenly.web.framework.routing import get, post


def jobs_page(visit: PageRequest) -> Response:
    status, site_id = visit.query_choice("status", JobStatus), visit.query_number("site")
    page = paged(visit, partial(jobs.list_jobs, visit.db, visit.account.id, status, site_id))
    return visit.render("jobs.html", page=page, domains=overview.domains(visit.db, visit.account.id))


def cancel(visit: PageRequest) -> Response:
    jobs.cancel_job(visit.db, jobs.get_job(visit.db, visit.account.id, visit.number("job")).id)
    return visit.back("/jobs", "Cancelled. The results so far are kept.")


ROUTES = [get("/jobs", jobs_page), post("/jobs/{job}/cancel", cancel)]
