"""Runs the jobs of a SQLite database, in its one process."""

import asyncio

from brokenly.pipeline.run import WorkerContext
from brokenly.rules.turns import Unfinished, line_of
from brokenly.service.workers.running import RunningJobs
from brokenly.service.workers.ticking import ticking
from brokenly.store.scanning import jobs

POLL_SECONDS = 0.5


async def run_jobs(context: WorkerContext) -> None:
    """Until it is cancelled, which hands the unfinished jobs back for the next start."""
    running = RunningJobs(context)
    by_site: dict[int, Unfinished] = {}

    async def run(job: Unfinished) -> None:
        await running.run(job.id)
        del by_site[job.site_id]

    async def start_waiting() -> None:
        unfinished = await asyncio.to_thread(jobs.contending_jobs, context.db)
        running.make_room(unfinished)
        for _, job in line_of(unfinished):
            alike = sum(other.kind.is_quick == job.kind.is_quick for other in by_site.values())
            if job.site_id not in by_site and alike < context.settings.jobs_at_once:
                by_site[job.site_id] = job
                group.create_task(run(job))

    async with asyncio.TaskGroup() as group, ticking({"start jobs": start_waiting}, POLL_SECONDS):
        await asyncio.Event().wait()
