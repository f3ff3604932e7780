"""Which of a page's links are worth keeping, judged without a request."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from brokenly.model.findings import FoundLink, LinkFacts
from brokenly.model.links import Anchor, LinkKind, Route, Section
from brokenly.rules.affiliate.classifier import Classifier
from brokenly.rules.affiliate.cloaks import (
    could_be_bare_cloak,
    has_cloak_prefix,
    is_in_a_folder,
    may_act,
    may_act_if_paid,
)
from brokenly.rules.affiliate.facts import facts_of
from brokenly.rules.affiliate.networks import CUSTOM
from brokenly.rules.affiliate.outside import is_paid_for, looks_like_a_redirector, network_by_click_id
from brokenly.rules.amazon.urls import amazon_product
from brokenly.rules.amazon.widgets import retired_widget
from brokenly.rules.crawling.own_hosts import OwnHosts, authority_of
from brokenly.rules.crawling.paths import PathFilter
from brokenly.rules.html.later_pages import has_a_number
from brokenly.rules.urls import urls
from brokenly.rules.urls.forwarders import inside_forwarder
from brokenly.rules.urls.mistyped import corrected

_CLOAK_HOSTS = ("go.", "link.", "links.", "out.", "recommends.")
_UNKNOWN = LinkFacts()


def page_key(url: str) -> str:
    return authority_of(url) + unquote(urls.path_of(url)).rstrip("/")


class Picker:
    def __init__(
        self,
        classifier: Classifier,
        own: OwnHosts,
        paths: PathFilter,
        ordinary_in: Collection[Section],
        pages: Iterable[str],
        listed: Iterable[str],
    ) -> None:
        """Ordinary links are checked in the sections `ordinary_in`. `listed` are the sitemap's `pages`."""
        self._classifier, self.own, self._paths, self._ordinary_in = classifier, own, paths, ordinary_in
        self._pages = {page_key(url) for url in pages}
        self._listed = {(page_key(url), urls.query_of(url)) for url in listed if has_a_number(url)}
        self.__setstate__({})

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_look": None, "_may_ask": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._look = lru_cache(maxsize=4096)(self._looks)  # menus repeat on every page
        self._may_ask = lru_cache(maxsize=4096)(lambda url: not may_act(url) and not self.own.forbids(url))

    def note_page(self, url: str) -> None:
        self._pages.add(page_key(url))

    def may_read_with_post(self, url: str) -> bool:
        """For a post's later page. One that the sitemap lists is read in its own right."""
        is_listed = (page_key(url), urls.query_of(url)) in self._listed
        return not is_listed and self._paths.allows(url) and self._may_ask(url)

    def wants(self, url: str) -> bool:
        looks, facts = self._look(url)
        return bool(self._ordinary_in) or looks is not LinkKind.OTHER or facts != _UNKNOWN

    def earns(self, url: str) -> bool:
        """Plainly, by its address alone."""
        is_page = self.own.holds(url) and page_key(url) in self._pages
        return self._look(url)[0] is LinkKind.AFFILIATE and not is_page

    def found_links(self, anchors: Iterable[Anchor]) -> list[FoundLink]:
        return [found_link for anchor in anchors if (found_link := self._found_link(anchor))]

    def _found_link(self, anchor: Anchor) -> FoundLink | None:
        url, checkable = anchor.url, self._is_checkable(anchor)
        looks, facts = self._look(url)
        if meant := corrected(url):
            # Even an ordinary one is kept, or it would pass for the removal of a dead link.
            is_paid = looks is LinkKind.OTHER and is_paid_for(replace(anchor, url=meant))
            return FoundLink(anchor, LinkKind.AFFILIATE if is_paid else looks, facts, checkable)
        if self.own.holds(url):
            looks = self._marked_at_home(anchor, looks)
        elif looks in (LinkKind.CANDIDATE, LinkKind.OTHER) and self._is_marked_as_paid(anchor, looks, facts):
            if looks is LinkKind.OTHER and not facts.network:
                facts = facts_of(url, None)
            looks = LinkKind.AFFILIATE
        if looks is not LinkKind.OTHER:
            return FoundLink(anchor, looks, facts, checkable)
        if not checkable:
            return None
        return FoundLink(replace(anchor, url=url.partition("#")[0]), looks, facts_of(url, None), checkable)

    def _marked_at_home(self, anchor: Anchor, looks: LinkKind) -> LinkKind:
        url = anchor.url
        if anchor.cloak_markup and not may_act(url):
            return LinkKind.AFFILIATE
        if looks is LinkKind.OTHER and anchor.sponsored and "?" in url and self._may_ask(url):
            is_bare = could_be_bare_cloak(url.partition("?")[0]) and page_key(url) not in self._pages
            return LinkKind.AFFILIATE if is_bare else looks
        if looks is not LinkKind.CANDIDATE:
            return looks
        if page_key(url) in self._pages:
            return LinkKind.OTHER  # the crawl has read it since
        if anchor.sponsored:
            return LinkKind.AFFILIATE
        # Menus and widgets lead to many folders that no sitemap lists.
        is_framed = anchor.in_widget or anchor.section is not Section.BODY
        return LinkKind.OTHER if is_in_a_folder(url) and is_framed and not anchor.nofollow else looks

    def _is_marked_as_paid(self, anchor: Anchor, looks: LinkKind, facts: LinkFacts) -> bool:
        if looks is LinkKind.CANDIDATE:
            return anchor.sponsored
        is_marked = is_paid_for(anchor) or (anchor.nofollow and bool(facts.network))
        return is_marked and not may_act_if_paid(anchor.url)

    def _is_checkable(self, anchor: Anchor) -> bool:
        return not anchor.hidden and anchor.section in self._ordinary_in and self._may_ask(anchor.url)

    def _looks(self, url: str) -> tuple[LinkKind, LinkFacts]:
        if meant := corrected(url):
            return self._looks_mistyped(meant)
        if (inside := inside_forwarder(url)) and self._looks_as_written(inside)[0] is not LinkKind.OTHER:
            return LinkKind.CANDIDATE, _UNKNOWN
        return self._looks_as_written(url)

    def _looks_as_written(self, url: str) -> tuple[LinkKind, LinkFacts]:
        if widget := retired_widget(url):
            return LinkKind.AFFILIATE, LinkFacts("amazon", widget.product.url, widget.product.store)
        own, link = self.own, self._classifier.classify(url)
        if link and (link.network == CUSTOM or not own.holds(url)):
            if link.is_doubtful:
                return LinkKind.OTHER, facts_of(url, link)
            unknown = link.route is Route.SHORT and not link.network
            return LinkKind.CANDIDATE if unknown else LinkKind.AFFILIATE, facts_of(url, link)
        if own.holds(url):
            return self._looks_at_home(url), _UNKNOWN
        if amazon_product(url):
            return LinkKind.UNTAGGED, facts_of(url, None)
        if network := network_by_click_id(url):
            looks = LinkKind.OTHER if may_act_if_paid(url) else LinkKind.AFFILIATE
            return looks, replace(facts_of(url, None), network=network)
        cloak_host = urls.host_of(url).startswith(_CLOAK_HOSTS) and own.is_kin(url)
        may_redirect = (cloak_host or looks_like_a_redirector(url)) and not may_act(url)
        return LinkKind.CANDIDATE if may_redirect else LinkKind.OTHER, _UNKNOWN

    def _looks_mistyped(self, meant: str) -> tuple[LinkKind, LinkFacts]:
        """It is never requested, so a short link gets the benefit of the doubt."""
        looks, facts = self._look(meant)
        if looks is LinkKind.CANDIDATE:
            is_short = not self.own.holds(meant) and self._classifier.classify(meant)
            looks = LinkKind.AFFILIATE if is_short else LinkKind.OTHER
        return looks, replace(facts_of(meant, None) if facts == _UNKNOWN else facts, programme=None)

    def _looks_at_home(self, url: str) -> LinkKind:
        if has_cloak_prefix(url):
            return LinkKind.OTHER if may_act(url) else LinkKind.AFFILIATE
        if page_key(url) in self._pages or not could_be_bare_cloak(url):
            return LinkKind.OTHER
        if is_in_a_folder(url) and not self._paths.allows(url):
            return LinkKind.OTHER
        # Only a known prefix or plug-in markup is reason enough to go against robots.txt.
        return LinkKind.CANDIDATE if self._may_ask(url) else LinkKind.OTHER
