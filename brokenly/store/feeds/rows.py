"""Reads the products of the copies in use."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

import sqlalchemy as sa

from brokenly.model.feeds import FeedMatch, FeedProduct
from brokenly.rules.urls.page_kinds import shop_of
from brokenly.store.database import Database, run
from brokenly.store.tables.columns import url_hash
from brokenly.store.tables.feeds import FEED, FEEDS, KEY, KEYS, ROW, ROWS, Feed

_ROWS_AT_ONCE = 5000
_MOST_FOR_A_KEY = 2500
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


def rows_with(db: Database, account_id: int, keys: Iterable[str]) -> list[FeedMatch]:
    """The rows under any of these keys, of any age. A key that thousands share names no product."""
    numbered = sa.and_(ROW.copy_id == KEY.copy_id, ROW.number == KEY.number)
    in_use = sa.select(FEED.copy_id).where(FEED.account_id == account_id)
    query = sa.select(ROW.copy_id, ROW.number, *_PRODUCT).select_from(KEYS.join(ROWS, numbered))
    query = query.where(KEY.copy_id.in_(in_use)).limit(_MOST_FOR_A_KEY + 1)
    found: dict[tuple[int, int], FeedProduct] = {}
    with db.snapshot() as session:
        for key in set(keys):
            rows = run(session, query.where(KEY.key_hash == url_hash(key))).all()
            if len(rows) <= _MOST_FOR_A_KEY:
                found |= {(row.copy_id, row.number): FeedProduct._make(row[2:]) for row in rows}
        if not found:
            return []
        holding = FEEDS.select().where(FEED.copy_id.in_({copy_id for copy_id, _ in found}))
        feeds = {feed.copy_id: feed for feed in run(session, holding)}
    return [_match(feeds[copy_id], product) for (copy_id, _), product in sorted(found.items())]


def _match(feed: Feed, product: FeedProduct) -> FeedMatch:
    """In a feed of several shops, one may have stopped sending."""
    assert feed.dated_at
    written = feed.written.get(shop_of(product.url))
    dated_at = min(feed.dated_at, datetime.fromtimestamp(written, UTC)) if written else feed.dated_at
    return FeedMatch(product if feed.with_stock else product._replace(in_stock=None), feed.name, dated_at)
