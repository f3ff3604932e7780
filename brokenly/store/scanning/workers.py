"""What several machines share on PostgreSQL: Procrastinate's tables, and each host's next turn."""

from importlib.resources import files

import sqlalchemy as sa

from brokenly.store.database import Database
from brokenly.store.schema import lock_schema

_QUEUED = sa.text("SELECT (args ->> 'job_id')::int FROM procrastinate_jobs WHERE status IN ('todo', 'doing')")
# By the database's clock, since the machines' own may differ.
_BOOK_TURN = sa.text("""
    INSERT INTO host_turn AS turn (host, next_at)
    VALUES (:host, extract(epoch FROM clock_timestamp()) + :delay)
    ON CONFLICT (host) DO UPDATE
    SET next_at = greatest(turn.next_at, extract(epoch FROM clock_timestamp())) + :delay
    RETURNING next_at - :delay - extract(epoch FROM clock_timestamp())
""")


def prepare_queue(db: Database) -> None:
    with db.write() as session:
        lock_schema(session)
        if not sa.inspect(session.connection()).has_table("procrastinate_jobs"):
            schema = files("procrastinate.sql").joinpath("schema.sql").read_text()
            session.connection().exec_driver_sql(schema.replace("%", "%%"))


def queued_job_ids(db: Database) -> set[int]:
    with db.read() as session:
        return set(session.scalars(_QUEUED))


def book_turn(db: Database, host: str, delay: float) -> float:
    """Takes the host's next turn among all processes, and gives the seconds until it comes."""
    with db.write() as session:
        session.execute(sa.text("SET LOCAL synchronous_commit = off"))  # a lost booking harms nothing
        return max(0.0, float(session.scalar(_BOOK_TURN, {"host": host, "delay": delay})))
