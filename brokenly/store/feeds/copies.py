"""Writes a copy of a feed in short transactions, so that scans go on beside it."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from itertools import islice
from typing import Any

import sqlalchemy as sa

from brokenly.model.errors import NotFound
from brokenly.model.feeds import FeedProduct
from brokenly.rules.feeds.addresses import keys_of
from brokenly.store.database import Database, run
from brokenly.store.tables.columns import now, url_hash
from brokenly.store.tables.feeds import COPIES, COPY, FEED, FEEDS, KEY, KEYS, ROW, ROWS, FeedCopy

_ROWS_AT_ONCE = 5000
_ABANDONED_AFTER = timedelta(hours=6)
_BUCKET_BITS = 56  # of a hash's 64, which leaves 256 buckets to sort one at a time


def write_copy(db: Database, feed_id: int, products: Iterable[FeedProduct]) -> int:
    """Nothing reads it until `put_in_use`. If `products` raises, nothing is left of it."""
    with db.write() as session:
        session.add(copy := FeedCopy(feed_id=feed_id))
    buckets: dict[int, array[int]] = {bucket: array("q") for bucket in range(-128, 128)}

    def rows() -> Iterator[tuple[Any, ...]]:
        for number, product in enumerate(products):
            for hashed in map(url_hash, keys_of(product)):
                buckets[hashed >> _BUCKET_BITS].extend((hashed, number))
            yield (copy.id, number, *product)

    def keys() -> Iterator[tuple[int, ...]]:
        for pairs in buckets.values():
            # As one number each, since a whole shop can share a key and tuples would take twice the room.
            for both in sorted(pairs[at] << 32 | pairs[at + 1] for at in range(0, len(pairs), 2)):
                yield copy.id, both >> 32, both & 0xFFFFFFFF

    try:
        _insert(db, ROWS, ("copy_id", "number", *FeedProduct._fields), rows())
        _insert(db, KEYS, ("copy_id", "key_hash", "number"), keys())
    except BaseException:
        _delete_copy(db, copy.id)
        raise
    return copy.id


def put_in_use(db: Database, feed_id: int, copy_id: int, **described: Any) -> None:
    with db.write() as session:
        feed = run(session, sa.select(FEED.copy_id).where(FEED.id == feed_id).with_for_update()).first()
        if feed:
            run(session, COPIES.update().where(COPY.id == feed.copy_id).values(feed_id=None))
            run(session, FEEDS.update().where(FEED.id == feed_id).values(copy_id=copy_id, **described))
    if not feed:
        _delete_copy(db, copy_id)
        raise NotFound("The feed was removed while it was being read.")
    delete_unused_copies(db)


def delete_unused_copies(db: Database) -> None:
    """Those replaced, those of removed feeds, and those that a killed process left half written."""
    in_use = sa.select(FEED.id).where(FEED.copy_id == COPY.id).exists()
    unused = sa.or_(COPY.feed_id.is_(None), sa.and_(~in_use, COPY.started_at < now() - _ABANDONED_AFTER))
    with db.read() as session:
        copy_ids = run(session, sa.select(COPY.id).where(unused)).scalars().all()
    for copy_id in copy_ids:
        _delete_copy(db, copy_id)


def _delete_copy(db: Database, copy_id: int) -> None:
    for table, order in ((KEYS, KEY.key_hash), (ROWS, ROW.number)):
        own = table.c.copy_id == copy_id
        part_end = sa.select(order).where(own).order_by(order).offset(10 * _ROWS_AT_ONCE).limit(1)
        while True:
            with db.write() as session:
                last = session.scalar(part_end)
                run(session, table.delete().where(own, sa.true() if last is None else order <= last))
            if last is None:
                break
    with db.write() as session:
        run(session, COPIES.delete().where(COPY.id == copy_id))


def _insert(db: Database, table: sa.Table, columns: Sequence[str], rows: Iterator[tuple[Any, ...]]) -> None:
    """By the driver's own quickest way: binding each value through SQLAlchemy takes several times as long."""
    into = f"{table.name} ({', '.join(columns)})"
    while part := list(islice(rows, _ROWS_AT_ONCE)):
        with db.write() as session:
            connection = session.connection()
            if db.is_postgres:
                cursor: Any = connection.connection.cursor()
                with cursor, cursor.copy(f"COPY {into} FROM STDIN") as copying:
                    for row in part:
                        copying.write_row(row)
            else:
                connection.exec_driver_sql(
                    f"INSERT INTO {into} VALUES ({', '.join('?' * len(columns))})", part
                )
