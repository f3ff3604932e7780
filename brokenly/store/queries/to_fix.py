"""The problems as things to replace: one for each target, however many ways its link is spelt."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.links import LinkKind, Place
from brokenly.model.verdict import Status
from brokenly.store.database import Database, in_chunks, run
from brokenly.store.queries.link_lists import MAIN_SPELLING_FIRST, is_muted, link_rows
from brokenly.store.scanning.link_totals import current
from brokenly.store.tables.links import LINK, PLACEMENT, LinkRow
from brokenly.store.tables.sites import PAGE

POSTS_SHOWN = 3


class PostToFix(NamedTuple):
    url: str
    title: str
    edit_url: str | None
    anchor_text: str


@dataclass(slots=True)
class ToFix:
    link: LinkRow  # its main spelling
    spellings: int
    views: int
    everywhere: bool
    post_count: int = 0
    posts: list[PostToFix] = field(default_factory=list)  # the most viewed few


def problems_to_fix(
    db: Database, site_id: int, kind: LinkKind, only: int | None, offset: int, limit: int
) -> tuple[list[ToFix], int]:
    """Those that are not muted, the costliest first, and how many there are. `only` is a target's id."""
    where = [*current(site_id, kind), LINK.tier == Status.BROKEN.tier, ~is_muted()]
    where += [LINK.target_id == only] if only else []
    views, first = sa.func.sum(LINK.views), sa.func.min(LINK.id)
    query = sa.select(LINK.target_id, views.label("views"), sa.func.count().label("spellings"))
    query = query.where(*where).group_by(LINK.target_id)
    order = (views.desc(), sa.func.sum(LINK.posts).desc(), first)
    total = sa.func.count().over().label("total")
    with db.read() as session:
        rows = run(session, query.add_columns(total).order_by(*order).offset(offset).limit(limit)).all()
        if not rows:
            return [], session.scalar(sa.select(sa.func.count()).select_from(query.subquery())) or 0
        ids = [row.target_id for row in rows]
        links = _main_spellings(session, ids)
        found = {
            row.target_id: ToFix(
                link=link, spellings=row.spellings, views=int(row.views), everywhere=link.everywhere
            )
            for row in rows
            if (link := links.get(row.target_id))  # a scan may have pruned it since
        }
        for post in _posts(session, list(found)):
            problem = found[post.target_id]
            problem.post_count = post.total
            problem.posts.append(
                PostToFix(
                    url=post.url, title=post.title, edit_url=post.edit_url, anchor_text=post.anchor_text
                )
            )
    return list(found.values()), rows[0].total


def spellings_of(db: Database, site_id: int, target_ids: Collection[int]) -> dict[int, list[str]]:
    """The addresses by which the site now links to each of its targets."""
    query = sa.select(LINK.target_id, LINK.site_id, LINK.url).where(LINK.posts > 0).order_by(LINK.id)
    found = defaultdict(list)
    with db.read() as session:
        for ids in in_chunks(list(target_ids)):
            for row in run(session, query.where(LINK.target_id.in_(ids))):
                if row.site_id == site_id:  # in the query, it would lead SQLite to read all the site's links
                    found[row.target_id].append(row.url)
    return dict(found)


def _main_spellings(session: Session, target_ids: list[int]) -> dict[int, LinkRow]:
    rank = sa.func.row_number().over(partition_by=LINK.target_id, order_by=MAIN_SPELLING_FIRST).label("rank")
    ranked = sa.select(LINK.id, rank).where(LINK.target_id.in_(target_ids), LINK.posts > 0).subquery().c
    ids = session.scalars(sa.select(ranked.id).where(ranked.rank == 1)).all()
    return {link.target_id: link for link in link_rows(session, ids).values()}


def _posts(session: Session, target_ids: list[int]) -> list[Any]:
    held = sa.select(
        LINK.target_id,
        PAGE.id.label("page_id"),
        sa.func.min(PLACEMENT.id).label("placement_id"),
        sa.func.count().over(partition_by=LINK.target_id).label("total"),
        sa.func.row_number()
        .over(partition_by=LINK.target_id, order_by=(PAGE.views.desc(), PAGE.id))
        .label("rank"),
    )
    held = held.where(
        PLACEMENT.link_id == LINK.id, PLACEMENT.page_id == PAGE.id, PLACEMENT.place == Place.POST
    )
    ranked = held.where(LINK.target_id.in_(target_ids)).group_by(LINK.target_id, PAGE.id).subquery().c
    query = sa.select(
        ranked.target_id, ranked.total, PAGE.url, PAGE.title, PAGE.edit_url, PLACEMENT.anchor_text
    )
    query = query.where(PAGE.id == ranked.page_id, PLACEMENT.id == ranked.placement_id)
    return list(run(session, query.where(ranked.rank <= POSTS_SHOWN).order_by(ranked.rank)))
