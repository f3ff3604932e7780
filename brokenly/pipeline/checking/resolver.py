"""Learns what a short or cloaked link hides, which takes no click."""

from dataclasses import replace

from brokenly.model.findings import CheckResult, DueLink
from brokenly.model.links import LinkKind
from brokenly.model.trace import Failure, Trace
from brokenly.pipeline.checking.context import CheckContext
from brokenly.pipeline.checking.tracer import Tracer, halted_at, is_halted
from brokenly.rules.affiliate.cloaks import may_act
from brokenly.rules.affiliate.facts import facts_of
from brokenly.rules.affiliate.link_kind import kind_of_unrecognised, ordinary_for
from brokenly.rules.amazon.urls import amazon_product
from brokenly.rules.verdicts.judge import judge
from brokenly.rules.verdicts.own_site import is_cloak_gone_astray


async def resolve(context: CheckContext, tracer: Tracer, link: DueLink) -> tuple[CheckResult, Trace]:
    if context.is_list and may_act(link.url) and not context.classifier.classify(link.url):
        trace = replace(halted_at(link.url), failure=Failure.MAY_ACT)
    else:
        trace = await tracer.resolve(link.url)
    kind, end = _kind_of(context, tracer, link, trace), trace.last.url
    facts = facts_of(end, tracer.halted_before(trace)) if is_halted(trace) else None
    believed = None
    if kind in (LinkKind.OTHER, LinkKind.UNTAGGED):
        believed, facts = ordinary_for(trace, context.is_own(link.url)), facts or facts_of(end, None)
    return CheckResult(link, kind, facts=facts, was_resolved=True, trusted_for=believed), trace


def _kind_of(context: CheckContext, tracer: Tracer, link: DueLink, trace: Trace) -> LinkKind:
    if (
        not context.own
        or tracer.affiliate_at(trace.last.url)
        or is_cloak_gone_astray(link, trace, context.is_own, context.classifier)
    ):
        return LinkKind.AFFILIATE
    if is_halted(trace) and (product := amazon_product(trace.last.url)):
        cloaked_as_paid = link.sponsored and len(trace.hops) > 1
        return (
            LinkKind.AFFILIATE if cloaked_as_paid or context.own_ids.get(product.store) else LinkKind.UNTAGGED
        )
    return kind_of_unrecognised(link, trace, judge(trace, context.classifier), context.classifier)
