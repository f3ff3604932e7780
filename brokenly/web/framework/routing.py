"""Turns plain functions into routes. Sign-in and the CSRF check hold unless a route says otherwise."""

from collections.abc import Callable
from hmac import compare_digest
from typing import TypeVar
from urllib.parse import urlencode

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from brokenly.model.errors import BrokenlyError, Conflict, InvalidInput, NotFound
from brokenly.service.actions import access
from brokenly.service.addresses import share_path
from brokenly.store import sites
from brokenly.store.accounts import accounts
from brokenly.store.database import StoreUnavailable
from brokenly.store.tables.sites import Site
from brokenly.web.framework.labels import labelled
from brokenly.web.framework.page_request import PageRequest

Handler = Callable[[PageRequest], Response]
SiteHandler = Callable[[PageRequest, Site], Response]
LARGEST_FORM = 1_000_000
_STATUSES = {NotFound: 404, Conflict: 409, access.Throttled: 429, StoreUnavailable: 503}
_STALE_FORM = "The form has expired, or came from another site. Go back, reload the page and try again."
T = TypeVar("T")


def get(path: str, handler: Handler, *, public: bool = False) -> Route:
    async def endpoint(request: Request) -> Response:
        return await run_in_threadpool(lambda: _answer(PageRequest(request), handler, public))

    return Route(path, endpoint)


def post(
    path: str,
    action: Handler,
    *,
    again: Handler | None = None,
    stale: Handler | None = None,
    public: bool = False,
    csrf: bool = True,
    largest: int = LARGEST_FORM,
) -> Route:
    """If the input is refused, `again` shows the form once more, with the reason and what was typed.

    `stale` answers a form that lacks this session's token, and must change nothing.
    """

    def act(visit: PageRequest) -> Response:
        if csrf and not _is_own_form(visit):
            if stale:
                return stale(visit)
            raise HTTPException(403, _STALE_FORM)
        try:
            return action(visit)
        except (InvalidInput, Conflict, access.Throttled) as error:
            if again is None:
                return visit.back("/", f"!{labelled(error)}")
            visit.error = error
            response = again(visit)
            response.status_code = status_of(error)
            return response

    async def endpoint(request: Request) -> Response:
        visit = PageRequest(request)
        # Asked first, so that a stranger's upload is never stored.
        if refusal := await run_in_threadpool(lambda: _answer(visit, lambda _: None, public)):
            return refusal
        async with request.form(max_files=1, max_fields=5000, max_part_size=largest) as visit.form:
            return await run_in_threadpool(lambda: _answer(visit, act, public=True))

    return Route(path, endpoint, methods=["POST"], max_body_size=largest)


def on_site(handler: SiteHandler) -> Handler:
    """Looks up the site in the path: by its share token, or else within the visitor's account."""

    def with_site(visit: PageRequest) -> Response:
        if visit.shared:
            return handler(visit, sites.shared_site(visit.db, visit.part("share")))
        return handler(visit, sites.get_site(visit.db, visit.account.id, visit.number("site")))

    return with_site


def shareable(path: str, handler: SiteHandler) -> list[Route]:
    """A page of a site, for its owner and for whoever has its share link."""
    return [
        get("/sites/{site}" + path, on_site(handler)),
        get(share_path("{share}") + path, on_site(handler), public=True),
    ]


def status_of(error: BrokenlyError) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 400)


def error_page(visit: PageRequest, status: int, message: str) -> Response:
    return visit.render("error.html", status, status=status, message=message)


def _answer(visit: PageRequest, handler: Callable[[PageRequest], T], public: bool) -> T | Response:
    try:
        if not public and not _identify(visit):
            onward = f"?{urlencode({'next': visit.here})}" if visit.request.method == "GET" else ""
            return visit.redirect("/sign-in" + ("" if visit.path == "/" else onward))
        return handler(visit)
    except StoreUnavailable:  # its message holds the database's address
        return error_page(visit, 503, "The database cannot be reached. Try again in a moment.")
    except BrokenlyError as error:
        return error_page(visit, status_of(error), labelled(error))


def _identify(visit: PageRequest) -> bool:
    if (demo_account_id := visit.request.app.state.demo_account_id) is not None:
        visit.signed_in_to = accounts.get_account(visit.db, demo_account_id)
    elif visit.session_token and (found := access.signed_in(visit.db, visit.session_token)):
        visit.user, visit.signed_in_to = found
    return visit.signed_in_to is not None


def _is_own_form(visit: PageRequest) -> bool:
    # A neighbouring subdomain or port can plant a cookie, but cannot hide where a request comes from.
    if not visit.session_token or visit.request.headers.get("sec-fetch-site") in ("cross-site", "same-site"):
        return False
    return compare_digest(visit.field("csrf").encode(errors="replace"), visit.csrf_token.encode())
