"""Deletes what was read from YouTube and has not been refreshed."""

from datetime import datetime

import sqlalchemy as sa

from brokenly.store.database import Database, run
from brokenly.store.scanning import link_totals
from brokenly.store.sites import lock_site
from brokenly.store.tables.edits import BATCH, BATCHES
from brokenly.store.tables.jobs import JOB
from brokenly.store.tables.links import LINK, LINKS, PLACEMENT, PLACEMENTS
from brokenly.store.tables.sites import PAGE, PAGES


def expire(db: Database, site_id: int, before: datetime) -> None:
    old_jobs = sa.select(JOB.id).where(JOB.site_id == site_id, JOB.created_at < before)
    stale = (PAGE.site_id == site_id, PAGE.seen_job_id.in_(old_jobs), PAGE.outline.is_not(None))
    previews = (BATCH.site_id == site_id, BATCH.made_at < before)
    with db.read() as session:
        if not session.scalar(sa.select(sa.exists().where(*stale) | sa.exists().where(*previews))):
            return
    with db.write() as session:
        lock_site(session, site_id)
        on_them = PLACEMENT.page_id.in_(sa.select(PAGE.id).where(*stale))
        run(session, PLACEMENTS.update().where(on_them).values(anchor_text=""))
        run(session, PAGES.update().where(*stale).values(title="", views=0, outline=None))
        run(session, LINKS.update().where(LINK.site_id == site_id).values(anchor_texts=""))
        run(session, BATCHES.delete().where(*previews))
        link_totals.recount(session, site_id)
