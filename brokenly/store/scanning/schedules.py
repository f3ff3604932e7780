"""Fires schedules. The schedule is a column, so any number of processes may look at it."""

from collections.abc import Callable
from datetime import datetime

from sqlmodel import col, select

from brokenly.store.database import Database
from brokenly.store.scanning.jobs import advance_schedule, create_job_in, is_full_scan
from brokenly.store.tables.jobs import Job
from brokenly.store.tables.sites import Site


def fire_due(db: Database, now: datetime, job_for: Callable[[Site], Job]) -> int:
    """Creates a job for each site whose time has come, however many slots it missed, and counts them."""
    is_due = col(Site.next_scan_at) <= now
    with db.read() as session:
        due = list(session.exec(select(Site.id).where(is_due).order_by(col(Site.next_scan_at))))
    fired = 0
    for site_id in due:
        with db.write() as session:
            # Asked again under the lock: another process may have advanced it.
            site = session.exec(
                select(Site).where(Site.id == site_id, is_due).with_for_update(key_share=True)
            ).first()
            if site and site.interval:
                job, is_new = create_job_in(session, job_for(site), by_operator=True)
                if is_new or is_full_scan(job, site):  # or else it stays due until that scan ends
                    advance_schedule(site, now)
                fired += is_new
    return fired
