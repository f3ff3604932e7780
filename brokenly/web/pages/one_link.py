"""One link's page, and what can be done about it."""

from functools import partial

from starlette.responses import Response

from brokenly.model.errors import InvalidInput
from brokenly.report.wording import counted
from brokenly.service.actions import links as service
from brokenly.store.queries import fixes, link_screens, links, overview
from brokenly.store.scanning import jobs
from brokenly.store.tables.links import LinkRow
from brokenly.store.tables.sites import Site
from brokenly.web.framework.page_request import PageRequest
from brokenly.web.framework.paging import paged
from brokenly.web.framework.routing import on_site, post, shareable

POSTS_A_PAGE = 25


def link_page(visit: PageRequest, site: Site) -> Response:
    db = visit.db
    # Jobs first: if one ends between the two reads, the page refreshes once more and is not left stale.
    active = {job.url: job for job in jobs.active_jobs(db, site_id=site.id)}
    link = _link(visit, site)
    return visit.render(
        "link.html",
        site=site,
        link=link,
        page=paged(visit, partial(link_screens.appearances_of, db, link.id, bool(site.home)), POSTS_A_PAGE),
        changes=links.changes_of(db, link.target_id),
        unproven=fixes.unproven_replacements(db, link.target_id) if link.failing_since else [],
        checks=links.checks_of(db, link.target_id),
        active=active,
        failed=overview.failed_request(db, site.id),
    )


def target_page(visit: PageRequest, site: Site) -> Response:
    """Mail leads here, since a link's own id goes when its sub-ID changes."""
    link_id = link_screens.live_link_of(visit.db, site.id, visit.number("target"))
    return visit.redirect(f"{visit.base}/links/{link_id}")


def recheck(visit: PageRequest, site: Site) -> Response:
    service.recheck(visit.db, site, _link(visit, site))
    return _back(visit, "")


def ignore(visit: PageRequest, site: Site) -> Response:
    service.ignore(visit.db, _link(visit, site))
    return _back(visit, "Ignored. The link is still checked, but nobody is told about it.")


def snooze(visit: PageRequest, site: Site) -> Response:
    link = _link(visit, site)
    try:
        days = int(visit.field("days"))
    except ValueError:
        raise InvalidInput("days: give a whole number.", "days") from None
    service.snooze(visit.db, link, days)
    return _back(visit, f"Snoozed for {counted(days, 'day')}.")


def unmute(visit: PageRequest, site: Site) -> Response:
    service.unmute(visit.db, _link(visit, site))
    return _back(visit, "You will be told about this link again.")


def _link(visit: PageRequest, site: Site) -> LinkRow:
    return link_screens.one_link(visit.db, site.id, visit.number("link"))


def _back(visit: PageRequest, flash: str) -> Response:
    return visit.back(f"{visit.base}/links/{visit.number('link')}", flash)


ROUTES = [
    *shareable("/links/{link}", link_page),
    *shareable("/targets/{target}", target_page),
    post("/sites/{site}/links/{link}/recheck", on_site(recheck)),
    post("/sites/{site}/links/{link}/ignore", on_site(ignore)),
    post("/sites/{site}/links/{link}/snooze", on_site(snooze)),
    post("/sites/{site}/links/{link}/unmute", on_site(unmute)),
]
