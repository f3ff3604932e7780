"""Chooses what to suggest for a problem, and says why."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from brokenly.model.suggestions import MOST_SUGGESTIONS, Candidate, Origin, Suggestion
from brokenly.rules.affiliate.target import target_key
from brokenly.rules.amazon.urls import amazon_product
from brokenly.rules.feeds.addresses import page_at
from brokenly.rules.suggestions.earning import ProgrammeLinks
from brokenly.rules.suggestions.known_links import KnownLink, product_key
from brokenly.rules.suggestions.ranking import Match
from brokenly.rules.suggestions.wanted import Wanted
from brokenly.rules.urls.display import readable_host
from brokenly.rules.urls.page_kinds import is_homepage, shop_of

SHOPS_ANSWER_KEPT = timedelta(days=7)
_NEEDS_NO_MATCHING = 10.0
_WHERE = {
    Origin.FEED: "in the feed {feed}",
    Origin.SITE: "that your site links to already",
    Origin.SHOP: "on sale at {shop}",
    Origin.AMAZON_SEARCH: "on sale at Amazon",
}


@dataclass(frozen=True, slots=True)
class Problem:
    link: KnownLink
    wanted: Wanted


class Chooser:
    def __init__(
        self,
        programmes: ProgrammeLinks,
        failing: Sequence[KnownLink],
        feeds: Mapping[int, str],
        now: datetime,
    ) -> None:
        """`feeds` gives each feed's name and date, by its id."""
        self._programmes, self._feeds, self._now = programmes, feeds, now
        self._dead_links = {target_key(link.url) for link in failing}
        self._dead_pages = {
            product_key(link.page) for link in failing if link.page and link.failed_at_the_shop
        }

    def is_on_offer(self, candidate: Candidate) -> bool:
        """What a check has seen outweighs what a feed or a search says."""
        if candidate.origin is Origin.VARIANT:
            return product_key(candidate.page) not in self._dead_pages
        if candidate.page:  # a product that has gone takes its variants with it
            return self._dead_pages.isdisjoint((product_key(candidate.page), page_at(candidate.page).place))
        return target_key(candidate.link) not in self._dead_links

    def can_earn_at(self, problem: Problem, page: str) -> bool:
        return bool(self._programmes.link_to(Candidate(Origin.SHOP, "", page), problem.link))

    def choose(
        self, problem: Problem, matches: Iterable[Match], earlier: Iterable[Suggestion] = ()
    ) -> list[Suggestion]:
        """Of the `earlier` ones, only those that took a request are kept, and not for long."""
        kept = [
            one
            for one in earlier
            if one.origin.takes_requests
            and self._now - one.found_at < SHOPS_ANSWER_KEPT
            and product_key(one.destination) not in self._dead_pages
        ]
        best = sorted([*_evident(problem), *matches], key=lambda match: -_standing(match, problem))
        fresh: dict[str, Suggestion] = {}
        for match in best:
            if len(fresh) == MOST_SUGGESTIONS:
                break
            key = _identity(match.candidate.page or match.candidate.link, match.candidate.title)
            if key not in fresh and (suggestion := self._suggestion(problem, match)):
                fresh[key] = suggestion
        chosen: dict[str, Suggestion] = {}
        for one in sorted([*fresh.values(), *kept], key=lambda one: -one.score):
            chosen.setdefault(product_key(one.destination or one.url), one)
        return list(chosen.values())[:MOST_SUGGESTIONS]

    def _suggestion(self, problem: Problem, match: Match) -> Suggestion | None:
        candidate = match.candidate
        url = self._programmes.link_to(candidate, problem.link) if self.is_on_offer(candidate) else None
        if not url or target_key(url) in self._dead_links:
            return None
        product = amazon_product(candidate.page) if candidate.origin.is_amazons else None
        return Suggestion(
            url=url,
            destination=candidate.page,
            title=f"Amazon product {product.asin}" if product else candidate.title,
            why=self._why(problem, match),
            same_product=bool(match.proof),
            origin=candidate.origin,
            score=_standing(match, problem),
            feed_id=candidate.feed_id,
            found_at=self._now,
        )

    def _why(self, problem: Problem, match: Match) -> str:
        candidate, shop = match.candidate, readable_host(shop_of(match.candidate.page))
        if candidate.origin is Origin.OLD_LINK:
            return "The same page, through a link that can earn."
        if candidate.origin in (Origin.VARIANT, Origin.AMAZON_VARIATION):
            return f"Another size, colour or version, in stock at {shop}."
        where = _WHERE[candidate.origin].format(feed=self._feeds.get(candidate.feed_id or 0), shop=shop)
        if not match.proof:
            return f"A similar product {where}."
        if shop and shop_of(candidate.page) == problem.link.shop:
            return f"Another address at {shop}, with the same {match.proof}."
        return f"A product with the same {match.proof} {where}."


def variation(candidate: Candidate, closeness: float = 0) -> Match:
    """It is the old product's kin whatever it is called, but not surely what the post recommends."""
    return Match(candidate, _NEEDS_NO_MATCHING + closeness, None)


def _evident(problem: Problem) -> Iterator[Match]:
    link, name = problem.link, problem.link.product or problem.wanted.name
    if link.variant_url:
        yield variation(Candidate(Origin.VARIANT, name or link.variant_url, link.variant_url))
    if link.page and not link.failed_at_the_shop and not is_homepage(link.page):
        yield Match(Candidate(Origin.OLD_LINK, name or link.page, link.page), _NEEDS_NO_MATCHING, "address")


def _standing(match: Match, problem: Problem) -> float:
    """The same product comes before any other, and the shop that the post names before any other shop."""
    at_old_shop = bool(match.candidate.page) and shop_of(match.candidate.page) == problem.link.shop
    return match.score + (2 + 3 * at_old_shop if match.proof else 0.03 * at_old_shop)


def _identity(page: str, title: str) -> str:
    """A feed has a row for each size, often under one name, and three of those are no choice."""
    return f"{shop_of(page)} {title.casefold()}" if title else page
