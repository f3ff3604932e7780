"""Which process holds a job. Every write of a run is fenced by its claim.

Whatever writes a site's jobs, or several of its pages or links, locks the site first, so none can deadlock.
"""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session, col, select

from brokenly.model.jobs import ACTIVE, JobStatus
from brokenly.store.database import Database, StoreUnavailable, run
from brokenly.store.tables.columns import now
from brokenly.store.tables.jobs import JOB, JOBS, Job
from brokenly.store.tables.sites import SITE


class Superseded(Exception):
    """The job was cancelled, deleted or taken over, and this run may write no more."""


@dataclass(frozen=True, slots=True)
class Claim:
    db: Database
    job_id: int
    attempt: int
    site_id: int
    account_id: int
    started_at: datetime
    lease: timedelta  # the silence after which another process may take the job

    @contextmanager
    def write(self) -> Iterator[Session]:
        held = (JOB.id == self.job_id, JOB.attempt == self.attempt)
        beat = JOBS.update().where(*held, JOB.status == JobStatus.RUNNING)
        beat = beat.values(held_until=now() + self.lease)
        with self.db.write() as session:
            if self.db.is_postgres:  # SQLite has one writer anyway
                _lock_site_of(session, self.job_id)
            if not run(session, beat).rowcount:
                raise Superseded
            yield session

    def record(self, **values: Any) -> None:
        """Sets columns of the job. With none, it is a heartbeat."""
        with self.write() as session:
            if values:
                run(session, JOBS.update().where(JOB.id == self.job_id).values(values))

    def count(self, session: Session, **amounts: int) -> None:
        """Adds to the job's counters, in the transaction that stores what they count."""
        sums = {name: JOB[name] + amount for name, amount in amounts.items()}
        run(session, JOBS.update().where(JOB.id == self.job_id).values(sums))

    def hand_back(self) -> None:
        """Leaves the job, with what it has paid for, to whichever process claims it next."""
        with suppress(Superseded, StoreUnavailable):
            self.record(runner=None, held_until=now())


def lock_job(session: Session, job_id: int) -> Job | None:
    _lock_site_of(session, job_id)
    return session.get(Job, job_id)


def unfinished_jobs(session: Session, site_id: int) -> list[Job]:
    return list(session.exec(select(Job).where(Job.site_id == site_id, col(Job.status).in_(ACTIVE))))


def _lock_site_of(session: Session, job_id: int) -> None:
    its_site = sa.select(JOB.site_id).where(JOB.id == job_id).scalar_subquery()
    run(session, sa.select(SITE.id).where(SITE.id == its_site).with_for_update(key_share=True))


def this_runner() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def is_held(job: Job) -> bool:
    if not job.runner or not job.held_until or job.held_until < now():
        return False
    machine, _, process = job.runner.rpartition(":")
    return machine != socket.gethostname() or _is_alive(int(process))


def _is_alive(process: int) -> bool:
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass  # another user's
    return True
