"""What a link's row sums up from its placements, and the counts of a site's links."""

from typing import Any

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.links import LinkKind
from brokenly.model.verdict import Status
from brokenly.store.database import run, update_each
from brokenly.store.tables.links import LINK, LINKS, LOOKS, PLACEMENT, PLACEMENTS
from brokenly.store.tables.sites import PAGE, PAGES

_TOTALS = ("posts", "views", "looks", "sponsored", "undisclosed_posts", "checkable")


def recount(session: Session, site_id: int) -> None:
    """Once after a crawl, not after each page: a footer link is on every one of them."""

    def any_of(flag: Any) -> Any:
        return sa.func.max(sa.case((flag, 1), else_=0))

    by_post = (
        sa.select(
            PLACEMENT.link_id,
            sa.func.max(PAGE.views).label("views"),
            sa.func.max(PLACEMENT.looks).label("looks"),
            any_of(PLACEMENT.sponsored).label("sponsored"),
            any_of(~PLACEMENT.disclosed).label("undisclosed"),
            any_of(PLACEMENT.checkable).label("checkable"),
        )
        .select_from(PAGES.join(PLACEMENTS))
        .where(PAGE.site_id == site_id)
        .group_by(PLACEMENT.page_id, PLACEMENT.link_id)
        .subquery()
        .c
    )
    summed = sa.select(
        by_post.link_id,
        sa.func.count(),
        sa.cast(sa.func.sum(by_post.views), sa.BigInteger),
        sa.func.max(by_post.looks),
        sa.func.max(by_post.sponsored) == 1,
        sa.func.sum(by_post.undisclosed),
        sa.func.max(by_post.checkable) == 1,
    ).group_by(by_post.link_id)
    totals = {row[0]: tuple(row[1:]) for row in run(session, summed)}

    changed: dict[int, dict[str, Any]] = {}
    stored = sa.select(LINK.id, *(LINK[name] for name in _TOTALS)).where(LINK.site_id == site_id)
    for row in run(session, stored):
        if row.id not in totals:
            if row.posts:
                changed[row.id] = {"posts": 0, "views": 0, "due_since": None}
        elif totals[row.id] != tuple(row[1:]):
            values = changed[row.id] = dict(zip(_TOTALS, totals[row.id], strict=True))
            if values["looks"] < row.looks or values["sponsored"] > row.sponsored:
                values |= {"kind": LOOKS[values["looks"]], "resolve_after": None}
    update_each(session, LINKS, changed)


def status_counts(session: Session, site_id: int, kind: LinkKind = LinkKind.AFFILIATE) -> dict[str, int]:
    query = sa.select(LINK.status, sa.func.count()).where(*current(site_id, kind)).group_by(LINK.status)
    found = dict(run(session, query).all())
    return {status.value: found.get(status, 0) for status in Status}


def current(site_id: int, kind: LinkKind = LinkKind.AFFILIATE) -> list[Any]:
    """A site's affiliate links, or else the ordinary links that it has asked to have checked."""
    if kind is LinkKind.AFFILIATE:
        return [LINK.site_id == site_id, LINK.kind == kind, LINK.posts > 0]
    return [
        LINK.site_id == site_id,
        LINK.kind.in_((LinkKind.OTHER, LinkKind.UNTAGGED)),
        LINK.posts > 0,
        LINK.checkable,
    ]
