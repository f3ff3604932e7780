"""The list of an account's sites, and adding one."""

from starlette.responses import Response

from brokenly.model.errors import InvalidInput
from brokenly.service.actions import sites as service
from brokenly.service.actions import subscribers
from brokenly.service.actions.jobs import start_scan
from brokenly.service.addresses import site_path
from brokenly.store import sites
from brokenly.store.queries import overview
from brokenly.store.scanning import jobs
from brokenly.store.tables.sites import Site
from brokenly.web.framework.page_request import PageRequest
from brokenly.web.framework.paging import paged
from brokenly.web.framework.routing import get, post
from brokenly.web.pages.charts import trend_of

SITES_A_PAGE = 100
SCANS_IN_TREND = 10
_NOT_IN_DEMO = (
    "The demo is cut off from the internet, so it can only scan its own blog. "
    "To watch your site, end the demo and run: brokenly serve"
)


def sites_page(visit: PageRequest) -> Response:
    db, account_id = visit.db, visit.account.id
    page = paged(visit, lambda offset, limit: sites.list_sites(db, account_id, offset, limit), SITES_A_PAGE)
    ids = [site.id for site in page.rows]
    history = overview.latest_counts(db, ids, SCANS_IN_TREND)
    return visit.render(
        "sites.html",
        page=page,
        trends={site_id: trend_of(counts) for site_id, counts in history.items()},
        scans=overview.last_scans(db, ids),
        gaps=overview.coverage_gaps(db, ids),
        busy=bool(jobs.active_jobs(db, account_id)),
    )


def add_site(visit: PageRequest) -> Response:
    if visit.request.app.state.demo_account_id is not None:
        raise InvalidInput(_NOT_IN_DEMO, "domain")
    site, is_new = service.add_site(visit.db, visit.account.id, visit.field("domain"))
    if not is_new:
        return visit.redirect(site_path(site.id), f"{site.name} is one of your sites already.")
    flash = subscribe_user(visit, site)
    start_scan(visit.db, service.set_schedule(visit.db, site, service.DEFAULT_INTERVAL))
    return visit.redirect(site_path(site.id), flash)


def subscribe_user(visit: PageRequest, site: Site) -> str:
    """Whoever adds a site wants to hear of it. Returns what to tell them."""
    if not visit.user or not visit.settings.smtp_url:
        return ""
    try:
        recipient = subscribers.add_recipient(visit.db, site, visit.user.email)
    except InvalidInput:  # an address such as admin@intranet will do for signing in, but not for mail
        return ""
    return f"Alerts and a weekly digest will go to {recipient.address}."


ROUTES = [get("/", sites_page), get("/sites", sites_page), post("/sites", add_site, again=sites_page)]
