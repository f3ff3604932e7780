"""Settles what a crawl held back. Each step takes a bounded number of rows, and may be run again."""

import zlib
from collections.abc import Callable
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.jobs import Fate, TaskStatus
from brokenly.rules.crawling.page_errors import NOT_ITSELF, UNLISTED
from brokenly.rules.crawling.read_belief import Commonplace, Doubt, has_outlasted, is_renamed, judge_read
from brokenly.store.database import run, update_each
from brokenly.store.scanning import link_totals, replacements
from brokenly.store.scanning.claims import Claim
from brokenly.store.scanning.pages import CONTENT, FORMER_COLUMNS, OUTLINE, former_page, store_contents
from brokenly.store.scanning.placements import TROUBLED_PAGES
from brokenly.store.tables.columns import now, url_hash
from brokenly.store.tables.jobs import HELD, HELD_PAGES, JOB, TASK, TASKS
from brokenly.store.tables.links import PLACEMENT
from brokenly.store.tables.sites import PAGE, PAGES

_AT_ONCE = 400
_SAMPLE = 1000
_UNJUDGED = HELD.fate.in_((Fate.CHANGED, Fate.DIVERTED))
_WITH_PAGES = HELD_PAGES.join(PAGES)


def is_held_by(claim: Claim) -> Any:
    """A condition on pages."""
    return sa.exists().where(HELD.page_id == PAGE.id, HELD.job_id == claim.job_id)


def drop_leftovers(claim: Claim) -> None:
    """What a cancelled job held was never judged, and goes unused."""
    others = sa.select(JOB.id).where(JOB.site_id == claim.site_id, JOB.finished_at.is_not(None))
    with claim.write() as session:
        run(session, HELD_PAGES.delete().where(HELD.job_id.in_(others)))


def commonplace(claim: Claim) -> Commonplace | None:
    """What reads are judged by. None if none waits to be."""
    earlier = (PAGE.site_id == claim.site_id, PAGE.added_job_id != claim.job_id, PAGE.outline.is_not(None))
    stored = sa.select(PAGE.outline).where(*earlier).order_by(PAGE.url_hash).limit(_SAMPLE)
    changed = sa.select(HELD.outline, *FORMER_COLUMNS).select_from(_WITH_PAGES)
    changed = changed.where(HELD.job_id == claim.job_id, HELD.outline.is_not(None))
    with claim.db.read() as session:
        if not session.scalar(sa.select(sa.exists().where(HELD.job_id == claim.job_id, _UNJUDGED))):
            return None
        changes = run(session, changed.order_by(PAGE.url_hash).limit(_SAMPLE)).all()
        return Commonplace.among(
            map(OUTLINE.validate_json, session.scalars(stored)),
            ((former_page(row), OUTLINE.validate_json(row.outline)) for row in changes),
        )


def judge_some(claim: Claim, common: Commonplace, confirmed: bool) -> bool:
    """False once no read is left to judge."""
    columns = (HELD.id, HELD.page_id, HELD.url, HELD.cause, HELD.outline, *FORMER_COLUMNS)
    query = sa.select(*columns, PAGE.doubted_since, PAGE.doubted_reads).select_from(_WITH_PAGES)
    with claim.write() as session:
        rows = run(session, query.where(HELD.job_id == claim.job_id, _UNJUDGED).limit(_AT_ONCE)).all()
        verdicts = {row.id: _verdict(row, common, confirmed) for row in rows}
        update_each(session, HELD_PAGES, verdicts)
        _note_doubts(session, claim, {row: verdicts[row.id] for row in rows})
    return bool(rows)


def hold_unseen(claim: Claim, fate_of: Callable[[str], Fate]) -> bool:
    """Adds known pages that a whole reading did not come to. False once there are no more."""
    unseen = (PAGE.site_id == claim.site_id, PAGE.seen_job_id < claim.job_id, ~is_held_by(claim))
    with claim.write() as session:
        rows = run(session, sa.select(PAGE.id, PAGE.url).where(*unseen).limit(10 * _AT_ONCE)).all()
        held = [
            {
                "job_id": claim.job_id,
                "page_id": row.id,
                "url": row.url,
                "fate": fate_of(row.url),
                "cause": UNLISTED,
            }
            for row in rows
        ]
        run(session, HELD_PAGES.insert(), held)
    return bool(rows)


def has_doubts(claim: Claim) -> bool:
    with claim.db.read() as session:
        doubted = sa.exists().where(HELD.job_id == claim.job_id, HELD.fate == Fate.DOUBTED)
        return bool(session.scalar(sa.select(doubted)))


