"""The stages of a job that previews, applies or undoes a batch."""

from collections.abc import Sequence

from brokenly.model.errors import Conflict, ScanFailed
from brokenly.model.fixing import EditState
from brokenly.model.jobs import JobKind
from brokenly.model.notices import NoticeCode
from brokenly.model.site_kinds import SiteKind
from brokenly.pipeline.checking.context import CheckContext
from brokenly.pipeline.finish import finish
from brokenly.pipeline.fixing.changes import Changes
from brokenly.pipeline.fixing.confirming import confirm
from brokenly.pipeline.fixing.descriptions import DescriptionsEditor
from brokenly.pipeline.fixing.editor import Editor
from brokenly.pipeline.fixing.files import FilesEditor
from brokenly.pipeline.fixing.preview import preview
from brokenly.pipeline.fixing.replacements import not_seen_to_work, update_statuses
from brokenly.pipeline.fixing.wordpress.editor import WordPressEditor
from brokenly.pipeline.fixing.writing import Writer
from brokenly.pipeline.run import Run
from brokenly.pipeline.sources.reading import read_edited
from brokenly.store.accounts.wordpress_logins import login_of
from brokenly.store.fixing import progress, site_links, unproven
from brokenly.store.tables.edits import Batch, BatchLink, BatchPlace

_TO_WRITE = (EditState.UNSURE, EditState.PLANNED, EditState.LEFT)
_TO_CONFIRM = (EditState.SAVED, EditState.CACHED, EditState.STILL_SHOWN)
_WRITTEN = tuple(state for state in EditState if state.is_written)


async def editor_of(run: Run) -> Editor | None:
    if run.site.kind is SiteKind.FOLDER and run.site.path:
        return FilesEditor(run.site.path, run.options)
    if run.site.kind is SiteKind.YOUTUBE:
        return DescriptionsEditor(run)
    login = await run.store(login_of, run.claim.db, run.settings, run.site)
    return await WordPressEditor.open(run.fetcher, login) if login else None


async def run_batch(run: Run, context: CheckContext) -> None:
    batch, editor = await run.store(progress.batch_of, run.claim), await editor_of(run)
    if run.job.kind is JobKind.PREVIEW_EDITS:
        await preview(run, context, editor, batch)
        return
    if not editor:
        raise Conflict(f"{run.site.name} is not connected to WordPress.")
    links = [link for link in await run.store(progress.links_of, run.claim, batch.id) if not link.held_back]
    doubtful = [link for link in links if not link.is_cloak and not_seen_to_work(link)]
    if run.job.kind is JobKind.APPLY_EDITS:
        await run.store(unproven.note, run.claim, doubtful)  # first, as the job may be stopped at any save
        await _apply(run, editor, batch, Changes(links, run.site.url))
        states, checked = _WRITTEN, links
    else:
        await Writer(run, editor).undo(await _places_in(run, batch, _WRITTEN))
        states, checked = (EditState.UNDONE,), []
    if doubtful:
        written = _links_in(await _places_in(run, batch, _WRITTEN))
        await run.store(
            unproven.forget, run.claim, batch.id, [one for one in doubtful if one.url not in written]
        )
    if (pages := _pages_showing(await _places_in(run, batch, states), links)) is not None:
        await _read_again(run, pages)
        await update_statuses(run, context, batch, checked)
        await finish(run)


async def _places_in(run: Run, batch: Batch, states: Sequence[EditState]) -> list[BatchPlace]:
    """They hold every post's text, so none is kept longer than the step that needs it."""
    return await run.store(progress.places_in, run.claim, batch.id, states)


async def _apply(run: Run, editor: Editor, batch: Batch, changes: Changes) -> None:
    # Only the owner, by applying it anew, may take a batch past a harmful save.
    harmed = await _places_in(run, batch, [EditState.HARMED]) if run.claim.attempt > 1 else []
    await Writer(run, editor).apply(
        list(filter(changes.touches, await _places_in(run, batch, _TO_WRITE))), changes, harmed
    )
    await confirm(run, editor, await _places_in(run, batch, _TO_CONFIRM), changes)


def _links_in(places: Sequence[BatchPlace]) -> set[str]:
    return {mention["url"] for place in places for mention in place.mentions}


def _pages_showing(places: Sequence[BatchPlace], links: Sequence[BatchLink]) -> list[str] | None:
    """With every other page that showed their links, such as a homepage that repeats a post.

    None if no place was changed. A changed cloak has no page to read, but its verdict is out of date.
    """
    in_text = [place for place in places if not place.is_cloak]
    edited = _links_in(in_text)
    pages = {url for place in in_text for url in place.shown_on}
    pages |= {url for link in links if link.url in edited for url in link.pages}
    return list(pages) if places else None


async def _read_again(run: Run, pages: list[str]) -> None:
    try:
        await read_edited(run, await run.store(site_links.known_among, run.claim.db, run.site.id, pages))
    except ScanFailed as error:
        run.notices.add(NoticeCode.PAGES_FAILED, f"Statuses will change with the next scan. {error}")
