"""Takes links to their verdicts: resolves them, decides which are clicked, follows and judges."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from brokenly.model.findings import CheckResult, DueLink
from brokenly.model.jobs import Clicks
from brokenly.model.links import AffiliateLink, LinkKind, Route
from brokenly.model.options import ScanOptions
from brokenly.model.trace import Failure, Trace
from brokenly.model.verdict import AuditWarning, Status
from brokenly.net.http.fetch import Fetcher
from brokenly.net.http.pacing import paced_name
from brokenly.pipeline.checking.amazon_api import AmazonApi
from brokenly.pipeline.checking.sampling import Programmes, Sample
from brokenly.pipeline.checking.tracer import Tracer, halted_at, is_halted
from brokenly.pipeline.concurrency.host_queues import HostQueues
from brokenly.pipeline.sources.website.own_site import OwnSite
from brokenly.rules.affiliate.audit import trace_warnings
from brokenly.rules.affiliate.classifier import Classifier
from brokenly.rules.affiliate.facts import facts_of
from brokenly.rules.affiliate.link_kind import kind_of_unrecognised, ordinary_for
from brokenly.rules.amazon.api import without_connect_advice
from brokenly.rules.amazon.urls import amazon_product
from brokenly.rules.urls.page_kinds import arrived, is_homepage, landing_key, shop_of
from brokenly.rules.verdicts.judge import judge
from brokenly.rules.verdicts.reasons import verdict_for

_LINKS_AT_ONCE = 48  # more than a host takes at once, as some of its links are between hops or waiting
logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class CheckContext:
    """What a checker works with."""

    fetcher: Fetcher
    classifier: Classifier
    options: ScanOptions
    own: OwnSite | None = None  # None: the links are on no site, and each is judged whatever it is
    amazon: AmazonApi | None = None


@dataclass(slots=True)
class _Queued:
    """A whole site's links may wait at once, so this holds nothing that can be worked out again."""

    link: DueLink
    resolved: Trace | None = None
    paid: bool = True
    sample: Sample | None = None
    click: bool = False

    @property
    def trace(self) -> Trace:
        return self.resolved or halted_at(self.link.url)


