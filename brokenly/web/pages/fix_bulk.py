"""Edits to many links at once: tidy, retag and move."""

from collections import Counter
from typing import Any

from starlette.responses import Response
from starlette.routing import Route

from brokenly.model.links import LinkKind
from brokenly.service.actions import fixing
from brokenly.store.queries import link_screens
from brokenly.store.tables.sites import Site
from brokenly.web.framework.page_request import PageRequest
from brokenly.web.framework.routing import SiteHandler, get, post
from brokenly.web.framework.sections import SettingsSection
from brokenly.web.pages.fix_batches import on_fix_tab, start_preview

CHOICES_OFFERED = 100


def _ids(visit: PageRequest, site: Site) -> dict[str, Any]:
    used: Counter[str] = Counter()
    for links in link_screens.links_by_publisher_id(visit.db, site.id).values():
        used.update(links)
    return {"ids": used.most_common(CHOICES_OFFERED)}


def _shops(visit: PageRequest, site: Site) -> dict[str, Any]:
    shops = link_screens.shops_of(visit.db, site.id, LinkKind.AFFILIATE).links_by_shop
    return {"shops": shops.most_common(CHOICES_OFFERED)}


SECTIONS = [
    SettingsSection("tidy", "Tidy", "What needs no decision."),
    SettingsSection(
        "retag", "Retag", "Put one publisher ID or Amazon tag in place of another, everywhere.", _ids
    ),
    SettingsSection(
        "move", "Move a shop", "Rebuild a shop's links for another network, from one example.", _shops
    ),
]


def bulk_page(visit: PageRequest, site: Site) -> Response:
    sections = [(section, section.load(visit, site)) for section in SECTIONS]
    return visit.render("fix/bulk.html", site=site, sections=sections)


def tidy(visit: PageRequest, site: Site) -> Response:
    return start_preview(visit, site, fixing.tidying())


def retag(visit: PageRequest, site: Site) -> Response:
    return start_preview(visit, site, fixing.retagging(visit.field("old_id"), visit.field("new_id")))


def move(visit: PageRequest, site: Site) -> Response:
    return start_preview(visit, site, fixing.moving(site, visit.field("shop"), visit.field("like")))


def _action(key: str, handler: SiteHandler) -> Route:
    return post("/sites/{site}/fix/bulk/" + key, on_fix_tab(handler), again=on_fix_tab(bulk_page))


ROUTES = [
    get("/sites/{site}/fix/bulk", on_fix_tab(bulk_page)),
    _action("tidy", tidy),
    _action("retag", retag),
    _action("move", move),
]
