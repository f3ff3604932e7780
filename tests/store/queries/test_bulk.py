from datetime import UTC, datetime

import pytest
import sqlalchemy as sa

from brokenly.store.database import run
from brokenly.store.queries.bulk import AmongIds, BulkQuery, ids_of
from brokenly.store.tables.jobs import TASKS
from brokenly.store.tables.links import LINK, LINKS, PLACEMENTS
from brokenly.store.tables.targets import TARGETS
from tests.support.visitor import publish_blog

pytestmark = pytest.mark.both_databases


@pytest.fixture(autouse=True)
def blog(internet, scan):
    publish_blog(internet)
    return scan()


def test_values_are_those_that_plain_rows_give_in_any_time_zone(db):
    odd = {
        "product": '["Größe" \\ \n\x1b 🏕]',
        "notes": ['"é"'],
        "clicked_at": datetime(2026, 7, 1, tzinfo=UTC),
    }
    with db.write() as session:
        run(session, TARGETS.update().values(odd))
        if db.is_postgres:
            run(session, sa.text("SET LOCAL TIME ZONE 'Asia/Kolkata'"))
        for table in (LINKS, TARGETS, PLACEMENTS, TASKS):
            query = sa.select(table).order_by(table.c.id.desc())
            plain = [tuple(row) for row in run(session, query)]
            assert len(plain) > 1
            assert repr(list(BulkQuery(query).rows(session, ()))) == repr(plain)


def test_any_number_of_ids_can_be_asked_for(db):
    ids = ids_of(db, sa.select(LINK.id).order_by(LINK.id))
    chosen = BulkQuery(sa.select(LINK.id).where(AmongIds(LINK.id)).order_by(LINK.id))
    with db.read() as session:
        assert chosen.columns(session, []) == [[]]
        assert chosen.columns(session, [ids[1], 2**40]) == [[ids[1]]]
        assert chosen.columns(session, range(100_000)) == [ids]
