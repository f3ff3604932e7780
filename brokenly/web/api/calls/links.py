"""A site's links, and what can be done about one."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from brokenly.model.links import LinkKind, Place, Section
from brokenly.model.options import Line
from brokenly.model.trace import Hop
from brokenly.model.verdict import AuditWarning, Availability, ChangeKind, Status
from brokenly.report.as_csv import links_csv
from brokenly.report.as_json import links_json
from brokenly.report.records import link_record
from brokenly.rules.urls.urls import MAX_URL_LENGTH
from brokenly.service.actions import links as acting
from brokenly.store.queries import link_lists, links
from brokenly.store.queries.link_lists import LinkFilter, ListedLink, Sort
from brokenly.store.tables.sites import Site
from brokenly.web.api.calls.jobs import JobData
from brokenly.web.api.endpoint import Caller, Download, Endpoints
from brokenly.web.api.shapes import Body, Data, Paged, Paging, Query

endpoints = Endpoints("Links")


class PlacementData(Data):
    page: str
    title: str
    line: int | None = Field(description="Of a file, or the row of a list.")
    edit_url: str | None
    place: Place
    text: str
    rel: str
    section: Section
    hidden: bool


class LinkData(Data):
    model_config = ConfigDict(extra="allow")  # whatever else the JSON report has

    id: int
    url: str
    corrected_url: str | None = Field(description="What a mistyped address was meant to be.")
    product: str | None = Field(description="Its name, from the last good page.")
    stock: Availability = Field(description="Whether it could be bought at the latest check.")
    network: str | None
    shop: str | None
    publisher_id: str | None
    meant_id: str | None = Field(description="The own ID that its publisher ID is one slip from.")
    destination: str | None
    status: Status
    reason: str
    message: str
    notes: list[str]
    warnings: list[AuditWarning]
    http_status: int | None
    final_url: str | None
    hops: list[Hop]
    checked_at: datetime | None
    last_conclusive_status: Status | None
    last_conclusive_at: datetime | None
    since: datetime | None
    ignored: bool
    snoozed_until: datetime | None
    views: int
    everywhere: bool = Field(description="In a menu, widget or footer.")
    pages: list[str]
    placements: list[PlacementData]


class ChangeData(Data):
    at: datetime
    kind: ChangeKind
    from_status: Status | None
    to_status: Status
    reason: str
    from_url: str | None
    to_url: str | None


class CheckData(Data):
    at: datetime
    status: Status
    reason: str
    http_status: int | None


class LinkHistory(LinkData):
    changes: list[ChangeData] = Field(description="Newest first.")
    checks: list[CheckData] = Field(description="Newest first.")


class LinkList(Paged):
    links: list[LinkData]


class LinkChoice(Query):
    kind: Literal["affiliate", "other"] = "affiliate"
    status: Annotated[tuple[Status, ...], Field(max_length=50, description="Any of these.")] = ()
    warning: Annotated[tuple[AuditWarning, ...], Field(max_length=50, description="Any of these.")] = ()
    network: Line | None = None
    shop: Line | None = None
    search: Line | None = Field(
        None, description="Part of an address, product name, anchor text or post title."
    )
    muted: bool | None = Field(None, description="Ignored or snoozed.")
    sort: Sort = Sort.IMPACT

    def wanted(self) -> LinkFilter:
        return LinkFilter(
            kind=LinkKind(self.kind),
            statuses=self.status,
            warnings=self.warning,
            network=self.network and self.network.lower(),
            shop=self.shop and self.shop.lower(),
            search=self.search or "",
            muted=self.muted,
            sort=self.sort,
        )


class LinkQuery(Paging, LinkChoice):
    pass


class LinkExport(LinkChoice):
    format: Literal["csv", "json"] = "csv"


class Snooze(Body):
    days: int = Field(ge=1, le=acting.MAX_SNOOZE_DAYS)


class RescanBody(Body):
    url: str = Field(min_length=1, max_length=MAX_URL_LENGTH, description="A URL on the site, or a path.")


@endpoints.add("GET", "/sites/{site_id}/links")
def list_links(caller: Caller, site: Site, query: LinkQuery) -> LinkList:
    """List a site's links, the costliest problem first."""
    page, total = link_lists.list_links(caller.db, site.id, query.wanted(), query.offset, query.limit)
    return LinkList(links=[LinkData(**link_record(link)) for link in page], **query.of(total))


@endpoints.add("GET", "/sites/{site_id}/links/export")
def export_links(caller: Caller, site: Site, query: LinkExport) -> Download:
    """Download all the links that match, as CSV or JSON."""
    listed = link_lists.each_link(caller.db, site.id, query.wanted())
    pieces = links_csv(listed) if query.format == "csv" else links_json(site.domain, listed)
    return Download(f"{site.domain}-links.{query.format}", pieces)


@endpoints.add("GET", "/sites/{site_id}/links/{link_id}")
def get_link(caller: Caller, link: ListedLink) -> LinkHistory:
    """Read a link, with its changes and latest checks."""
    target_id = link.link.target_id
    history = {
        "changes": links.changes_of(caller.db, target_id),
        "checks": links.checks_of(caller.db, target_id),
    }
    return LinkHistory.model_validate(link_record(link) | history)


@endpoints.add("POST", "/sites/{site_id}/links/{link_id}/recheck", status=202)
def recheck_link(caller: Caller, site: Site, link: ListedLink) -> JobData:
    """Check a link again, in a job that spends one check."""
    return JobData.of(acting.recheck(caller.db, site, link.link), site)


@endpoints.add("POST", "/sites/{site_id}/links/{link_id}/ignore")
def ignore_link(caller: Caller, link: ListedLink) -> LinkData:
    """Stop alerts about a link. Its status stays."""
    acting.ignore(caller.db, link.link)
    return _read_again(caller, link)


@endpoints.add("POST", "/sites/{site_id}/links/{link_id}/snooze")
def snooze_link(caller: Caller, link: ListedLink, body: Snooze) -> LinkData:
    """Stop alerts about a link for some days."""
    acting.snooze(caller.db, link.link, body.days)
    return _read_again(caller, link)


@endpoints.add("POST", "/sites/{site_id}/links/{link_id}/unmute")
def unmute_link(caller: Caller, link: ListedLink) -> LinkData:
    """Stop ignoring or snoozing a link."""
    acting.unmute(caller.db, link.link)
    return _read_again(caller, link)


@endpoints.add("POST", "/sites/{site_id}/rescan", status=202)
def rescan_post(caller: Caller, site: Site, body: RescanBody) -> JobData:
    """Read one post again and check its links, to confirm an edit."""
    return JobData.of(acting.rescan_post(caller.db, site, body.url), site)


def _read_again(caller: Caller, link: ListedLink) -> LinkData:
    return LinkData(**link_record(links.get_link(caller.db, link.link.site_id, link.link.id)))
