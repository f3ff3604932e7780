"""Starts each step of a batch, together with the job that takes it.

With `here`, that job is reserved for this process.
"""

from collections.abc import Collection
from datetime import timedelta

from sqlmodel import Session

from brokenly.model.errors import Conflict, NotFound
from brokenly.model.jobs import ACTIVE
from brokenly.store.database import Database, in_chunks, row_by_id, run
from brokenly.store.queries.batches import BatchSummary
from brokenly.store.scanning import jobs
from brokenly.store.sites import lock_site
from brokenly.store.tables.columns import now
from brokenly.store.tables.edits import BATCH, BATCH_LINK, BATCH_LINKS, BATCHES, Batch
from brokenly.store.tables.jobs import JOB, JOBS, Job

PREVIEWS_KEPT = timedelta(days=7)
_IS_IDLE = ~JOBS.select().where(JOB.id == BATCH.job_id, JOB.status.in_(ACTIVE)).exists()


def start_preview(db: Database, batch: Batch, job: Job, here: bool) -> None:
    with db.write() as session:
        lock_site(session, batch.site_id)
        unused = (BATCH.applied_at.is_(None), BATCH.made_at < now() - PREVIEWS_KEPT, _IS_IDLE)
        run(session, BATCHES.delete().where(BATCH.site_id == batch.site_id, *unused))
        session.add(batch)
        session.flush()
        _hand_over(session, batch, job, here)


def start_applying(
    db: Database, seen: BatchSummary, job: Job, here: bool, by: str, insist: Collection[int]
) -> None:
    with db.write() as session:
        batch = _unchanged(session, job.site_id, seen)
        if not batch.applied_at:
            batch.applied_by, batch.applied_at = by, now()
            for ids in in_chunks(list(insist)):
                these = (BATCH_LINK.batch_id == batch.id, BATCH_LINK.id.in_(ids))
                run(session, BATCH_LINKS.update().where(*these).values(insisted=True))
        _hand_over(session, batch, job, here)


def start_undoing(db: Database, seen: BatchSummary, job: Job, here: bool, by: str) -> None:
    with db.write() as session:
        batch = _unchanged(session, job.site_id, seen)
        batch.undone_by, batch.undone_at = by, now()
        _hand_over(session, batch, job, here)


def discard(db: Database, site_id: int, batch_id: int) -> None:
    with db.write() as session:
        lock_site(session, site_id)
        unused = (BATCH.site_id == site_id, BATCH.id == batch_id, BATCH.applied_at.is_(None), _IS_IDLE)
        if not run(session, BATCHES.delete().where(*unused)).rowcount:
            raise Conflict(f"Batch {batch_id} has been applied, so it is kept.")


def _unchanged(session: Session, site_id: int, seen: BatchSummary) -> Batch:
    lock_site(session, site_id)
    if not (batch := row_by_id(session, Batch, seen.id)):
        raise NotFound(f"There is no batch {seen.id}.")
    if batch.job_id != seen.job_id:
        raise Conflict(f"Someone has just applied or undone batch {seen.id}.")
    return batch


def _hand_over(session: Session, batch: Batch, job: Job, here: bool) -> None:
    job.batch_id = batch.id
    batch.job_id = (jobs.take_job_in(session, job) if here else jobs.create_job_in(session, job)[0]).id
