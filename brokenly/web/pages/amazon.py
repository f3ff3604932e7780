"""The forms that connect an account to Amazon's Creators API."""

from starlette.responses import Response

from brokenly.rules.amazon.credentials import AmazonRegion
from brokenly.service.actions import amazon
from brokenly.web.framework.page_request import PageRequest
from brokenly.web.pages.account import action, saved


def connect(visit: PageRequest) -> Response:
    typed = map(visit.field, ("credential_id", "secret", "version"))
    return saved(visit, "amazon", amazon.connect(visit.db, visit.settings, visit.account.id, *typed))


def disconnect(visit: PageRequest) -> Response:
    amazon.disconnect(visit.db, visit.account.id, visit.field_choice("region", AmazonRegion))
    return saved(visit, "amazon", "The credential has been deleted.")


ROUTES = [action("amazon", connect), action("amazon/disconnect", disconnect)]
