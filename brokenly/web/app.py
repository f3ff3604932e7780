"""The web application."""

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from brokenly.settings import Settings
from brokenly.store.access import has_users
from brokenly.store.database import Database, StoreUnavailable
from brokenly.web.headers import SafeHeaders


def create_app(db: Database, settings: Settings, demo_account_id: int | None = None) -> Starlette:
    app = Starlette(routes=[Route("/healthz", _health)], middleware=[Middleware(SafeHeaders)])
    app.state.db, app.state.settings, app.state.demo_account_id = db, settings, demo_account_id
    return app


def _health(request: Request) -> Response:
    try:
        has_users(request.app.state.db)
    except StoreUnavailable:
        return PlainTextResponse("The database cannot be reached.\n", 503)
    return PlainTextResponse("ok\n")
