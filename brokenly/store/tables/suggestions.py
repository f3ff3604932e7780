"""Replacements for problems, found by a job so that a page need only show them."""

from datetime import datetime

from sqlmodel import Field

from brokenly.model.suggestions import Origin
from brokenly.store.tables.columns import BIG, Stored, choice, key, owner, stamp, table_of, text
from brokenly.store.tables.feeds import Feed


class StoredSuggestion(Stored, table=True):
    __tablename__ = "suggestion"

    id: int = key(big=True)
    target_id: int = owner("target")
    feed_id: int | None = owner(str(Feed.__tablename__), default=None)
    key_hash: int = Field(sa_type=BIG)  # of the target that it would be
    found_at: datetime = stamp()
    origin: Origin = choice(Origin)
    score: float
    same_product: bool
    url: str = text()
    destination: str = text()
    title: str = text()
    why: str = text()


SUGGESTIONS = table_of(StoredSuggestion)
SUGGESTION = SUGGESTIONS.c
