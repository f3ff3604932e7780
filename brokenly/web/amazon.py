"""The forms that connect an account to Amazon's Creators API."""

from starlette.responses import Response

from brokenly.rules.amazon_credentials import Region
from brokenly.service import amazon
from brokenly.web.account import action, saved
from brokenly.web.visit import Visit


def connect(visit: Visit) -> Response:
    typed = map(visit.field, ("credential_id", "secret", "version"))
    amazon.connect(visit.db, visit.settings, visit.account.id, *typed)
    return saved(visit, "amazon", "Saved. The next scan uses it, and says so if Amazon refuses it.")


def disconnect(visit: Visit) -> Response:
    amazon.disconnect(visit.db, visit.account.id, visit.field_choice("region", Region))
    return saved(visit, "amazon", "The credential has been deleted.")


ROUTES = [action("amazon", connect), action("amazon/disconnect", disconnect)]
