"""What one followed link has shown: its verdict, its facts and its warnings."""

from dataclasses import replace

from brokenly.model.findings import CheckResult, DueLink
from brokenly.model.links import AffiliateLink, LinkKind, Route
from brokenly.model.trace import Failure, Trace
from brokenly.model.verdict import Status, Verdict
from brokenly.pipeline.checking.context import CheckContext
from brokenly.pipeline.checking.tracer import is_halted
from brokenly.rules.affiliate.audit import trace_warnings
from brokenly.rules.affiliate.facts import facts_of
from brokenly.rules.amazon.api import without_connect_advice
from brokenly.rules.urls.page_kinds import arrived, is_homepage, landing_key, shop_of
from brokenly.rules.verdicts.judge import judge
from brokenly.rules.verdicts.product_name import product_name
from brokenly.rules.verdicts.reasons import verdict_for


def outcome_of(
    context: CheckContext,
    link: DueLink,
    start: Trace,
    paying: AffiliateLink | None,
    trace: Trace,
    click: bool,
) -> CheckResult:
    """`start` is the chain as far as `paying`, the affiliate link; `trace` is all of it."""
    verdict = _verdict(context, link, trace)
    facts = facts_of(start.last.url, paying) if is_halted(start) else None
    if facts and not facts.shop:
        ended_at_shop = verdict.status.is_conclusive and not context.classifier.classify(trace.last.url)
        facts = replace(facts, shop=shop_of(trace.last.url) if ended_at_shop else None)
    bypassed = bool(paying and paying.route is not Route.AMAZON and not click)
    warnings = frozenset(trace_warnings(trace, context.classifier))
    # With no redirect at the shop, nothing can have been dropped; with one, only a click can tell.
    cannot_tell = bypassed and sum(hop.requested for hop in trace.hops[len(start.hops) - 1 :]) > 1
    return CheckResult(
        link,
        link.kind,
        verdict,
        facts,
        was_resolved=len(start.hops) > 1,
        landing_key=landing_key(trace.last.url) if verdict.status is Status.HEALTHY else None,
        product=product_name(trace, verdict),
        warnings=warnings if verdict.status.is_conclusive and (warnings or not cannot_tell) else None,
        clicked=bool(paying) and click,
        reached_destination=_reached_shop(trace, paying),
        deferred=trace.failure is Failure.BACKED_OFF and not trace.last.requested,
    )


def _verdict(context: CheckContext, link: DueLink, trace: Trace) -> Verdict:
    verdict = judge(trace, context.classifier)
    if verdict.status is Status.HEALTHY and _is_thrown_home(context, link, trace):
        verdict = verdict_for("homepage", trace.hops)
    elif verdict.status is Status.HEALTHY and _looks_missing(context, trace):
        verdict = verdict_for("like_missing", trace.hops)
    return without_connect_advice(verdict) if context.amazon else verdict


def _is_thrown_home(context: CheckContext, link: DueLink, trace: Trace) -> bool:
    """Many sites send a deleted cloak, like any unknown address, to their own homepage."""
    stayed = all(context.is_own(hop.url) for hop in trace.hops)
    is_cloak = link.kind is LinkKind.AFFILIATE and not is_homepage(link.url)
    return is_cloak and stayed and len(trace.hops) > 1 and is_homepage(trace.last.url)


def _looks_missing(context: CheckContext, trace: Trace) -> bool:
    if not context.own or not trace.landing or not context.own.holds(trace.last.url):
        return False
    title = trace.landing.title
    return bool(title) and title == context.own.missing_title and not is_homepage(trace.last.url)


def _reached_shop(trace: Trace, paying: AffiliateLink | None) -> bool:
    if not paying or not paying.destination:
        return False
    at_shop = shop_of(trace.last.url) == shop_of(paying.destination)
    return (at_shop and trace.failure is Failure.BACKED_OFF) or arrived(trace, paying.destination)
