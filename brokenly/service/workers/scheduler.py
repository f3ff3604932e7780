"""What happens by the clock: scans, carry-over, alerts, digests and deliveries."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime

from brokenly.model.jobs import JobKind
from brokenly.service.actions.jobs import new_job, start_carry_over
from brokenly.service.notifications import alerts, digests, outbox
from brokenly.service.workers.ticking import Chore, ticking
from brokenly.settings import Settings
from brokenly.store import channels
from brokenly.store.database import Database
from brokenly.store.scanning import ledger, schedules

TICK_SECONDS = 3
SELDOM_SECONDS = 600


def start_due_jobs(db: Database) -> None:
    schedules.fire_due(db, datetime.now(UTC), lambda site: new_job(site, JobKind.SCAN))
    for site in ledger.sites_with_room(db):
        start_carry_over(db, site)


@asynccontextmanager
async def scheduling(db: Database, settings: Settings) -> AsyncIterator[None]:
    chores: dict[str, Chore] = {
        "jobs": lambda: asyncio.to_thread(start_due_jobs, db),
        "alerts": lambda: asyncio.to_thread(alerts.queue_alerts, db, settings),
        "digests": lambda: asyncio.to_thread(digests.queue_due_digests, db, settings),
        "outbox": lambda: outbox.deliver(db, settings),
    }
    seldom: dict[str, Chore] = {
        "channels": lambda: asyncio.to_thread(channels.delete_stale, db, datetime.now(UTC))
    }
    async with ticking(chores, TICK_SECONDS), ticking(seldom, SELDOM_SECONDS):
        yield
