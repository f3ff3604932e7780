"""Queues links by host, and decides which of them are clicked."""

import asyncio
import logging
import math
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from brokenly.model.findings import CheckResult, DueLink
from brokenly.model.jobs import Clicks
from brokenly.model.links import AffiliateLink, LinkKind, Route
from brokenly.model.trace import Failure, Trace
from brokenly.model.verdict import AuditWarning, Verdict
from brokenly.net.http.pacing import paced_name
from brokenly.pipeline.checking.context import CheckContext
from brokenly.pipeline.checking.outcome import outcome_of
from brokenly.pipeline.checking.resolver import resolve
from brokenly.pipeline.checking.sampling import Programmes, Sample
from brokenly.pipeline.checking.tracer import Tracer, halted_at
from brokenly.pipeline.concurrency.host_queues import HostQueues
from brokenly.rules.verdicts.on_sight import verdict_on_sight
from brokenly.rules.verdicts.reasons import verdict_for
from brokenly.store.database import StoreUnavailable

_LINKS_AT_ONCE = 48  # more than a host takes at once, as some of its links are between hops or waiting
logger = logging.getLogger(__name__)


@dataclass(slots=True)
class _Queued:
    """A whole site's links may wait at once, so this holds nothing that can be worked out again."""

    link: DueLink
    resolved: Trace | None = None
    paid: bool = True
    sample: Sample | None = None
    click: bool = False
    verdict: Verdict | None = None  # if it is not to be followed at all

    @property
    def trace(self) -> Trace:
        return self.resolved or halted_at(self.link.url)


class Checker:
    def __init__(
        self,
        group: asyncio.TaskGroup,
        context: CheckContext,
        record: Callable[[CheckResult], Awaitable[None]],
        turns: Mapping[str, datetime | None],
    ) -> None:
        self._context, self._record, self._tracer = context, record, Tracer(context)
        width = max(_LINKS_AT_ONCE, 2 * (context.options.per_host or 0))
        self._resolving = HostQueues(group, width, partial(self._take, self._resolve))
        self._following = HostQueues(group, width, partial(self._take, self._follow))
        self.programmes = Programmes(turns)
        self._resolved: dict[int, Trace] = {}  # so that a link resolved for free is not asked for again
        self.unresolved: list[str] = []
        self.resolutions = 0

    def resolve(self, links: Iterable[DueLink]) -> None:
        """Only learns whether they are affiliate links, which takes no click and costs no check."""
        for link in links:
            self._submit(self._resolving, paced_name(link.url), _Queued(link, paid=False))

    def check(self, links: Iterable[DueLink]) -> None:
        for link in links:
            resolved = self._resolved.pop(link.target_id, None)
            if verdict := verdict_on_sight(link.url):
                self._settle(link, verdict)
            elif resolved or link.kind is not LinkKind.AFFILIATE or self._tracer.affiliate_at(link.url):
                self._route(_Queued(link, resolved))
            else:
                self._submit(self._resolving, paced_name(link.url), _Queued(link))

    async def resolved(self) -> None:
        await self._resolving.idle()

    async def finished(self) -> None:
        await self.resolved()
        self.programmes.release_all()
        amazon = self._context.amazon
        with amazon.finishing() if amazon else nullcontext():
            await self._following.idle()

    def seconds_left(self) -> float:
        return max(self._resolving.seconds_left(), self._following.seconds_left())

    def _submit(self, queues: HostQueues[_Queued], host: str, queued: _Queued) -> None:
        self._context.fetcher.pacer.expect(host)
        # A programme's other links hold their workers while they wait for its sample.
        queues.submit(host, queued, math.inf if queued.sample and queued.click else queued.link.urgency)

    def _settle(self, link: DueLink, verdict: Verdict) -> None:
        self._following.submit("", _Queued(link, verdict=verdict))

    async def _take(self, step: Callable[[_Queued], Awaitable[CheckResult | None]], queued: _Queued) -> None:
        """A fault with one link costs only its verdict. A fault in the store stops the job."""
        link = queued.link
        try:
            result = await step(queued)
        except StoreUnavailable:
            raise
        except Exception:
            logger.exception("a link could not be checked", extra={"url": link.url})
            if queued.paid:
                result = CheckResult(link, link.kind, verdict_for(Failure.LOCAL, halted_at(link.url).hops))
            else:
                self.unresolved.append(link.url)
                return
        if result:
            await self._record(result)

    async def _resolve(self, queued: _Queued) -> CheckResult | None:
        """Gives nothing if the link goes on to be followed."""
        link = queued.link
        result, trace = await resolve(self._context, self._tracer, link)
        self.resolutions += 1
        earns = result.kind is LinkKind.AFFILIATE
        if earns and queued.paid:
            self._route(_Queued(link, trace))
            return None
        if earns or (result.kind is LinkKind.OTHER and link.checkable and not trace.failure):
            self._resolved[link.target_id] = trace
        if result.kind is LinkKind.CANDIDATE:
            self.unresolved.append(link.url)
        return result

    def _route(self, queued: _Queued) -> None:
        link, trace, clicks = queued.link, queued.trace, self._context.options.clicks
        paying = self._tracer.halted_before(trace)
        host = paced_name((paying and paying.destination) or trace.last.url)

        def start(sample: Sample | None, click: bool) -> None:
            queued.sample, queued.click = sample, click
            self._submit(self._following, host, queued)

        if not paying or paying.route is Route.AMAZON:
            start(None, clicks is Clicks.ALL)
        elif link.skip_network and paying.destination:
            start(None, False)
        elif clicks is Clicks.NONE:
            if link.must_click and paying.destination:  # a sound page at the shop would prove nothing
                self._settle(link, verdict_for(Failure.NOT_FOLLOWED, trace.hops))
            else:
                start(None, False)
        elif clicks is Clicks.ALL or link.must_click:
            start(None, True)
        elif paying.pays_per_click and paying.destination:
            start(None, False)  # even a sample would be billed to the shop
        elif not paying.programme:
            start(None, True)
        else:
            self.programmes.join(paying.programme, link.clicked_at, start)

    async def _follow(self, queued: _Queued) -> CheckResult:
        if queued.verdict:
            return CheckResult(queued.link, queued.link.kind, queued.verdict)
        start, sample = queued.trace, queued.sample
        paying = self._tracer.halted_before(start)

        async def to_the_end(click: bool) -> CheckResult:
            ends = await self._tracer.finish(start, click)
            return await outcome_of(self._context, queued.link, start, paying, ends, click)

        if not sample:
            return await to_the_end(queued.click)
        if not queued.click:
            await sample.taken.wait()
            return await to_the_end(click=not sample.arrived)
        try:
            result = await to_the_end(click=True)
            sample.arrived = result.reached_destination and not _drops_own_mark(result, paying)
            return result
        finally:
            sample.taken.set()


async def results_of(context: CheckContext, links: Iterable[DueLink]) -> list[CheckResult]:
    """Checks them outside the queue and the ledger, and stores nothing. In no order."""
    results: list[CheckResult] = []

    async def record(result: CheckResult) -> None:
        results.append(result)

    async with asyncio.TaskGroup() as group:
        checker = Checker(group, context, record, {})
        checker.check(links)
        await checker.finished()
    return results


def _drops_own_mark(result: CheckResult, paying: AffiliateLink | None) -> bool:
    """A shop that loses the publisher's parameter on one link may lose it on all."""
    dropped = AuditWarning.TAG_DROPPED in (result.warnings or ())
    return dropped and paying is not None and paying.route is Route.PARAMETER
