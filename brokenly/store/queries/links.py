"""One link or post: finding it, a link's history, and muting it."""

from datetime import datetime

import sqlalchemy as sa
from sqlmodel import col, select

from brokenly.model.errors import NotFound
from brokenly.rules.affiliate.target import target_key
from brokenly.store.database import Database, row_by_id, run
from brokenly.store.queries.link_lists import (
    LinkFilter,
    ListedLink,
    each_link,
    link_of_site,
    listed_link,
    with_appearances,
)
from brokenly.store.scanning.link_queue import rescanned_post
from brokenly.store.scanning.standing import show_on_links
from brokenly.store.tables.columns import url_hash
from brokenly.store.tables.links import LINK
from brokenly.store.tables.sites import Page
from brokenly.store.tables.targets import TARGET, TARGETS, Change, Check


def get_link(db: Database, site_id: int, link_id: int) -> ListedLink:
    with db.read() as session:
        return listed_link(session, link_of_site(session, site_id, link_id))


def link_at(db: Database, site_id: int, url: str) -> ListedLink:
    with db.read() as session:
        query = sa.select(LINK.id).join(TARGETS).where(LINK.site_id == site_id).limit(1)
        # Its sub-ID may have changed since the address was copied.
        respelt = query.where(TARGET.site_id == site_id, TARGET.key_hash == url_hash(target_key(url)))
        link_id = session.scalar(query.where(LINK.url_hash == url_hash(url))) or session.scalar(respelt)
        found = with_appearances(session, [link_id] if link_id else [])
    if not found:
        raise NotFound(f"{url} is not one of the site's links. Give it exactly as a scan lists it.")
    return found[0]


def links_read_by(db: Database, site_id: int, job_id: int) -> list[ListedLink]:
    """The affiliate links on the post that a job has rescanned."""
    with db.read() as session:
        posts = list(session.scalars(rescanned_post(site_id, job_id)))
    return [link for post in posts for link in each_link(db, site_id, LinkFilter(page_id=post))]


def get_page(db: Database, site_id: int, page_id: int) -> Page:
    with db.read() as session:
        page = row_by_id(session, Page, page_id)
    if not page or page.site_id != site_id:
        raise NotFound(f"There is no post {page_id}.")
    return page


def changes_of(db: Database, target_id: int, limit: int = 100) -> list[Change]:
    """Newest first."""
    query = select(Change).where(Change.target_id == target_id).order_by(col(Change.id).desc())
    with db.read() as session:
        return list(session.exec(query.limit(limit)))


def checks_of(db: Database, target_id: int, limit: int = 30) -> list[Check]:
    """Newest first."""
    query = select(Check).where(Check.target_id == target_id).order_by(col(Check.id).desc())
    with db.read() as session:
        return list(session.exec(query.limit(limit)))


def set_muting(db: Database, target_id: int, ignored: bool, snoozed_until: datetime | None) -> None:
    muting = {"ignored": ignored, "snoozed_until": snoozed_until}
    with db.write() as session:
        run(session, TARGETS.update().where(TARGET.id == target_id).values(muting))
        show_on_links(session, [target_id])
