"""The new problems of a job that is still running."""

from dataclasses import dataclass

import sqlalchemy as sa

from brokenly.model.verdict import ChangeKind, Status
from brokenly.store.database import Database, run
from brokenly.store.queries.link_lists import is_muted
from brokenly.store.tables.jobs import Job
from brokenly.store.tables.links import LINK
from brokenly.store.tables.targets import CHANGE, CHANGES, TARGET, TARGETS


@dataclass(frozen=True, slots=True)
class Break:
    id: int
    status: Status
    product: str
    url: str


def breaks_in(db: Database, job: Job, after_id: int) -> list[Break]:
    url = sa.select(sa.func.min(LINK.url)).where(LINK.target_id == TARGET.id).scalar_subquery()
    query = sa.select(CHANGE.id, CHANGE.to_status.label("status"), TARGET.product, url.label("url"))
    query = query.join_from(CHANGES, TARGETS).where(
        *(CHANGE.site_id == job.site_id, CHANGE.at >= job.created_at, CHANGE.job_id == job.id),
        *(CHANGE.id > after_id, CHANGE.kind == ChangeKind.BROKE),
        ~sa.exists().where(LINK.target_id == TARGET.id, is_muted()),
    )
    with db.read() as session:
        return [Break(**row) for row in run(session, query.order_by(CHANGE.id)).mappings()]
