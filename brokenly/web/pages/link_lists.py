"""A site's links: filtered, searched and sorted, by link, post or shop, and as CSV."""

from collections.abc import Iterable
from enum import StrEnum
from functools import partial
from typing import Any

from starlette.responses import Response

from brokenly.model.errors import InvalidInput
from brokenly.model.links import LinkKind, Place
from brokenly.model.verdict import PROBLEMS, UNVERIFIED, AuditWarning, Status
from brokenly.report.as_csv import links_csv
from brokenly.report.records import message_of
from brokenly.report.spreadsheet import to_csv
from brokenly.store.queries import fixes, link_lists, link_screens, links, overview, places
from brokenly.store.queries.at_once import at_once
from brokenly.store.queries.link_lists import LinkFilter, ListedLink, Sort
from brokenly.store.scanning import jobs
from brokenly.store.tables.sites import Site
from brokenly.web.framework.downloads import download
from brokenly.web.framework.page_request import PageRequest
from brokenly.web.framework.paging import ListPage, paged, paged_list
from brokenly.web.framework.routing import shareable

POSTS_A_PAGE = 20
SHOPS_OFFERED = 200
_STATUSES = {"all": (), "problems": PROBLEMS, "unverified": UNVERIFIED} | {s.value: (s,) for s in Status}
_POST_COLUMNS = ("post", "title", "views", "url", "status", "message", "warnings", "anchor_text")


class View(StrEnum):
    LINK = "link"
    POST = "post"
    SHOP = "shop"


class Kind(StrEnum):
    AFFILIATE = "affiliate"
    OTHER = "other"


class Muted(StrEnum):
    EITHER = "all"
    YES = "yes"
    NO = "no"


def links_page(visit: PageRequest, site: Site) -> Response:
    db, view, wanted = visit.db, _view(visit), _wanted(visit)
    active = {job.url: job for job in jobs.active_jobs(db, site_id=site.id)}  # before what they change
    page, shops = at_once(
        lambda: _listed(visit, site, wanted),
        lambda: link_screens.shops_of(db, site.id, wanted.kind, with_causes=view is View.SHOP),
    )
    offered = {shop for shop, _ in shops.links_by_shop.most_common(SHOPS_OFFERED)}
    is_empty_to_do_list = view is View.POST and not page.total
    return visit.render(
        "links.html",
        site=site,
        view=view,
        wanted=wanted,
        status=_status(visit),
        page=page,
        has_links=bool(page.total or shops.networks or offered),
        networks=sorted({*shops.networks, *filter(None, [wanted.network])}),
        shops=sorted({*offered, *filter(None, [wanted.shop])}),
        with_one_cause=shops.with_one_cause,
        post=links.get_page(db, site.id, wanted.page_id) if wanted.page_id else None,
        active=active,
        counts=link_lists.counts(db, site.id, wanted.kind) if is_empty_to_do_list else {},
        gap=overview.coverage_gaps(db, [site.id]).get(site.id) if is_empty_to_do_list else None,
        failed=overview.failed_request(db, site.id),
    )


def _listed(visit: PageRequest, site: Site, wanted: LinkFilter) -> ListPage[Any]:
    if _view(visit) is View.SHOP:
        return paged_list(visit, link_screens.by_shop(visit.db, site.id, wanted))
    if _view(visit) is View.POST:
        return paged(visit, partial(places.by_place, visit.db, site.id, wanted), POSTS_A_PAGE)
    return paged(visit, partial(link_screens.by_link, visit.db, site.id, wanted))


def links_download(visit: PageRequest, site: Site) -> Response:
    view, wanted = _view(visit), _wanted(visit)
    listed = link_lists.each_link(visit.db, site.id, wanted)
    if view is View.SHOP:
        shops = link_screens.by_shop(visit.db, site.id, wanted)
        content = to_csv(
            ("shop", "network", "links", "problems", *Status),
            (
                (s.shop, s.network, s.statuses.total(), s.problems, *(s.statuses[x] for x in Status))
                for s in shops
            ),
        )
    elif view is View.POST:
        content = to_csv(_POST_COLUMNS, _post_rows(listed, wanted.page_id, visit.shared))
    else:
        content = links_csv(listed, visit.shared)
    return download(f"{site.public_name if site.path else site.domain}-{view}s.csv", content)


def fixed_page(visit: PageRequest, site: Site) -> Response:
    return visit.render(
        "fixed.html", site=site, page=paged(visit, partial(fixes.list_fixes, visit.db, site.id))
    )


def _post_rows(links: Iterable[ListedLink], page_id: int | None, shared: bool) -> list[tuple[Any, ...]]:
    """What is on every page comes first, and once."""
    everywhere: dict[tuple[Any, ...], None] = {}
    on_posts: list[tuple[Any, ...]] = []
    for link, appearances in links:
        about = (link.url, link.status, message_of(link, shared), link.warnings)
        for shown in (one for one in appearances if page_id in (None, one.page_id)):
            if shown.place is Place.EVERY_PAGE:
                everywhere[
                    ("", link.site_kind.words.everywhere.capitalize(), link.views, *about, shown.anchor_text)
                ] = None
            elif shown.place is Place.POST:
                on_posts.append((shown.url, shown.title, shown.views, *about, shown.anchor_text))
    return [*everywhere, *sorted(on_posts, key=lambda row: (-row[2], row[0]))]


def _view(visit: PageRequest) -> View:
    return visit.query_choice("view", View) or View.LINK


def _status(visit: PageRequest) -> str:
    """Posts are listed in order to be fixed, so that view starts with the problems."""
    to_fix = _view(visit) is View.POST and not visit.query("warning")
    return visit.query("status") or ("problems" if to_fix else "all")


def _wanted(visit: PageRequest) -> LinkFilter:
    if _status(visit) not in _STATUSES:
        raise InvalidInput(f"status: choose one of {', '.join(_STATUSES)}.", "status")
    warning = visit.query_choice("warning", AuditWarning)
    is_to_do_list = _view(visit) is View.POST and _status(visit) == "problems"
    muted = visit.query_choice("muted", Muted) or (Muted.NO if is_to_do_list else Muted.EITHER)
    return LinkFilter(
        kind=LinkKind(visit.query_choice("kind", Kind) or Kind.AFFILIATE),
        statuses=_STATUSES[_status(visit)],
        network=visit.query("network") or None,
        shop=visit.query("shop") or None,
        warnings=(warning,) if warning else (),
        muted=None if muted is Muted.EITHER else muted is Muted.YES,
        search=visit.query("q"),
        page_id=visit.query_number("post"),
        sort=visit.query_choice("sort", Sort) or Sort.IMPACT,
    )


ROUTES = [
    *shareable("/links", links_page),
    *shareable("/links.csv", links_download),
    *shareable("/fixed", fixed_page),
]