def apply_some(claim: Claim, read_with: str) -> bool:
    """Stores the losses of a crawl that is believed. False once none is left."""
    held = (HELD.id, HELD.page_id, HELD.fate, HELD.cause, HELD.content, HELD.url.label("asked"))
    query = sa.select(*held, PAGE.url, PAGE.outline).select_from(_WITH_PAGES)
    # Edits go first, so that a link which moved to another page is never without one.
    query = query.where(HELD.job_id == claim.job_id, ~_UNJUDGED)
    with claim.write() as session:
        rows = run(session, query.where(HELD.content.is_not(None)).limit(_AT_ONCE)).all()
        rows = rows or run(session, query.limit(_AT_ONCE)).all()
        contents, gone = [], []
        for row in rows:
            if row.fate in (Fate.DOUBTED, Fate.FAILED):
                continue
            content = CONTENT.validate_json(zlib.decompress(row.content)) if row.content else None
            contents += [content] if content else []
            gone += [] if content and content.url == row.url else [row]
        store_contents(session, claim, contents, read_with)
        run(session, HELD_PAGES.delete().where(HELD.id.in_([row.id for row in rows])))
        if gone:
            page_ids = [row.page_id for row in gone]
            replacements.note_gone(session, claim, page_ids, _heirs(session, claim, gone))
            run(session, PAGES.delete().where(PAGE.id.in_(page_ids)))
    return bool(rows)


def keep_only_edits(claim: Claim) -> None:
    """Pages that were read again with no crawl to judge them by may change, but not go."""
    with claim.write() as session:
        run(session, HELD_PAGES.delete().where(HELD.job_id == claim.job_id, HELD.fate != Fate.EDITED))


def discard(claim: Claim) -> None:
    """Forgets a crawl that is not believed, with the pages that it added."""
    with claim.write() as session:
        run(session, HELD_PAGES.delete().where(HELD.job_id == claim.job_id))
        run(session, PAGES.delete().where(PAGE.site_id == claim.site_id, PAGE.added_job_id == claim.job_id))
        link_totals.recount(session, claim.site_id)


def _heirs(session: Session, claim: Claim, gone: list[Any]) -> dict[int, int | None]:
    """The pages that are seen to be gone, each with the one that it was renamed to, if any."""
    deleted = [row for row in gone if row.fate is Fate.VANISHED and row.cause != UNLISTED]
    heirs: dict[int, int | None] = dict.fromkeys(row.page_id for row in deleted)
    own = PAGE.site_id == claim.site_id
    troubled = set(session.scalars(TROUBLED_PAGES.where(PLACEMENT.page_id.in_(list(heirs)))))
    was = {
        row.page_id: OUTLINE.validate_json(row.outline)
        for row in deleted
        if row.outline and row.page_id in troubled
    }
    added = sa.select(PAGE.id, PAGE.outline).where(own, PAGE.added_job_id == claim.job_id)
    for page_id, stored in run(session, added).all() if was else ():
        new = OUTLINE.validate_json(stored)
        heirs |= {old_id: page_id for old_id, old in was.items() if is_renamed(old, new)}

    moved = {row.asked: row.page_id for row in gone if row.fate is not Fate.VANISHED}
    ends = sa.select(TASK.url, TASK.final_url).where(TASK.job_id == claim.job_id, TASK.url.in_(list(moved)))
    for asked, ended_at in run(session, ends.where(TASK.final_url.is_not(None))).all():
        if heir := session.scalar(sa.select(PAGE.id).where(own, PAGE.url_hash == url_hash(ended_at))):
            heirs[moved[asked]] = heir
    return heirs


def _verdict(row: Any, common: Commonplace, confirmed: bool) -> dict[str, Any]:
    was, outline = former_page(row), OUTLINE.validate_json(row.outline) if row.outline else None
    doubt = judge_read(was, outline, common) if outline else Doubt.DETOUR
    if doubt is None:
        return {"fate": Fate.EDITED, "cause": ""}
    cause = row.cause or doubt.value
    if outline and outline.cut:
        return {"fate": Fate.FAILED, "cause": cause}
    age = now() - (row.doubted_since or now())
    if not (confirmed or has_outlasted(doubt, was, outline, row.doubted_reads + 1, age)):
        return {"fate": Fate.DOUBTED, "cause": cause}
    # Time settles one page, but not a whole site that stays down: those still count against the crawl.
    return {"fate": Fate.EDITED if doubt is Doubt.EMPTIED else Fate.VANISHED, "cause": cause}


def _note_doubts(session: Session, claim: Claim, verdicts: dict[Any, dict[str, Any]]) -> None:
    unread = {row: v["cause"] for row, v in verdicts.items() if v["fate"] in (Fate.DOUBTED, Fate.FAILED)}
    pages = {
        row.page_id: {"doubted_since": row.doubted_since or now(), "doubted_reads": row.doubted_reads + 1}
        for row in unread
    }
    update_each(session, PAGES, pages)
    for cause in set(unread.values()):
        these = TASK.url.in_([row.url for row in unread if unread[row] == cause])
        failed = {"status": TaskStatus.FAILED, "error_code": NOT_ITSELF, "error": cause}
        run(session, TASKS.update().where(TASK.job_id == claim.job_id, these).values(failed))
