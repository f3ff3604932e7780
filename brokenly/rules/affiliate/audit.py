"""Links that work and may still pay nobody."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from os.path import commonprefix
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, unquote_plus

from brokenly.model.links import AffiliateLink, Route
from brokenly.model.trace import Hop, Trace, Via
from brokenly.model.verdict import AuditWarning
from brokenly.rules.affiliate.classifier import Classifier, marks_of
from brokenly.rules.affiliate.networks import NETWORKS, network_at
from brokenly.rules.affiliate.slips import hides_its_id, is_slip, meant_id
from brokenly.rules.amazon.urls import amazon_store, is_old_id, tag_fits_store
from brokenly.rules.urls.page_kinds import shop_of
from brokenly.rules.urls.urls import query_of

# A cloak, a network's three hops and a shop's own tidying are ordinary.
MAX_REDIRECTS = 6
MAX_REDIRECT_MILLISECONDS = 5000

Mark = tuple[str, str]


class WarningText(NamedTuple):
    label: str
    advice: str


WARNING_TEXT: Mapping[AuditWarning, WarningText] = {
    AuditWarning.MISSING_TAG: WarningText(
        "Missing tag", "No tag reaches the shop, so the link earns nothing. Add your tag for this store."
    ),
    AuditWarning.FOREIGN_TAG: WarningText(
        "Someone else's ID",
        "The publisher ID is not one that this site normally uses, so the commission may go to someone "
        "else. Replace it, or add it to the site's own IDs if it is yours.",
    ),
    AuditWarning.WRONG_STORE_TAG: WarningText(
        "Tag of another store",
        "The tag belongs to another Amazon store and may earn nothing here. Use your tag for this store.",
    ),
    AuditWarning.TAG_DROPPED: WarningText(
        "Tag dropped",
        "A redirect loses the parameter that credits you. Link straight to the final page, or tell the shop.",
    ),
    AuditWarning.DIFFERENT_PRODUCT: WarningText(
        "Another product",
        "Amazon shows another product than the one linked to: a successor, or another size or colour. "
        "Check that it is still what you recommend.",
    ),
    AuditWarning.RETIRED_NETWORK: WarningText(
        "Retired network",
        "This network has closed or moved, so the link may stop paying. Make a new one where the shop's "
        "programme is now.",
    ),
    AuditWarning.MISSING_SPONSORED: WarningText(
        "Not marked sponsored", 'Search engines ask that paid links be marked. Add rel="sponsored".'
    ),
    AuditWarning.LONG_CHAIN: WarningText(
        "Long redirect chain", "Readers wait through many or slow redirects. Use a more direct link."
    ),
}


def warning_advice(warning: AuditWarning | str, *networks: str | None) -> str:
    """What to do about links of these networks. A retired one has advice of its own."""
    if warning == AuditWarning.RETIRED_NETWORK:
        retired = (NETWORKS[key].retired for key in dict.fromkeys(networks) if key and key in NETWORKS)
        if advice := " ".join(filter(None, retired)):
            return advice
    return WARNING_TEXT[AuditWarning(warning)].advice


def trace_warnings(trace: Trace, classifier: Classifier) -> set[AuditWarning]:
    warnings = set()
    redirects = [hop for hop in trace.hops[:-1] if hop.requested]
    if len(redirects) > MAX_REDIRECTS or sum(h.milliseconds for h in redirects) > MAX_REDIRECT_MILLISECONDS:
        warnings.add(AuditWarning.LONG_CHAIN)
    if any(hop.via is Via.REDIRECT and hides_its_id(hop.url) for hop in trace.hops):
        warnings.add(AuditWarning.MISSING_TAG)
    walled = trace.landing and (trace.landing.wall or trace.landing.gate)
    ended_well = not trace.failure and not walled and 200 <= (trace.last.status or 0) < 300
    if redirects and ended_well and _drops_a_tag(trace.hops, classifier):
        warnings.add(AuditWarning.TAG_DROPPED)
    return warnings


def _drops_a_tag(hops: Sequence[Hop], classifier: Classifier) -> bool:
    links = [classifier.classify(hop.url) for hop in hops]
    at_shop = [
        not network_at(hop.url) and not (link and link.route in (Route.TRACKER, Route.SHORT))
        for hop, link in zip(hops, links, strict=True)
    ]
    if not at_shop[-1]:
        return False
    for index, link in enumerate(links):
        if link is None:
            continue
        onward, shops = hops[index:], at_shop[index:]
        if any(_is_lost(mark, onward, shops) for mark in _marks_within(link)):
            return True
        # Networks add several parameters, and a shop that keeps one has what it needs.
        click_ids = _click_ids(link, [hop for hop, shop in zip(onward, shops, strict=True) if shop])
        if click_ids and all(_is_lost(mark, onward, shops) for mark in click_ids):
            return True
    return False


def _marks_within(link: AffiliateLink | None) -> Iterator[Mark]:
    while link:
        if link.route in (Route.PARAMETER, Route.AMAZON):
            yield from marks_of(link)
        link = link.inner


def _click_ids(link: AffiliateLink, shop_hops: Sequence[Hop]) -> set[Mark]:
    network = NETWORKS.get(link.network or "")
    names = network.click_ids if network else ()
    return {mark for hop in shop_hops for mark in parse_qsl(query_of(hop.url)) if mark[0].lower() in names}


def _is_lost(mark: Mark, hops: Sequence[Hop], at_shop: Sequence[bool]) -> bool:
    carriers = [index for index, hop in enumerate(hops) if _carries(hop.url, mark)]
    if not carriers or (last := carriers[-1]) == len(hops) - 1:
        return False
    removed_by_us = hops[last + 1].via is Via.EMBEDDED
    recorded = hops[last].set_cookie or any(
        amazon_store(hops[index].url) or (at_shop[index] and hops[index].set_cookie) for index in carriers
    )
    return not removed_by_us and not recorded


def _carries(url: str, mark: Mark) -> bool:
    """However often it was escaped. Browsers keep a fragment across redirects, so none is ever lost."""
    name, value = mark
    text = unquote_plus(unquote(unquote(url.partition("#")[0]))).lower()
    return any(unquote_plus(unquote(f"{name}{joint}{value}")).lower() in text for joint in "=/")


def id_scope(link: AffiliateLink) -> str | None:
    """The pool in which one publisher has one ID."""
    if not link.publisher_id or not link.network:
        return None
    if link.route is Route.AMAZON:
        return amazon_store(link.url) or amazon_store(link.destination or "")
    network = NETWORKS.get(link.network)
    if network and network.stable_publisher_id:
        return link.network
    # Links to different shops must not share a pool, so one that hides its shop goes by its programme.
    shop = shop_of(link.destination) if link.destination else link.programme
    return f"{link.network}:{shop}" if shop else None


@dataclass(frozen=True, slots=True)
class IdUse:
    scope: str
    publisher_id: str
    links: int
    posts: int


def learn_own_ids(
    uses: Iterable[IdUse], corrections: Mapping[str, Sequence[str]]
) -> dict[str, frozenset[str]]:
    """The site's own IDs in each scope: all that it uses there, except strays among a clear majority."""
    counted = [use for use in _merged(uses) if not _is_of_another_region(use.publisher_id, use.scope)]
    # An Amazon tag belongs to one store: the one that the owner names, or else where it is used most.
    most_links: dict[str, int] = defaultdict(int)
    for use in counted:
        if is_store(use.scope):
            most_links[use.publisher_id] = max(most_links[use.publisher_id], use.links)
    named = {_spelt(tag, scope) for scope, tags in corrections.items() if is_store(scope) for tag in tags}
    by_scope = defaultdict(list)
    for use in counted:
        elsewhere = use.publisher_id in named or use.links < most_links[use.publisher_id]
        if not (is_store(use.scope) and elsewhere):
            by_scope[use.scope].append(use)
    learnt = {scope: _without_strays(found) for scope, found in by_scope.items()}
    return learnt | {
        scope: frozenset(_spelt(own, scope) for own in ids) for scope, ids in corrections.items() if ids
    }


