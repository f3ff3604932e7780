"""Uploading or pasting a list, and a newer version of it."""

from starlette.responses import Response

from brokenly.model.errors import InvalidInput
from brokenly.rules.lists.reading import MAX_LIST_BYTES
from brokenly.service.actions import lists
from brokenly.service.actions.sites import DEFAULT_INTERVAL, set_schedule
from brokenly.service.addresses import site_path
from brokenly.store.tables.sites import Site
from brokenly.web.framework.page_request import PageRequest
from brokenly.web.framework.routing import LARGEST_FORM, get, on_site, post
from brokenly.web.pages.site_settings import settings_page
from brokenly.web.pages.sites import subscribe_user

_LARGEST = MAX_LIST_BYTES + LARGEST_FORM


def new_list_page(visit: PageRequest) -> Response:
    return visit.render("new_list.html")


def add_list(visit: PageRequest) -> Response:
    name = visit.field("name").strip() or visit.file_name("file") or "Pasted links"
    site, _ = lists.add_list(visit.db, visit.account.id, name, _given(visit))
    set_schedule(visit.db, site, DEFAULT_INTERVAL)
    return visit.redirect(site_path(site.id), subscribe_user(visit, site))


def replace_list(visit: PageRequest, site: Site) -> Response:
    lists.replace_list(visit.db, site, _given(visit))
    return visit.redirect(visit.base, "The list has been replaced, and its links are being checked.")


def _given(visit: PageRequest) -> bytes:
    has_file, pasted = bool(visit.file_name("file")), visit.field("text")
    if has_file == bool(pasted.strip()):
        raise InvalidInput(f"Choose a file or paste the links{', but not both' if has_file else ''}.", "file")
    return visit.file("file") if has_file else pasted.encode("utf-8-sig", errors="replace")


ROUTES = [
    get("/lists", new_list_page),
    post("/lists", add_list, again=new_list_page, largest=_LARGEST),
    post(
        "/sites/{site}/settings/list", on_site(replace_list), again=on_site(settings_page), largest=_LARGEST
    ),
]
