"""What a short or cloaked link has turned out to be."""

from datetime import timedelta
from urllib.parse import parse_qsl

from brokenly.model.findings import DueLink
from brokenly.model.links import LinkKind
from brokenly.model.trace import Trace
from brokenly.model.verdict import Verdict
from brokenly.rules.affiliate.classifier import Classifier
from brokenly.rules.affiliate.networks import CUSTOM, NETWORKS
from brokenly.rules.affiliate.outside import network_by_click_id
from brokenly.rules.amazon.urls import amazon_store
from brokenly.rules.urls.page_kinds import is_homepage
from brokenly.rules.urls.urls import bare_host, query_of

ORDINARY_PAGE_FOR = timedelta(days=30)
ORDINARY_SHORT_LINK_FOR = timedelta(days=7)


def kind_of_unrecognised(link: DueLink, trace: Trace, verdict: Verdict, classifier: Classifier) -> LinkKind:
    """For a chain that has ended without showing an affiliate link."""
    shown = [found for hop in trace.hops if (found := classifier.classify(hop.url))]
    networks = {found.network for found in shown if found.network}
    if link.sponsored or CUSTOM in networks or _has_click_id(trace, networks):
        return LinkKind.AFFILIATE
    never_left = bare_host(trace.last.url) in {bare_host(url) for url in (link.url, *(s.url for s in shown))}
    thrown_home = len(trace.hops) > 1 and is_homepage(trace.last.url)
    works = verdict.status.is_conclusive and not verdict.status.is_problem
    dead_end = not works or (thrown_home and (never_left or amazon_store(trace.last.url) is not None))
    # A link that is dead cannot show what it hid, so what it looked like or last led to decides.
    if dead_end and (networks or link.proven or (link.kind is LinkKind.AFFILIATE and never_left)):
        return LinkKind.AFFILIATE
    refused = not verdict.status.is_conclusive and trace.last.status not in (200, 401)
    return LinkKind.CANDIDATE if never_left and (refused or _may_differ_later(trace)) else LinkKind.OTHER


def ordinary_for(trace: Trace, is_own: bool) -> timedelta:
    """How long "not an affiliate link" is believed. A cloak's owner may point it elsewhere any day."""
    if (trace.failure and trace.failure.is_transient) or _may_differ_later(trace):
        return timedelta(0)
    if not is_own:
        return ORDINARY_SHORT_LINK_FOR
    stayed = bare_host(trace.last.url) == bare_host(trace.hops[0].url)
    return ORDINARY_PAGE_FOR if stayed and trace.last.status not in (404, 410) else timedelta(0)


def _may_differ_later(trace: Trace) -> bool:
    status = trace.last.status or 0
    return status == 429 or 500 <= status < 600 or bool(trace.landing and trace.landing.wall)


def _has_click_id(trace: Trace, networks: set[str]) -> bool:
    names = {name for key in networks if key in NETWORKS for name in NETWORKS[key].click_ids}
    if any(network_by_click_id(hop.url) for hop in trace.hops):
        return True
    return any(name.lower() in names for hop in trace.hops for name, _ in parse_qsl(query_of(hop.url)))
