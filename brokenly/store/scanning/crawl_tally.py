"""Counts how a job's crawl went, for it to be judged by."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.documents import Outline
from brokenly.model.jobs import Fate, TaskStatus
from brokenly.rules.crawling.crawl_belief import CrawlTally, Trouble, count_blank
from brokenly.rules.crawling.page_errors import LIKE_MISSING, WALLS, hides_links
from brokenly.store.database import run
from brokenly.store.scanning.claims import Claim
from brokenly.store.scanning.held_pages import is_held_by
from brokenly.store.scanning.pages import FORMER_COLUMNS, OUTLINE, former_page
from brokenly.store.tables.jobs import HELD, HELD_PAGES, JOB, JOBS, TASK
from brokenly.store.tables.sites import PAGE, PAGES

_LOSSES = (Fate.FAILED, Fate.DOUBTED, Fate.VANISHED)


def recount_tasks(claim: Claim) -> None:
    """A task that seemed to go well has failed, if its read was doubted."""
    with claim.write() as session:
        kinds = _task_kinds(session, claim)
        counts = {f"{s}_tasks": sum(kind.pages for kind in kinds if kind.status is s) for s in TaskStatus}
        unread = sum(kind.pages for kind in kinds if hides_links(kind.error_code, kind.status_code))
        run(session, JOBS.update().where(JOB.id == claim.job_id).values(**counts, unread_tasks=unread))


def tally_of(claim: Claim, answers_anything: bool = False) -> CrawlTally:
    with claim.db.read() as session:
        kinds = _task_kinds(session, claim)
        known, known_posts, losses = _known(session, claim)
        added = (PAGE.site_id == claim.site_id, PAGE.added_job_id == claim.job_id)
        seen = (PAGE.site_id == claim.site_id, PAGE.seen_job_id >= claim.job_id)
        edited = (HELD.job_id == claim.job_id, HELD.fate == Fate.EDITED)
        read = _count(session, *seen, ~is_held_by(claim)) + _count(session, *edited)
        answered = sum(kind.pages for kind in kinds if not kind.error_code)
        found_links = any(outline.post_links for outline in _outlines(session, *added))
        return CrawlTally(
            asked=sum(kind.pages for kind in kinds),
            read=min(read, answered),  # a page that robots.txt kept us from is seen, but not read
            known=known,
            known_posts=known_posts,
            losses=losses,
            errors=[_as_trouble(kind) for kind in kinds if kind.error_code],
            walled=sum(kind.pages for kind in kinds if kind.error_code in WALLS),
            blank=0 if known or found_links else count_blank(_outlines(session, *added), answers_anything),
            catch_all=0 if known else sum(kind.pages for kind in kinds if kind.error == LIKE_MISSING.message),
            found_links=found_links,
        )


def _count(session: Session, *where: Any) -> int:
    return session.scalar(sa.select(sa.func.count()).where(*where)) or 0


def _outlines(session: Session, *where: Any) -> Iterator[Outline]:
    query = sa.select(PAGE.outline).where(*where).execution_options(yield_per=1000)
    with run(session, query) as rows:
        yield from (OUTLINE.validate_json(row.outline) for row in rows)


def _task_kinds(session: Session, claim: Claim) -> list[Any]:
    kind = (TASK.status, TASK.status_code, TASK.error_code, TASK.error)
    query = sa.select(*kind, sa.func.count().label("pages"), sa.func.min(TASK.url).label("example"))
    return list(run(session, query.where(TASK.job_id == claim.job_id).group_by(*kind)))


def _as_trouble(kind: Any) -> Trouble:
    fate = Fate.FAILED if hides_links(kind.error_code, kind.status_code) else Fate.VANISHED
    return Trouble(fate=fate, cause=kind.error, example=kind.example, pages=kind.pages)


def _known(session: Session, claim: Claim) -> tuple[int, int, list[Trouble]]:
    """How many known pages the crawl answers for, how many of them are posts, and their losses.

    Posts only give losses their weight, and are not counted where there is none.
    """
    pages = PAGES.outerjoin(HELD_PAGES, (HELD.page_id == PAGE.id) & (HELD.job_id == claim.job_id))
    query = sa.select(PAGE.url, HELD.fate, HELD.cause, *FORMER_COLUMNS).select_from(pages)
    query = query.where(
        PAGE.site_id == claim.site_id,
        PAGE.added_job_id != claim.job_id,
        (PAGE.seen_job_id >= claim.job_id) | HELD.id.is_not(None),
        HELD.fate.is_distinct_from(Fate.DROPPED),
    )
    if not _count(session, HELD.job_id == claim.job_id, HELD.fate.in_(_LOSSES)):
        return session.scalar(query.with_only_columns(sa.func.count())) or 0, 0, []
    all_pages, posts = Counter[tuple[Fate, str]](), Counter[tuple[Fate, str]]()
    examples: dict[tuple[Fate, str], str] = {}
    for row in run(session, query.execution_options(yield_per=1000)):
        was, kind = former_page(row), (row.fate, row.cause)
        all_pages[kind] += 1
        posts[kind] += bool(was.outline.post_links if was.outline else was.placements)
        examples[kind] = min(row.url, examples.get(kind, row.url))
    losses = [
        Trouble(fate=fate, cause=cause, example=url, pages=all_pages[fate, cause], posts=posts[fate, cause])
        for (fate, cause), url in examples.items()
        if fate in _LOSSES
    ]
    return all_pages.total(), posts.total(), losses
