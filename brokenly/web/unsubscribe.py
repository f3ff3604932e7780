"""Leaving a site's mail. A GET only asks, since mail scanners open every link."""

from starlette.responses import Response

from brokenly.store import listeners
from brokenly.web.routing import get, post
from brokenly.web.visit import Visit


def ask(visit: Visit) -> Response:
    recipient, site = listeners.subscription(visit.db, visit.part("token"))
    return visit.render("unsubscribe.html", recipient=recipient, site=site, done=False)


def unsubscribe(visit: Visit) -> Response:
    recipient, site = listeners.subscription(visit.db, visit.part("token"))
    listeners.unsubscribe(visit.db, visit.part("token"))
    return visit.render("unsubscribe.html", recipient=recipient, site=site, done=True)


ROUTES = [
    get("/unsubscribe/{token}", ask, public=True),
    # A mail program's one-click request has no cookie. The token in the path is its proof.
    post("/unsubscribe/{token}", unsubscribe, public=True, csrf=False),
]
