"""The one pipeline. The command line, the scheduler, the workers and the API all end up here."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from datetime import timedelta

from brokenly.model.errors import BrokenlyError
from brokenly.model.jobs import JobKind
from brokenly.model.notices import NoticeCode, Notices
from brokenly.model.site_kinds import SiteKind
from brokenly.net.http.fetch import Fetcher
from brokenly.net.http.guard import Guard
from brokenly.pipeline.checking.amazon_api import open_api
from brokenly.pipeline.checking.context import CheckContext
from brokenly.pipeline.checking.second_look import confirm_failures
from brokenly.pipeline.checking.sibling_looks import SiblingLooks
from brokenly.pipeline.checking.stages import checking
from brokenly.pipeline.concurrency.repeating import repeating
from brokenly.pipeline.finish import finish
from brokenly.pipeline.run import Run, WorkerContext
from brokenly.pipeline.sources.reading import read_site
from brokenly.pipeline.sources.website.own_site import OwnSite
from brokenly.rules.affiliate.classifier import classifier_with
from brokenly.rules.secret_headers import NO_SECRET_HEADERS
from brokenly.store import sites
from brokenly.store.accounts.amazon_credentials import keyring_of, note_outcomes
from brokenly.store.accounts.credentials import SecretUnreadable
from brokenly.store.accounts.secret_headers import secret_headers_of
from brokenly.store.database import StoreUnavailable
from brokenly.store.feeds.feeds import feeds_of
from brokenly.store.scanning import jobs, targets
from brokenly.store.scanning.amazon_looks import looks_since
from brokenly.store.scanning.claims import Claim, Superseded
from brokenly.store.suggesting.site_products import failing_links
from brokenly.store.suggesting.suggestions import forget_the_mended

HEARTBEAT_SECONDS = 1  # also how soon a cancelled job stops
MAX_TAKEOVERS = 50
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


async def _stages(run: Run, context: CheckContext, has_spare_core: bool) -> None:
    await run.store(targets.reread_links, run.claim)
    if run.job.batch_id:
        from brokenly.pipeline.fixing.stages import run_batch  # which a scan need not wait to load

        await run_batch(run, context)
        return
    if run.job.kind is JobKind.SUGGEST:
        await _suggest(run)
        return
    siblings = (
        None
        if run.job.kind.is_quick
        else SiblingLooks(lambda since: run.store(looks_since, run.claim, since), run.site.last_scan_at)
    )
    reads_much = has_spare_core and run.job.kind is JobKind.SCAN
    async with (
        run.fetcher.readers.with_process() if reads_much else nullcontext(),
        checking(run, replace(context, sibling_looks=siblings)) as checks,
    ):
        await checks.resume()
        if run.job.kind in (JobKind.SCAN, JobKind.RESCAN_POST):
            if not run.job.crawled:
                async with checks.alongside():
                    await read_site(run)
            await checks.resolve_hidden_links()
        await checks.check_what_is_due()
    await confirm_failures(run, context)
    if context.feeds and run.job.kind is JobKind.SCAN:
        await context.feeds.refresh_for_suggestions(run.site.id)
    await finish(run)
    if not run.job.kind.is_quick:
        await _suggest(run)


async def _suggest(run: Run) -> None:
    await run.store(forget_the_mended, run.claim)
    if failing := await run.store(failing_links, run.claim.db, run.site.id):
        from brokenly.pipeline.suggesting.stages import suggest  # which a sound site need not load

        await suggest(run, failing)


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
    feeds = None
    if known_feeds := await asyncio.to_thread(feeds_of, db, claim.account_id):
        from brokenly.pipeline.feeds.job_feeds import JobFeeds  # slow to load, and most accounts have none

        feeds = JobFeeds(db, settings, known_feeds, notices)
    store_thread = ThreadPoolExecutor(1, "store")
    try:
        async with Fetcher(options, guard, context.hosts, settings.retry_wait, secret_headers) as fetcher:
            classifier = classifier_with(options.patterns)
            own = OwnSite(site.home, fetcher, classifier, notices)
            own_ids = dict(site.own_ids)
            amazon = open_api(fetcher, context.amazon_tokens, keyring, settings, notices, own_ids)
            run = Run(
                claim, job, site, options, settings, fetcher, classifier, own, notices, store_thread, amazon
            )
            is_list = site.kind is SiteKind.LIST
            checks = CheckContext(
                fetcher, classifier, options, None if is_list else own, amazon, own_ids, feeds, is_list
            )
            beat = min(HEARTBEAT_SECONDS, settings.worker_timeout / 3)
            async with repeating(lambda: run.store(claim.record), beat):
                await _stages(run, checks, context.has_spare_core)
            if amazon and amazon.outcomes:
                await asyncio.to_thread(note_outcomes, db, claim.account_id, amazon.outcomes)
    finally:
        await asyncio.to_thread(store_thread.shutdown)


def _first_cause(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
