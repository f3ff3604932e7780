"""A site's page views, by which its problems are ranked."""

from dataclasses import asdict
from datetime import datetime
from typing import Any

import orjson
from pydantic import Field

from brokenly.rules.traffic.columns import NamedColumns
from brokenly.rules.traffic.files import MAX_FILE_BYTES
from brokenly.service.actions import traffic
from brokenly.store.tables.sites import Site
from brokenly.store.traffic import Viewed, summary
from brokenly.web.api.endpoint import Caller, Endpoints
from brokenly.web.api.shapes import Body, Data, Query

endpoints = Endpoints("Traffic")


class TrafficData(Data):
    message: str
    source: str | None
    imported_at: datetime | None
    ga4_property: str | None
    ga4_email: str | None
    rows: int
    matched_rows: int
    other_host_rows: int
    pages: int = Field(description="Crawled so far.")
    matched_pages: int
    views: int = Field(description="Of the matched pages.")
    most_viewed: list[Viewed]
    unmatched: list[Viewed] = Field(description="The most viewed paths that name no crawled page.")


class ColumnChoice(Query):
    page_column: str | None = Field(None, description="A heading, or a number from 1.")
    views_column: str | None = Field(None, description="A heading, or a number from 1.")


class Ga4Connection(Body):
    property_id: str = Field(examples=["312345678"])
    key: dict[str, Any] = Field(description="A service account's JSON key. It is never shown again.")


@endpoints.add("GET", "/sites/{site_id}/traffic")
def get_traffic(caller: Caller, site: Site) -> TrafficData:
    """Read where the views came from, and how many rows match."""
    return _data(traffic.Imported(summary(caller.db, site.id), []))


@endpoints.add("PUT", "/sites/{site_id}/traffic", max_body=MAX_FILE_BYTES)
def import_traffic(caller: Caller, site: Site, query: ColumnChoice, body: bytes) -> TrafficData:
    """Replace the views with those of a CSV file, or of the zip that holds one."""
    return _data(
        traffic.import_file(caller.db, site, body, NamedColumns(query.page_column, query.views_column))
    )


@endpoints.add("DELETE", "/sites/{site_id}/traffic")
def clear_traffic(caller: Caller, site: Site) -> TrafficData:
    """Forget the views, and the key to Google Analytics."""
    traffic.clear(caller.db, site)
    return get_traffic(caller, site)


@endpoints.add("PUT", "/sites/{site_id}/traffic/ga4")
def connect_ga4(caller: Caller, site: Site, body: Ga4Connection) -> TrafficData:
    """Connect Google Analytics 4, and fetch its views."""
    key = orjson.dumps({name: value for name, value in body.key.items() if isinstance(value, str)})
    return _data(traffic.connect_ga4(caller.db, caller.settings, site, body.property_id, key))


@endpoints.add("POST", "/sites/{site_id}/traffic/ga4/refresh")
def refresh_ga4(caller: Caller, site: Site) -> TrafficData:
    """Fetch the views from Google Analytics again."""
    return _data(traffic.refresh_ga4(caller.db, caller.settings, site))


def _data(imported: traffic.Imported) -> TrafficData:
    return TrafficData(message=imported.message, **asdict(imported.summary))
