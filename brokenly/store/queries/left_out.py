"""What a site's pages hold besides the links that are listed."""

from typing import NamedTuple

import sqlalchemy as sa

from brokenly.store.database import Database, run
from brokenly.store.tables.sites import PAGE


class LeftOut(NamedTuple):
    page: str
    things: list[str]


def hiders(db: Database, site_id: int) -> list[LeftOut]:
    """The posts with links that cannot be seen, and what hides them. The most viewed come first."""
    return _lines(db, site_id, PAGE.hidden_by)


def readers_links(db: Database, site_id: int) -> list[LeftOut]:
    """The affiliate links in each post's comments."""
    return _lines(db, site_id, PAGE.readers_links)


def _lines(db: Database, site_id: int, column: sa.ColumnElement[str]) -> list[LeftOut]:
    query = sa.select(PAGE.url, column).where(PAGE.site_id == site_id, column != "")
    with db.read() as session:
        rows = run(session, query.order_by(PAGE.views.desc(), PAGE.url))
        return [LeftOut(page=url, things=lines.split("\n")) for url, lines in rows]
