"""A site's status page, and starting its work."""

from starlette.responses import Response

from brokenly.model.jobs import JobKind
from brokenly.model.verdict import PROBLEMS, Status, problems_in
from brokenly.service.actions import links
from brokenly.service.actions.jobs import start_scan
from brokenly.service.actions.subscribers import is_heard
from brokenly.store.notifications import alerts
from brokenly.store.queries import fixes, link_lists, link_screens, overview
from brokenly.store.queries.at_once import at_once
from brokenly.store.queries.link_lists import LinkFilter
from brokenly.store.queries.walled_shops import WalledShop, walled_shops
from brokenly.store.scanning import jobs, ledger
from brokenly.store.tables.sites import Site
from brokenly.web.framework.page_request import PageRequest
from brokenly.web.framework.routing import on_site, post, shareable
from brokenly.web.pages.charts import chart_of

SCANS_IN_CHART = 60
PROBLEMS_SHOWN = 5
_WHOLE_SITE = (JobKind.SCAN, JobKind.CARRY_OVER)


def status_page(visit: PageRequest, site: Site) -> Response:
    db = visit.db
    active = jobs.active_jobs(db, site_id=site.id)
    standing, warnings = at_once(
        lambda: _counts_and_walls(visit, site), lambda: link_lists.warning_counts(db, site.id)
    )
    counts, walled = standing
    waiting = ledger.carried_over(db, site.id)
    heard = is_heard(db, visit.settings, site.id)
    worst = LinkFilter(statuses=PROBLEMS, muted=False)
    return visit.render(
        "status.html",
        site=site,
        counts=counts,
        running=next((job for job in active if job.kind in _WHOLE_SITE), None),
        queued=[job for job in active if job.kind not in _WHOLE_SITE],
        failed=overview.failed_request(db, site.id),
        scan=jobs.last_scan(db, site.id, ended=True),
        gap=overview.coverage_gaps(db, [site.id]).get(site.id),
        usage=ledger.usage(db, site.account_id) if waiting and not visit.shared else None,
        waiting=waiting,
        checks_used=ledger.checks_used(db, site) if waiting else 0,
        muted=link_lists.muted_problems(db, site.id) if problems_in(counts) else 0,
        fixed=fixes.list_fixes(db, site.id, 0, 1)[1],
        held=alerts.held_links(db, site.id) if heard else 0,
        chart=chart_of(overview.latest_counts(db, [site.id], SCANS_IN_CHART)[site.id]),
        worst=link_screens.by_link(db, site.id, worst, 0, PROBLEMS_SHOWN)[0] if problems_in(counts) else [],
        walled=walled,
        warnings=warnings,
        unheard=not visit.shared and not heard,
    )


def _counts_and_walls(visit: PageRequest, site: Site) -> tuple[dict[str, int], list[WalledShop]]:
    counts = link_lists.counts(visit.db, site.id)
    return counts, walled_shops(visit.db, site) if counts[Status.BLOCKED] and not visit.shared else []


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
