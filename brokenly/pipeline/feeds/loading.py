"""Takes in a feed's file or download. Whatever goes wrong, the last good copy stays."""

import asyncio
import hashlib
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from tempfile import TemporaryFile
from typing import IO, Any

from brokenly.model.errors import BrokenlyError, Conflict
from brokenly.model.feeds import FeedAddress, FeedKind, FeedProduct, ListedFeed
from brokenly.pipeline.feeds.download import Validators, download
from brokenly.rules.feeds.dates import feed_date, moment_in
from brokenly.rules.feeds.products import FeedReader, feeds_listed_in
from brokenly.settings import Settings
from brokenly.store.accounts.credentials import SecretUnreadable
from brokenly.store.database import Database, StoreUnavailable
from brokenly.store.feeds import copies, feeds
from brokenly.store.tables.columns import now
from brokenly.store.tables.feeds import Feed


class _Stopped(Exception):
    """The job that wanted the feed has ended."""


async def fetch_feed(db: Database, settings: Settings, feed: Feed) -> None:
    """What it raises is also noted on the feed."""
    stop = threading.Event()
    try:
        address = await asyncio.to_thread(_address_of, db, settings, feed)
        with TemporaryFile() as file:
            validators = await download(settings, address, Validators(feed.etag, feed.last_modified), file)
            loader = Loader(db, settings, feed, address.typed, stop)
            await asyncio.to_thread(loader.take_download, file, validators)
    except StoreUnavailable:
        raise
    except BrokenlyError as error:
        await asyncio.to_thread(feeds.update_feed, db, feed.id, error=str(error), tried_at=now())
        raise
    finally:
        stop.set()


def _address_of(db: Database, settings: Settings, feed: Feed) -> FeedAddress:
    with suppress(SecretUnreadable):
        if address := feeds.address_of(db, settings, feed):
            return address
    raise Conflict(
        "The feed's address cannot be decrypted, as the secret key is missing or has changed. "
        "Put the old key back, or remove the feed and add it again."
    )


class Loader:
    def __init__(
        self,
        db: Database,
        settings: Settings,
        feed: Feed,
        typed: str = "",
        stop: threading.Event | None = None,
    ) -> None:
        self._db, self._settings, self._feed = db, settings, feed
        self._typed, self._stop = typed, stop or threading.Event()

    def take_file(self, file: IO[bytes], modified_at: datetime | None, **noted: Any) -> None:
        feed = self._feed
        if not (feed.copy_id or feed.list_id) and (listed := feeds_listed_in(file)):
            self._take_list(listed)
            feeds.update_feed(self._db, feed.id, kind=FeedKind.LIST, name="Awin's list of feeds", **noted)
        elif feed.kind is FeedKind.LIST:
            raise Conflict("The address no longer gives a list of feeds. Copy it from Awin again.")
        else:
            self._take_products(FeedReader(file), modified_at, noted)

    def take_download(self, file: IO[bytes], validators: Validators | None) -> None:
        """With no validators, the server has said that nothing changed."""
        feed = self._feed
        noted: dict[str, Any] = {"error": "", "tried_at": now(), "fetched_at": now()}
        modified_at = moment_in(validators.last_modified if validators else feed.last_modified)
        if validators is not None:
            file.seek(0)
            noted |= validators._asdict() | {"digest": hashlib.file_digest(file, "sha256").hexdigest()}  # type: ignore[call-overload]
            if noted["digest"] != feed.digest:
                self.take_file(file, modified_at, **noted)
                return
        if feed.dated_at:
            written = datetime.fromtimestamp(max(feed.written.values()), UTC) if feed.written else None
            noted["dated_at"] = feed_date([written, modified_at, feed.listed_at], feed.dated_at, now())
        feeds.update_feed(self._db, feed.id, **noted)

    def _take_products(self, reader: FeedReader, modified_at: datetime | None, noted: dict[str, Any]) -> None:
        feed = self._feed

        def products() -> Iterator[FeedProduct]:
            for product in reader:
                if self._stop.is_set():
                    raise _Stopped
                yield product

        copy_id = copies.write_copy(self._db, feed.id, products())
        written = max(reader.written.values(), default=None)
        is_named = feed.kind is FeedKind.FILE or feed.list_id
        copies.put_in_use(
            self._db,
            feed.id,
            copy_id,
            name=feed.name if is_named else reader.name or feed.name,
            format=reader.format,
            products=reader.products,
            with_stock=reader.with_stock,
            skipped=reader.skipped,
            shops=reader.shops,
            written={shop: moment.timestamp() for shop, moment in reader.written.items()},
            dated_at=feed_date([written, modified_at, feed.listed_at], now(), now()),
            **noted,
        )

    def _take_list(self, listed: Sequence[ListedFeed]) -> None:
        """Its feeds are only noted here. Those of shops that have left it are removed."""
        db, account_id = self._db, self._feed.account_id
        known = {
            feed.listed_as: feed for feed in feeds.feeds_of(db, account_id) if feed.list_id == self._feed.id
        }
        for entry in listed:
            new = Feed(account_id=account_id, kind=FeedKind.ADDRESS, name=entry.name)
            new.list_id, new.listed_as = self._feed.id, entry.id
            feed = known.pop(entry.id, None) or feeds.add_feed(db, new)
            feeds.save_address(db, self._settings, feed, FeedAddress(entry.url, self._typed))
            feeds.update_feed(db, feed.id, name=entry.name, listed_at=entry.imported_at)
        feeds.remove_feeds(db, account_id, [feed.id for feed in known.values()])
