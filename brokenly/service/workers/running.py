"""The jobs that one process is running."""

import asyncio
import logging
from collections.abc import Sequence
from datetime import UTC, datetime
from time import monotonic

from brokenly.pipeline.job import run_job
from brokenly.pipeline.run import WorkerContext
from brokenly.rules.turns import Unfinished, stepping_aside
from brokenly.store.database import StoreUnavailable

logger = logging.getLogger(__name__)


class RunningJobs:
    def __init__(self, context: WorkerContext) -> None:
        self._context = context
        self._running: dict[int, tuple[datetime, asyncio.Timeout]] = {}

    async def run(self, job_id: int) -> None:
        """A job that is interrupted stays unfinished, and is taken up again."""
        if job_id in self._running:
            return
        started, turn = monotonic(), asyncio.timeout(None)
        try:
            async with turn:
                self._running[job_id] = datetime.now(UTC), turn
                if await run_job(self._context, job_id):
                    logger.info(
                        "job ended", extra={"job": job_id, "seconds": round(monotonic() - started, 1)}
                    )
        except StoreUnavailable as error:
            logger.warning("job interrupted", extra={"job": job_id, "cause": str(error)})
        except Exception:
            if turn.expired():
                logger.info("job stepped aside", extra={"job": job_id})
            else:
                logger.exception("job interrupted", extra={"job": job_id})
        finally:
            del self._running[job_id]

    def make_room(self, unfinished: Sequence[Unfinished]) -> None:
        since = {job_id: at for job_id, (at, _) in self._running.items()}
        for job_id in stepping_aside(
            unfinished, since, self._context.settings.jobs_at_once, datetime.now(UTC)
        ):
            _, turn = self._running[job_id]
            if not turn.expired():
                turn.reschedule(0)
