"""A batch of edits, from its preview to its undoing, and the list of batches."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from urllib.parse import parse_qsl, urlencode

from starlette.responses import Response

from brokenly.model.fixing import EditState, FixRequest
from brokenly.model.site_kinds import Feature
from brokenly.service.actions import fixing
from brokenly.store.queries.batch_screen import batch_screen
from brokenly.store.sites import refuse_server_files, require
from brokenly.store.tables.sites import Site
from brokenly.web.framework.page_request import PageRequest
from brokenly.web.framework.paging import ListPage, paged
from brokenly.web.framework.routing import Handler, SiteHandler, get, on_site, post

PLACES_A_PAGE = 50
_LIST_PARAMETERS = ("kind", "page", "target")


def on_fix_tab(handler: SiteHandler) -> Handler:
    """As `on_site`, for a site that has the tab."""

    def if_offered(visit: PageRequest, site: Site) -> Response:
        require(site, Feature.FIXING)
        refuse_server_files(site)
        return handler(visit, site)

    return on_site(if_offered)


def start_preview(visit: PageRequest, site: Site, request: FixRequest, flash: str = "") -> Response:
    """The preview's address remembers which list of problems it was made from, for the way back."""
    shown = urlencode({name: visit.query(name) for name in _LIST_PARAMETERS if visit.query(name)})
    path = f"{visit.base}/fix/batches/{fixing.preview(visit.db, site, request, _who(visit))}"
    return visit.redirect(f"{path}?{urlencode({'list': shown})}" if shown else path, flash)


def _its_list(visit: PageRequest, more: Mapping[str, int]) -> str:
    query = urlencode(dict(parse_qsl(visit.query("list")), **more))
    return f"{visit.base}/fix?{query}".removesuffix("?")


def batch_page(visit: PageRequest, site: Site) -> Response:
    offset = ((visit.query_number("page") or 1) - 1) * PLACES_A_PAGE
    screen = batch_screen(visit.db, site.id, visit.number("batch"), offset, PLACES_A_PAGE)
    batch, number = screen.batch, screen.offset // PLACES_A_PAGE + 1
    return visit.render(
        "fix/batch.html",
        site=site,
        batch=batch,
        as_typed=_its_list(visit, {"from": batch.id}),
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
    return visit.redirect(_its_list(visit, {}), "Discarded. Nothing was changed.")


def _to_batch(visit: PageRequest) -> Response:
    return visit.redirect(f"{visit.base}/fix/batches/{visit.number('batch')}")


def _who(visit: PageRequest) -> str:
    return visit.user.email if visit.user else "the demo"


_BATCH = "/sites/{site}/fix/batches/{batch}"
ROUTES = [
    get("/sites/{site}/fix/batches", on_fix_tab(batches_page)),
    get(_BATCH, on_fix_tab(batch_page)),
    post(f"{_BATCH}/apply", on_fix_tab(apply)),
    post(f"{_BATCH}/undo", on_fix_tab(undo)),
    post(f"{_BATCH}/discard", on_fix_tab(discard)),
]
