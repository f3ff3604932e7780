"""A batch of edits a screenful at a time."""

from typing import NamedTuple

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.fixing import EditState
from brokenly.store.database import Database, in_chunks, run
from brokenly.store.queries.batches import BatchOutline, LinkView, PlaceView, link_views, outline, place_views
from brokenly.store.tables.edits import BATCH_LINK, BATCH_PLACE, HELD_BACK, REFUSED

DOUBTS_SHOWN = 100


class BatchScreen(NamedTuple):
    batch: BatchOutline
    offset: int  # of its first place
    places: list[PlaceView]
    links: list[LinkView]  # those that these places mention
    doubtful: list[LinkView]
    more_doubtful: int


def batch_screen(db: Database, site_id: int, batch_id: int, offset: int, limit: int) -> BatchScreen:
    """Past the end is the last screenful."""
    with db.snapshot() as session:
        batch = outline(session, site_id, batch_id)
        offset = min(offset, max(sum(batch.counts.values()) - 1, 0) // limit * limit)
        ids = _place_ids(session, batch, offset, limit)
        mentions = run(session, sa.select(BATCH_PLACE.mentions).where(BATCH_PLACE.id.in_(ids))).scalars()
        urls = list({mention["url"] for of_place in mentions for mention in of_place})
        links = [
            one for some in in_chunks(urls) for one in link_views(session, batch, BATCH_LINK.url.in_(some))
        ]
        places = {place.id: place for place in place_views(session, batch, links, BATCH_PLACE.id.in_(ids))}
        doubtful, more_doubtful = _doubtful(session, batch)
    return BatchScreen(
        batch=batch,
        offset=offset,
        places=[places[one] for one in ids],
        links=links,
        doubtful=doubtful,
        more_doubtful=more_doubtful,
    )


def _place_ids(session: Session, batch: BatchOutline, offset: int, limit: int) -> list[int]:
    """While a job runs, the list keeps its order. Afterwards, what needs the owner comes first."""
    query = sa.select(BATCH_PLACE.id).where(BATCH_PLACE.batch_id == batch.id)
    if not batch.state.is_busy:
        never_reached = [EditState.PLANNED] if batch.applied_at else []
        left = [*(state for state in EditState if state.is_left), *never_reached]
        query = query.order_by(BATCH_PLACE.state.not_in(left))
    return list(session.scalars(query.order_by(BATCH_PLACE.id).offset(offset).limit(limit)))


def _doubtful(session: Session, batch: BatchOutline) -> tuple[list[LinkView], int]:
    """All that the owner may insist on, as each needs its own tick; a few others; and how many more."""
    query = sa.select(BATCH_LINK.id, sa.false() if batch.applied_at else REFUSED)
    query = query.where(BATCH_LINK.batch_id == batch.id, HELD_BACK.is_not(None) | ~BATCH_LINK.earns)
    rows = run(session, query.order_by(BATCH_LINK.id)).all()
    refused = [link_id for link_id, can_insist in rows if can_insist]
    others = [link_id for link_id, can_insist in rows if not can_insist]
    chunks = [*in_chunks(refused), *in_chunks(others[:DOUBTS_SHOWN])]
    shown = [link for ids in chunks for link in link_views(session, batch, BATCH_LINK.id.in_(ids))]
    return shown, len(rows) - len(shown)
