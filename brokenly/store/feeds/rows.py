"""Reads the products of the copies in use."""

from collections.abc import Iterator

import sqlalchemy as sa

from brokenly.model.feeds import FeedProduct
from brokenly.store.database import Database, run
from brokenly.store.tables.feeds import ROW, Feed

_ROWS_AT_ONCE = 5000
_PRODUCT = [ROW[name] for name in FeedProduct._fields]


def products_of(db: Database, feed: Feed) -> Iterator[FeedProduct]:
    """In the order of their numbers. It ends early if a newer copy takes this one's place meanwhile."""
    for start in range(0, feed.products, _ROWS_AT_ONCE):
        part = sa.and_(ROW.copy_id == feed.copy_id, ROW.number.between(start, start + _ROWS_AT_ONCE - 1))
        with db.read() as session:
            rows = run(session, sa.select(*_PRODUCT).where(part).order_by(ROW.number)).all()
        if not rows:
            return
        yield from map(FeedProduct._make, rows)
