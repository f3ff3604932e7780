"""Which problems someone knows of already."""

from collections.abc import Collection
from datetime import datetime

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.store.database import Database, in_chunks, run
from brokenly.store.tables.mail import TOLD, TOLD_ROWS
from brokenly.store.tables.targets import TARGET


def known_to(
    session: Session, site_id: int, news_from: datetime | None, recipient_id: int | None
) -> set[int]:
    """The targets whose problem they were told of, or which began before they listened."""
    told = sa.select(TOLD.target_id).where(TOLD.recipient_id == recipient_id)
    known = set(session.scalars(told)) if recipient_id else set()
    if news_from:
        earlier = sa.select(TARGET.id).where(TARGET.site_id == site_id, TARGET.failing_since < news_from)
        known.update(session.scalars(earlier))
    return known


def note_told(db: Database, session: Session, recipient_id: int, target_ids: Collection[int]) -> None:
    for ids in in_chunks(list(target_ids)):
        still_there = sa.select(sa.literal(recipient_id), TARGET.id).where(TARGET.id.in_(ids))
        run(session, db.insert_new(TOLD_ROWS).from_select(["recipient_id", "target_id"], still_there))
