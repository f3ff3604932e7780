"""Reads a job's tasks."""

from collections import namedtuple
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain
from typing import Any

import sqlalchemy as sa
from sqlmodel import col, select

from brokenly.model.errors import NotFound
from brokenly.model.jobs import JobKind, TaskStatus
from brokenly.store.database import Database, in_chunks, run
from brokenly.store.queries.at_once import read_ahead
from brokenly.store.queries.bulk import AmongIds, BulkQuery, ids_of
from brokenly.store.tables.jobs import JOB, TASK, TASKS, Task

SLOW_MILLISECONDS = 2000
# It has a Task's attributes, at a fraction of the cost.
_TaskRow = namedtuple("_TaskRow", TASK.keys())  # type: ignore[misc]


class TaskView(StrEnum):
    COMPLETED = "completed"
    FAILED = "failed"
    SKIPPED = "skipped"
    SLOW = "slow"
    REDIRECTED = "redirected"
    SOFT_404 = "soft_404"


_VIEWS = {
    TaskView.COMPLETED: TASK.status == TaskStatus.COMPLETED,
    TaskView.FAILED: TASK.status == TaskStatus.FAILED,
    TaskView.SKIPPED: TASK.status == TaskStatus.SKIPPED,
    TaskView.SLOW: TASK.response_time >= SLOW_MILLISECONDS,
    TaskView.REDIRECTED: TASK.final_url.is_not(None),
    TaskView.SOFT_404: TASK.error_code == "soft_404",
}


@dataclass(frozen=True, slots=True)
class TaskKind:
    status: TaskStatus
    code: str | None
    message: str | None
    pages: int
    example: str


def error_tally(db: Database, job_id: int) -> list[TaskKind]:
    """The job's tasks by how they ended, the commonest way first."""
    kind = (TASK.status, TASK.error_code, TASK.error)
    query = (
        sa.select(*kind, sa.func.count(), sa.func.min(TASK.url)).where(TASK.job_id == job_id).group_by(*kind)
    )
    with db.read() as session:
        return [TaskKind(*row) for row in run(session, query.order_by(sa.func.count().desc()))]


def view_counts(db: Database, job_id: int, with_rescans: bool = False) -> dict[TaskView, int]:
    query = sa.select(*(sa.func.count().filter(test) for test in _VIEWS.values())).where(
        *_where(job_id, None, with_rescans)
    )
    with db.read() as session:
        return dict(zip(_VIEWS, run(session, query).one(), strict=True))


def list_tasks(
    db: Database, job_id: int, view: TaskView | None, offset: int, limit: int, with_rescans: bool = False
) -> tuple[list[Task], int]:
    """A page of tasks, and how many there are."""
    order = TASK.response_time.desc() if view is TaskView.SLOW else TASK.id
    page = (
        select(Task)
        .where(*_where(job_id, view, with_rescans))
        .order_by(order, col(Task.id))
        .offset(offset)
        .limit(limit)
    )
    with db.read() as session:
        total = session.scalar(sa.select(sa.func.count()).where(*_where(job_id, view, with_rescans)))
        return list(session.exec(page)), total or 0


def each_task(
    db: Database, job_id: int, view: TaskView | None = None, with_rescans: bool = False
) -> Iterator[Task]:
    """Read a thousand at a time, with no transaction held in between."""
    query = sa.select(TASK.id).where(*_where(job_id, view, with_rescans)).order_by(TASK.id)
    whole = BulkQuery(sa.select(TASKS).where(AmongIds(TASK.id)).order_by(TASK.id))

    def read(ids: Sequence[int]) -> Iterator[Any]:
        with db.read() as session:
            return map(_TaskRow._make, whole.rows(session, ids))

    return chain.from_iterable(read_ahead(read, in_chunks(ids_of(db, query), 1000)))


def get_task(db: Database, job_id: int, task_id: int) -> Task:
    with db.read() as session:
        task = session.get(Task, task_id) if 0 < task_id < 2**63 else None
    if not task or task.job_id != job_id:
        raise NotFound(f"There is no task {task_id}.")
    return task


def later_rescan(db: Database, task: Task) -> Task | None:
    """How the same page answered when it was last rescanned."""
    query = select(Task).where(TASK.job_id.in_(_rescans_after(task.job_id)), TASK.url == task.url)
    with db.read() as session:
        return session.exec(query.order_by(TASK.id.desc()).limit(1)).first()


def _rescans_after(job_id: int) -> Any:
    its_site = sa.select(JOB.site_id).where(JOB.id == job_id).correlate(None).scalar_subquery()
    return sa.select(JOB.id).where(JOB.site_id == its_site, JOB.kind == JobKind.RESCAN_POST, JOB.id > job_id)


def _where(job_id: int, view: TaskView | None, with_rescans: bool) -> list[Any]:
    """`with_rescans` puts a page's latest rescan in the place of the job's own task."""
    which = TASK.job_id == job_id
    if with_rescans:
        later = sa.select(TASK.url).where(TASK.job_id.in_(_rescans_after(job_id))).correlate(None)
        latest = later.with_only_columns(sa.func.max(TASK.id)).group_by(TASK.url)
        which = (which & TASK.url.not_in(later)) | TASK.id.in_(latest)
    return [which, *([_VIEWS[view]] if view else [])]
