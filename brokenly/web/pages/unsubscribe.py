"""Leaving a site's mail. A GET only asks, since mail scanners open every link."""

from starlette.responses import Response

from brokenly.service.addresses import unsubscribe_path
from brokenly.store.notifications import subscribers
from brokenly.web.framework.page_request import PageRequest
from brokenly.web.framework.routing import get, post


def ask(visit: PageRequest) -> Response:
    recipient, site = subscribers.subscription(visit.db, visit.part("token"))
    return visit.render("unsubscribe.html", recipient=recipient, site=site, done=False)


def unsubscribe(visit: PageRequest) -> Response:
    recipient, site = subscribers.subscription(visit.db, visit.part("token"))
    subscribers.unsubscribe(visit.db, visit.part("token"))
    return visit.render("unsubscribe.html", recipient=recipient, site=site, done=True)


ROUTES = [
    get(unsubscribe_path("{token}"), ask, public=True),
    # A mail program's one-click request has no cookie. The token in the path is its proof.
    post(unsubscribe_path("{token}"), unsubscribe, public=True, csrf=False),
]
