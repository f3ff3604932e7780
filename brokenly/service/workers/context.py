"""Sets up what the jobs of one process share."""

import asyncio
import os
from contextlib import suppress

from brokenly.net.http.pacing import Hosts
from brokenly.pipeline.run import WorkerContext
from brokenly.rules.urls.urls import MAX_HOST_LENGTH
from brokenly.settings import Settings
from brokenly.store.database import Database, StoreUnavailable
from brokenly.store.scanning import workers


def open_context(db: Database, settings: Settings) -> WorkerContext:
    """On PostgreSQL, each host's pace is kept together with the other processes."""

    async def book_turn(host: str, delay: float) -> float:
        with suppress(StoreUnavailable):  # the job's next write will stop it; this is no link's fault
            return await asyncio.to_thread(workers.book_turn, db, host[:MAX_HOST_LENGTH], delay)
        return delay

    hosts = Hosts(book_turn if db.is_postgres else None)
    return WorkerContext(db, settings, hosts, has_spare_core=(os.cpu_count() or 1) > 1)
