"""Takes links to their verdicts: resolves them, decides which are clicked, follows and judges."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from brokenly.model.findings import CheckResult, DueLink
from brokenly.model.jobs import Clicks
from brokenly.model.links import AffiliateLink, LinkKind, Route
from brokenly.model.options import ScanOptions
from brokenly.model.trace import Failure, Trace
from brokenly.model.verdict import AuditWarning, Status
from brokenly.net.fetch import Fetcher
from brokenly.net.pacing import paced_name
from brokenly.pipeline.lanes import Lanes, Work
from brokenly.pipeline.own_site import OwnSite
from brokenly.pipeline.sampling import Programmes, Sample
from brokenly.pipeline.tracer import Tracer, halted_at, is_halted
from brokenly.rules.affiliate import Classifier
from brokenly.rules.amazon_urls import amazon_product
from brokenly.rules.audit import trace_warnings
from brokenly.rules.link_facts import facts_of
from brokenly.rules.page_kinds import arrived, landing_key, shop_of
from brokenly.rules.resolution import kind_of_unrecognised, ordinary_for
from brokenly.rules.verdict import judge

_LANE_WIDTH = 48  # more than a host takes at once, as some of its links are between hops or waiting


@dataclass(frozen=True, slots=True)
class Surroundings:
    """What a checker works with."""

    fetcher: Fetcher
    classifier: Classifier
    options: ScanOptions
    own: OwnSite | None = None  # None: the links are on no site, and each is judged whatever it is


class Checker:
    def __init__(
        self,
        group: asyncio.TaskGroup,
        around: Surroundings,
        record: Callable[[CheckResult], Awaitable[None]],
        turns: Mapping[str, datetime | None],
    ) -> None:
        self._classifier, self._clicks, self._own = around.classifier, around.options.clicks, around.own
        self._record = record
        self._tracer = Tracer(around.fetcher, around.classifier, self._clicks, self._is_own)
        width = max(_LANE_WIDTH, 2 * (around.options.per_host or 0))
        self._resolving, self._following = Lanes(group, width), Lanes(group, width)
        self._programmes = Programmes(turns)
        self._resolved: dict[int, Trace] = {}  # so that a link resolved for free is not asked for again
        self.tagged_stores: set[str] = set()
        self.unresolved: list[str] = []

    def resolve(self, links: Iterable[DueLink]) -> None:
        """Only learns whether they are affiliate links, which takes no click and costs no check."""
        for link in links:
            self._submit(self._resolving, link.url, link, partial(self._resolve, link, False))

    def check(self, links: Iterable[DueLink]) -> None:
        for link in links:
            if link.id in self._resolved or self._tracer.affiliate_at(link.url):
                self._route(link, self._resolved.pop(link.id, halted_at(link.url)))
            elif link.kind is LinkKind.AFFILIATE:
                self._submit(self._resolving, link.url, link, partial(self._resolve, link, True))
            else:
                self._route(link, halted_at(link.url))

    async def resolved(self) -> None:
        await self._resolving.idle()

    async def finished(self) -> None:
        await self.resolved()
        self._programmes.release_all()
        await self._following.idle()

    def _is_own(self, url: str) -> bool:
        return self._own is not None and self._own.holds(url)

    def _submit(self, lanes: Lanes, url: str, link: DueLink, work: Work) -> None:
        lanes.submit(paced_name(url), partial(self._politely, link, work))

    async def _politely(self, link: DueLink, work: Work) -> None:
        if self._own and self._own.holds(link.url):
            await self._own.robots_for(link.url)  # for its Crawl-delay
        await work()

    async def _resolve(self, link: DueLink, paid: bool) -> None:
        trace = await self._tracer.resolve(link.url)
        kind = self._kind_of(link, trace)
        if kind is LinkKind.AFFILIATE and paid:
            self._route(link, trace)
            return
        target = trace.last.url
        facts = facts_of(target, self._tracer.affiliate_at(target)) if is_halted(trace) else None
        if kind is LinkKind.AFFILIATE or (kind is LinkKind.OTHER and link.checkable and not trace.failure):
            self._resolved[link.id] = trace
        if kind is LinkKind.CANDIDATE:
            self.unresolved.append(link.url)
        believed = None
        if kind in (LinkKind.OTHER, LinkKind.UNTAGGED):
            believed, facts = ordinary_for(trace, self._is_own(link.url)), facts or facts_of(target, None)
        await self._record(CheckResult(link.id, kind, facts=facts, trusted_for=believed))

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

    def _route(self, link: DueLink, trace: Trace) -> None:
        target = self._tracer.affiliate_at(trace.last.url) if is_halted(trace) else None
        bound_for = (target and target.destination) or trace.last.url

        def start(sample: Sample | None, click: bool) -> None:
            self._submit(
                self._following, bound_for, link, partial(self._follow, link, trace, target, sample, click)
            )

        if not target or target.route is Route.AMAZON:
            start(None, self._clicks is Clicks.ALL)
        elif self._clicks is Clicks.NONE or (link.skip_network and target.destination):
            start(None, False)
        elif self._clicks is Clicks.ALL or not target.programme:
            start(None, True)
        else:
            self._programmes.join(target.programme, link.clicked_at, start)

    async def _follow(
        self, link: DueLink, trace: Trace, target: AffiliateLink | None, sample: Sample | None, click: bool
    ) -> None:
        is_sample = sample is not None and click
        if sample and not is_sample:
            await sample.taken.wait()
            click = not sample.arrived
        start, trace = trace, await self._tracer.finish(trace, click)
        result = self._judged(link, start, trace, target, click)
        if sample and is_sample:
            sample.arrived = _reached_shop(trace, target) and not _drops_own_mark(result, target)
            sample.taken.set()
        await self._record(result)

    def _judged(
        self, link: DueLink, start: Trace, trace: Trace, target: AffiliateLink | None, click: bool
    ) -> CheckResult:
        verdict = judge(trace, self._classifier)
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
            fault_at_shop=_reached_shop(trace, target),
            deferred=trace.failure is Failure.BACKED_OFF,
        )


def _reached_shop(trace: Trace, target: AffiliateLink | None) -> bool:
    if not target or not target.destination:
        return False
    left_alone = trace.failure is Failure.BACKED_OFF and shop_of(trace.last.url) == shop_of(
        target.destination
    )
    return left_alone or arrived(trace, target.destination)


def _drops_own_mark(result: CheckResult, target: AffiliateLink | None) -> bool:
    """A shop that loses the publisher's parameter on one link may lose it on all."""
    dropped = AuditWarning.TAG_DROPPED in (result.warnings or ())
    return dropped and target is not None and target.route is Route.PARAMETER
