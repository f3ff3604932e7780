"""Copies onto links what lists filter, search and sort their targets by."""

from collections.abc import Collection
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.verdict import Status
from brokenly.store.tables.links import LINK, LINKS
from brokenly.store.tables.targets import TARGET

_COPIED: dict[str, Any] = {
    name: TARGET[name] for name in ("status", "conclusive_since", "ignored", "snoozed_until")
}
_COPIED["target_words"] = sa.func.lower(TARGET.product + sa.func.coalesce("\n" + TARGET.final_url, ""))
_COPY = (
    LINKS.update()
    .where(LINK.target_id == TARGET.id, TARGET.id.in_(sa.bindparam("targets", expanding=True)))
    .where(sa.or_(*(LINK[name].is_distinct_from(value) for name, value in _COPIED.items())))
    .values(_COPIED)
    .values(tier=sa.case({status.value: status.tier for status in Status}, value=TARGET.status))
)


def show_on_links(session: Session, target_ids: Collection[int]) -> None:
    """To be called whenever these targets change, or gain links."""
    if target_ids:
        session.connection().execute(_COPY, {"targets": list(target_ids)})
