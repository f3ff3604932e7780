"""Finds a channel by any of its addresses, and deletes what YouTube lets nobody keep."""

from datetime import datetime, timedelta

import sqlalchemy as sa
from sqlmodel import select

from brokenly.model.site_kinds import SiteKind
from brokenly.rules.urls.channel_address import ChannelAddress, NamedBy
from brokenly.store.database import Database, run
from brokenly.store.tables.columns import url_hash
from brokenly.store.tables.sites import PAGE, SITE, Site

KEPT_FOR = timedelta(days=30)  # by YouTube's terms
_IS_CHANNEL = SITE.kind == SiteKind.YOUTUBE


def has_channels(db: Database, account_id: int) -> bool:
    with db.read() as session:
        return bool(session.scalar(sa.select(sa.exists().where(SITE.account_id == account_id, _IS_CHANNEL))))


def known_channel(db: Database, account_id: int, address: ChannelAddress) -> Site | None:
    matches = (SITE.domain == address.domain) | (SITE.url == address.url)
    if address.named_by is NamedBy.ID:
        matches |= SITE.channel_id == address.name
    elif address.named_by is NamedBy.VIDEO:
        matches |= sa.exists().where(PAGE.site_id == SITE.id, PAGE.url_hash == url_hash(address.url))
    query = select(Site).where(SITE.account_id == account_id, matches).order_by(SITE.id)
    with db.read() as session:
        return session.exec(query).first()


def titles_of(db: Database, site_id: int, urls: list[str]) -> dict[str, str]:
    these = (PAGE.site_id == site_id, PAGE.url_hash.in_([url_hash(url) for url in urls]))
    with db.read() as session:
        return dict(run(session, sa.select(PAGE.url, PAGE.title).where(*these)).all())


def delete_stale(db: Database, now: datetime) -> None:
    """Titles, views and descriptions that no scan has refreshed. The owner's links and their history stay."""
    with db.read() as session:
        site_ids = list(session.scalars(sa.select(SITE.id).where(_IS_CHANNEL)))
    for site_id in site_ids:
        from brokenly.store.channel_expiry import expire  # which most starts need not load

        expire(db, site_id, now - KEPT_FOR)
