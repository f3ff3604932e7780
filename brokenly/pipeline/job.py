"""The one pipeline. The command line, the scheduler, the workers and the API all end up here."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from datetime import timedelta
from importlib import import_module

from brokenly.model.errors import BrokenlyError
from brokenly.model.jobs import JobKind
from brokenly.model.notices import NoticeCode, Notices
from brokenly.net.http.fetch import Fetcher
from brokenly.net.http.guard import Guard
from brokenly.pipeline.checking.amazon_api import open_api
from brokenly.pipeline.concurrency.repeating import repeating
from brokenly.pipeline.run import Run, WorkerContext
from brokenly.pipeline.sources.website.own_site import OwnSite
from brokenly.pipeline.sources.website.survey import needs_survey, survey
from brokenly.rules.affiliate.classifier import classifier_with
from brokenly.rules.secret_headers import NO_SECRET_HEADERS
from brokenly.store import sites
from brokenly.store.accounts.amazon_credentials import keyring_of, note_outcomes
from brokenly.store.accounts.credentials import SecretUnreadable
from brokenly.store.accounts.secret_headers import secret_headers_of
from brokenly.store.database import StoreUnavailable
from brokenly.store.scanning import jobs
from brokenly.store.scanning.claims import Claim, Superseded

HEARTBEAT_SECONDS = 1  # also how soon a cancelled job stops
MAX_TAKEOVERS = 50
_USED_BY_A_CRAWL = ("stages", "sources.website.crawler", "suggesting.stages")
logger = logging.getLogger(__name__)


async def run_job(context: WorkerContext, job_id: int) -> bool:
    """Runs or resumes a job. False if it is over already, or another process holds it or its site.

    If this is cancelled, or raises StoreUnavailable, the job stays unfinished and can be resumed.
    """
    lease = timedelta(seconds=context.settings.worker_timeout)
    claim = await asyncio.to_thread(jobs.claim_job, context.db, job_id, lease)
    if not claim:
        return False
    notices, error = Notices(), None
    try:
        await _work(context, claim, notices)
    except Exception as raised:
        cause = _first_cause(raised)
        if isinstance(cause, Superseded):
            return True
        if isinstance(cause, StoreUnavailable):
            raise cause from None
        if not isinstance(cause, BrokenlyError):
            logger.error("job crashed", exc_info=raised, extra={"job": job_id})
        error = (
            str(cause)
            if isinstance(cause, BrokenlyError)
            else f"A fault in Brokenly: {type(cause).__name__}."
        )
    except asyncio.CancelledError:
        await asyncio.to_thread(claim.hand_back)
        raise
    await asyncio.to_thread(jobs.finish_job, claim, notices.all(), error)
    return True


async def _run_stages(run: Run, has_spare_core: bool) -> None:
    """A survey mostly waits, so it begins first, and the rest of the scan's code is loaded meanwhile."""
    reads_much = has_spare_core and run.job.kind is JobKind.SCAN
    async with (
        run.fetcher.readers.with_process() if reads_much else nullcontext(),
        asyncio.TaskGroup() as group,
    ):
        if needs_survey(run):
            run = replace(run, survey=group.create_task(survey(run)))
            for name in _USED_BY_A_CRAWL:
                await asyncio.to_thread(import_module, f"{__package__}.{name}")
        from brokenly.pipeline.stages import run_stages

        await run_stages(run)


async def _work(context: WorkerContext, claim: Claim, notices: Notices) -> None:
    db, settings = context.db, context.settings
    job = await asyncio.to_thread(jobs.get_job, db, claim.account_id, claim.job_id)
    site = await asyncio.to_thread(sites.get_site, db, claim.account_id, claim.site_id)
    if job.takeovers >= MAX_TAKEOVERS:
        raise BrokenlyError(f"The job was interrupted {MAX_TAKEOVERS} times, and has been given up.")
    for notice in job.noticed:
        notices.add(notice.code, notice.message)
    options = job.scan_options
    guard = Guard(
        [site.home] if site.home and site.typed_by_operator else [],
        job.allow_private or settings.allow_private,
    )
    keyring = await asyncio.to_thread(keyring_of, db, settings, claim.account_id)
    try:
        secret_headers = await asyncio.to_thread(secret_headers_of, db, settings, site)
    except SecretUnreadable as error:
        secret_headers = NO_SECRET_HEADERS
        notices.add(NoticeCode.SECRET_HEADERS, f"The site's secret headers were not sent. {error}")
    store_thread = ThreadPoolExecutor(1, "store")
    try:
        async with Fetcher(options, guard, context.hosts, settings.retry_wait, secret_headers) as fetcher:
            classifier = classifier_with(options.patterns)
            own = OwnSite(site.home, fetcher, classifier, notices)
            own_ids = dict(site.own_ids)
            amazon = open_api(fetcher, context.amazon_tokens, keyring, settings, notices, own_ids)
            run = Run(
                claim=claim,
                job=job,
                site=site,
                options=options,
                settings=settings,
                fetcher=fetcher,
                classifier=classifier,
                own=own,
                notices=notices,
                store_thread=store_thread,
                amazon=amazon,
                own_ids=own_ids,
            )
            beat = min(HEARTBEAT_SECONDS, settings.worker_timeout / 3)
            async with repeating(lambda: run.store(claim.record), beat):
                await _run_stages(run, context.has_spare_core)
            if amazon and amazon.outcomes:
                await asyncio.to_thread(note_outcomes, db, claim.account_id, amazon.outcomes)
    finally:
        await asyncio.to_thread(store_thread.shutdown)


def _first_cause(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
