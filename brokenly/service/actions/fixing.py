"""Editing a site's links. Each step of a batch leaves a job row, for the service or for this process."""

from collections.abc import Collection, Iterable
from contextlib import suppress

from brokenly.model.errors import Conflict, InvalidInput
from brokenly.model.fixing import BatchState, EditState, FixKind, FixRequest, Wish
from brokenly.model.jobs import JobKind
from brokenly.model.site_kinds import Feature, SiteKind
from brokenly.rules.affiliate.classifier import Classifier
from brokenly.rules.edits.import_file import UNLINK, read_replacements
from brokenly.rules.edits.relink import check_example
from brokenly.rules.edits.spelling import link_key
from brokenly.rules.edits.typed import checked_address, checked_id
from brokenly.rules.urls import urls
from brokenly.rules.urls.display import readable_host
from brokenly.rules.urls.mistyped import corrected
from brokenly.service.actions.jobs import follow_up
from brokenly.store.accounts import wordpress_logins
from brokenly.store.database import Database
from brokenly.store.fixing import batches as steps
from brokenly.store.queries.batches import (
    REQUEST,
    BatchOutline,
    BatchSummary,
    BatchView,
    applied_batches,
    get_batch,
    get_outline,
    refused_links,
)
from brokenly.store.scanning import jobs
from brokenly.store.scanning.claims import is_held
from brokenly.store.sites import require
from brokenly.store.tables.edits import Batch
from brokenly.store.tables.jobs import Job
from brokenly.store.tables.sites import Site

MAX_WISHES = 20_000


def replacing(wishes: Iterable[Wish]) -> FixRequest:
    chosen = _distinct(wishes)
    if len(chosen) == 1:  # among many, a bad address leaves only its own link
        _check_wish(chosen[0])
    only_unlinks = all(wish.replace_with is None for wish in chosen)
    return FixRequest(kind=FixKind.UNLINK if only_unlinks else FixKind.REPLACE, wishes=chosen)


def importing(data: bytes) -> FixRequest:
    rows = read_replacements(data)
    wishes = (Wish(row.url, None if row.replace_with == UNLINK else row.replace_with) for row in rows)
    return FixRequest(kind=FixKind.IMPORT, wishes=_distinct(wishes))


def retagging(old_id: str, new_id: str) -> FixRequest:
    old_id, new_id = checked_id(old_id), checked_id(new_id)
    if old_id == new_id:
        raise InvalidInput("The new ID is the same as the old one.", "new_id")
    return FixRequest(kind=FixKind.RETAG, old_id=old_id, new_id=new_id)


def moving(site: Site, shop: str, like: str) -> FixRequest:
    example = check_example(like, shop, Classifier(site.scan_options.patterns))
    return FixRequest(kind=FixKind.MOVE, shop=shop.strip(), like=example)


def tidying() -> FixRequest:
    return FixRequest(kind=FixKind.TIDY)


def preview(db: Database, site: Site, request: FixRequest, by: str, here: bool = False) -> int:
    """Gives the new batch's id. With `here`, the caller is to run its job at once."""
    require(site, Feature.FIXING)
    stored = REQUEST.dump_python(request, mode="json")
    made = Batch(site_id=site.id, kind=request.kind, summary=_summary(request), request=stored, made_by=by)
    steps.start_preview(db, made, _job(db, site, JobKind.PREVIEW_EDITS), here)
    return made.id


def apply(
    db: Database, site: Site, batch_id: int, by: str, insist: Collection[int] = (), here: bool = False
) -> None:
    """`insist` names links to write though refused. An applied batch tries again what it did not finish."""
    seen = outline(db, site, batch_id)
    _require_connection(db, site)
    insisted = refused_links(db, seen.id).intersection(insist)
    if insisted and seen.applied_at:
        raise Conflict(f"Batch {seen.id} has been applied, so to insist on a link, make its edit anew.")
    if seen.state is not BatchState.APPLYING and not seen.can_apply:
        raise Conflict(_why_not_applied(batch(db, site, batch_id)))
    steps.start_applying(db, seen, _job(db, site, JobKind.APPLY_EDITS), here, by, insisted)


