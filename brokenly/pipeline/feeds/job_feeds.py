"""An account's feeds as one job uses them: each is fetched when a verdict first depends on it."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta

from brokenly.model.errors import BrokenlyError
from brokenly.model.feeds import FeedKind
from brokenly.model.findings import CheckResult
from brokenly.model.notices import NoticeCode, Notices
from brokenly.model.trace import Trace
from brokenly.model.verdict import problems_in
from brokenly.pipeline.feeds.loading import fetch_feed
from brokenly.rules.affiliate.classifier import Classifier
from brokenly.rules.feeds.dates import FRESH_FOR, is_fresh
from brokenly.rules.feeds.verdict import Sought, sought_for, with_feed
from brokenly.rules.landing.offers import identity_from
from brokenly.rules.urls.page_kinds import shop_of
from brokenly.settings import Settings
from brokenly.store.database import Database, StoreUnavailable
from brokenly.store.feeds import feeds, rows
from brokenly.store.queries import link_lists
from brokenly.store.tables.columns import now
from brokenly.store.tables.feeds import Feed

FETCH_EVERY = timedelta(hours=23)  # so that a daily scan that starts a little early still gets today's
logger = logging.getLogger(__name__)


class JobFeeds:
    def __init__(self, db: Database, settings: Settings, known: list[Feed], notices: Notices) -> None:
        self._db, self._settings, self._known, self._notices = db, settings, known, notices
        self._account_id = known[0].account_id
        self._asked: set[int] = set()
        self._fetching = asyncio.Lock()  # one at a time bounds memory

    async def consult(self, result: CheckResult, trace: Trace, classifier: Classifier) -> CheckResult:
        sought = result.verdict and sought_for(result.verdict, trace, classifier)
        if not (result.verdict and sought):
            return result
        may_hold = _may_hold(sought)
        await self._refresh(may_hold)
        if not (holding := [feed for feed in self._known if feed.dated_at and may_hold(feed)]):
            return result
        candidates = await asyncio.to_thread(rows.rows_with, self._db, self._account_id, sought.keys)
        verdict, used = with_feed(result.verdict, sought, candidates, now())
        if not used:
            self._note_if_all_stale([feed for feed in holding if feed.shops or candidates])
            return result
        product = used[0].product
        identity = identity_from(gtin=product.gtin, brand=product.brand, sku=product.sku, mpn=product.mpn)
        return replace(
            result,
            verdict=verdict,
            product=result.product or product.title,
            identity=result.identity or (identity if len(used) == 1 else None),
            deferred=False,
        )

    async def refresh_for_suggestions(self, site_id: int) -> None:
        """Any feed may hold a problem's replacement, so none is left to grow stale while there is one."""
        if problems_in(await asyncio.to_thread(link_lists.counts, self._db, site_id)):
            soon_stale = now() - FRESH_FOR + timedelta(days=1)
            await self._refresh(lambda feed: not feed.fetched_at or feed.fetched_at < soon_stale)

    async def _refresh(self, is_wanted: Callable[[Feed], bool]) -> None:
        def waiting() -> Feed | None:
            unasked = (f for f in self._known if f.id not in self._asked and f.kind is not FeedKind.FILE)
            return next(filter(is_wanted, unasked), None)

        if not waiting():
            return
        async with self._fetching:
            while feed := waiting():
                # Its list goes first, having its date and its current address.
                feed = next(
                    (f for f in self._known if f.id == feed.list_id and f.id not in self._asked), feed
                )
                await self._fetch_if_due(feed)
                self._known = await asyncio.to_thread(feeds.feeds_of, self._db, self._account_id)
                self._asked.add(feed.id)

    async def _fetch_if_due(self, feed: Feed) -> None:
        db, error = self._db, feed.error
        is_a_file = feed.kind is FeedKind.LIST and not feed.fetched_at
        if not is_a_file and await asyncio.to_thread(feeds.take_turn, db, feed.id, now() - FETCH_EVERY):
            try:
                await fetch_feed(db, self._settings, feed)
                return
            except asyncio.CancelledError:
                await asyncio.to_thread(feeds.update_feed, db, feed.id, tried_at=feed.tried_at)
                raise
            except StoreUnavailable:
                raise
            except BrokenlyError as raised:
                error = str(raised)
            except Exception as raised:  # its text might quote the address
                error = f"A fault in Brokenly: {type(raised).__name__}."
                logger.error("a feed could not be read", extra={"feed": feed.id, "fault": error})
        if error:
            kept = f" The copy of {feed.dated_at:%Y-%m-%d} is kept." if feed.dated_at else ""
            self._notices.add(NoticeCode.FEED_STALE, f"The feed “{feed.name}” was not renewed. {error}{kept}")

    def _note_if_all_stale(self, holding: list[Feed]) -> None:
        if any(is_fresh(feed.dated_at, now()) for feed in holding):
            return
        for feed in holding:
            advice = "Add a newer file." if feed.kind is FeedKind.FILE else "No newer one has come."
            message = f"The feed “{feed.name}” of {feed.dated_at:%Y-%m-%d} is too old to tell stock. {advice}"
            self._notices.add(NoticeCode.FEED_STALE, message)


def _may_hold(sought: Sought) -> Callable[[Feed], bool]:
    shops, network = set(map(shop_of, sought.pages)), sought.product_id.partition("|")[0]

    def may_hold(feed: Feed) -> bool:
        if not feed.copy_id:
            return feed.kind is FeedKind.ADDRESS  # what it holds is not known yet
        if shops and feed.shops:
            return not shops.isdisjoint(feed.shops)
        return bool(network) and feed.format.startswith(network)

    return may_hold
