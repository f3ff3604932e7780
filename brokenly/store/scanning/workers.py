"""What several machines share on PostgreSQL: Procrastinate's tables, and each host's next turn."""

from collections.abc import Mapping
from importlib.resources import files

import sqlalchemy as sa

from brokenly.store.database import Database
from brokenly.store.schema import lock_schema

_JOB_ID = "(args ->> 'job_id')::int"
_WAITING = sa.text(f"""
    SELECT {_JOB_ID}, id, priority FROM procrastinate_jobs WHERE status = 'todo' AND queueing_lock IS NOT NULL
""")
_RANK = sa.text("UPDATE procrastinate_jobs SET priority = :priority WHERE id = :entry AND status = 'todo'")
# An entry stays behind if its worker dies, or cannot reach the database as the job stops.
_SWEEP = sa.text(f"""
    DELETE FROM procrastinate_jobs WHERE NOT EXISTS (
        SELECT FROM job WHERE job.id = {_JOB_ID}
        AND (job.finished_at IS NULL OR job.finished_at > now() - interval '1 minute')
    )
""")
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
        session.execute(_SWEEP)


def rank_waiting(db: Database, priorities: Mapping[int, int]) -> set[int]:
    """Gives the jobs that wait in the queue these priorities, and says which jobs they are."""
    with db.read() as session:
        entries = session.execute(_WAITING).all()
    for job_id, entry, priority in entries:
        if priorities.get(job_id, priority) != priority:
            with db.write() as session:  # one at a time, so that two workers cannot deadlock
                session.execute(_RANK, {"entry": entry, "priority": priorities[job_id]})
    return {job_id for job_id, _, _ in entries}


def book_turn(db: Database, host: str, delay: float) -> float:
    """Takes the host's next turn among all processes, and gives the seconds until it comes."""
    with db.write() as session:
        session.execute(sa.text("SET LOCAL synchronous_commit = off"))  # a lost booking harms nothing
        return max(0.0, float(session.scalar(_BOOK_TURN, {"host": host, "delay": delay})))
