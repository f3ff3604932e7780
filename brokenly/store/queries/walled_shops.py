"""The shops that keep turning the checker away, for which a feed is the way round."""

from collections import Counter
from typing import NamedTuple

import sqlalchemy as sa

from brokenly.model.trace import Failure
from brokenly.model.verdict import Status
from brokenly.rules.affiliate.networks import network_at
from brokenly.rules.amazon.urls import is_amazon_host
from brokenly.rules.feeds.dates import is_fresh
from brokenly.rules.urls.page_kinds import shop_of
from brokenly.store.database import Database, run
from brokenly.store.feeds.feeds import feeds_of
from brokenly.store.scanning.link_totals import current
from brokenly.store.tables.columns import now
from brokenly.store.tables.links import LINK, LINKS_WITH_TARGETS
from brokenly.store.tables.sites import Site
from brokenly.store.tables.targets import CHECK, TARGET

_UNREAD = [status for status in Status if not status.is_conclusive]
_BACKED_OFF = (Failure.BACKED_OFF, "rate_limited")


class WalledShop(NamedTuple):
    shop: str
    links: int
    feed: str | None  # the name of its feed, if it has one
    feed_tells_stock: bool


def walled_shops(db: Database, site: Site) -> list[WalledShop]:
    """Most links first. Each has refused more than once, and no fewer links than it let through."""
    live = sa.and_(*current(site.id))
    refusals = sa.select(sa.func.count()).where(CHECK.target_id == TARGET.id, CHECK.status == Status.BLOCKED)
    unread = sa.select(LINK.shop, TARGET.id, TARGET.final_url, refusals.scalar_subquery().label("refusals"))
    unread = unread.select_from(LINKS_WITH_TARGETS).where(
        live,
        LINK.status.in_(_UNREAD),
        LINK.tier.in_({status.tier for status in _UNREAD}),  # which spares SQLite most of an index
        sa.or_(TARGET.status == Status.BLOCKED, TARGET.reason.in_(_BACKED_OFF)),
        sa.or_(LINK.network.is_(None), LINK.network != "amazon"),
    )
    by_age = sorted(
        (feed for feed in feeds_of(db, site.account_id) if feed.dated_at), key=lambda f: f.dated_at or now()
    )
    feed_of = {shop: feed for feed in by_age for shop in feed.shops}
    own_shop = shop_of(site.home or "")
    links: Counter[str] = Counter()
    refused: dict[str, dict[int, int]] = {}
    with db.read() as session:
        for shop, target_id, final_url, times in run(session, unread).all():
            shop = shop or shop_of(final_url or "")
            # A wall at the network or on the site itself is not the shop's. Amazon has its API.
            if shop and shop != own_shop and not network_at(final_url or "") and not is_amazon_host(shop):
                links[shop] += 1
                refused.setdefault(shop, {})[target_id] = times
        if not (shops := [shop for shop, _ in links.most_common(200) if sum(refused[shop].values()) > 1]):
            return []
        by_feed = sa.exists().where(TARGET.id == LINK.target_id, TARGET.reason.like("feed%"))
        was_read = sa.and_(LINK.status.not_in(_UNREAD), ~(LINK.shop.in_(feed_of.keys() & shops) & by_feed))
        read = sa.select(LINK.shop, sa.func.count()).where(live, LINK.shop.in_(shops), was_read)
        let_through = dict(run(session, read.group_by(LINK.shop)).all())
    return [
        WalledShop(
            shop,
            links[shop],
            feed=feed.name if (feed := feed_of.get(shop)) else None,
            feed_tells_stock=bool(feed and feed.with_stock and is_fresh(feed.dated_at, now())),
        )
        for shop in shops
        if links[shop] >= let_through.get(shop, 0)
    ]