def _merged(uses: Iterable[IdUse]) -> list[IdUse]:
    totals: dict[tuple[str, str], tuple[int, int]] = {}
    for use in uses:
        if use.publisher_id:
            key = use.scope, _spelt(use.publisher_id, use.scope)
            links, posts = totals.get(key, (0, 0))
            totals[key] = links + use.links, posts + use.posts
    return [IdUse(*key, *counts) for key, counts in totals.items()]


def _without_strays(uses: Sequence[IdUse]) -> frozenset[str]:
    total = sum(use.links for use in uses)
    leader = max(uses, key=lambda use: (use.links, use.posts, use.publisher_id))
    established = {leader} | {use for use in uses if _is_well_used(use, total)}
    slips = {use for use in uses if use not in established and any(_slipped(use, of) for of in established)}
    own = {use for use in uses if any(_share_a_stem(use, known) for known in established)} - slips
    links, posts = sum(use.links for use in own), sum(use.posts for use in own)
    if links * 3 < total * 2:
        return frozenset(use.publisher_id for use in uses if use not in slips)
    # One ID in a footer is on every post, so posts alone excuse nobody; nor do many links in one post.
    strays = {use for use in uses if use.links * 3 <= links and (use.links == 1 or use.posts <= posts)}
    strays |= slips
    return frozenset(use.publisher_id for use in uses if use in own or use not in strays)


