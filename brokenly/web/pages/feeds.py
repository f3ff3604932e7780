"""The forms that add and remove an account's product feeds."""

from starlette.responses import Response

from brokenly.rules.feeds.unpacking import MAX_UPLOAD_BYTES
from brokenly.service.actions import feeds
from brokenly.store.feeds.feeds import get_feed
from brokenly.store.tables.feeds import Feed
from brokenly.web.framework.page_request import PageRequest
from brokenly.web.framework.routing import LARGEST_FORM, post
from brokenly.web.pages.account import account_page, action, saved


def add(visit: PageRequest) -> Response:
    return _added(visit, feeds.add_address(visit.db, visit.settings, visit.account.id, visit.field("url")))


def upload(visit: PageRequest) -> Response:
    sent = visit.upload("file")
    return _added(
        visit, feeds.add_file(visit.db, visit.settings, visit.account.id, sent.filename or "", sent.file)
    )


def remove(visit: PageRequest) -> Response:
    feeds.remove(visit.db, get_feed(visit.db, visit.account.id, visit.number("feed")))
    return saved(visit, "feeds", "The feed has been removed.")


def _added(visit: PageRequest, feed: Feed) -> Response:
    return saved(visit, "feeds", f"Added {feeds.summary_of(visit.db, feed).message}")


ROUTES = [
    action("feeds", add),
    post("/account/feeds/upload", upload, again=account_page, largest=MAX_UPLOAD_BYTES + LARGEST_FORM),
    action("feeds/{feed}/remove", remove),
]
