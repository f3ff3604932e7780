"""What each kind of job does, in order."""

from dataclasses import replace

from brokenly.model.jobs import JobKind
from brokenly.model.site_kinds import SiteKind
from brokenly.pipeline.checking.context import CheckContext
from brokenly.pipeline.checking.second_look import confirm_failures
from brokenly.pipeline.checking.sibling_looks import SiblingLooks
from brokenly.pipeline.checking.stages import checking
from brokenly.pipeline.finish import finish
from brokenly.pipeline.run import Run
from brokenly.pipeline.sources.reading import read_site
from brokenly.store.feeds.feeds import feeds_of
from brokenly.store.scanning import targets
from brokenly.store.scanning.amazon_looks import looks_since
from brokenly.store.suggesting.site_products import failing_links
from brokenly.store.suggesting.suggestions import forget_the_mended


async def run_stages(run: Run) -> None:
    context = await _check_context(run)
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
    async with checking(run, replace(context, sibling_looks=siblings)) as checks:
        await checks.resume()
        if run.job.kind in (JobKind.SCAN, JobKind.RESCAN_POST):
            if not run.job.crawled:
                async with checks.alongside():
                    await read_site(run)
            await checks.resolve_hidden_links()
        await checks.check_what_is_due()
    await run.fetcher.readers.end_process()
    await confirm_failures(run, context)
    if context.feeds and run.job.kind is JobKind.SCAN:
        await context.feeds.refresh_for_suggestions(run.site.id)
    await finish(run)
    if not run.job.kind.is_quick:
        await _suggest(run)


async def _check_context(run: Run) -> CheckContext:
    db, feeds = run.claim.db, None
    if known_feeds := await run.store(feeds_of, db, run.claim.account_id):
        from brokenly.pipeline.feeds.job_feeds import JobFeeds  # slow to load, and most accounts have none

        feeds = JobFeeds(db, run.settings, known_feeds, run.notices)
    is_list = run.site.kind is SiteKind.LIST
    own = None if is_list else run.own
    return CheckContext(
        run.fetcher, run.classifier, run.options, own, run.amazon, run.own_ids, feeds, is_list
    )


async def _suggest(run: Run) -> None:
    await run.store(forget_the_mended, run.claim)
    if failing := await run.store(failing_links, run.claim.db, run.site.id):
        from brokenly.pipeline.suggesting.stages import suggest  # slow to load

        await suggest(run, failing)
