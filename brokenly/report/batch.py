"""A batch of edits, as a record and as text."""

from collections.abc import Iterator
from typing import Any

from brokenly.model.fixing import BatchState, EditState
from brokenly.model.site_kinds import Words
from brokenly.rules.edits.values import Mention
from brokenly.store.queries.batches import BatchSummary, BatchView, LinkView, PlaceView

_WHO = ("made_by", "made_at", "applied_by", "applied_at", "undone_by", "undone_at")


def summary_record(batch: BatchSummary) -> dict[str, Any]:
    record = {
        name: getattr(batch, name) for name in ("id", "kind", "summary", "state", "error", "job_id", *_WHO)
    }
    counts = {state.value: places for state, places in batch.counts.items()}
    return record | {"connected": batch.connected, "can_undo": batch.can_undo, "counts": counts}


def batch_record(batch: BatchView) -> dict[str, Any]:
    return summary_record(batch) | {
        "can_apply": batch.can_apply,
        "is_whole": batch.is_whole,
        "notes": batch.notes,
        "links": batch.links,
        "places": batch.places,
    }


def tally(batch: BatchSummary) -> str:
    return ", ".join(f"{state.label.lower()}: {places:,}" for state, places in batch.counts.items())


def summary_lines(batch: BatchSummary) -> Iterator[str]:
    yield f"Batch {batch.id}: {batch.summary}"
    if batch.applied_at:
        unfinished = " (not finished)" if batch.state is BatchState.APPLYING else ""
        yield f"  Applied {batch.applied_at:%Y-%m-%d %H:%M} UTC by {batch.applied_by}{unfinished}"
    if batch.undone_at:
        when = f"{batch.undone_at:%Y-%m-%d %H:%M} UTC"
        unfinished = " (not finished)" if batch.state is BatchState.UNDOING else ""
        yield f"  {batch.undoing} {when}, asked for by {batch.undone_by}{unfinished}"
    if batch.counts:
        yield f"  Places {tally(batch)}"
    if batch.error:
        yield f"  {batch.error}"


def batch_lines(batch: BatchView, words: Words) -> Iterator[str]:
    is_undone = batch.state is BatchState.UNDONE
    numbers = {link.url: number for number, link in enumerate(batch.links, 1)}
    for number, link in enumerate(() if is_undone else batch.links, 1):
        yield from _link_lines(number, link)
    for place in batch.places:
        if not (is_undone and place.state is EditState.LEFT):
            yield ""
            yield from _place_lines(place, {} if is_undone else numbers, words)
    if batch.links:
        yield ""
    else:
        yield "No link needs that change."
    if batch.notes and not is_undone:
        yield from (*batch.notes, "")
    yield from summary_lines(batch)
    if EditState.NOT_UNDONE in batch.counts:
        yield "  To undo an earlier batch, give its ID. `brokenly fix list` shows them."


def _link_lines(number: int, link: LinkView) -> Iterator[str]:
    yield f"{number}. {link.url}"
    if link.new_url:
        verdict = f"  ({link.status.label})" if link.status else ""
        yield f"   {'will lead to' if link.is_cloak else 'becomes'} {link.new_url}{verdict}"
    if link.unlink:
        yield "   is unlinked, and its words or picture stay"
    if link.sponsor:
        yield '   gains rel="sponsored", wherever it is written in HTML'
    if link.note:
        yield f"   {link.note}"
    if link.status and not link.status.is_conclusive:
        yield f"   The replacement could not be checked. {link.message}"
    if link.reason:
        yield f"   Left: {link.reason}"


def _place_lines(place: PlaceView, numbers: dict[str, int], words: Words) -> Iterator[str]:
    yield f"{place.state.label}: {place.title} ({place.kind}) {place.url or ''}".rstrip()
    for mention in place.mentions if numbers else ():
        yield f"   {numbers.get(mention.url, '-')}. {_in_context(mention)}"
        if mention.left and mention.left != place.reason:
            yield f"      Left: {mention.left}"
    yield from (f"   {sentence}" for sentence in (place.reason, place.note) if sentence)
    if place.edit_url and (place.state.is_left or any(mention.left for mention in place.mentions)):
        yield f"   {words.edit}: {place.edit_url}"
    if place.to_paste is not None:
        yield from (
            "----- Copy from the next line -----",
            *place.to_paste.splitlines(),
            "----- to the line above -----",
        )


def _in_context(mention: Mention) -> str:
    line = f"line {mention.line}: " if mention.line else ""
    return f"{line}{mention.before}[{mention.words or 'link'}]{mention.after}"
