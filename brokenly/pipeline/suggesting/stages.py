"""Finds suggestions and stores them. A scan uses what is stored; a job of its own also asks the shops."""

import asyncio
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from datetime import UTC, datetime
from itertools import takewhile

from brokenly.model.jobs import JobKind
from brokenly.model.notices import NoticeCode
from brokenly.model.suggestions import Candidate, Origin, Suggestion
from brokenly.pipeline.run import Run
from brokenly.pipeline.suggesting.asking import Asking
from brokenly.pipeline.suggesting.catalogue import CannotIndex, Catalogue, catalogue_of
from brokenly.rules.affiliate.target import target_key
from brokenly.rules.feeds.verdict import rows_of
from brokenly.rules.suggestions.choosing import Chooser, Problem
from brokenly.rules.suggestions.earning import ProgrammeLinks
from brokenly.rules.suggestions.known_links import KnownLink, as_candidate, sought_by, with_own_rows
from brokenly.rules.suggestions.ranking import Match, ranked
from brokenly.rules.suggestions.wanted import Clues, wanted_by
from brokenly.store import sites
from brokenly.store.database import Database, in_chunks
from brokenly.store.feeds.feeds import feeds_of
from brokenly.store.feeds.rows import products_of, rows_with
from brokenly.store.suggesting import site_products, suggestions
from brokenly.store.tables.feeds import Feed

MOST_IN_A_SCAN = 500  # problems, the costliest first
_AT_ONCE = 100


async def suggest(run: Run, failing: Sequence[KnownLink]) -> None:
    db, asks = run.claim.db, run.job.kind is JobKind.SUGGEST
    site = await run.store(sites.get_site, db, run.claim.account_id, run.site.id)  # with the IDs just learnt
    feeds = [feed for feed in await run.store(feeds_of, db, site.account_id) if feed.dated_at]
    programmes = ProgrammeLinks(site.own_ids, run.classifier)
    for link in failing:
        programmes.note_failing(link)
    names = {feed.id: f"{feed.name} of {feed.dated_at:%-d %b %Y}" for feed in feeds}
    chooser = await asyncio.to_thread(Chooser, programmes, failing, names, datetime.now(UTC))
    with ExitStack() as indexes:
        try:
            catalogue = await _indexed(_on_offer(db, site.id, feeds, programmes), indexes)
        except CannotIndex as error:
            if asks:
                raise
            run.notices.add(NoticeCode.SHOPS_NOT_SEARCHED, str(error))  # the scan's own work stands
            return
        asking = Asking(run, chooser, catalogue.rarity, indexes)
        for links in in_chunks(_in_scope(run, failing), _AT_ONCE):
            if feeds:
                links = await run.store(_named_by_feeds, db, site.account_id, links)
            problems = await run.store(_problems, db, links)
            matches = await asyncio.to_thread(_matches, problems, catalogue, chooser)
            earlier = await run.store(suggestions.suggestions_for, db, site.id, list(matches))
            if asks:
                for target_id, with_answers in (await asking.ask(problems, matches)).items():
                    matches[target_id], earlier[target_id] = with_answers, []
            chosen = await asyncio.to_thread(_chosen, problems, matches, earlier, chooser)
            await run.store(suggestions.save_suggestions, run.claim, chosen)
        asking.tell_of_gaps()


def _in_scope(run: Run, failing: Sequence[KnownLink]) -> Sequence[KnownLink]:
    if run.job.kind is not JobKind.SUGGEST:
        return failing[:MOST_IN_A_SCAN]
    if run.job.url == run.site.url:
        return failing
    return [link for link in failing if target_key(link.url) == target_key(run.job.url)]


def _on_offer(
    db: Database, site_id: int, feeds: Sequence[Feed], programmes: ProgrammeLinks
) -> Iterator[Candidate]:
    seen: set[int] = set()
    for link in site_products.working_links(db, site_id):
        programmes.note_working(link)
        if link.target_id not in seen and (candidate := as_candidate(link)):
            seen.add(link.target_id)
            yield candidate
    for feed in feeds:
        for row in products_of(db, feed):
            if row.in_stock is not False or not feed.with_stock:
                yield Candidate(
                    Origin.FEED, row.title, row.url, row.tracking_url, row.brand, row.gtin, row.mpn, feed.id
                )


async def _indexed(candidates: Iterator[Candidate], indexes: ExitStack) -> Catalogue:
    stopped = threading.Event()  # a thread cannot be cancelled, only run dry
    index = catalogue_of(takewhile(lambda _: not stopped.is_set(), candidates))
    try:
        return await asyncio.to_thread(indexes.enter_context, index)
    finally:
        stopped.set()


def _named_by_feeds(db: Database, account_id: int, links: Sequence[KnownLink]) -> list[KnownLink]:
    """A page that was walled, or dead before the first scan, may still have its row."""
    sought = {link: sought_by(link) for link in links if not link.product}
    rows = rows_with(db, account_id, (key for one in sought.values() for key in one.keys))
    return [with_own_rows(link, rows_of(sought[link], rows)[0]) if link in sought else link for link in links]


def _problems(db: Database, links: Sequence[KnownLink]) -> list[Problem]:
    around = site_products.words_around(db, [link.target_id for link in links])
    problems = []
    for link in links:
        words = around.get(link.target_id, [])
        clues = Clues(
            product=link.product,
            brand=link.brand,
            mpn=link.mpn,
            gtin=link.gtin,
            anchor_texts=[text for text, _ in words],
            headings=[heading for _, heading in words],
            page=link.page,
            link=link.url,
        )
        problems.append(Problem(link, wanted_by(clues)))
    return problems


def _matches(problems: list[Problem], catalogue: Catalogue, chooser: Chooser) -> dict[int, list[Match]]:
    return {
        problem.link.target_id: ranked(
            problem.wanted, filter(chooser.is_on_offer, catalogue.shortlist(problem.wanted)), catalogue.rarity
        )
        for problem in problems
    }


def _chosen(
    problems: list[Problem],
    matches: dict[int, list[Match]],
    earlier: dict[int, list[Suggestion]],
    chooser: Chooser,
) -> dict[int, list[Suggestion]]:
    by_id = {problem.link.target_id: problem for problem in problems}
    return {key: chooser.choose(by_id[key], matches[key], earlier.get(key, ())) for key in by_id}
