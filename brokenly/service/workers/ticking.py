"""Repeats chores at an interval. APScheduler only ticks: what is due is read from the database."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import UTC, datetime

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from brokenly.store.database import StoreUnavailable

Chore = Callable[[], Awaitable[object]]
logger = logging.getLogger(__name__)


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
