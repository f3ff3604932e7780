"""Feeds a job's checker with the links that the quota lets through."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime

from brokenly.model.findings import CheckResult
from brokenly.model.notices import NoticeCode
from brokenly.pipeline.checking.checker import CheckContext, Checker
from brokenly.pipeline.concurrency.batches import Batches
from brokenly.pipeline.run import Run
from brokenly.store import sites
from brokenly.store.accounts import accounts
from brokenly.store.scanning import audits, ledger, link_queue, results


@asynccontextmanager
async def checking(run: Run) -> AsyncIterator[tuple[Checker, Batches[CheckResult]]]:
    async def save(batch: list[CheckResult]) -> None:
        await run.store(results.save_results, run.claim, batch)

    turns = await run.store(link_queue.next_in_turn, run.claim)
    stopped = await run.store(link_queue.stopped_at_network, run.claim)
    await _name_own_tags(run)
    around = CheckContext(run.fetcher, run.classifier, run.options, run.own, run.amazon)
    async with Batches(save).running() as batches, asyncio.TaskGroup() as group:
        checker = Checker(group, around, batches.add, turns)
        checker.tagged_stores = {scope for scope, ids in run.site.own_ids.items() if ids}
        checker.stopped_at_network = stopped
        yield checker, batches
        await checker.finished()


async def _name_own_tags(run: Run) -> None:
    if run.amazon:
        site = await run.store(sites.get_site, run.claim.db, run.claim.account_id, run.claim.site_id)
        run.amazon.own_ids = site.own_ids


class Admission:
    def __init__(self, run: Run, checker: Checker, batches: Batches[CheckResult]) -> None:
        self._run, self._checker, self._batches = run, checker, batches
        self._may_overlap = False

    async def resume(self) -> None:
        run = self._run
        account = await run.store(accounts.get_account, run.claim.db, run.claim.account_id)
        # Where a quota can bind, the whole site must be known before anything is let through.
        self._may_overlap = account.plan_checks is None and run.options.max_checks is None
        self._checker.check(await run.store(ledger.paid_for, run.claim))

    @asynccontextmanager
    async def during_crawl(self) -> AsyncIterator[None]:
        stored, crawling = self._run.links_stored, True

        async def keep_up() -> None:
            while self._may_overlap and crawling:
                await stored.wait()
                stored.clear()
                await self._admit(ordinary_too=False)

        async with asyncio.TaskGroup() as group:
            group.create_task(keep_up())
            yield
            crawling = False
            stored.set()

    async def after_crawl(self, resolve: bool) -> None:
        run, checker = self._run, self._checker
        if resolve:
            checker.resolve(await run.store(link_queue.to_resolve, run.claim))
        # Resolving shows more affiliate links, and checking shows which stores the site tags.
        await checker.resolved()
        await self._round(ordinary_too=False)
        await self._round(ordinary_too=True)
        if checker.unresolved:
            run.notices.add(
                NoticeCode.UNRESOLVED,
                f"Short or cloaked links that could not be resolved, and may be affiliate links: "
                f"{len(checker.unresolved):,}, such as {checker.unresolved[0]}",
            )

    async def _round(self, ordinary_too: bool) -> None:
        run, checker = self._run, self._checker
        await self._batches.flush()
        checker.tagged_stores = await run.store(audits.learn_ids, run.claim)
        await _name_own_tags(run)
        await run.store(link_queue.make_all_due, run.claim)
        await self._admit(ordinary_too)
        while True:  # checks that are given back make room for more links
            await checker.finished()
            await self._batches.flush()
            if not await self._admit(ordinary_too):
                return

    async def _admit(self, ordinary_too: bool) -> bool:
        links = await self._run.store(ledger.reserve_checks, self._run.claim, ordinary_too)
        self._checker.check(links)
        return bool(links)


async def look_again(run: Run) -> None:
    """Gives the job's new failures a second look, a little later and free of charge."""
    links, seen_at = await run.store(link_queue.unconfirmed, run.claim)
    if links:
        await asyncio.sleep(run.settings.second_look_wait - (datetime.now(UTC) - seen_at).total_seconds())
        async with checking(run) as (checker, _):
            checker.check(links)
