"""Makes the link to a candidate that pays this publisher, with no request."""

from collections.abc import Iterator
from contextlib import suppress

from brokenly.model.errors import InvalidInput
from brokenly.model.links import AffiliateLink, Route
from brokenly.model.suggestions import Candidate, Origin
from brokenly.model.verdict import AuditWarning
from brokenly.rules.affiliate.classifier import Classifier
from brokenly.rules.amazon.urls import amazon_store
from brokenly.rules.edits.relink import OwnIds, replacement, retagged, rightful_id
from brokenly.rules.edits.wrapping import with_sub_ids
from brokenly.rules.suggestions.known_links import KnownLink
from brokenly.rules.urls.page_kinds import shop_of
from brokenly.rules.urls.urls import is_web

_EXAMPLES_A_SHOP = 5


class ProgrammeLinks:
    """The ways in which a site earns, as its own links show them."""

    def __init__(self, own_ids: OwnIds, classifier: Classifier) -> None:
        self._own_ids, self._classifier = own_ids, classifier
        self._examples: dict[str, dict[str | None, str]] = {}  # by shop, then programme
        self._closed: set[tuple[object, ...]] = set()

    def note_working(self, link: KnownLink) -> None:
        examples = self._examples.setdefault(link.shop or "", {})
        is_known = link.programme and link.programme in examples
        paying = (
            link.paying(self._classifier)
            if link.pays and not is_known and len(examples) < _EXAMPLES_A_SHOP
            else None
        )
        if paying and paying.programme not in examples:  # its sub-ID is another post's
            examples[paying.programme] = with_sub_ids(paying, ()) if paying.sub_ids else paying.url

    def note_failing(self, link: KnownLink) -> None:
        is_over = link.reason == "programme_closed" or AuditWarning.RETIRED_NETWORK in link.warnings
        if is_over and (paying := link.paying(self._classifier)) and paying.route is not Route.AMAZON:
            self._closed.add(_deal(paying))

    def link_to(self, candidate: Candidate, old: KnownLink) -> str | None:
        """In the old link's programme, else the candidate's own link, else like another to that shop."""
        return next(filter(None, self._links_to(candidate, old)), None)

    def for_spelling(self, suggested: str, old: str) -> str:
        """A suggestion is made from one spelling of a link. Each other keeps its own sub-IDs and tag."""
        new, was = self._classifier.classify(suggested), self._classifier.classify(old)
        if not (new and was and new.destination) or (new.network, new.deal) != (was.network, was.deal):
            return suggested
        is_alike = (new.publisher_id, new.sub_ids) == (was.publisher_id, was.sub_ids)
        return suggested if is_alike else self._like(old, new.destination) or suggested

    def _links_to(self, candidate: Candidate, old: KnownLink) -> Iterator[str | None]:
        page, paying = candidate.page, old.paying(self._classifier)
        if page and (amazon_store(page) or (paying and shop_of(page) == old.shop)):
            yield self._like(paying.url if paying else old.url, page)
        if candidate.origin is Origin.SITE:
            yield candidate.link
        elif is_web(candidate.link):
            yield self._with_own_id(candidate.link)
        for example in self._examples.get(shop_of(page), {}).values() if page else ():
            yield self._like(example, page)

    def _like(self, example: str, page: str) -> str | None:
        with suppress(InvalidInput):
            new = replacement(example, page, self._own_ids, self._classifier, lands_at=page)
            link = self._classifier.classify(new.url)
            if (
                new.earns
                and link
                and link.affiliate
                and self._is_open(link)
                and not rightful_id(link, self._own_ids)
            ):
                return new.url
        return None

    def _with_own_id(self, url: str) -> str | None:
        """A feed is the account's, and may have been made for another of its sites."""
        if not (link := self._classifier.classify(url)):
            return url
        if not self._is_open(link):
            return None
        if not (own := rightful_id(link, self._own_ids)):
            return url
        with suppress(InvalidInput):
            return retagged(url, link.publisher_id or "", own, self._classifier)
        return None

    def _is_open(self, link: AffiliateLink) -> bool:
        return _deal(link) not in self._closed


def _deal(link: AffiliateLink) -> tuple[object, ...]:
    return link.network, link.deal or link.programme
