"""What a batch's job reads and writes. Every write is fenced by its claim."""

import zlib
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session, select

from brokenly.model.fixing import EditState
from brokenly.store.database import insert_each, run
from brokenly.store.scanning.claims import Claim
from brokenly.store.tables.edits import (
    BATCH,
    BATCH_LINK,
    BATCH_LINKS,
    BATCH_PLACE,
    BATCH_PLACES,
    BATCHES,
    Batch,
    BatchLink,
    BatchPlace,
)


def packed(text: str) -> bytes:
    return zlib.compress(text.encode(errors="surrogatepass"))


def unpacked(text: bytes | None) -> str:
    assert text is not None
    return zlib.decompress(text).decode(errors="surrogatepass")


def batch_of(claim: Claim) -> Batch:
    with claim.db.read() as session:
        return session.exec(select(Batch).where(Batch.job_id == claim.job_id)).one()


def save_preview(
    claim: Claim, batch: Batch, links: Sequence[BatchLink], places: Sequence[BatchPlace]
) -> None:
    with claim.write() as session:
        run(session, BATCH_LINKS.delete().where(BATCH_LINK.batch_id == batch.id))
        run(session, BATCH_PLACES.delete().where(BATCH_PLACE.batch_id == batch.id))
        _insert(session, BATCH_LINKS, links)
        _insert(session, BATCH_PLACES, places)
        told = {"connected": batch.connected, "notes": batch.notes}
        run(session, BATCHES.update().where(BATCH.id == batch.id).values(told))


def _insert(session: Session, table: sa.Table, rows: Sequence[object]) -> None:
    names = [column.name for column in table.c if not column.primary_key]
    insert_each(session, table, ({name: getattr(row, name) for name in names} for row in rows))


def links_of(claim: Claim, batch_id: int) -> list[BatchLink]:
    query = BATCH_LINKS.select().where(BATCH_LINK.batch_id == batch_id)
    with claim.db.read() as session:
        return [BatchLink(**row) for row in run(session, query).mappings()]


def places_in(claim: Claim, batch_id: int, states: Sequence[EditState]) -> list[BatchPlace]:
    """Those that an editor holds."""
    query = BATCH_PLACES.select().where(BATCH_PLACE.batch_id == batch_id, BATCH_PLACE.state.in_(states))
    query = query.where(BATCH_PLACE.handle.is_not(None)).order_by(BATCH_PLACE.id)
    with claim.db.read() as session:
        return [BatchPlace(**row) for row in run(session, query).mappings()]


def record(claim: Claim, place: BatchPlace, **values: Any) -> None:
    with claim.write() as session:
        run(session, sa.update(BATCH_PLACES).where(BATCH_PLACE.id == place.id).values(values))
    for name, value in values.items():
        setattr(place, name, value)
