"""Reads a site from its source, judges what came, and only then lets anything be lost."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from pkgutil import resolve_name
from typing import NoReturn

from brokenly.model.documents import Coverage, Document
from brokenly.model.errors import ScanFailed
from brokenly.model.jobs import JobKind
from brokenly.model.notices import NoticeCode
from brokenly.model.site_kinds import SiteKind
from brokenly.pipeline.concurrency.batches import Batches
from brokenly.pipeline.run import Run
from brokenly.pipeline.sources.left_out import note_left_out
from brokenly.pipeline.sources.source import Deliver, Source
from brokenly.rules.affiliate.link_kind import ORDINARY_PAGE_FOR
from brokenly.rules.crawling.crawl_belief import Disbelief, judge_crawl
from brokenly.store.queries import tasks
from brokenly.store.scanning import crawl_tally, held_pages, jobs, pages, placements

# By name, so that a scan loads only its own kind's code.
_SOURCES = {
    SiteKind.WEBSITE: "website.crawler:Website",
    SiteKind.FOLDER: "folder.source:Folder",
    SiteKind.YOUTUBE: "youtube.channel:ChannelSource",
    SiteKind.LIST: "lists.source:ListSource",
}

_SAVE_SECONDS = 0.5  # checks wait for the links to be stored


def source_of(run: Run) -> Source:
    source: Callable[[Run], Source] = resolve_name(f"{__package__}.{_SOURCES[run.site.kind]}")
    return source(run)


async def read_site(run: Run) -> None:
    """All of it for a scan, or one post for a rescan. Raises ScanFailed if the reading is not believed."""
    source = source_of(run)
    await run.store(held_pages.drop_leftovers, run.claim)
    if not run.job.believed:
        coverage = await (_scan if run.job.kind is JobKind.SCAN else _rescan)(run, source)
        await run.store(jobs.keep_notices, run.claim, run.notices.all())
        await run.store(pages.believe_crawl, run.claim, coverage)
    await _store_losses(run, source)
    if run.job.kind is JobKind.RESCAN_POST:
        await _read_again(run, source, await run.store(placements.also_shown_on, run.claim))
    await _note_unread(run)
    if run.job.kind is JobKind.SCAN:
        await note_left_out(run)
    await run.store(jobs.keep_notices, run.claim, run.notices.all())
    await run.store(pages.close_crawl, run.claim, ORDINARY_PAGE_FOR)


async def read_edited(run: Run, addresses: Sequence[str]) -> None:
    """Pages that Brokenly has just edited, so that what they lost counts as fixed with no scan."""
    await run.store(held_pages.drop_leftovers, run.claim)
    await _read_again(run, source_of(run), addresses)
    await run.store(pages.close_crawl, run.claim, ORDINARY_PAGE_FOR)


async def _scan(run: Run, source: Source) -> Coverage:
    async with _storing(run, source) as deliver:
        coverage = await source.read_all(deliver)
    await _judge_reads(run)
    hidden = coverage.by_links and await run.store(held_pages.has_doubts, run.claim)
    if coverage.fate_of_unseen and not hidden:
        while await run.store(held_pages.hold_unseen, run.claim, coverage.fate_of_unseen):
            pass
    answers_anything = any(notice.code is NoticeCode.SOFT_404_SITE for notice in run.notices.all())
    tally = await run.store(crawl_tally.tally_of, run.claim, answers_anything)
    if disbelief := judge_crawl(tally, run.job.confirm_gone):
        await _give_up(run, disbelief)
    return coverage


async def _rescan(run: Run, source: Source) -> Coverage:
    async with _storing(run, source) as deliver:
        await source.read_these([run.job.url], deliver)
    await _judge_reads(run)
    # One missing post looks just like a site that is down, so retiring it is left to a scan.
    tally = await run.store(crawl_tally.tally_of, run.claim)
    if trouble := next(iter([*tally.losses, *tally.errors]), None):
        await _give_up(run, Disbelief(f"Cannot read {run.job.url}: {trouble.cause}"))
    return Coverage()


async def _read_again(run: Run, source: Source, addresses: Sequence[str]) -> None:
    """Pages that showed what has just been mended. One that cannot be read keeps its links."""
    if addresses:
        async with _storing(run, source) as deliver:
            await source.read_these(addresses, deliver)
        await _judge_reads(run)
        await run.store(held_pages.keep_only_edits, run.claim)
        await _store_losses(run, source)


@asynccontextmanager
async def _storing(run: Run, source: Source) -> AsyncIterator[Deliver]:
    kept = run.notices.all()

    async def save(batch: list[Document]) -> None:
        nonlocal kept
        if (notices := run.notices.all()) != kept:  # or a resumed job would forget them
            kept = notices
            await run.store(jobs.keep_notices, run.claim, notices)
        await run.store(pages.save_documents, run.claim, batch, source.read_with, source.expected)
        run.links_stored.set()

    async with Batches(save, _SAVE_SECONDS).running() as batches:
        yield batches.add


async def _judge_reads(run: Run) -> None:
    if common := await run.store(held_pages.commonplace, run.claim):
        while await run.store(held_pages.judge_some, run.claim, common, run.job.confirm_gone):
            pass
    await run.store(crawl_tally.recount_tasks, run.claim)


async def _store_losses(run: Run, source: Source) -> None:
    while await run.store(held_pages.apply_some, run.claim, source.read_with):
        run.links_stored.set()


async def _give_up(run: Run, disbelief: Disbelief) -> NoReturn:
    await run.store(held_pages.discard, run.claim)
    if not disbelief.can_confirm:
        raise ScanFailed(disbelief.message)
    run.notices.add(NoticeCode.SEEMS_GONE, "Their links are kept until you confirm that the pages are gone.")
    raise ScanFailed(f"{disbelief.message} If they are really gone, confirm it (scan --confirm-gone).")


async def _note_unread(run: Run) -> None:
    for kind in await run.store(tasks.error_tally, run.claim.db, run.job.id):
        if kind.code:
            more = f" and {kind.pages - 1:,} more" if kind.pages > 1 else ""
            run.notices.add(
                NoticeCode(f"pages_{kind.status}"), f"Not read: {kind.example}{more}. {kind.message}"
            )