def _slipped(use: IdUse, known: IdUse) -> bool:
    return use.links * 3 <= known.links and is_slip(use.publisher_id, known.publisher_id)


def _is_well_used(use: IdUse, total: int) -> bool:
    spread = min(use.links, use.posts)
    return (spread >= 3 and use.links * 10 >= total) or (spread >= 5 and use.links >= 10)


def _share_a_stem(a: IdUse, b: IdUse) -> bool:
    """As ridgenotes-20 and ridgenotes-pin-20. Numbers that start alike prove nothing."""
    if a == b:
        return True
    names = [use.publisher_id.rstrip("0123456789").rstrip("-") for use in (a, b)]
    stem = commonprefix(names)  # noqa: RUF071 (these are names, not paths)
    if not stem[:1].isalpha():
        return False
    whole_word = stem in names or stem.endswith(("-", "_"))
    return (
        len(stem) >= 8 or (len(stem) >= 4 and whole_word) or len(stem) >= max(5, 0.6 * min(map(len, names)))
    )


def id_warnings(
    network: str | None, scope: str | None, publisher_id: str | None, own_ids: Mapping[str, frozenset[str]]
) -> set[AuditWarning]:
    known = NETWORKS.get(network or "")
    warnings = {AuditWarning.RETIRED_NETWORK} if known and known.retired else set()
    if scope and (warning := _id_warning(scope, _spelt(publisher_id or "", scope), own_ids)):
        warnings.add(warning)
    return warnings


def _id_warning(scope: str, publisher_id: str, own_ids: Mapping[str, frozenset[str]]) -> AuditWarning | None:
    own = own_ids.get(scope, frozenset())
    if not publisher_id:
        return AuditWarning.MISSING_TAG if own and is_store(scope) else None
    if publisher_id in own:
        return None
    if is_store(scope) and (
        _is_of_another_region(publisher_id, scope)
        or any(publisher_id in tags for other, tags in own_ids.items() if is_store(other))
    ):
        return AuditWarning.WRONG_STORE_TAG
    if is_store(scope) and is_old_id(publisher_id) and not meant_id(publisher_id, own):
        return None
    return AuditWarning.FOREIGN_TAG if own else None


def slip_of(scope: str | None, publisher_id: str | None, own_ids: Mapping[str, frozenset[str]]) -> str | None:
    """The site's own ID that a foreign one was probably meant to be."""
    if not scope or not publisher_id:
        return None
    typed = _spelt(publisher_id, scope)
    is_foreign = _id_warning(scope, typed, own_ids) is AuditWarning.FOREIGN_TAG
    return meant_id(typed, own_ids[scope]) if is_foreign else None


def is_store(scope: str) -> bool:
    return scope.startswith("amazon.")


def _is_of_another_region(publisher_id: str, scope: str) -> bool:
    return is_store(scope) and tag_fits_store(publisher_id, scope) is False


def _spelt(publisher_id: str, scope: str) -> str:
    """Amazon's tags are lower case however they are typed; other networks' IDs may depend on case."""
    return publisher_id.strip().lower() if is_store(scope) else publisher_id.strip()
