"""What happens by the clock. APScheduler only ticks: what is due is read from the database."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import UTC, datetime

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from brokenly.model.jobs import JobKind
from brokenly.service import alerts, digests, outbox
from brokenly.service.jobs import new_job, start_carry_over
from brokenly.settings import Settings
from brokenly.store import ledger, schedules
from brokenly.store.database import Database, StoreUnavailable

TICK_SECONDS = 3
Chore = Callable[[], Awaitable[object]]
logger = logging.getLogger(__name__)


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
    async with ticking(chores, TICK_SECONDS):
        yield


@asynccontextmanager
async def ticking(chores: dict[str, Chore], seconds: float) -> AsyncIterator[None]:
    """Each chore runs apart from the others, never twice at once, and again after a failure."""
    scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None, "coalesce": True})
    for name, chore in chores.items():
        scheduler.add_job(_do, "interval", (name, chore), seconds=seconds, next_run_time=datetime.now(UTC))
    scheduler.start()
    try:
        yield
    finally:
        scheduler.shutdown(wait=False)


async def _do(name: str, chore: Chore) -> None:
    try:
        await chore()
    except StoreUnavailable as error:
        logger.warning("chore postponed", extra={"chore": name, "cause": str(error)})
    except asyncio.CancelledError:
        pass  # shutting down; APScheduler would log it as a crash
