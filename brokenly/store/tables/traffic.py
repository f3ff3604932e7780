"""A site's page views, kept apart from its pages so that they also count for pages found later."""

from datetime import datetime

from sqlmodel import Field

from brokenly.store.tables.columns import BIG, Stored, owner, stamp, table_of, text


class Traffic(Stored, table=True):
    """Where the views came from."""

    site_id: int = owner("site", index=False, primary_key=True)
    source: str = text()
    rows: int
    imported_at: datetime = stamp()
    ga4_property: str | None = None
    ga4_email: str | None = text(default=None)


class PathViews(Stored, table=True):
    site_id: int = owner("site", index=False, primary_key=True)
    path_hash: int = Field(sa_type=BIG, primary_key=True)
    path: str = text()  # as rules.traffic.paths spells it
    views: int = Field(sa_type=BIG)
    rows: int


TRAFFIC_ROWS, PATHS = table_of(Traffic), table_of(PathViews)
TRAFFIC, PATH = TRAFFIC_ROWS.c, PATHS.c
