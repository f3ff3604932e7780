"""Finds a channel by any of its addresses, and deletes what YouTube lets nobody keep."""

from datetime import datetime, timedelta

import sqlalchemy as sa
from sqlmodel import select

from brokenly.model.site_kinds import SiteKind
from brokenly.rules.urls.channel_address import ChannelAddress, NamedBy
from brokenly.store.database import Database, run
from brokenly.store.scanning import link_totals
from brokenly.store.sites import lock_site
from brokenly.store.tables.columns import url_hash
from brokenly.store.tables.edits import BATCH, BATCHES
from brokenly.store.tables.jobs import JOB
from brokenly.store.tables.links import LINK, LINKS, PLACEMENT, PLACEMENTS
from brokenly.store.tables.sites import PAGE, PAGES, SITE, Site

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
        old_jobs = sa.select(JOB.id).where(JOB.site_id == site_id, JOB.created_at < now - KEPT_FOR)
        stale = (PAGE.site_id == site_id, PAGE.seen_job_id.in_(old_jobs), PAGE.outline.is_not(None))
        previews = (BATCH.site_id == site_id, BATCH.made_at < now - KEPT_FOR)
        with db.read() as session:
            if not session.scalar(sa.select(sa.exists().where(*stale) | sa.exists().where(*previews))):
                continue
        with db.write() as session:
            lock_site(session, site_id)
            on_them = PLACEMENT.page_id.in_(sa.select(PAGE.id).where(*stale))
            run(session, PLACEMENTS.update().where(on_them).values(anchor_text=""))
            run(session, PAGES.update().where(*stale).values(title="", views=0, outline=None))
            run(session, LINKS.update().where(LINK.site_id == site_id).values(anchor_texts=""))
            run(session, BATCHES.delete().where(*previews))
            link_totals.recount(session, site_id)
