"""Sites, their options and their status pages."""

from collections.abc import Sequence
from datetime import datetime
from typing import Self

from pydantic import Field

from brokenly.model.errors import Conflict
from brokenly.model.options import ScanOptions
from brokenly.model.site_kinds import SiteKind
from brokenly.model.verdict import Status, problems_in
from brokenly.service.actions import sites as managing
from brokenly.service.addresses import share_path
from brokenly.settings import Settings
from brokenly.store import sites
from brokenly.store.queries import overview
from brokenly.store.tables.sites import Site
from brokenly.web.api.endpoint import Caller, Endpoints
from brokenly.web.api.shapes import Data, Deleted, Paged, Paging
from brokenly.web.api.site_bodies import WithDomain, WithOptions

endpoints = Endpoints("Sites")


class SiteData(Data):
    id: int
    kind: SiteKind
    domain: str
    url: str
    organisation_id: int
    options: ScanOptions
    by_status: dict[str, int] = Field(description="Affiliate links by status, when the last job ended.")
    problems: int
    coverage_gap: str | None = Field(description="Why the last scan may have missed some, if it may.")
    schedule_interval_hours: int | None
    next_scan_at: datetime | None
    last_scan_at: datetime | None
    share_url: str | None
    created_at: datetime

    @classmethod
    def of(cls, site: Site, caller: Caller) -> Self:
        return cls.of_each([site], caller)[0]

    @classmethod
    def of_each(cls, page: Sequence[Site], caller: Caller) -> list[Self]:
        gaps = overview.coverage_gaps(caller.db, [site.id for site in page])
        return [cls._of(site, gaps.get(site.id), caller.settings) for site in page]

    @classmethod
    def _of(cls, site: Site, gap: str | None, settings: Settings) -> Self:
        derived = {
            "coverage_gap": gap,
            "organisation_id": site.account_id,
            "by_status": {status.value: site.counts.get(status, 0) for status in Status},
            "problems": problems_in(site.counts),
            "schedule_interval_hours": site.interval.hours if site.interval else None,
            "share_url": settings.link_to(share_path(site.share_token)) if site.share_token else None,
        }
        return cls.model_validate(site.model_dump() | derived)


class SiteList(Paged):
    sites: list[SiteData]


class DeletedSite(Deleted):
    problem: str | None = Field(description="If its WordPress password could not be revoked, what to do.")


@endpoints.add("POST", "/sites", status=201)
def create_site(caller: Caller, body: WithDomain) -> SiteData:
    """Add a site, with no scan and no schedule."""
    options = body.given_site_options()
    site, is_new = managing.add_site(caller.db, caller.account_id, body.domain)
    if not is_new:
        raise Conflict(f"domain: {site.name} is already site {site.id}.")
    return SiteData.of(managing.set_options(caller.db, site, options), caller)


@endpoints.add("GET", "/sites")
def list_sites(caller: Caller, query: Paging) -> SiteList:
    """List sites, by domain."""
    page, total = sites.list_sites(caller.db, caller.account_id, query.offset, query.limit)
    return SiteList(sites=SiteData.of_each(page, caller), **query.of(total))


@endpoints.add("GET", "/sites/{site_id}")
def get_site(caller: Caller, site: Site) -> SiteData:
    """Read a site."""
    return SiteData.of(site, caller)


@endpoints.add("PATCH", "/sites/{site_id}")
def change_site(caller: Caller, site: Site, body: WithOptions) -> SiteData:
    """Change the options of a site's future scans."""
    return SiteData.of(managing.set_options(caller.db, site, body.given_site_options()), caller)


@endpoints.add("DELETE", "/sites/{site_id}")
def delete_site(caller: Caller, site: Site) -> DeletedSite:
    """Delete a site, with its jobs, links and history."""
    return DeletedSite(id=site.id, problem=managing.delete_site(caller.db, caller.settings, site))


@endpoints.add("POST", "/sites/{site_id}/share")
def share_site(caller: Caller, site: Site) -> SiteData:
    """Open a read-only status page to anyone who has `share_url`."""
    managing.share(caller.db, site)
    return get_site(caller, sites.get_site(caller.db, caller.account_id, site.id))


@endpoints.add("DELETE", "/sites/{site_id}/share")
def unshare_site(caller: Caller, site: Site) -> SiteData:
    """Revoke the status page."""
    managing.unshare(caller.db, site)
    return get_site(caller, sites.get_site(caller.db, caller.account_id, site.id))