def undo(db: Database, site: Site, batch_id: int | None, by: str, here: bool = False) -> int:
    """With no id, the last batch that has something to undo. Gives the batch's id."""
    seen = _last_to_undo(db, site) if batch_id is None else outline(db, site, batch_id)
    _require_connection(db, site)
    if seen.state is BatchState.APPLYING:
        if not is_interrupted(db, site, seen):
            raise Conflict(f"Batch {seen.id} is being applied. Undo it when that has ended.")
        jobs.cancel_job(db, seen.job_id)
        seen = outline(db, site, seen.id)
    if seen.state is not BatchState.UNDOING and not seen.can_undo:
        cause = "has been undone already" if EditState.UNDONE in seen.counts else "changed nothing"
        raise Conflict(f"Batch {seen.id} {cause}.")
    steps.start_undoing(db, seen, _job(db, site, JobKind.UNDO_EDITS), here, by)
    return seen.id


def discard(db: Database, site: Site, batch_id: int) -> None:
    if (seen := outline(db, site, batch_id)).state is BatchState.PREVIEWING:
        with suppress(Conflict):  # it has just ended
            jobs.cancel_job(db, seen.job_id)
    steps.discard(db, site.id, batch_id)


def batch(db: Database, site: Site, batch_id: int) -> BatchView:
    return get_batch(db, site.id, batch_id)


def outline(db: Database, site: Site, batch_id: int) -> BatchOutline:
    return get_outline(db, site.id, batch_id)


def batches(
    db: Database, site: Site, offset: int = 0, limit: int | None = None
) -> tuple[list[BatchSummary], int]:
    return applied_batches(db, site.id, offset, limit)


def is_interrupted(db: Database, site: Site, seen: BatchSummary) -> bool:
    """Whether its job is unfinished, and no process is running it."""
    return seen.state.is_busy and not is_held(jobs.get_job(db, site.account_id, seen.job_id))


def _job(db: Database, site: Site, kind: JobKind) -> Job:
    return follow_up(db, site, kind, max_checks=None, max_pages=0)


def _require_connection(db: Database, site: Site) -> None:
    require(site, Feature.SAVING)
    if site.kind is not SiteKind.FOLDER and not wordpress_logins.saved_at(db, site):
        raise Conflict(
            f"{site.name} is not connected to WordPress, so nothing was changed. "
            "Connect it in the site's settings, or with: brokenly wordpress connect"
        )


def _last_to_undo(db: Database, site: Site) -> BatchSummary:
    for applied in batches(db, site)[0]:
        if applied.can_undo or applied.state.is_busy:
            return applied
    raise Conflict(f"{site.name} has no edits to undo.")


def _why_not_applied(seen: BatchView) -> str:
    if seen.state is BatchState.PREVIEWED and not seen.connected:
        return "This preview was made before the site was connected. Make a new one."
    if seen.state is BatchState.PREVIEWED and any(place.is_reachable for place in seen.places):
        return "This preview is more than a day old. Make a new one."
    if seen.state in (BatchState.PREVIEWED, BatchState.APPLIED):
        return f"Batch {seen.id} has nothing more that Brokenly can change."
    return f"Batch {seen.id} cannot be applied: it is {seen.state}."


def _check_wish(wish: Wish) -> None:
    if not urls.is_web(corrected(wish.url) or wish.url):
        raise InvalidInput(f"{wish.url[:200]!r} is not a link. Give it exactly as a scan lists it.", "url")
    if wish.replace_with is None:
        return
    if link_key(checked_address(wish.replace_with, "replace_with")) == link_key(wish.url):
        raise InvalidInput("The new address is the same as the old one.", "replace_with")


def _distinct(wishes: Iterable[Wish]) -> tuple[Wish, ...]:
    chosen: dict[str, Wish] = {}
    for given in wishes:
        wish = Wish(given.url.strip(), given.replace_with)
        if chosen.setdefault(link_key(wish.url), wish).replace_with != wish.replace_with:
            raise InvalidInput(f"{wish.url[:200]} is given twice, with different replacements.", "url")
    if not 0 < len(chosen) <= MAX_WISHES:
        raise InvalidInput(f"Give a replacement for 1 to {MAX_WISHES:,} links.", "url")
    return tuple(chosen.values())


def _summary(request: FixRequest) -> str:
    if request.kind is FixKind.RETAG:
        return f"Retag {request.old_id} as {request.new_id}"
    if request.kind is FixKind.MOVE:
        return f"Move the links to {readable_host(request.shop)}"
    if request.kind is FixKind.TIDY:
        return "Tidy the links"
    verb, count = request.kind.capitalize(), len(request.wishes)
    return f"{verb} {request.wishes[0].url}" if count == 1 else f"{verb} {count:,} links"
