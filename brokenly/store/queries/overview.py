"""What the web shows of sites' latest scans and requests, in few queries however many sites there are."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import sqlalchemy as sa
from sqlmodel import col, select

from brokenly.model.jobs import ACTIVE, JobKind, JobStatus
from brokenly.model.verdict import UNVERIFIED
from brokenly.store.database import Database, run
from brokenly.store.tables.columns import now
from brokenly.store.tables.jobs import JOB, Job
from brokenly.store.tables.sites import SITE, SITES, SNAPSHOT, SNAPSHOTS

_LONG_AGO = sa.literal(datetime(2000, 1, 1, tzinfo=UTC), SNAPSHOT.at.type)
_JUST_NOW = timedelta(minutes=10)


class Counted(NamedTuple):
    at: datetime
    counts: dict[str, int]


def unverified_in(counts: dict[str, int]) -> int:
    """Of links counted by status."""
    return sum(counts.get(status, 0) for status in UNVERIFIED)


def latest_counts(db: Database, site_ids: Sequence[int], most: int) -> dict[int, list[Counted]]:
    """Each site's last few snapshots, oldest first."""
    own = SNAPSHOTS.alias().c
    newest = sa.select(own.at).where(own.site_id == SITE.id).order_by(own.at.desc()).correlate(SITES)
    since = sa.func.coalesce(newest.offset(most - 1).limit(1).scalar_subquery(), _LONG_AGO)
    query = sa.select(SNAPSHOT.site_id, SNAPSHOT.at, SNAPSHOT.counts).select_from(
        SITES.join(SNAPSHOTS, (SNAPSHOT.site_id == SITE.id) & (SNAPSHOT.at >= since))
    )
    found: dict[int, list[Counted]] = {site_id: [] for site_id in site_ids}
    with db.read() as session:
        for site_id, at, counts in run(session, query.where(SITE.id.in_(site_ids)).order_by(SNAPSHOT.at)):
            found[site_id].append(Counted(at, counts))
    return {site_id: counted[-most:] for site_id, counted in found.items()}


def last_scans(db: Database, site_ids: Sequence[int], ended: bool = False) -> dict[int, Job]:
    newest = sa.select(JOB.id).where(JOB.site_id == SITE.id, JOB.kind == JobKind.SCAN).order_by(JOB.id.desc())
    if ended:
        newest = newest.where(JOB.status.not_in(ACTIVE))
    ids = sa.select(newest.limit(1).scalar_subquery()).where(SITE.id.in_(site_ids))
    with db.read() as session:
        query = select(Job).where(col(Job.id).in_([job_id for job_id in session.scalars(ids) if job_id]))
        return {job.site_id: job for job in session.exec(query)}


def coverage_gaps(db: Database, site_ids: Sequence[int]) -> dict[int, str]:
    """For each site whose last scan did not read all of it, why. No problem found is then no all-clear."""
    scans = last_scans(db, site_ids, ended=True)
    with db.read() as session:
        kinds = run(session, sa.select(SITE.id, SITE.kind).where(SITE.id.in_(scans))).all()
    return {site_id: gap for site_id, kind in kinds if (gap := scans[site_id].coverage_gap(kind.words))}


def failed_request(db: Database, site_id: int) -> Job | None:
    """A recheck or rescan of a post that has just failed, with no job since: someone is waiting for it."""
    query = select(Job).where(Job.site_id == site_id).order_by(col(Job.id).desc())
    with db.read() as session:
        job = session.exec(query.limit(1)).first()
    is_recent = job and job.finished_at and now() - job.finished_at < _JUST_NOW
    is_request = job and job.kind.is_quick and not job.batch_id  # a batch tells of its own failure
    return job if job and is_recent and is_request and job.status is JobStatus.FAILED else None


def domains(db: Database, account_id: int) -> dict[int, str]:
    query = sa.select(SITE.id, SITE.domain).where(SITE.account_id == account_id)
    with db.read() as session:
        return dict(run(session, query.order_by(SITE.domain)).all())
