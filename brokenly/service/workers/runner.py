"""Runs the jobs of a SQLite database, in its one process."""

import asyncio
import logging
from time import monotonic

from brokenly.pipeline.job import run_job
from brokenly.pipeline.run import WorkerContext
from brokenly.service.workers.ticking import ticking
from brokenly.store.database import StoreUnavailable
from brokenly.store.scanning import jobs
from brokenly.store.tables.jobs import Job

POLL_SECONDS = 0.5
logger = logging.getLogger(__name__)


async def run_logged(context: WorkerContext, job_id: int) -> None:
    """A job that is interrupted stays unfinished, and is taken up again."""
    started = monotonic()
    try:
        if await run_job(context, job_id):
            logger.info("job ended", extra={"job": job_id, "seconds": round(monotonic() - started, 1)})
    except StoreUnavailable as error:
        logger.warning("job interrupted", extra={"job": job_id, "cause": str(error)})
    except Exception:
        logger.exception("job interrupted", extra={"job": job_id})


async def run_jobs(context: WorkerContext) -> None:
    """Until it is cancelled, which hands the unfinished jobs back for the next start."""
    running: dict[int, Job] = {}

    async def run(job: Job) -> None:
        await run_logged(context, job.id)
        del running[job.site_id]

    async def start_waiting() -> None:
        for job in await asyncio.to_thread(jobs.runnable_jobs, context.db):
            # Someone is waiting for a recheck, so those have places of their own.
            alike = sum(other.kind.is_quick == job.kind.is_quick for other in running.values())
            if job.site_id not in running and alike < context.settings.jobs_at_once:
                running[job.site_id] = job
                group.create_task(run(job))

    async with asyncio.TaskGroup() as group, ticking({"start jobs": start_waiting}, POLL_SECONDS):
        await asyncio.Event().wait()
