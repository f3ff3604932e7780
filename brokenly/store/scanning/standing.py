"""Copies onto links what lists filter and sort their targets by."""

from collections.abc import Collection

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.verdict import Status
from brokenly.store.tables.links import LINK, LINKS
from brokenly.store.tables.targets import TARGET

_COPIED = ("status", "conclusive_since", "ignored", "snoozed_until")
_COPY = (
    LINKS.update()
    .where(LINK.target_id == TARGET.id, TARGET.id.in_(sa.bindparam("targets", expanding=True)))
    .where(sa.or_(*(LINK[name].is_distinct_from(TARGET[name]) for name in _COPIED)))
    .values({name: TARGET[name] for name in _COPIED})
    .values(tier=sa.case({status.value: status.tier for status in Status}, value=TARGET.status))
)


def show_on_links(session: Session, target_ids: Collection[int]) -> None:
    """To be called whenever these targets change, or gain links."""
    if target_ids:
        session.connection().execute(_COPY, {"targets": list(target_ids)})
