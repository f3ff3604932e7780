"""The forms that save an account's YouTube key."""

from starlette.responses import Response

from brokenly.service.actions import youtube
from brokenly.web.framework.page_request import PageRequest
from brokenly.web.pages.account import action, saved


def connect(visit: PageRequest) -> Response:
    youtube.connect(visit.db, visit.settings, visit.account.id, visit.field("key"))
    return saved(visit, "youtube", "Saved. The next scan uses it, and says so if YouTube refuses it.")


def disconnect(visit: PageRequest) -> Response:
    youtube.disconnect(visit.db, visit.account.id)
    return saved(visit, "youtube", "The key has been deleted.")


ROUTES = [action("youtube", connect), action("youtube/disconnect", disconnect)]
