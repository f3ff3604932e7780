"""An account's feeds."""

from sqlmodel import col, select

from brokenly.store.database import Database
from brokenly.store.tables.feeds import Feed


def feeds_of(db: Database, account_id: int) -> list[Feed]:
    with db.read() as session:
        return list(session.exec(select(Feed).where(Feed.account_id == account_id).order_by(col(Feed.id))))


def add_feed(db: Database, feed: Feed) -> Feed:
    with db.write() as session:
        session.add(feed)
    return feed