class Checker:
    def __init__(
        self,
        group: asyncio.TaskGroup,
        around: CheckContext,
        record: Callable[[CheckResult], Awaitable[None]],
        turns: Mapping[str, datetime | None],
    ) -> None:
        self._classifier, self._clicks, self._own = around.classifier, around.options.clicks, around.own
        self._record, self._amazon = record, around.amazon
        self._tracer = Tracer(around.fetcher, around.classifier, self._clicks, self._is_own, self._amazon)
        width = max(_LINKS_AT_ONCE, 2 * (around.options.per_host or 0))
        self._resolving = HostQueues(group, width, partial(self._take, self._resolve))
        self._following = HostQueues(group, width, partial(self._take, self._follow))
        self._programmes, self._pacer = Programmes(turns), around.fetcher.pacer
        self._resolved: dict[int, Trace] = {}  # so that a link resolved for free is not asked for again
        self.tagged_stores: set[str] = set()
        self.stopped_at_network: set[int] = set()  # no sample can vouch for these
        self.unresolved: list[str] = []

    def resolve(self, links: Iterable[DueLink]) -> None:
        """Only learns whether they are affiliate links, which takes no click and costs no check."""
        for link in links:
            self._submit(self._resolving, paced_name(link.url), _Queued(link, paid=False))

    def check(self, links: Iterable[DueLink]) -> None:
        for link in links:
            resolved = self._resolved.pop(link.id, None)
            if resolved or link.kind is not LinkKind.AFFILIATE or self._tracer.affiliate_at(link.url):
                self._route(_Queued(link, resolved))
            else:
                self._submit(self._resolving, paced_name(link.url), _Queued(link))

    async def resolved(self) -> None:
        await self._resolving.idle()

    async def finished(self) -> None:
        await self.resolved()
        self._programmes.release_all()
        with self._amazon.finishing() if self._amazon else nullcontext():
            await self._following.idle()

    def _is_own(self, url: str) -> bool:
        return self._own is not None and self._own.holds(url)

    def _is_thrown_home(self, link: DueLink, trace: Trace) -> bool:
        """Many sites send a deleted cloak, like any unknown address, to their own homepage."""
        stayed = all(self._is_own(hop.url) for hop in trace.hops)
        is_cloak = link.kind is LinkKind.AFFILIATE and not is_homepage(link.url)
        return is_cloak and stayed and len(trace.hops) > 1 and is_homepage(trace.last.url)

    def _looks_missing(self, trace: Trace) -> bool:
        if not self._own or not trace.landing or not self._own.holds(trace.last.url):
            return False
        title = trace.landing.title
        return bool(title) and title == self._own.missing_title and not is_homepage(trace.last.url)

    def _submit(self, queues: HostQueues[_Queued], host: str, queued: _Queued) -> None:
        self._pacer.expect(host)
        queues.submit(host, queued)

    async def _take(self, step: Callable[[_Queued], Awaitable[CheckResult | None]], queued: _Queued) -> None:
        """A fault with one link costs only its verdict. A fault in storing it ends the job."""
        link = queued.link
        try:
            result = await step(queued)
        except Exception:
            logger.exception("a link could not be checked", extra={"url": link.url})
            if queued.paid:
                result = CheckResult(link.id, link.kind, verdict_for(Failure.LOCAL, halted_at(link.url).hops))
            else:
                self.unresolved.append(link.url)
                return
        if result:
            await self._record(result)

    async def _learn_crawl_delay(self, url: str) -> None:
        if self._own and self._own.holds(url):
            await self._own.robots_for(url)

    async def _resolve(self, queued: _Queued) -> CheckResult | None:
        """Gives nothing if the link goes on to be followed."""
        link = queued.link
        await self._learn_crawl_delay(link.url)
        trace = await self._tracer.resolve(link.url)
        kind = self._kind_of(link, trace)
        if kind is LinkKind.AFFILIATE and queued.paid:
            self._route(_Queued(link, trace))
            return None
        target = trace.last.url
        facts = facts_of(target, self._target_of(trace)) if is_halted(trace) else None
        if kind is LinkKind.AFFILIATE or (kind is LinkKind.OTHER and link.checkable and not trace.failure):
            self._resolved[link.id] = trace
        if kind is LinkKind.CANDIDATE:
            self.unresolved.append(link.url)
        believed = None
        if kind in (LinkKind.OTHER, LinkKind.UNTAGGED):
            believed, facts = ordinary_for(trace, self._is_own(link.url)), facts or facts_of(target, None)
        return CheckResult(link.id, kind, facts=facts, trusted_for=believed)

    def _kind_of(self, link: DueLink, trace: Trace) -> LinkKind:
        if not self._own or self._tracer.affiliate_at(trace.last.url):
            return LinkKind.AFFILIATE
        if is_halted(trace) and (product := amazon_product(trace.last.url)):
            cloaked_as_paid = link.sponsored and len(trace.hops) > 1
            return (
                LinkKind.AFFILIATE
                if cloaked_as_paid or product.store in self.tagged_stores
                else LinkKind.UNTAGGED
            )
        return kind_of_unrecognised(link, trace, judge(trace, self._classifier), self._classifier)

    def _target_of(self, trace: Trace) -> AffiliateLink | None:
        return self._tracer.affiliate_at(trace.last.url) if is_halted(trace) else None

    def _route(self, queued: _Queued) -> None:
        link, trace = queued.link, queued.trace
        target = self._target_of(trace)
        host = paced_name((target and target.destination) or trace.last.url)

        def start(sample: Sample | None, click: bool) -> None:
            queued.sample, queued.click = sample, click
            self._submit(self._following, host, queued)

        if not target or target.route is Route.AMAZON:
            start(None, self._clicks is Clicks.ALL)
        elif self._clicks is Clicks.NONE or (link.skip_network and target.destination):
            start(None, False)
        elif self._clicks is Clicks.ALL or not target.programme or link.id in self.stopped_at_network:
            start(None, True)
        else:
            self._programmes.join(target.programme, link.clicked_at, start)

    async def _follow(self, queued: _Queued) -> CheckResult:
        link, trace, sample, click = queued.link, queued.trace, queued.sample, queued.click
        target = self._target_of(trace)
        if not sample:
            return await self._finish(link, trace, target, click)
        if not click:
            await sample.taken.wait()
            return await self._finish(link, trace, target, not sample.arrived)
        try:
            result = await self._finish(link, trace, target, click)
            sample.arrived = result.reached_destination and not _drops_own_mark(result, target)
            return result
        finally:
            sample.taken.set()

    async def _finish(
        self, link: DueLink, start: Trace, target: AffiliateLink | None, click: bool
    ) -> CheckResult:
        await self._learn_crawl_delay(link.url)
        trace = await self._tracer.finish(start, click)
        verdict = judge(trace, self._classifier)
        if verdict.status is Status.HEALTHY and self._is_thrown_home(link, trace):
            verdict = verdict_for("homepage", trace.hops)
        elif verdict.status is Status.HEALTHY and self._looks_missing(trace):
            verdict = verdict_for("like_missing", trace.hops)
        if self._amazon:
            verdict = without_connect_advice(verdict)
        facts = facts_of(start.last.url, target) if is_halted(start) else None
        if facts and not facts.shop:
            ended_at_shop = verdict.status.is_conclusive and not self._classifier.classify(trace.last.url)
            facts = replace(facts, shop=shop_of(trace.last.url) if ended_at_shop else None)
        bypassed = bool(target and target.route is not Route.AMAZON and not click)
        warnings = frozenset(trace_warnings(trace, self._classifier))
        # With no redirect at the shop, nothing can have been dropped; with one, only a click can tell.
        cannot_tell = bypassed and sum(hop.requested for hop in trace.hops[len(start.hops) - 1 :]) > 1
        return CheckResult(
            link.id,
            link.kind,
            verdict,
            facts,
            landing_key(trace.last.url) if verdict.status is Status.HEALTHY else None,
            warnings if verdict.status.is_conclusive and (warnings or not cannot_tell) else None,
            clicked=bool(target) and click,
            reached_destination=_reached_shop(trace, target),
            deferred=trace.failure is Failure.BACKED_OFF and not trace.last.requested,
        )


def _reached_shop(trace: Trace, target: AffiliateLink | None) -> bool:
    if not target or not target.destination:
        return False
    at_shop = shop_of(trace.last.url) == shop_of(target.destination)
    return (at_shop and trace.failure is Failure.BACKED_OFF) or arrived(trace, target.destination)


def _drops_own_mark(result: CheckResult, target: AffiliateLink | None) -> bool:
    """A shop that loses the publisher's parameter on one link may lose it on all."""
    dropped = AuditWarning.TAG_DROPPED in (result.warnings or ())
    return dropped and target is not None and target.route is Route.PARAMETER
