"""An account's feeds, and their addresses, which are kept encrypted."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

import orjson
import sqlalchemy as sa
from sqlmodel import col, select

from brokenly.model.feeds import FeedAddress
from brokenly.settings import Settings
from brokenly.store.accounts import credentials
from brokenly.store.database import Database, owned_row, run
from brokenly.store.feeds.copies import delete_unused_copies
from brokenly.store.tables.columns import now
from brokenly.store.tables.feeds import FEED, FEEDS, Feed, feed_secret_name


def feeds_of(db: Database, account_id: int) -> list[Feed]:
    with db.read() as session:
        return list(session.exec(select(Feed).where(Feed.account_id == account_id).order_by(col(Feed.id))))


def get_feed(db: Database, account_id: int, feed_id: int) -> Feed:
    with db.read() as session:
        return owned_row(session, Feed, feed_id, "feed", account_id=account_id)


def add_feed(db: Database, feed: Feed) -> Feed:
    with db.write() as session:
        session.add(feed)
    return feed


def update_feed(db: Database, feed_id: int, **values: Any) -> None:
    with db.write() as session:
        run(session, FEEDS.update().where(FEED.id == feed_id).values(values))


def take_turn(db: Database, feed_id: int, untried_since: datetime) -> bool:
    """Of several jobs that want a feed fetched, one gets True."""
    is_due = sa.or_(FEED.tried_at.is_(None), FEED.tried_at < untried_since)
    with db.write() as session:
        return bool(
            run(session, FEEDS.update().where(FEED.id == feed_id, is_due).values(tried_at=now())).rowcount
        )


def remove_feeds(db: Database, account_id: int, feed_ids: Collection[int]) -> None:
    """With their addresses and rows, and the feeds that they list."""
    named = sa.and_(FEED.account_id == account_id, sa.or_(FEED.id.in_(feed_ids), FEED.list_id.in_(feed_ids)))
    with db.write() as session:
        removed = run(session, FEEDS.delete().where(named).returning(FEED.id)).scalars().all()
    for feed_id in removed:
        credentials.forget_secret(db, account_id, feed_secret_name(feed_id))
    delete_unused_copies(db)


def save_address(db: Database, settings: Settings, feed: Feed, address: FeedAddress) -> None:
    secret = orjson.dumps(address._asdict()).decode()
    credentials.save_secret(db, settings, feed.account_id, feed_secret_name(feed.id), secret)


def address_of(db: Database, settings: Settings, feed: Feed) -> FeedAddress | None:
    secret = credentials.read_secret(db, settings, feed.account_id, feed_secret_name(feed.id))
    return FeedAddress(**orjson.loads(secret)) if secret else None
