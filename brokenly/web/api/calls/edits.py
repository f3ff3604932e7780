"""Edits to a site's links. Each step is a job, so its answer is a batch to poll."""

from datetime import datetime

from pydantic import Field

from brokenly.model.fixing import BatchState, EditState, FixKind, FixRequest, Wish
from brokenly.model.verdict import Status
from brokenly.report.batch import batch_record, summary_record
from brokenly.rules.edits.import_file import MAX_IMPORT_BYTES
from brokenly.service.actions import fixing
from brokenly.store.queries.batches import BatchView
from brokenly.store.tables.sites import Site
from brokenly.web.api.endpoint import Caller, Endpoints
from brokenly.web.api.shapes import Body, Data, Deleted, Paged, Paging

endpoints = Endpoints("Edits")
_OLD_LINK = "https://www.amazon.com/dp/B000000001?tag=myblog-20"


class EditedLinkData(Data):
    id: int
    url: str
    new_url: str | None
    unlink: bool
    sponsor: bool
    is_cloak: bool = Field(description="If so, its target changes and no post does.")
    earns: bool
    note: str | None
    status: Status | None = Field(description="Of the replacement. Null if it needed no check.")
    message: str | None
    reason: str | None = Field(description="Why it is left.")
    can_insist: bool


class MentionData(Data):
    url: str
    before: str
    words: str
    after: str
    left: str | None
    line: int | None


class EditedPlaceData(Data):
    id: int
    kind: str
    title: str
    url: str | None
    edit_url: str | None
    state: EditState
    reason: str | None
    note: str | None
    mentions: list[MentionData]
    to_paste: str | None = Field(description="A video's whole description, corrected.")
    is_reachable: bool


class BatchSummaryData(Data):
    id: int
    kind: FixKind
    summary: str
    state: BatchState
    error: str | None
    job_id: int
    connected: bool
    made_by: str
    made_at: datetime
    applied_by: str | None
    applied_at: datetime | None
    undone_by: str | None
    undone_at: datetime | None
    can_undo: bool
    counts: dict[str, int] = Field(description="Places, by state.")


class BatchData(BatchSummaryData):
    can_apply: bool
    is_whole: bool = Field(description="Whether nothing is left.")
    notes: list[str]
    links: list[EditedLinkData]
    places: list[EditedPlaceData]


class BatchList(Paged):
    batches: list[BatchSummaryData]


class LinkToUnlink(Body):
    url: str = Field(examples=[_OLD_LINK])


class LinkToReplace(LinkToUnlink):
    replace_with: str = Field(examples=["https://www.amazon.com/dp/B000000002"])


class Retagging(Body):
    old_id: str = Field(examples=["myblog-20"])
    new_id: str = Field(examples=["newblog-20"])


class Moving(Body):
    shop: str = Field(examples=["tent-shop.com"])
    like: str = Field(description="One link to the shop, from the new network.")


class Insisting(Body):
    insist: list[int] = Field(
        [], description="The ids of links to write though their replacement is refused."
    )


@endpoints.add("POST", "/sites/{site_id}/edits/replace", status=202)
def replace_link(caller: Caller, site: Site, body: LinkToReplace) -> BatchData:
    """Preview replacing a link."""
    return _preview(caller, site, fixing.replacing([Wish(body.url, body.replace_with)]))


@endpoints.add("POST", "/sites/{site_id}/edits/unlink", status=202)
def unlink_link(caller: Caller, site: Site, body: LinkToUnlink) -> BatchData:
    """Preview removing a link, and keeping its words."""
    return _preview(caller, site, fixing.replacing([Wish(body.url)]))


@endpoints.add("POST", "/sites/{site_id}/edits/import", status=202, max_body=MAX_IMPORT_BYTES)
def import_replacements(caller: Caller, site: Site, body: bytes) -> BatchData:
    """Preview the replacements in a CSV file."""
    return _preview(caller, site, fixing.importing(body))


@endpoints.add("POST", "/sites/{site_id}/edits/retag", status=202)
def retag_links(caller: Caller, site: Site, body: Retagging) -> BatchData:
    """Preview changing a publisher ID."""
    return _preview(caller, site, fixing.retagging(body.old_id, body.new_id))


@endpoints.add("POST", "/sites/{site_id}/edits/move", status=202)
def move_links(caller: Caller, site: Site, body: Moving) -> BatchData:
    """Preview moving a shop's links to another network."""
    return _preview(caller, site, fixing.moving(site, body.shop, body.like))


@endpoints.add("POST", "/sites/{site_id}/edits/tidy", status=202)
def tidy_links(caller: Caller, site: Site) -> BatchData:
    """Preview the edits that need no decision."""
    return _preview(caller, site, fixing.tidying())


@endpoints.add("GET", "/sites/{site_id}/edits")
def list_batches(caller: Caller, site: Site, query: Paging) -> BatchList:
    """List the batches that have been applied, the latest first."""
    batches, total = fixing.batches(caller.db, site, query.offset, query.limit)
    return BatchList(batches=[BatchSummaryData(**summary_record(one)) for one in batches], **query.of(total))


@endpoints.add("GET", "/sites/{site_id}/edits/{batch_id}")
def get_batch(batch: BatchView) -> BatchData:
    """Read a batch: its preview, its progress or its outcome."""
    return BatchData.model_validate(batch_record(batch), from_attributes=True)


@endpoints.add("POST", "/sites/{site_id}/edits/{batch_id}/apply", status=202)
def apply_batch(caller: Caller, site: Site, batch: BatchView, body: Insisting) -> BatchData:
    """Apply a preview, or try again what a batch did not finish."""
    fixing.apply(caller.db, site, batch.id, caller.name, set(body.insist))
    return _data(caller, site, batch.id)


@endpoints.add("POST", "/sites/{site_id}/edits/{batch_id}/undo", status=202)
def undo_batch(caller: Caller, site: Site, batch: BatchView) -> BatchData:
    """Undo a batch."""
    return _data(caller, site, fixing.undo(caller.db, site, batch.id, caller.name))


@endpoints.add("POST", "/sites/{site_id}/edits/undo", status=202)
def undo_last_batch(caller: Caller, site: Site) -> BatchData:
    """Undo the last batch that has something to undo."""
    return _data(caller, site, fixing.undo(caller.db, site, None, caller.name))


@endpoints.add("DELETE", "/sites/{site_id}/edits/{batch_id}")
def discard_preview(caller: Caller, site: Site, batch: BatchView) -> Deleted:
    """Discard a preview."""
    fixing.discard(caller.db, site, batch.id)
    return Deleted(id=batch.id)


def _preview(caller: Caller, site: Site, request: FixRequest) -> BatchData:
    return _data(caller, site, fixing.preview(caller.db, site, request, caller.name))


def _data(caller: Caller, site: Site, batch_id: int) -> BatchData:
    return get_batch(fixing.batch(caller.db, site, batch_id))
