"""Adds, describes and removes an account's product feeds. An address goes in, and never comes out."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import IO, NamedTuple

from brokenly.model.errors import BrokenlyError, Conflict, InvalidInput
from brokenly.model.feeds import FeedAddress, FeedKind
from brokenly.pipeline.feeds.loading import Loader, fetch_feed
from brokenly.report.wording import counted, printable
from brokenly.rules.feeds.dates import is_fresh
from brokenly.rules.naming import first_few
from brokenly.rules.urls import urls
from brokenly.rules.urls.parameters import with_plain_ampersands
from brokenly.settings import Settings
from brokenly.store.accounts.credentials import SecretUnreadable
from brokenly.store.database import Database, StoreUnavailable
from brokenly.store.feeds import feeds
from brokenly.store.tables.columns import now
from brokenly.store.tables.feeds import Feed


class FeedSummary(NamedTuple):
    id: int
    name: str
    kind: FeedKind
    list_id: int | None
    can_remove: bool
    format: str | None
    shops: list[str]
    products: int
    with_stock: int
    skipped: int
    dated_at: datetime | None
    fetched_at: datetime | None
    fresh: bool
    error: str | None
    message: str


def list_feeds(db: Database, account_id: int) -> list[FeedSummary]:
    known = feeds.feeds_of(db, account_id)
    kept, listed = _kept_by_a_list(known), Counter(feed.list_id for feed in known)
    return [
        FeedSummary(
            id=feed.id,
            name=feed.name,
            kind=feed.kind,
            list_id=feed.list_id,
            can_remove=feed.id not in kept,
            format=feed.format or None,
            shops=feed.shops,
            products=feed.products,
            with_stock=feed.with_stock,
            skipped=feed.skipped,
            dated_at=feed.dated_at,
            fetched_at=feed.fetched_at,
            fresh=is_fresh(feed.dated_at, now()),
            error=feed.error or None,
            message=_described(feed, listed[feed.id]),
        )
        for feed in known
    ]


def summary_of(db: Database, feed: Feed) -> FeedSummary:
    feed = feeds.get_feed(db, feed.account_id, feed.id)
    return next(summary for summary in list_feeds(db, feed.account_id) if summary.id == feed.id)


def add_address(
    db: Database, settings: Settings, account_id: int, typed: str, by_operator: bool = False
) -> Feed:
    """It is kept only if it gives a feed. One that is known already is fetched again."""
    url = _web_address(typed)
    address = FeedAddress(url, urls.origin_of(url) if by_operator else "")
    for feed in feeds.feeds_of(db, account_id):
        with suppress(SecretUnreadable):
            if (known := feeds.address_of(db, settings, feed)) and known.url == url:
                if by_operator:
                    feeds.save_address(db, settings, feed, address)
                asyncio.run(fetch_feed(db, settings, feed))
                return feed
    new = Feed(account_id=account_id, kind=FeedKind.ADDRESS, name=urls.bare_host(url), tried_at=now())
    with _on_trial(db, new) as feed:
        feeds.save_address(db, settings, feed, address)
        asyncio.run(fetch_feed(db, settings, feed))
    return feed


def add_file(
    db: Database,
    settings: Settings,
    account_id: int,
    name: str,
    file: IO[bytes],
    modified_at: datetime | None = None,
) -> Feed:
    """It replaces a file of the same name and shop. Networks give every shop's file the same name."""
    name = printable(name).strip()[:100] or "Uploaded feed"
    with _on_trial(db, Feed(account_id=account_id, kind=FeedKind.FILE, name=name)) as feed:
        Loader(db, settings, feed).take_file(file, modified_at)
    feed = feeds.get_feed(db, account_id, feed.id)

    def is_replaced(old: Feed) -> bool:
        is_alike = (old.kind, old.name, old.format) == (feed.kind, feed.name, feed.format)
        same_shop = not set(feed.shops).isdisjoint(old.shops) or (
            feed.kind is FeedKind.LIST and not old.fetched_at
        )
        return old.id != feed.id and is_alike and same_shop

    feeds.remove_feeds(db, account_id, [old.id for old in feeds.feeds_of(db, account_id) if is_replaced(old)])
    return feed


def fetch_listed(db: Database, settings: Settings, listing: Feed) -> Iterator[Feed]:
    """Fetches the list's new feeds, and gives each as it is done. One that fails keeps its error."""
    for feed in feeds.feeds_of(db, listing.account_id):
        if feed.list_id == listing.id and not feed.copy_id:
            try:
                asyncio.run(fetch_feed(db, settings, feed))
            except StoreUnavailable:
                raise
            except BrokenlyError:
                pass
            yield feed


def remove(db: Database, feed: Feed) -> None:
    if feed.id in _kept_by_a_list(feeds.feeds_of(db, feed.account_id)):
        raise Conflict(
            f"“{feed.name}” comes from Awin's list (feed {feed.list_id}), which would bring it back. "
            "Remove the list, and add the feeds that you want one by one."
        )
    feeds.remove_feeds(db, feed.account_id, [feed.id])


def _kept_by_a_list(known: Sequence[Feed]) -> set[int]:
    """A list that is fetched would bring its feeds back. One that was uploaded is never read again."""
    fetched = {feed.id for feed in known if feed.fetched_at}
    return {feed.id for feed in known if feed.list_id in fetched}


@contextmanager
def _on_trial(db: Database, new: Feed) -> Iterator[Feed]:
    feed = feeds.add_feed(db, new)
    try:
        yield feed
    except BaseException:
        feeds.remove_feeds(db, feed.account_id, [feed.id])
        raise


def _web_address(typed: str) -> str:
    typed = with_plain_ampersands(typed.strip().strip("\"'<>"))
    if typed.lower().startswith(("ftp:", "sftp:", "ftps:")):
        raise InvalidInput("Feeds are not fetched by FTP. Download the file, and add that.", "url")
    if not (url := urls.is_web(typed) and urls.requestable(typed)):
        raise InvalidInput("Give the feed's whole address, starting with https://.", "url")
    return url


def _described(feed: Feed, listed: int) -> str:
    if feed.kind is FeedKind.LIST:
        return f"{counted(listed, 'feed')} of shops that you have joined."
    if not feed.dated_at:
        return (
            "Not read yet."
            if feed.error or feed.kind is FeedKind.FILE
            else "The next scan that needs it fetches it."
        )
    shops = f" of {first_few(feed.shops, 3)}" if feed.shops else ""
    sentences = [f"{counted(feed.products, 'product')}{shops}, dated {feed.dated_at:%Y-%m-%d}."]
    if not feed.with_stock:
        sentences.append("It does not tell stock, so it serves only for suggestions.")
    elif not is_fresh(feed.dated_at, now()):
        sentences.append("It is over seven days old, so it does not tell stock.")
    elif feed.with_stock < feed.products:
        sentences.append(f"It tells the stock of {feed.with_stock:,}.")
    if feed.skipped:
        sentences.append(f"Left out: {counted(feed.skipped, 'row')} with no address or too many columns.")
    return " ".join(sentences)
