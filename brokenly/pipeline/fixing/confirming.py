"""Reads the public page of each saved edit. Only what a visitor sees is called fixed."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from brokenly.model.errors import BrokenlyError
from brokenly.model.fixing import EditState
from brokenly.pipeline.fixing.changes import Changes
from brokenly.pipeline.fixing.editor import Editor
from brokenly.pipeline.fixing.public_pages import PublicPage, a_few_at_once, look_at, redirect_from
from brokenly.pipeline.run import Run
from brokenly.rules.fixing.showing import Shown, redirect_showing, showing
from brokenly.store.fixing import progress
from brokenly.store.fixing.progress import unpacked
from brokenly.store.tables.edits import BatchPlace

_PURGE_WAIT = 5  # in retry waits: most caches drop a page soon after its post is saved
_WORD = re.compile(r"(?<![\[\w])\w+")
_CACHED = "A page cache still shows visitors the old link. Clear the cache, or wait for it to expire."
_STILL_SHOWN = "A cache may be in the way, or the link may also be kept by the theme or a plug-in."
_PARTLY = "It was saved, but a link was left in it, so it is not confirmed."
_UNSEEN = "No public page was seen to show it, so it is not confirmed."


async def confirm(run: Run, editor: Editor, places: Sequence[BatchPlace], changes: Changes) -> None:
    async def settle_if_new(place: BatchPlace) -> bool:
        shown, _ = await _look(run, place, changes)
        if shown is Shown.NEW:
            await run.store(progress.record, run.claim, place, state=EditState.FIXED, reason=None)
        return shown is Shown.NEW

    async def settle(place: BatchPlace) -> None:
        shown, _ = await _look(run, place, changes)
        doubt = _PARTLY if any(mention["left"] for mention in place.mentions) else _UNSEEN
        state, reason = (EditState.FIXED, None) if shown is Shown.NEW else (EditState.SAVED, doubt)
        if shown is Shown.OLD:
            behind, is_cached = await _look(run, place, changes, past_cache=True)
            if behind is Shown.NEW or is_cached:
                state, reason = EditState.CACHED, _CACHED
            else:
                cause = await _cause(editor, place)
                state, reason = EditState.STILL_SHOWN, f"The public page still shows the old link. {cause}"
        await run.store(progress.record, run.claim, place, state=state, reason=reason)

    settled = await a_few_at_once(settle_if_new, places)
    waiting = [place for place, is_settled in zip(places, settled, strict=True) if not is_settled]
    if any(place.shown_on for place in waiting):
        await asyncio.sleep(_PURGE_WAIT * run.settings.retry_wait)
    await a_few_at_once(settle, waiting)


async def _look(
    run: Run, place: BatchPlace, changes: Changes, past_cache: bool = False
) -> tuple[Shown, bool]:
    """What its pages show, and whether a cache answered."""
    if place.is_cloak:
        target = await redirect_from(run, place.url or "", past_cache)
        return redirect_showing(target, unpacked(place.old_text), unpacked(place.new_text)), False
    left = {mention["url"] for mention in place.mentions if mention["left"]}
    made = [one for one in place.mentions if one["url"] in changes.edits and one["url"] not in left]
    edits = {changes.edits[mention["url"]] for mention in made}
    only_unlinks = all(edit.unlink for edit in edits)
    worst, saw_all = (Shown.NEITHER, False), True
    for url in place.shown_on:
        if not (page := await look_at(run, url, past_cache)):
            saw_all = False
            continue
        shown = showing(edits, page.anchors, only_post=place.url is not None)
        is_absence = only_unlinks and shown is Shown.NEW
        if not is_absence or any(_has_words(page, mention, place.title) for mention in made):
            worst = max(worst, (shown, page.is_cached))
    # The link may be on the very page that could not be read.
    return (Shown.NEITHER, False) if only_unlinks and worst[0] is Shown.NEW and not saw_all else worst


def _has_words(page: PublicPage, mention: Mapping[str, str], title: str) -> bool:
    """A holding page lacks the link too, so its words must still be there, or those around a picture."""
    texts = (mention["words"], f"{mention['before']} {mention['after']}", title)
    words = next(filter(None, map(_WORD.findall, texts)), [])
    return bool(words) and max(words, key=len).encode(errors="replace") in page.body


async def _cause(editor: Editor, place: BatchPlace) -> str:
    with suppress(BrokenlyError):
        return (await editor.read(place.handle or "")).elsewhere or _STILL_SHOWN
    return _STILL_SHOWN
