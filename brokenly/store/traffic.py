"""Keeps a site's page views, and hands them to its pages and links."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from heapq import nlargest

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.errors import InvalidInput
from brokenly.rules.traffic.fit import is_of_this_site
from brokenly.rules.traffic.paths import PageIndex, Tally
from brokenly.rules.urls import urls
from brokenly.store.database import Database, in_chunks, run, update_each
from brokenly.store.sites import lock_site
from brokenly.store.tables.columns import url_hash
from brokenly.store.tables.links import LINK, LINKS, PLACEMENT, PLACEMENTS
from brokenly.store.tables.sites import PAGE, PAGES, Site
from brokenly.store.tables.traffic import PATH, PATHS, TRAFFIC, TRAFFIC_ROWS, Traffic

PAGES_SHOWN = 10


@dataclass(frozen=True, slots=True)
class Viewed:
    page: str
    views: int


@dataclass(frozen=True, slots=True)
class TrafficSummary:
    source: str | None = None
    imported_at: datetime | None = None
    ga4_property: str | None = None
    ga4_email: str | None = None
    rows: int = 0
    matched_rows: int = 0
    other_host_rows: int = 0
    pages: int = 0  # crawled so far
    matched_pages: int = 0
    views: int = 0  # of the matched pages
    most_viewed: tuple[Viewed, ...] = ()
    unmatched: tuple[Viewed, ...] = ()  # the most viewed paths that name no crawled page


def own_hosts(db: Database, site: Site) -> frozenset[str]:
    """With the host that the site redirects to, once a crawl has found it."""
    with db.read() as session:
        return frozenset(map(urls.bare_host, [site.url, *_page_urls(session, site.id)]))


def get_traffic(db: Database, site_id: int) -> Traffic | None:
    with db.read() as session:
        return session.get(Traffic, site_id)


def check_matches(db: Database, site: Site, tally: Tally) -> None:
    """Before the first scan, any row on the site's host may match."""
    with db.read() as session:
        crawled = _page_urls(session, site.id)
    views = {path: count for path, (count, _) in tally.paths.items()}
    if is_of_this_site(views, crawled) if crawled else views:
        return
    index = PageIndex(crawled)
    matched = sum(rows for path, (_, rows) in tally.paths.items() if index.url_at(path))
    if matched:
        found = f"Only {matched:,} of {tally.rows:,} rows would match a page of {site.name}"
        stray = max((path for path in views if not index.url_at(path)), key=views.__getitem__, default="/")
        cause = f"It has no page at {stray[:100]!r}, for one"
    else:
        found = f"No row of {tally.rows:,} matches a page of {site.name}"
        known = f"its pages are like {crawled[0][:100]}" if views else "that is on another host"
        cause = f"{tally.first}, but {known}"
    raise InvalidInput(f"{found}. {cause}. Check that the views are this site's, or scan it first.", "file")


def replace_views(db: Database, traffic: Traffic, tally: Tally, instead_of: Traffic | None = None) -> None:
    """Changes nothing if `instead_of` has been replaced meanwhile."""
    site_id = traffic.site_id
    with db.write() as session:
        lock_site(session, site_id)
        stored_at = session.scalar(sa.select(TRAFFIC.imported_at).where(TRAFFIC.site_id == site_id))
        if instead_of and stored_at != instead_of.imported_at:
            return
        _forget(session, site_id)
        session.add(traffic)
        in_order = sorted((url_hash(path), path, *counts) for path, counts in tally.paths.items())
        for chunk in in_chunks(in_order, 10_000):
            rows = [
                {"site_id": site_id, "path_hash": key, "path": path, "views": views, "rows": summed}
                for key, path, views, summed in chunk
            ]
            run(session, db.insert_new(PATHS), rows)
        set_page_views(session, site_id)
        _set_link_views(session, site_id)


def clear_views(db: Database, site_id: int) -> None:
    with db.write() as session:
        lock_site(session, site_id)
        _forget(session, site_id)
        set_page_views(session, site_id)
        _set_link_views(session, site_id)


def set_page_views(session: Session, site_id: int) -> None:
    """The links' totals are the caller's to recount."""
    pages = run(
        session, sa.select(PAGE.id, PAGE.url, PAGE.views).where(PAGE.site_id == site_id).order_by(PAGE.id)
    ).all()
    views = views_of(session, site_id, (page.url for page in pages))
    changed = {page.id: {"views": views[page.url]} for page in pages if views[page.url] != page.views}
    update_each(session, PAGES, changed)


def views_of(session: Session, site_id: int, page_urls: Iterable[str]) -> Counter[str]:
    views: Counter[str] = Counter()
    if paths := run(session, sa.select(PATH.path, PATH.views).where(PATH.site_id == site_id)).all():
        index = PageIndex(page_urls)
        for path, count in paths:
            if url := index.url_at(path):
                views[url] += count
    return views


def summary(db: Database, site_id: int) -> TrafficSummary:
    with db.snapshot() as session:
        if not (traffic := session.get(Traffic, site_id)):
            return TrafficSummary()
        crawled = _page_urls(session, site_id)
        paths = run(session, sa.select(PATH.path, PATH.views, PATH.rows).where(PATH.site_id == site_id)).all()
    index, matched_rows = PageIndex(crawled), 0
    matched: Counter[str] = Counter()
    unmatched: Counter[str] = Counter()
    for path, views, rows in paths:
        if url := index.url_at(path):
            matched[url] += views
            matched_rows += rows
        else:
            unmatched[path] = views
    return TrafficSummary(
        **traffic.model_dump(exclude={"site_id"}),
        matched_rows=matched_rows,
        other_host_rows=traffic.rows - sum(rows for _, _, rows in paths),
        pages=len(crawled),
        matched_pages=len(matched),
        views=matched.total(),
        most_viewed=_most_viewed(matched),
        unmatched=_most_viewed(unmatched),
    )


def _set_link_views(session: Session, site_id: int) -> None:
    """All that new views change of a link's totals, in a fraction of the time of a recount."""
    on_pages = sa.select(PLACEMENT.link_id, PAGE.id, PAGE.views).join_from(PLACEMENTS, PAGES)
    shown = on_pages.where(PAGE.site_id == site_id).distinct().subquery()
    summed = sa.select(shown.c.link_id, sa.func.sum(shown.c.views).label("views"))
    new = summed.group_by(shown.c.link_id).subquery().c
    run(
        session, LINKS.update().where(LINK.id == new.link_id, LINK.views != new.views).values(views=new.views)
    )


def _most_viewed(views: Counter[str]) -> tuple[Viewed, ...]:
    return tuple(Viewed(page, views[page]) for page in nlargest(PAGES_SHOWN, views, key=views.__getitem__))


def _page_urls(session: Session, site_id: int) -> list[str]:
    return list(session.scalars(sa.select(PAGE.url).where(PAGE.site_id == site_id).order_by(PAGE.id)))


def _forget(session: Session, site_id: int) -> None:
    for table in (PATHS, TRAFFIC_ROWS):
        run(session, table.delete().where(table.c.site_id == site_id))
