"""The web application."""

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from brokenly.settings import Settings
from brokenly.store.database import Database, StoreUnavailable
from brokenly.store.queries.gauges import stuck_jobs
from brokenly.web.api.app import create_api
from brokenly.web.framework.headers import SAFE_HEADERS, SafeHeaders
from brokenly.web.framework.page_request import PageRequest
from brokenly.web.framework.rendering import STATIC, web_environment
from brokenly.web.framework.routing import error_page
from brokenly.web.metrics import metrics_route
from brokenly.web.pages import (
    account,
    amazon,
    audit,
    crawled_pages,
    feeds,
    fix_batches,
    fix_bulk,
    fix_problems,
    jobs,
    link_lists,
    lists,
    mail,
    one_link,
    sign_in,
    site_settings,
    sites,
    status,
    traffic,
    unsubscribe,
    users,
    wordpress,
    youtube,
)

_PAGES = (
    sign_in, users, sites, status, link_lists, one_link, audit, crawled_pages, site_settings, traffic, jobs,
    account, amazon, feeds, unsubscribe, fix_problems, fix_bulk, fix_batches, wordpress, youtube, lists,
    mail,
)  # fmt: skip
_LOOPBACK = ["127.0.0.1", "localhost", "[::1]"]


def create_app(
    db: Database, settings: Settings, demo_account_id: int | None = None, demo_tip: str = ""
) -> Starlette:
    """With `demo_account_id`, every visitor is signed in to that account. The Fix tab shows `demo_tip`."""
    middleware = [Middleware(SafeHeaders)]
    if demo_account_id is not None:  # or any web page could reach it by pointing its own name at loopback
        middleware.append(Middleware(TrustedHostMiddleware, allowed_hosts=_LOOPBACK))
    app = Starlette(
        routes=[
            Route("/healthz", _health),
            metrics_route(db, settings),
            Mount("/static", StaticFiles(directory=STATIC)),
            Mount("/v1", create_api(db, settings)),
            *(route for module in _PAGES for route in module.ROUTES),
        ],
        middleware=middleware,
        exception_handlers={HTTPException: _refused, Exception: _crashed},
    )
    app.state.db, app.state.settings, app.state.demo_account_id = db, settings, demo_account_id
    app.state.templates, app.state.demo_tip = web_environment(), demo_tip
    return app


def _health(request: Request) -> Response:
    try:
        stuck = stuck_jobs(request.app.state.db)
    except StoreUnavailable:
        return PlainTextResponse("The database cannot be reached.\n", 503)
    return PlainTextResponse(f"ok, but stuck jobs: {stuck}\n" if stuck else "ok\n")


def _refused(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    messages = {404: "There is no such page.", 405: "This address only takes a form. Go back to its page."}
    response = error_page(
        PageRequest(request), error.status_code, messages.get(error.status_code, error.detail)
    )
    response.headers.update(error.headers or {})
    return response


def _crashed(request: Request, _: Exception) -> Response:
    response = error_page(
        PageRequest(request), 500, "Something went wrong here. The server's log has the details."
    )
    response.headers.update(SAFE_HEADERS)  # this answer is sent from outside the middleware
    return response
