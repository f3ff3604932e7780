"""Figures for monitoring. They are read from the database, so they cover every process."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa

from brokenly.model.jobs import ACTIVE, JobKind, JobStatus
from brokenly.model.links import LinkKind
from brokenly.model.verdict import Status
from brokenly.rules.urls.urls import bare_host
from brokenly.store.database import Database, run
from brokenly.store.tables.columns import now
from brokenly.store.tables.jobs import JOB
from brokenly.store.tables.links import LINK, LINKS
from brokenly.store.tables.sites import SITE
from brokenly.store.tables.targets import TARGET

RECENT = timedelta(hours=24)
HOSTS_NAMED = 50
TAKEN_UP_IN = timedelta(seconds=30)


@dataclass(frozen=True, slots=True)
class Gauges:
    unfinished: dict[JobStatus, int]
    longest_wait: float  # seconds, of a job that has not started
    stuck: int
    recent_jobs: list[tuple[JobKind, JobStatus, float]]  # with the seconds that each took
    verdicts: Counter[str]
    blocked: dict[str, int]


def stuck_jobs(db: Database) -> int:
    """Jobs whose process fell silent, and which no other has taken up."""
    abandoned = (
        JOB.status == JobStatus.RUNNING,
        JOB.runner.is_not(None),
        JOB.held_until < now() - TAKEN_UP_IN,
    )
    with db.read() as session:
        return session.scalar(sa.select(sa.func.count()).where(*abandoned)) or 0


def read_gauges(db: Database) -> Gauges:
    active = sa.select(JOB.status, sa.func.count()).where(JOB.status.in_(ACTIVE)).group_by(JOB.status)
    ended = sa.select(JOB.kind, JOB.status, JOB.started_at, JOB.finished_at)
    ended = ended.where(JOB.finished_at > now() - RECENT, JOB.started_at.is_not(None))
    verdicts: Counter[str] = Counter()
    blocked: Counter[str] = Counter()
    stuck = stuck_jobs(db)
    with db.read() as session:
        for site_id, counts in run(session, sa.select(SITE.id, SITE.counts)).all():
            verdicts.update(counts)
            if counts.get(Status.BLOCKED):
                walls = (
                    LINK.site_id == site_id,
                    LINK.kind == LinkKind.AFFILIATE,
                    LINK.status == Status.BLOCKED,
                )
                blocked.update(
                    map(
                        bare_host,
                        session.scalars(
                            sa.select(TARGET.final_url).join(LINKS).where(*walls, LINK.posts > 0)
                        ),
                    )
                )
        oldest = session.scalar(sa.select(sa.func.min(JOB.created_at)).where(JOB.status == JobStatus.CREATED))
        return Gauges(
            dict.fromkeys(ACTIVE, 0) | dict(run(session, active).all()),
            (now() - oldest).total_seconds() if oldest else 0,
            stuck,
            [
                (kind, status, (end - start).total_seconds())
                for kind, status, start, end in run(session, ended)
            ],
            verdicts,
            dict(blocked.most_common(HOSTS_NAMED)),
        )
