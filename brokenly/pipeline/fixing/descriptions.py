"""A channel's descriptions. A key can only read them, so each correction is handed over to be pasted."""

from collections.abc import AsyncIterator, Iterable, Sequence
from typing import NoReturn

from brokenly.model.errors import Conflict
from brokenly.model.fixing import EditState
from brokenly.net.services.youtube import YouTubeFailed
from brokenly.pipeline.fixing.changes import Changes
from brokenly.pipeline.fixing.editor import Editable, EditorUnavailable, NotEditable
from brokenly.pipeline.run import Run
from brokenly.pipeline.sources.youtube.channel import open_youtube, videos_by_id
from brokenly.rules.edits.values import Syntax
from brokenly.rules.urls.channel_address import studio_url, video_at, watch_url
from brokenly.store.fixing.progress import packed
from brokenly.store.scanning import pages
from brokenly.store.tables.edits import BatchPlace

LONGEST_DESCRIPTION = 5000
_PASTE = "Paste the corrected description into YouTube Studio, and save it."


class DescriptionsEditor:
    cautions: tuple[str, ...] = (
        "Brokenly does not write to YouTube. Once you have pasted, a scan confirms the fixes.",
    )

    def __init__(self, run: Run) -> None:
        self._run = run
        self._read: dict[str, Editable] = {}

    def out_of_reach(self, everywhere: bool) -> str:
        return "No description has this link any more. The next scan will count it as fixed."

    async def documents(self) -> AsyncIterator[Editable]:
        run = self._run
        if not (ids := list(filter(None, map(video_at, await run.store(pages.known_pages, run.claim))))):
            raise Conflict(f"Scan {run.site.name} first, so that its videos are known.")
        try:
            async for one, video in videos_by_id(await open_youtube(run), ids):
                if video:
                    self._read[one] = Editable(
                        handle=one,
                        kind="video",
                        title=video.title,
                        text=video.description,
                        syntax=Syntax.DESCRIPTION,
                        url=watch_url(one),
                        edit_url=studio_url(one),
                        is_pasted=True,
                    )
                    yield self._read[one]
        except YouTubeFailed as error:
            raise EditorUnavailable(str(error)) from None

    async def cloak(self, url: str, seen_target: str | None) -> None:
        """A channel has none."""

    async def read(self, handle: str) -> Editable:
        """As this job has just read it, since asking again would cost a unit of quota for each video."""
        return self._read[handle]

    def objection(self, document: Editable, text: str) -> str | None:
        if len(text) > max(LONGEST_DESCRIPTION, len(document.text)):
            return f"It would pass YouTube's {LONGEST_DESCRIPTION:,} characters. Use a shorter link."
        return None

    async def write(self, document: Editable, text: str) -> NoReturn:
        raise NotEditable(_PASTE)

    def may_have_harmed(self, document: Editable, sent: str, kept: str) -> bool:
        return False

    async def reset(self, document: Editable) -> NoReturn:
        raise NotEditable(_PASTE)


def hand_over(places: Sequence[BatchPlace], documents: Iterable[Editable], changes: Changes) -> None:
    """Leaves to the owner each place that is pasted, with its text as the changes make it."""
    pasted = {document.handle: document for document in documents if document.is_pasted}
    for place in places:
        if document := pasted.get(place.handle or ""):
            if (text := changes.made_to(document).text) != document.text:
                place.new_text, place.reason = packed(text), _PASTE
            place.handle, place.state = None, EditState.LEFT
