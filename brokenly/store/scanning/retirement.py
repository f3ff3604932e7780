"""When a job ends: retires the targets that no page shows, records which were fixes, and prunes."""

from collections import defaultdict
from datetime import timedelta
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.links import LinkKind
from brokenly.model.verdict import AlertState, ChangeKind, Status
from brokenly.rules.verdicts.fixes import Ending, ending_of, is_same_problem, line_of
from brokenly.store.database import in_chunks, run
from brokenly.store.scanning import targets
from brokenly.store.scanning.link_queue import IS_TRACKED
from brokenly.store.tables.columns import now
from brokenly.store.tables.links import LINK, LINK_ROW, LINKS, LINKS_WITH_TARGETS
from brokenly.store.tables.mail import TOLD, TOLD_ROWS
from brokenly.store.tables.targets import (
    CHANGE,
    CHANGES,
    OUT_OF_SIGHT,
    REPLACEMENT,
    REPLACEMENTS,
    TARGET,
    TARGETS,
)

RETIRED_KEPT = timedelta(days=30)  # of those that never had a problem
# Replacements that are a fix only once seen to work: all but those that turned out to be the site's pages.
_MUST_WORK = IS_TRACKED | ((LINK.posts > 0) & ((LINK.kind == LinkKind.CANDIDATE) | ~LINK.on_own_site))


def retire(session: Session, site_id: int, job_id: int) -> None:
    shown = sa.exists().where(LINK.target_id == TARGET.id, LINK.posts > 0)
    on_no_page = sa.select(LINK.target_id).where(LINK.site_id == site_id, LINK.posts == 0).correlate(None)
    leaving = TARGETS.update().where(TARGET.id.in_(on_no_page), TARGET.retired_at.is_(None), ~shown)
    run(session, leaving.values(retired_at=now(), due_since=None))
    _end_problems(session, site_id, job_id)
    _prune(session, site_id)


def _end_problems(session: Session, site_id: int, job_id: int) -> None:
    replaced_by: dict[int, set[int | None]] = defaultdict(set)
    query = sa.select(REPLACEMENT.target_id, REPLACEMENT.successor_id).where(REPLACEMENT.site_id == site_id)
    for target_id, successor_id in run(session, query.order_by(REPLACEMENT.job_id, OUT_OF_SIGHT)):
        replaced_by[target_id].discard(target_id)  # a later job has had it in sight again
        replaced_by[target_id].add(successor_id)
    involved = sorted({*replaced_by, *filter(None, set().union(*replaced_by.values()))})
    links: dict[int, Any] = {}
    on_site: dict[int, Status] = {}
    for ids in in_chunks(involved):
        rows = sa.select(*LINK_ROW, TARGET.retired_at, _MUST_WORK.label("must_work")).select_from(
            LINKS_WITH_TARGETS
        )
        for link in run(session, rows.where(TARGET.id.in_(ids)).order_by(LINK.posts, LINK.id)):
            links[link.target_id] = link
            if link.must_work:
                on_site[link.target_id] = link.status
    awaited: set[int] = set()
    for target_id in replaced_by:
        if not ((link := links.get(target_id)) and link.failing_since):
            continue
        if link.retired_at and (ending := ending_of(target_id, replaced_by, on_site)):
            _end(session, job_id, link, ending, links.get(ending.successor or 0))
        else:  # it is still on some page, or its end is not known yet
            awaited |= line_of(target_id, replaced_by, {})
    for ids in in_chunks(sorted(replaced_by.keys() - awaited)):
        run(session, REPLACEMENTS.delete().where(REPLACEMENT.target_id.in_(ids)))


def _end(session: Session, job_id: int, link: Any, ending: Ending, successor: Any) -> None:
    if successor and ending.kind is ChangeKind.REPLACED and is_same_problem(link, successor):
        targets.merge(session, successor.target_id, link.target_id)
        return
    change: dict[str, Any] = {
        "site_id": link.site_id,
        "target_id": link.target_id,
        "job_id": job_id,
        "kind": ending.kind,
        "from_status": link.conclusive_status,
        "to_status": successor.status if successor else Status.HEALTHY,
        "reason": "replaced" if successor else "removed",
        "from_url": link.url,
        "to_url": successor.url if successor else None,
        "at": now(),
        "alert_state": AlertState.DONE,
    }
    run(
        session,
        CHANGES.update().where(CHANGE.target_id == link.target_id).values(alert_state=AlertState.DONE),
    )
    run(session, CHANGES.insert(), [change])
    run(session, TOLD_ROWS.delete().where(TOLD.target_id == link.target_id))
    run(session, TARGETS.update().where(TARGET.id == link.target_id).values(failing_since=None))


def _prune(session: Session, site_id: int) -> None:
    """A retired target keeps its last spellings, and stays for good if it has a history or was ignored."""
    lives_on = sa.exists().where(TARGET.id == LINK.target_id, TARGET.retired_at.is_(None))
    run(session, LINKS.delete().where(LINK.site_id == site_id, LINK.posts == 0, lives_on))
    long_gone = (TARGET.site_id == site_id, TARGET.retired_at < now() - RETIRED_KEPT)
    has_history = sa.exists().where(CHANGE.target_id == TARGET.id)
    is_awaited = sa.exists().where(REPLACEMENT.successor_id == TARGET.id)
    useless = sa.select(TARGET.id).where(*long_gone, ~TARGET.ignored, ~has_history, ~is_awaited)
    for ids in in_chunks(session.scalars(useless).all()):
        run(session, LINKS.delete().where(LINK.target_id.in_(ids)))
        run(session, TARGETS.delete().where(TARGET.id.in_(ids)))
