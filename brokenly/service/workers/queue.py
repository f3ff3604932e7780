"""Runs the jobs of a PostgreSQL database, which Procrastinate shares out among any number of workers."""

import asyncio
import logging
from contextlib import suppress

import psycopg
from procrastinate import App, PsycopgConnector
from procrastinate.exceptions import ConnectorException

from brokenly.pipeline.run import WorkerContext
from brokenly.service.workers.runner import run_logged
from brokenly.service.workers.ticking import ticking
from brokenly.store.database import StoreUnavailable
from brokenly.store.scanning import jobs, workers

_TASK = "brokenly.run_job"
_DISPATCH_SECONDS = 1
_RECONNECT_SECONDS = 2
logger = logging.getLogger(__name__)


async def work_queue(context: WorkerContext) -> None:
    """Until it is cancelled, which hands the unfinished jobs back. A database restart is ridden out."""
    while True:
        try:
            await _work(context)
        except (ConnectorException, psycopg.Error, StoreUnavailable) as error:
            logger.warning("queue lost", extra={"cause": str(error.__cause__ or error).partition("\n")[0]})
        if (task := asyncio.current_task()) and task.cancelling():
            return  # it failed while stopping
        await asyncio.sleep(_RECONNECT_SECONDS)


async def _work(context: WorkerContext) -> None:
    db, silence = context.db, context.settings.worker_timeout
    await asyncio.to_thread(workers.prepare_queue, db)
    address = db.url.set(drivername="postgresql").render_as_string(hide_password=False)
    app = App(connector=PsycopgConnector(conninfo=address, min_size=1, max_size=3, timeout=5))

    @app.task(name=_TASK)
    async def run(job_id: int) -> None:
        await run_logged(context, job_id)

    async def dispatch() -> None:
        """Job rows are the truth, so one that the queue lacks, for whatever reason, is put in it."""
        runnable = await asyncio.to_thread(jobs.runnable_jobs, db)
        queued = await asyncio.to_thread(workers.queued_job_ids, db) if runnable else set()
        with suppress(ConnectorException):  # the worker notices too, and reconnects
            for job in runnable:
                if job.id not in queued:
                    placed = run.configure(lock=f"site:{job.site_id}", priority=int(job.kind.is_quick))
                    await placed.defer_async(job_id=job.id)
            for stalled in await app.job_manager.get_stalled_jobs(seconds_since_heartbeat=silence):
                await app.job_manager.retry_job(stalled)

    async with app.open_async(), ticking({"dispatch": dispatch}, _DISPATCH_SECONDS):
        await app.run_worker_async(
            concurrency=context.settings.jobs_at_once,
            fetch_job_polling_interval=1,
            update_heartbeat_interval=silence / 6,
            stalled_worker_timeout=silence,
            shutdown_graceful_timeout=0,
            delete_jobs="always",
            install_signal_handlers=False,
        )
