"""A batch of edits, from its preview to its undoing, and the list of batches."""

from collections import Counter
from functools import partial

from starlette.responses import Response

from brokenly.model.fixing import EditState, FixRequest
from brokenly.service.actions import fixing
from brokenly.store.queries.batch_screen import batch_screen
from brokenly.store.tables.sites import Site
from brokenly.web.framework.page_request import PageRequest
from brokenly.web.framework.paging import ListPage, paged
from brokenly.web.framework.routing import get, on_site, post

PLACES_A_PAGE = 50


def start_preview(visit: PageRequest, site: Site, request: FixRequest, flash: str = "") -> Response:
    batch_id = fixing.preview(visit.db, site, request, _who(visit))
    return visit.redirect(f"{visit.base}/fix/batches/{batch_id}", flash)


def batch_page(visit: PageRequest, site: Site) -> Response:
    offset = ((visit.query_number("page") or 1) - 1) * PLACES_A_PAGE
    screen = batch_screen(visit.db, site.id, visit.number("batch"), offset, PLACES_A_PAGE)
    batch, number = screen.batch, screen.offset // PLACES_A_PAGE + 1
    return visit.render(
        "fix/batch.html",
        site=site,
        batch=batch,
        counts=Counter(batch.counts),
        written=sum(count for state, count in batch.counts.items() if state.is_written),
        left=sum(count for state, count in batch.counts.items() if state.is_left),
        doubtful=screen.doubtful,
        more_doubtful=screen.more_doubtful,
        links={link.url: link for link in screen.links},
        page=ListPage(screen.places, sum(batch.counts.values()), number, PLACES_A_PAGE),
        EditState=EditState,
    )


def batches_page(visit: PageRequest, site: Site) -> Response:
    return visit.render(
        "fix/batches.html", site=site, page=paged(visit, partial(fixing.batches, visit.db, site))
    )


def apply(visit: PageRequest, site: Site) -> Response:
    fixing.apply(visit.db, site, visit.number("batch"), _who(visit), visit.field_numbers("insist"))
    return _to_batch(visit)


def undo(visit: PageRequest, site: Site) -> Response:
    fixing.undo(visit.db, site, visit.number("batch"), _who(visit))
    return _to_batch(visit)


def discard(visit: PageRequest, site: Site) -> Response:
    fixing.discard(visit.db, site, visit.number("batch"))
    return visit.redirect(f"{visit.base}/fix", "Discarded. Nothing was changed.")


def _to_batch(visit: PageRequest) -> Response:
    return visit.redirect(f"{visit.base}/fix/batches/{visit.number('batch')}")


def _who(visit: PageRequest) -> str:
    return visit.user.email if visit.user else "the demo"


_BATCH = "/sites/{site}/fix/batches/{batch}"
ROUTES = [
    get("/sites/{site}/fix/batches", on_site(batches_page)),
    get(_BATCH, on_site(batch_page)),
    post(f"{_BATCH}/apply", on_site(apply)),
    post(f"{_BATCH}/undo", on_site(undo)),
    post(f"{_BATCH}/discard", on_site(discard)),
]
