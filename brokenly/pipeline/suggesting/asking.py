"""Decides whom to ask about each problem, and adds what they offer to its matches."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack

from brokenly.model.notices import NoticeCode
from brokenly.model.suggestions import Candidate
from brokenly.pipeline.run import Run
from brokenly.pipeline.suggesting.amazon import AmazonCatalogue
from brokenly.pipeline.suggesting.shops import Shop
from brokenly.rules.amazon.urls import amazon_product, amazon_store
from brokenly.rules.naming import first_few
from brokenly.rules.suggestions.choosing import Chooser, Problem, variation
from brokenly.rules.suggestions.likeness import Rarity
from brokenly.rules.suggestions.ranking import Match, ranked
from brokenly.rules.urls import urls
from brokenly.rules.urls.page_kinds import shop_of


class Asking:
    def __init__(self, run: Run, chooser: Chooser, rarity: Rarity, indexes: ExitStack) -> None:
        self._run, self._chooser, self._rarity, self._indexes = run, chooser, rarity, indexes
        self._amazon = AmazonCatalogue(run.amazon, run.notices) if run.amazon else None
        self._shops: dict[str, Shop] = {}
        self._left_alone: set[str] = set()

    def tell_of_gaps(self) -> None:
        if shops := sorted(self._left_alone):
            named = first_few(shops, 5)
            message = f"Not searched in full, having refused, failed or been asked enough for now: {named}."
            self._run.notices.add(NoticeCode.SHOPS_NOT_SEARCHED, message)

    async def ask(
        self, problems: Sequence[Problem], known: Mapping[int, list[Match]]
    ) -> dict[int, list[Match]]:
        """All the matches of each problem that somebody was asked about."""
        by_origin, answered = defaultdict(list), {}
        for problem in problems:
            if self._is_worth_asking(problem, known[problem.link.target_id]):
                by_origin[urls.origin_of(problem.link.page)].append(problem)

        async def in_turn(origin: str) -> None:
            for problem in by_origin[origin]:
                so_far = [match.candidate for match in known[problem.link.target_id]]
                ask = self._ask_amazon if amazon_store(origin) else self._ask_shop
                if (matches := await ask(problem, so_far)) is not None:
                    answered[problem.link.target_id] = matches

        async with asyncio.TaskGroup() as group:
            for origin in by_origin:
                group.create_task(in_turn(origin))
        return answered

    def _is_worth_asking(self, problem: Problem, known: list[Match]) -> bool:
        link = problem.link
        if not urls.is_web(link.page) or not link.failed_at_the_shop or link.reason == "parked_domain":
            return False
        has_moved = any(match.proof and shop_of(match.candidate.page) == link.shop for match in known)
        return not (has_moved or link.variant_url) and self._chooser.can_earn_at(problem, link.page)

    async def _ask_shop(self, problem: Problem, so_far: list[Candidate]) -> list[Match] | None:
        origin = urls.origin_of(problem.link.page)
        if origin not in self._shops:
            self._shops[origin] = Shop(origin, self._run.fetcher, self._run.classifier, self._indexes)
        if not problem.wanted.name:
            return None
        shop = self._shops[origin]
        found = await shop.offers(problem, lambda found: bool(self._ranked(problem, found)))
        if shop.is_left_alone and not found:
            self._left_alone.add(shop_of(origin))
            return None
        return self._ranked(problem, found + so_far)

    async def _ask_amazon(self, problem: Problem, so_far: list[Candidate]) -> list[Match] | None:
        product = amazon_product(problem.link.page)
        if not self._amazon or not product or (offered := await self._amazon.variations(product)) is None:
            return None
        kin = list(filter(self._chooser.is_on_offer, offered))
        if problem.wanted.name and not kin:
            so_far = (await self._amazon.search(product.store, problem.wanted.name) or []) + so_far
        closeness = {match.candidate: match.score for match in self._ranked(problem, kin)}
        return [variation(one, closeness.get(one, 0)) for one in kin] + self._ranked(problem, so_far)

    def _ranked(self, problem: Problem, candidates: list[Candidate]) -> list[Match]:
        return ranked(
            problem.wanted, filter(self._chooser.is_on_offer, dict.fromkeys(candidates)), self._rarity
        )
