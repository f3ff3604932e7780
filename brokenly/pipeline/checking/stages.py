"""The checking stages of a job. They feed its checker with what the quota lets through."""

import asyncio
from collections.abc import AsyncIterator, Collection, Iterable
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

from brokenly.model.findings import CheckResult
from brokenly.model.notices import NoticeCode
from brokenly.pipeline.checking.checker import Checker
from brokenly.pipeline.checking.context import CheckContext
from brokenly.pipeline.concurrency.batches import Batches
from brokenly.pipeline.concurrency.repeating import repeating
from brokenly.pipeline.run import Run
from brokenly.store.accounts import accounts
from brokenly.store.scanning import audits, ledger, link_queue, results

_SAVE_SECONDS, _FORECAST_SECONDS = 1, 4


class Checks:
    def __init__(
        self, run: Run, context: CheckContext, checker: Checker, batches: Batches[CheckResult]
    ) -> None:
        self._run, self._context, self._checker, self._batches = run, context, checker, batches

    async def resume(self) -> None:
        """Takes up what an earlier attempt at the job has paid for, and does not repeat its clicks."""
        run, claim = self._run, self._run.claim
        if claim.attempt > 1:
            self.vouch_for(await run.store(link_queue.working_programmes, claim, claim.started_at))
        self._checker.check(await run.store(ledger.paid_for, claim))

    def vouch_for(self, programmes: Iterable[str]) -> None:
        """Spares them their samples."""
        for programme in programmes:
            self._checker.programmes.vouch_for(programme)

    @asynccontextmanager
    async def alongside(self) -> AsyncIterator[None]:
        """Checks links as the block stores them. Where a quota can bind, all must be known first."""
        run = self._run
        account = await run.store(accounts.get_account, run.claim.db, run.claim.account_id)
        going_on = account.plan_checks is None and run.options.max_checks is None

        async def keep_up() -> None:
            while going_on:
                await run.links_stored.wait()
                run.links_stored.clear()
                await self._reserve_checks(ordinary_too=False)

        async with asyncio.TaskGroup() as group:
            group.create_task(keep_up())
            yield
            going_on = False
            run.links_stored.set()

    async def resolve_hidden_links(self) -> None:
        run = self._run
        first = await run.store(link_queue.to_resolve, run.claim)
        self._checker.resolve(first)
        await self._checker.resolved()
        await self._batches.flush()
        # An unknown redirector that has just led to an affiliate link is worth asking about its other links.
        self._checker.resolve(await run.store(link_queue.to_resolve, run.claim, first))

    async def check_what_is_due(self) -> None:
        await self._checker.resolved()
        await self._take_stock()
        resolutions = self._checker.resolutions
        await self._round(ordinary_too=False)
        if self._checker.resolutions > resolutions:  # a cloak may have shown another store that the site tags
            await self._take_stock()
        await self._round(ordinary_too=True)
        if unresolved := self._checker.unresolved:
            self._run.notices.add(
                NoticeCode.UNRESOLVED,
                f"Short or cloaked links that could not be resolved, and may be affiliate links: "
                f"{len(unresolved):,}, such as {unresolved[0]}",
            )

    async def look_again(self, except_reasons: Collection[str]) -> None:
        """Gives the job's new failures a second look, a little later and free of charge."""
        run = self._run
        links, seen_at = await run.store(link_queue.unconfirmed, run.claim, except_reasons)
        if links:
            await asyncio.sleep(run.settings.second_look_wait - (datetime.now(UTC) - seen_at).total_seconds())
            self._checker.check(links)

    async def _take_stock(self) -> None:
        """Learns the site's own IDs, which decide whether an untagged link is checked."""
        run = self._run
        await self._batches.flush()
        own_ids = await run.store(audits.learn_ids, run.claim)
        self._context.own_ids.clear()
        self._context.own_ids.update(own_ids)
        await run.store(link_queue.make_all_due, run.claim)

    async def _round(self, ordinary_too: bool) -> None:
        await self._reserve_checks(ordinary_too)
        while True:  # checks that are given back make room for more links
            await self._checker.finished()
            await self._batches.flush()
            if not await self._reserve_checks(ordinary_too):
                return

    async def _reserve_checks(self, ordinary_too: bool) -> bool:
        links = await self._run.store(ledger.reserve_checks, self._run.claim, ordinary_too)
        self._checker.check(links)
        return bool(links)


@asynccontextmanager
async def checking(run: Run, context: CheckContext) -> AsyncIterator[Checks]:
    """Each block remembers no page from an earlier one, and ends once all its results are stored."""

    async def save(batch: list[CheckResult]) -> None:
        await run.store(results.save_results, run.claim, batch)

    turns = await run.store(link_queue.next_in_turn, run.claim)
    async with Batches(save, _SAVE_SECONDS).running() as batches, asyncio.TaskGroup() as group:
        checker = Checker(group, context, batches.add, turns)

        async def forecast() -> None:
            left = timedelta(seconds=checker.seconds_left())
            await run.store(run.claim.record, checks_end_at=datetime.now(UTC) + left if left else None)

        async with repeating(forecast, _FORECAST_SECONDS):
            yield Checks(run, context, checker, batches)
            await checker.finished()
