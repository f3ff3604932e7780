"""The commission audit: its warnings, and the owner's word on which publisher IDs are theirs."""

from collections import Counter
from typing import NamedTuple

from starlette.responses import Response

from brokenly.rules.affiliate.networks import network_name
from brokenly.rules.urls.display import readable_host
from brokenly.service.actions.own_ids import set_own_ids
from brokenly.store.queries import left_out, link_lists, link_screens, overview
from brokenly.store.tables.sites import Site
from brokenly.web.framework.page_request import PageRequest
from brokenly.web.framework.paging import paged_list
from brokenly.web.framework.routing import get, on_site, post

SCOPES_A_PAGE = 20
IDS_SHOWN = 50


class Scope(NamedTuple):
    key: str
    label: str
    ids: list[tuple[str, int]]  # each with its number of links
    own: set[str]
    corrected: bool


def audit_page(visit: PageRequest, site: Site) -> Response:
    gap = overview.coverage_gaps(visit.db, [site.id]).get(site.id)
    return visit.render(
        "audit.html",
        site=site,
        warnings=link_lists.warning_counts(visit.db, site.id),
        gap=gap,
        commented=left_out.readers_links(visit.db, site.id),
        hiding=left_out.hiders(visit.db, site.id),
    )


def ids_page(visit: PageRequest, site: Site) -> Response:
    used = link_screens.links_by_publisher_id(visit.db, site.id)
    keys = sorted({*used, *site.corrected_ids}, key=lambda key: (-sum(used.get(key, {}).values()), key))
    scopes = [_scope(site, key, Counter(used.get(key, {}))) for key in keys]
    return visit.render("own_ids.html", site=site, page=paged_list(visit, scopes, SCOPES_A_PAGE))


def correct_ids(visit: PageRequest, site: Site) -> Response:
    own = None if "learn" in visit.form else [*map(str, visit.form.getlist("own")), visit.field("more")]
    set_own_ids(visit.db, site, {visit.field("scope"): own})
    return visit.back(f"{visit.base}/ids", "Saved, and the links have been audited again.")


def _scope(site: Site, key: str, links: Counter[str]) -> Scope:
    network, _, shop = key.partition(":")
    own = set(site.own_ids.get(key, ()))
    # The audit keeps Amazon's tags in lower case.
    folded: Counter[str] = Counter()
    for publisher_id, count in links.items():
        folded[publisher_id.lower() if publisher_id.lower() in own else publisher_id] += count
    shown = dict(folded.most_common(IDS_SHOWN)) | {one: folded[one] for one in sorted(own)}
    label = f"{network_name(network)}, {readable_host(shop)}" if shop else network_name(network)
    return Scope(key, label, list(shown.items()), own, key in site.corrected_ids)


ROUTES = [
    get("/sites/{site}/audit", on_site(audit_page)),
    get("/sites/{site}/ids", on_site(ids_page)),
    post("/sites/{site}/ids", on_site(correct_ids)),
]
