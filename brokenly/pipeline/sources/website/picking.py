"""Which of a page's links are worth keeping, judged without a request."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from hashlib import blake2b
from urllib.parse import unquote

from brokenly import __version__
from brokenly.model.findings import FoundLink, LinkFacts
from brokenly.model.links import Anchor, LinkKind, Route
from brokenly.model.options import ScanOptions
from brokenly.pipeline.run import Run
from brokenly.pipeline.sources.website.own_site import authority_of
from brokenly.rules.affiliate.cloaks import could_be_bare_cloak, has_cloak_prefix, may_act
from brokenly.rules.affiliate.facts import facts_of
from brokenly.rules.affiliate.networks import CUSTOM
from brokenly.rules.amazon.urls import amazon_product
from brokenly.rules.urls import urls

_CLOAK_HOSTS = ("go.", "link.", "links.", "out.", "recommends.")


def page_key(url: str) -> str:
    return authority_of(url) + unquote(urls.path_of(url)).rstrip("/")


def fingerprint(options: ScanOptions, follow_links: bool) -> str:
    chosen = (__version__, options.patterns, options.all_links and options.sections, follow_links)
    return blake2b(repr(chosen).encode(), digest_size=8).hexdigest()


class Picker:
    def __init__(self, run: Run, listed: Iterable[str]) -> None:
        self._run, self._options = run, run.options
        self._pages = {page_key(url) for url in listed}
        self._look = lru_cache(maxsize=4096)(self._looks)  # menus repeat on every page
        self._may_ask = lru_cache(maxsize=4096)(lambda url: not may_act(url) and not run.own.forbids(url))

    def note_page(self, url: str) -> None:
        self._pages.add(page_key(url))

    def wants(self, url: str) -> bool:
        return self._options.all_links or self._look(url)[0] is not LinkKind.OTHER

    def found_links(self, anchors: Iterable[Anchor]) -> list[FoundLink]:
        return [found_link for anchor in anchors if (found_link := self._found_link(anchor))]

    def _found_link(self, anchor: Anchor) -> FoundLink | None:
        url, own = anchor.url, self._run.own
        looks, facts = self._look(url)
        if anchor.cloak_markup and own.holds(url) and not may_act(url):
            looks = LinkKind.AFFILIATE
        elif looks is LinkKind.CANDIDATE and own.holds(url) and page_key(url) in self._pages:
            looks = LinkKind.OTHER  # the crawl has read it since
        elif looks is LinkKind.CANDIDATE and anchor.sponsored:
            looks = LinkKind.AFFILIATE
        checkable = self._is_checkable(anchor)
        if looks is not LinkKind.OTHER:
            return FoundLink(anchor, looks, facts, checkable)
        if not checkable:
            return None
        return FoundLink(replace(anchor, url=url.partition("#")[0]), looks, facts_of(url, None), checkable)

    def _is_checkable(self, anchor: Anchor) -> bool:
        options, url = self._options, anchor.url
        if not options.all_links or anchor.hidden or anchor.section not in options.sections:
            return False
        return self._may_ask(url)

    def _looks(self, url: str) -> tuple[LinkKind, LinkFacts]:
        own, link = self._run.own, self._run.classifier.classify(url)
        if link and (link.network == CUSTOM or not own.holds(url)):
            unknown = link.route is Route.SHORT and not link.network
            return LinkKind.CANDIDATE if unknown else LinkKind.AFFILIATE, facts_of(url, link)
        if own.holds(url):
            return self._looks_at_home(url), LinkFacts()
        if amazon_product(url):
            return LinkKind.UNTAGGED, facts_of(url, None)
        cloak_host = urls.host_of(url).startswith(_CLOAK_HOSTS) and own.is_kin(url)
        return LinkKind.CANDIDATE if cloak_host and not may_act(url) else LinkKind.OTHER, LinkFacts()

    def _looks_at_home(self, url: str) -> LinkKind:
        if has_cloak_prefix(url):
            return LinkKind.OTHER if may_act(url) else LinkKind.AFFILIATE
        if page_key(url) in self._pages or not could_be_bare_cloak(url):
            return LinkKind.OTHER
        # Only a known prefix or plug-in markup is reason enough to go against robots.txt.
        return LinkKind.OTHER if may_act(url) or self._run.own.forbids(url) else LinkKind.CANDIDATE
