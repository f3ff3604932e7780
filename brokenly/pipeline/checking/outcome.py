"""What one followed link has shown: its verdict, its facts and its warnings."""

from collections.abc import Sequence
from dataclasses import replace

from brokenly.model.findings import CheckResult, DueLink
from brokenly.model.links import AffiliateLink, LinkKind, Route
from brokenly.model.trace import Failure, Trace
from brokenly.model.verdict import AuditWarning, Status, Verdict
from brokenly.pipeline.checking.context import CheckContext
from brokenly.pipeline.checking.made_up import made_up_answer
from brokenly.pipeline.checking.tracer import is_halted
from brokenly.rules.affiliate.audit import trace_warnings
from brokenly.rules.affiliate.facts import facts_of
from brokenly.rules.amazon.api import without_connect_advice
from brokenly.rules.urls.carts import fills_cart
from brokenly.rules.urls.page_kinds import arrived, is_product, landing_key, shop_of
from brokenly.rules.verdicts.judge import judge
from brokenly.rules.verdicts.made_up import reason_by_made_up, tells_nothing
from brokenly.rules.verdicts.own_site import own_site_reason
from brokenly.rules.verdicts.product_name import product_identity, product_name
from brokenly.rules.verdicts.products import shows_another_product, worst_product
from brokenly.rules.verdicts.reasons import verdict_for
from brokenly.rules.verdicts.unstated_stock import with_unstated_stock


async def outcome_of(
    context: CheckContext,
    link: DueLink,
    start: Trace,
    paying: AffiliateLink | None,
    ends: Sequence[Trace],
    click: bool,
) -> CheckResult:
    """`start` is the chain as far as `paying`, the affiliate link; each of `ends` is all of it."""
    trace, verdict = worst_product([(end, await _verdict(context, link, end)) for end in ends])
    facts = facts_of(start.last.url, paying) if is_halted(start) else None
    if facts and not facts.shop:
        ended_at_shop = verdict.status.is_conclusive and not context.classifier.classify(trace.last.url)
        facts = replace(facts, shop=shop_of(trace.last.url) if ended_at_shop else None)
    bypassed = bool(paying and paying.route is not Route.AMAZON and not click)
    warnings = frozenset(trace_warnings(trace, context.classifier))
    if verdict.status in (Status.BROKEN, Status.HOMEPAGE, Status.SEARCH):
        warnings -= {AuditWarning.TAG_DROPPED}  # the problem says it all
    # The product that the post recommends keeps its name.
    is_another = shows_another_product(trace)
    if is_another:
        warnings |= {AuditWarning.DIFFERENT_PRODUCT}
    # With no redirect at the shop, nothing can have been dropped; with one, only a click can tell.
    cannot_tell = bypassed and sum(hop.requested for hop in trace.hops[len(start.hops) - 1 :]) > 1
    result = CheckResult(
        link,
        link.kind,
        verdict,
        facts,
        was_resolved=len(start.hops) > 1,
        landing_key=landing_key(trace.last.url) if verdict.status is Status.HEALTHY else None,
        product="" if is_another else product_name(trace, verdict),
        identity=None if is_another else product_identity(trace, verdict),
        variant_url=trace.landing.variant_in_stock if trace.landing and verdict.status.is_problem else None,
        warnings=warnings if verdict.status.is_conclusive and (warnings or not cannot_tell) else None,
        clicked=bool(paying) and click,
        # What shows with no click does not lie with the network.
        reached_destination=(bypassed and verdict.status.is_conclusive) or _reached_shop(trace, paying),
        deferred=trace.failure is Failure.BACKED_OFF and not trace.last.requested,
    )
    if not context.feeds or (link.must_click and not result.reached_destination):
        return result  # stock at the shop does not show that the way there is open again
    return await context.feeds.consult(result, trace, context.classifier)


async def _verdict(context: CheckContext, link: DueLink, trace: Trace) -> Verdict:
    was_for_a_product = link.showed_product or bool(link.broke_at and is_product(link.broke_at))
    verdict = judge(trace, context.classifier, was_for_a_product)
    if verdict.status is Status.HEALTHY and (reason := await _doubt(context, link, trace)):
        verdict = verdict_for(reason, trace.hops)
    verdict = with_unstated_stock(verdict, trace)
    return without_connect_advice(verdict) if context.amazon else verdict


async def _doubt(context: CheckContext, link: DueLink, trace: Trace) -> str | None:
    """Why a page that works may only be its site's way of saying that there is none."""
    if context.own and context.is_own(trace.last.url):
        missing = await context.own.missing_page(trace.last.url)
        title = missing.landing.title if missing and missing.landing else None
        reason = own_site_reason(link, trace, context.is_own, context.classifier, title)
        visit = await context.own.made_up_visit(trace.last.url)
        answer = visit.trace if visit else None
    else:
        may_earn = link.kind in (LinkKind.AFFILIATE, LinkKind.CANDIDATE)
        answer = await made_up_answer(context, trace) if may_earn else None
        reason = reason_by_made_up(trace, answer) if answer else None
    still_in_doubt = link.was_like_missing and answer and tells_nothing(answer)
    return reason or ("like_missing" if still_in_doubt else None)


def _reached_shop(trace: Trace, paying: AffiliateLink | None) -> bool:
    if not paying or not paying.destination:
        return False
    at_shop = shop_of(trace.last.url) == shop_of(paying.destination)
    spared = trace.failure is Failure.BACKED_OFF or any(fills_cart(hop.url) for hop in trace.hops)
    return (at_shop and spared) or arrived(trace, paying.destination)
