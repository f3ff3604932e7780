"""The traffic section of a site's settings."""

from starlette.responses import Response

from brokenly.rules.traffic.columns import NamedColumns
from brokenly.rules.traffic.files import MAX_FILE_BYTES
from brokenly.service.actions import traffic
from brokenly.store.tables.sites import Site
from brokenly.web.framework.page_request import PageRequest
from brokenly.web.framework.routing import LARGEST_FORM, on_site, post
from brokenly.web.pages.site_settings import action, saved, settings_page


def upload(visit: PageRequest, site: Site) -> Response:
    wanted = NamedColumns(visit.field("page_column").strip(), visit.field("views_column").strip())
    return saved(visit, "traffic", traffic.import_file(visit.db, site, visit.file("file"), wanted).message)


def connect(visit: PageRequest, site: Site) -> Response:
    typed, key = visit.field("property_id"), visit.file("key")
    return saved(visit, "traffic", traffic.connect_ga4(visit.db, visit.settings, site, typed, key).message)


def refresh(visit: PageRequest, site: Site) -> Response:
    return saved(visit, "traffic", traffic.refresh_ga4(visit.db, visit.settings, site).message)


def clear(visit: PageRequest, site: Site) -> Response:
    traffic.clear(visit.db, site)
    return saved(visit, "traffic", "The page views have been removed.")


ROUTES = [
    post(
        "/sites/{site}/settings/traffic",
        on_site(upload),
        again=on_site(settings_page),
        largest=MAX_FILE_BYTES + LARGEST_FORM,
    ),
    action("traffic/ga4", connect),
    action("traffic/ga4/refresh", refresh),
    action("traffic/clear", clear),
]
