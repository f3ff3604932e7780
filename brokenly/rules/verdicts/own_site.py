"""Links that never leave the publisher's own site, where a page that works may stand in for a lost one."""

from collections.abc import Callable

from brokenly.model.findings import DueLink
from brokenly.model.links import LinkKind
from brokenly.model.trace import Trace
from brokenly.rules.affiliate.classifier import Classifier
from brokenly.rules.affiliate.cloaks import could_be_page, has_cloak_prefix
from brokenly.rules.urls.page_kinds import is_homepage, last_segment, same_page

IsOwn = Callable[[str], bool]


def own_site_reason(
    link: DueLink, trace: Trace, is_own: IsOwn, classifier: Classifier, missing_title: str | None
) -> str | None:
    """For a link that seems healthy. The site serves `missing_title`, as 200, for unknown addresses."""
    url, title = trace.last.url, trace.landing.title if trace.landing else ""
    if is_homepage(url):
        # Many sites send a deleted cloak, like any unknown address, to their own homepage.
        is_cloak = link.kind is LinkKind.AFFILIATE and not is_homepage(link.url)
        return "homepage" if is_cloak and _was_sent_within(trace, is_own) else None
    if _is_guessed_at(link, trace, is_own):
        return "cloak_lost"
    if title and title == missing_title:
        return "like_missing"
    return "cloak_covered" if _is_covered(link, trace, is_own, classifier) else None


def is_cloak_gone_astray(link: DueLink, trace: Trace, is_own: IsOwn, classifier: Classifier) -> bool:
    """Whether a link that shows one of the site's pages must still count as an affiliate link."""
    return _is_guessed_at(link, trace, is_own) or _is_covered(link, trace, is_own, classifier)


def _is_covered(link: DueLink, trace: Trace, is_own: IsOwn, classifier: Classifier) -> bool:
    """A cloak that used to lead to a shop shows a page instead, as when the site is in maintenance."""
    # An owner's pattern gives a link a network too, though it may never have led anywhere.
    found = classifier.classify(link.url)
    has_led_on = link.proven and not (found and found.network)
    return has_led_on and link.kind is LinkKind.AFFILIATE and len(trace.hops) == 1 and is_own(link.url)


def _is_guessed_at(link: DueLink, trace: Trace, is_own: IsOwn) -> bool:
    """WordPress redirects an address that it lacks, for good, to a post whose name starts alike."""
    url = trace.last.url
    if not _was_sent_within(trace, is_own) or (trace.hops[-2].status, trace.last.status) != (301, 200):
        return False
    if same_page(link.url.lower().partition("?")[0], url.lower().partition("?")[0]) or has_cloak_prefix(url):
        return False
    if has_cloak_prefix(link.url):
        is_cloak = not could_be_page(link.url)
    else:
        is_cloak = link.kind is LinkKind.AFFILIATE and not link.sponsored  # by a plug-in's markup
    # A CDN may strip the header by which WordPress signs its redirects.
    starts_alike = last_segment(url).startswith(last_segment(link.url) + "-")
    return (is_cloak or link.proven) and (trace.sent_by_wordpress or starts_alike)


def _was_sent_within(trace: Trace, is_own: IsOwn) -> bool:
    return len(trace.hops) > 1 and all(is_own(hop.url) for hop in trace.hops)
