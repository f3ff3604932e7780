"""Writes a batch, and takes it back. What a write is about to do is stored before it is sent."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict
from typing import Any

from brokenly.model.fixing import EditState
from brokenly.pipeline.fixing.changes import Changes, digest
from brokenly.pipeline.fixing.editor import Editable, Editor, EditorUnavailable, NotEditable, ReplyLost
from brokenly.pipeline.run import Run
from brokenly.rules.edits.undo import CannotUndo, undone
from brokenly.rules.edits.values import Edited, Syntax
from brokenly.store.fixing import progress
from brokenly.store.fixing.progress import packed, unpacked
from brokenly.store.tables.edits import BatchPlace

_WAITS = (2, 8)  # in retry waits, for a save that may still be under way
_NO_ANSWER = "It was sent, and no answer came."
_RESPELT = "On saving, the site respelt some of its markup, as it does on any save."
_HARMED = "On saving, the site changed more than the link. Look at it now: the old text is kept, for undo."
_HARMED_OR_EDITED = (
    "No answer came to its save, and more than the link has changed, by the site or by someone else. "
    "Look at it now: undo takes back only the link, and the post's revisions hold its old text."
)
_NOT_WHOLE = "The site changes the old text on saving, so it cannot be put back whole."


class Writer:
    def __init__(self, run: Run, editor: Editor) -> None:
        self._run, self._editor = run, editor

    async def apply(
        self, places: Sequence[BatchPlace], changes: Changes, harmed: Sequence[BatchPlace]
    ) -> None:
        """`harmed`: by an earlier attempt at the job, which stays halted."""

        def state_if_left(place: BatchPlace) -> EditState:
            return EditState.UNSURE if place.state is EditState.UNSURE else EditState.LEFT

        halted = _halted_by(harmed[-1]) if harmed else None
        await self._each(places, lambda place: self._apply(place, changes), state_if_left, halted)

    async def undo(self, places: Sequence[BatchPlace]) -> None:
        await self._each(places, self._undo, lambda _: EditState.NOT_UNDONE)

    async def _each(
        self,
        places: Sequence[BatchPlace],
        step: Callable[[BatchPlace], Awaitable[None]],
        state_if_left: Callable[[BatchPlace], EditState],
        halted: str | None = None,
    ) -> None:
        """One at a time, so that trouble with the site is met by one post."""
        for place in places:
            # By applying it anew, the owner takes a batch past a save that an earlier job was unsure of.
            owner_was_told = place.state is EditState.UNSURE and self._run.claim.attempt == 1
            reason = halted
            try:
                if not halted:
                    await self._with_second_try(step, place)
            except (NotEditable, CannotUndo) as error:
                reason = str(error)
            except ReplyLost as error:
                reason = f"{_NO_ANSWER} {error}"
            except EditorUnavailable as error:
                reason = halted = str(error)
            if reason:
                await self._record(place, state=state_if_left(place), reason=reason)
            if place.state is EditState.HARMED or (place.state is EditState.UNSURE and not owner_was_told):
                halted = halted or _halted_by(place)

    @staticmethod
    async def _with_second_try(step: Callable[[BatchPlace], Awaitable[None]], place: BatchPlace) -> None:
        """A step begins by finding out what became of the last try."""
        try:
            await step(place)
        except ReplyLost:
            await step(place)

    async def _apply(self, place: BatchPlace, changes: Changes) -> None:
        if place.state is EditState.UNSURE:
            old, sent = unpacked(place.old_text), unpacked(place.new_text)
            document = await self._read_once_settled(place, lambda text: text != old)
            if _without_edit(document, old, sent) != document.text:
                if self._editor.may_have_harmed(document, sent, document.text):
                    await self._record(place, state=EditState.HARMED, reason=_HARMED_OR_EDITED)
                else:
                    await self._record(place, state=EditState.SAVED, reason=None)
                return
        else:
            document = await self._read(place)
        edited = changes.made_to(document)
        is_as_previewed = digest(document.text) == place.previewed
        if place.is_cloak and not is_as_previewed:
            raise NotEditable(f"Since the preview, someone has pointed it at {document.text}")
        if edited.text == document.text:
            raise NotEditable("It has changed since the preview, and no longer holds the link.")
        if obstacle := document.obstacle or self._editor.objection(document, edited.text):
            raise NotEditable(obstacle)

        told = {} if is_as_previewed else _differences(place, edited, changes)
        texts = {"old_text": packed(document.text), "new_text": packed(edited.text)}
        unsure = {"state": EditState.UNSURE, "reason": _NO_ANSWER, "was_default": document.is_default}
        await self._record(place, **texts, **unsure, **told)
        try:
            saved = await self._editor.write(document, edited.text)
        except NotEditable:
            await self._record(place, state=EditState.LEFT)
            raise
        is_harmed = self._editor.may_have_harmed(document, edited.text, saved)
        state, reason = (EditState.HARMED, _HARMED) if is_harmed else (EditState.SAVED, None)
        note = place.note if is_harmed or saved == edited.text else _RESPELT
        await self._record(place, state=state, reason=reason, note=note, new_text=packed(saved))

    async def _undo(self, place: BatchPlace) -> None:
        old, new = unpacked(place.old_text), unpacked(place.new_text)
        if place.restored:
            document = await self._read_once_settled(place, lambda text: digest(text) == place.restored)
        elif place.state is EditState.UNSURE:
            document = await self._read_once_settled(place, lambda text: text != old)
        else:
            document = await self._read(place)
        is_done = digest(document.text) == place.restored
        text = document.text if is_done else _without_edit(document, old, new)
        note = None if text == old else "Later edits by others were kept."
        if text != document.text:
            if obstacle := document.obstacle or self._editor.objection(document, text):
                raise NotEditable(obstacle)
            await self._record(place, restored=digest(text))
            if place.was_default and text == old:
                await self._editor.reset(document)
            elif (saved := await self._editor.write(document, text)) != text:
                if self._editor.may_have_harmed(document, text, saved):
                    raise NotEditable(_NOT_WHOLE)
                note = _RESPELT
        await self._record(place, state=EditState.UNDONE, reason=None, note=note)

    async def _read(self, place: BatchPlace) -> Editable:
        assert place.handle
        return await self._editor.read(place.handle)

    async def _read_once_settled(self, place: BatchPlace, has_landed: Callable[[str], bool]) -> Editable:
        document = await self._read(place)
        for wait in _WAITS:
            if has_landed(document.text):
                break
            await asyncio.sleep(wait * self._run.settings.retry_wait)
            document = await self._read(place)
        return document

    async def _record(self, place: BatchPlace, **values: Any) -> None:
        await self._run.store(progress.record, self._run.claim, place, **values)


def _halted_by(place: BatchPlace) -> str:
    if place.state is EditState.UNSURE:
        return f"The batch was stopped, because it is not known what saving did to “{place.title}”."
    return f"The batch was stopped, because more than its link changed in “{place.title}”."


def _without_edit(document: Editable, old: str, new: str) -> str:
    if document.syntax is Syntax.ADDRESS and document.text not in (old, new):
        raise CannotUndo(f"Someone has since pointed it at {document.text}")
    return undone(old, new, document.text)


def _differences(place: BatchPlace, edited: Edited, changes: Changes) -> dict[str, Any]:
    """What to record of a text that has changed since the preview."""
    held_back = [mention for mention in place.mentions if mention["url"] not in changes.edits]
    before = Counter(mention["url"] for mention in place.mentions if mention["url"] in changes.edits)
    now = Counter(mention.url for mention in edited.mentions)
    note = "It was edited after the preview, and those edits were kept."
    if now != before:
        note += f" Its links differ: the preview showed {before.total()}, and {now.total()} were found."
    return {"note": note, "mentions": [*map(asdict, edited.mentions), *held_back]}
