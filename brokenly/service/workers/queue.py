"""Runs the jobs of a PostgreSQL database, which Procrastinate shares out among any number of workers."""

import asyncio
import logging
from contextlib import suppress

import psycopg
from procrastinate import App, PsycopgConnector
from procrastinate.exceptions import AlreadyEnqueued, ConnectorException

from brokenly.pipeline.run import WorkerContext
from brokenly.rules.turns import line_of
from brokenly.service.workers.running import RunningJobs
from brokenly.service.workers.ticking import ticking
from brokenly.store.database import StoreUnavailable
from brokenly.store.scanning import jobs, workers

_TASK = "brokenly.run_job"
_SCANS, _QUICK = "scans", "quick"
_DISPATCH_SECONDS = 0.5
_RECONNECT_SECONDS = 2
_LOWEST_PRIORITY = -16  # or the end of each job would move every other of its account
logger = logging.getLogger(__name__)


async def work_queue(context: WorkerContext) -> None:
    """Until it is cancelled, which hands the unfinished jobs back. A database restart is ridden out."""
    while True:
        try:
            await _work(context)
        except* (ConnectorException, psycopg.Error, StoreUnavailable) as errors:
            error = errors.exceptions[0]
            logger.warning("queue lost", extra={"cause": str(error.__cause__ or error).partition("\n")[0]})
        if (task := asyncio.current_task()) and task.cancelling():
            return  # it failed while stopping
        await asyncio.sleep(_RECONNECT_SECONDS)


async def _work(context: WorkerContext) -> None:
    db, settings, running = context.db, context.settings, RunningJobs(context)
    await asyncio.to_thread(workers.prepare_queue, db)
    app = App(connector=PsycopgConnector(conninfo=db.conninfo, min_size=1, max_size=1, timeout=5))
    run = app.task(name=_TASK)(running.run)

    async def dispatch() -> None:
        """Job rows are the truth: one that no live process holds is queued, whatever the queue says."""
        unfinished = await asyncio.to_thread(jobs.contending_jobs, db)
        running.make_room(unfinished)
        line = {job: max(-ahead, _LOWEST_PRIORITY) for ahead, job in line_of(unfinished)}
        priorities = {job.id: priority for job, priority in line.items()}
        queued = await asyncio.to_thread(workers.rank_waiting, db, priorities) if line else set()
        for job, priority in line.items():
            if job.id not in queued:
                queue = _QUICK if job.kind.is_quick else _SCANS
                entry = run.configure(queue=queue, priority=priority, queueing_lock=f"job:{job.id}")
                with suppress(AlreadyEnqueued, ConnectorException):  # the workers notice too, and reconnect
                    await entry.defer_async(job_id=job.id)

    async def work(queue: str) -> None:
        await app.run_worker_async(
            queues=[queue],
            concurrency=settings.jobs_at_once,
            fetch_job_polling_interval=_DISPATCH_SECONDS,
            listen_notify=False,  # it would take a connection for each queue
            update_heartbeat_interval=settings.worker_timeout / 6,
            stalled_worker_timeout=settings.worker_timeout,
            shutdown_graceful_timeout=0,
            delete_jobs="always",
            install_signal_handlers=False,
        )
        raise ConnectorException("The queue's worker has stopped.")

    async with (
        app.open_async(),
        ticking({"dispatch": dispatch}, _DISPATCH_SECONDS),
        asyncio.TaskGroup() as group,
    ):
        for queue in (_SCANS, _QUICK):
            group.create_task(work(queue))
