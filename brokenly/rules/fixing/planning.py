"""From a request and a site's links to what should become of each."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from brokenly.model.errors import InvalidInput
from brokenly.model.fixing import FixKind, FixRequest
from brokenly.model.links import Route
from brokenly.model.trace import Hop
from brokenly.model.verdict import AuditWarning
from brokenly.rules.affiliate.classifier import Classifier
from brokenly.rules.affiliate.target import target_key
from brokenly.rules.amazon.urls import amazon_product
from brokenly.rules.edits.relink import OwnIds, is_for_shop, moved, replacement, retagged
from brokenly.rules.edits.spelling import link_key
from brokenly.rules.edits.tidy import tidied
from brokenly.rules.urls import urls

_UNKNOWN_CLOAK = (
    "It is a cloak, so change its target in its own plug-in. Brokenly can do that for Pretty Links 4, "
    "ThirstyAffiliates and Redirection, when it is connected as an administrator."
)
_SHORT_LINK = "The ID is hidden inside this short link, which must be made anew."
_UNREAD_SHORT_LINK = "No scan has seen inside this short link. If it hides the ID, it must be made anew."
_AMAZON_TAG = re.compile(r".+-\d\d")


@dataclass(frozen=True, slots=True, kw_only=True)
class SiteLink:
    """What the last scan knew of a link. One that it did not meet has only an address."""

    url: str
    is_own: bool = False  # on the site's own host
    hops: tuple[Hop, ...] = ()
    warnings: frozenset[AuditWarning] = frozenset()
    is_problem: bool = False
    cloak_target: str | None = None  # read just now, from a plug-in in which it can be changed


@dataclass(frozen=True, slots=True, kw_only=True)
class LinkPlan:
    url: str
    new_url: str | None = None
    unlink: bool = False
    sponsor: bool = False
    is_cloak: bool = False
    earns: bool = True
    note: str | None = None
    reason: str | None = None  # why it cannot be done
    needs_check: bool = False
    keeps_problem: bool = False  # it leads where it did, so a problem there is no reason to refuse it


class Planner:
    def __init__(self, request: FixRequest, own_ids: OwnIds, classifier: Classifier) -> None:
        self._request, self._own_ids, self._classifier = request, own_ids, classifier
        self._wishes = {link_key(wish.url): wish for wish in request.wishes}

    def plans_for(self, link: SiteLink) -> list[LinkPlan]:
        """Empty if the request is not about it. A cloak's target and its anchors each have their own."""
        hidden = link.cloak_target or self._hidden_behind(link)
        try:
            plans = self._plans(link, hidden)
        except InvalidInput as error:
            return [LinkPlan(url=link.url, reason=str(error))]
        return [self._with_check(link, hidden, plan) for plan in plans]

    def _plans(self, link: SiteLink, hidden: str | None) -> list[LinkPlan]:
        request, paying = self._request, hidden or link.url
        if request.kind is FixKind.TIDY:
            return self._tidy(link, hidden)
        if request.kind is FixKind.RETAG:
            new = retagged(paying, request.old_id, request.new_id, self._classifier)
            if new and hidden and not link.is_own:
                return [LinkPlan(url=link.url, reason=_SHORT_LINK, note=f"It should lead to {new}")]
            if not hidden and self._may_hide_id(link):
                return [LinkPlan(url=link.url, reason=_UNREAD_SHORT_LINK)]
            return [_pointed(link, hidden, new)] if new else []
        if request.kind is FixKind.MOVE:
            if not self._is_to_move(link, paying):
                return []
            new = moved(paying, request.like, self._classifier)
            return [_pointed(link, hidden, new)] if link_key(new) != link_key(paying) else []
        return self._wished(link, hidden)

    def _wished(self, link: SiteLink, hidden: str | None) -> list[LinkPlan]:
        named = self._wishes.get(link_key(link.url))
        wish = named or (self._wishes.get(link_key(hidden)) if hidden and link.is_own else None)
        if not wish:
            return []
        if wish.replace_with is None:
            return [LinkPlan(url=link.url, unlink=True)] if named else []
        lands_at = link.hops[-1].url if len(link.hops) > 1 else None
        new = replacement(hidden or link.url, wish.replace_with, self._own_ids, self._classifier, lands_at)
        if link_key(new.url) == link_key(link.url):
            raise InvalidInput("The new address is the same as the old one.")
        stays_on_its_host = urls.bare_host(new.url) == urls.bare_host(link.url)
        if named and stays_on_its_host:  # as for one cloak in another's place
            return [LinkPlan(url=link.url, new_url=new.url, note=new.note, earns=new.earns)]
        return [replace(_pointed(link, hidden, new.url), note=new.note, earns=new.earns)]

    def _tidy(self, link: SiteLink, hidden: str | None) -> list[LinkPlan]:
        plans, undisclosed = [], link.warnings & {AuditWarning.MISSING_SPONSORED}
        behind = (
            tidied(hidden, link.warnings - undisclosed, self._own_ids) if hidden and link.is_own else None
        )
        if behind and behind.new_url:
            plans.append(_pointed(link, hidden, behind.new_url))
        if edit := tidied(link.url, undisclosed if hidden else link.warnings, self._own_ids):
            plans.append(LinkPlan(url=link.url, new_url=edit.new_url, sponsor=edit.sponsor))
        return plans

    def _may_hide_id(self, link: SiteLink) -> bool:
        known = self._classifier.classify(link.url)
        if not known or known.route is not Route.SHORT or not known.network or link.is_own or link.hops[1:]:
            return False
        return (known.network == "amazon") == bool(_AMAZON_TAG.fullmatch(self._request.old_id))

    def _is_to_move(self, link: SiteLink, paying: str) -> bool:
        known, example = self._classifier.classify(paying), self._classifier.classify(self._request.like)
        if not known or not known.affiliate or (example and known.programme == example.programme):
            return False
        page = known.destination or (link.hops[-1].url if link.hops else None)
        return bool(page and is_for_shop(page, self._request.shop))

    def _hidden_behind(self, link: SiteLink) -> str | None:
        """Where a cloak or a short link leads."""
        if not link.is_own and self._earns(link.url):
            return None
        away = [hop.url for hop in link.hops[1:] if urls.bare_host(hop.url) != urls.bare_host(link.url)]
        earning = next((url for url in away if self._earns(url) or amazon_product(url)), None)
        return earning or (away[0] if away and link.is_own else None)

    def _earns(self, url: str) -> bool:
        known = self._classifier.classify(url)
        return bool(known and known.affiliate)

    def _with_check(self, link: SiteLink, hidden: str | None, plan: LinkPlan) -> LinkPlan:
        if not plan.new_url or plan.reason:
            return plan
        if self._wishes or target_key(plan.new_url) != target_key(hidden or link.url):
            return replace(plan, needs_check=True)
        # The page is the same, and only a network could turn the new spelling away.
        known = self._classifier.classify(plan.new_url)
        is_tracker = bool(known and known.route is Route.TRACKER)
        return replace(plan, needs_check=is_tracker, keeps_problem=link.is_problem)


def links_to_plan(request: FixRequest, known: Mapping[str, SiteLink], site_url: str) -> dict[str, SiteLink]:
    """The site's links by key, with any that the request names and no scan has met."""
    named = {
        link_key(wish.url): SiteLink(
            url=wish.url, is_own=urls.bare_host(wish.url) == urls.bare_host(site_url)
        )
        for wish in request.wishes
    }
    return named | dict(known)


def _pointed(link: SiteLink, hidden: str | None, new_url: str) -> LinkPlan:
    is_cloak = link.is_own and hidden is not None
    reason = _UNKNOWN_CLOAK if is_cloak and not link.cloak_target else None
    return LinkPlan(url=link.url, new_url=new_url, is_cloak=is_cloak, reason=reason)
