"""A site's status page, and starting its work."""

from typing import Any

from starlette.responses import Response

from brokenly.model.jobs import JobKind
from brokenly.model.verdict import PROBLEMS, Status
from brokenly.service.actions import links
from brokenly.service.actions.jobs import start_scan
from brokenly.service.actions.subscribers import is_heard
from brokenly.store.notifications import alerts
from brokenly.store.queries import fixes, link_lists, link_screens, overview
from brokenly.store.queries.at_once import at_once
from brokenly.store.queries.link_lists import LinkFilter
from brokenly.store.queries.walled_shops import walled_shops
from brokenly.store.scanning import jobs, ledger
from brokenly.store.tables.sites import Site
from brokenly.web.framework.page_request import PageRequest
from brokenly.web.framework.routing import on_site, post, shareable
from brokenly.web.pages.charts import chart_of

SCANS_IN_CHART = 60
PROBLEMS_SHOWN = 5
_WHOLE_SITE = (JobKind.SCAN, JobKind.CARRY_OVER)


def status_page(visit: PageRequest, site: Site) -> Response:
    # Jobs first: if one ends between the reads, the page refreshes once more and is not left stale.
    work = _work(visit, site)
    findings, tally = at_once(lambda: _findings(visit, site), lambda: _tally(visit, site))
    return visit.render("status.html", site=site, **work, **findings, **tally)


def _work(visit: PageRequest, site: Site) -> dict[str, Any]:
    active = jobs.active_jobs(visit.db, site_id=site.id)
    return {
        "running": next((job for job in active if job.kind in _WHOLE_SITE), None),
        "queued": [job for job in active if job.kind not in _WHOLE_SITE],
    }


def _findings(visit: PageRequest, site: Site) -> dict[str, Any]:
    db, worst = visit.db, LinkFilter(statuses=PROBLEMS, muted=False)
    waiting, heard = ledger.carried_over(db, site.id), is_heard(db, visit.settings, site.id)
    return {
        "warnings": link_lists.warning_counts(db, site.id),
        "failed": overview.failed_request(db, site.id),
        "scan": jobs.last_scan(db, site.id, ended=True),
        "gap": overview.coverage_gaps(db, [site.id]).get(site.id),
        "usage": ledger.usage(db, site.account_id) if waiting and not visit.shared else None,
        "waiting": waiting,
        "checks_used": ledger.checks_used(db, site) if waiting else 0,
        "muted": link_lists.muted_problems(db, site.id),
        "fixed": fixes.list_fixes(db, site.id, 0, 1)[1],
        "held": alerts.held_links(db, site.id) if heard else 0,
        "chart": chart_of(overview.latest_counts(db, [site.id], SCANS_IN_CHART)[site.id]),
        "worst": link_screens.by_link(db, site.id, worst, 0, PROBLEMS_SHOWN)[0],
        "unheard": not visit.shared and not heard,
    }


def _tally(visit: PageRequest, site: Site) -> dict[str, Any]:
    counts = link_lists.counts(visit.db, site.id)
    is_walled = counts[Status.BLOCKED] and not visit.shared
    return {"counts": counts, "walled": walled_shops(visit.db, site) if is_walled else []}


def scan_now(visit: PageRequest, site: Site) -> Response:
    _, is_new = start_scan(visit.db, site, confirm_gone="confirm_gone" in visit.form)
    return visit.redirect(visit.base, "" if is_new else "A scan is under way already.")


def rescan_post(visit: PageRequest, site: Site) -> Response:
    links.rescan_post(visit.db, site, visit.field("url"))
    return visit.back(visit.base, f"The {site.kind.words.post} will be read again, and its links checked.")


ROUTES = [
    *shareable("", status_page),
    post("/sites/{site}/scan", on_site(scan_now)),
    post("/sites/{site}/rescan", on_site(rescan_post)),
]
