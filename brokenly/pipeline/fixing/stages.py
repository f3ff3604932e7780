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
from brokenly.store.tables.edits import BatchLink, BatchPlace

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

    async def places_in(states: Sequence[EditState]) -> list[BatchPlace]:
        return await run.store(progress.places_in, run.claim, batch.id, states)

    links = [link for link in await run.store(progress.links_of, run.claim, batch.id) if not link.held_back]
    doubtful = [link for link in links if not link.is_cloak and not_seen_to_work(link)]
    if run.job.kind is JobKind.APPLY_EDITS:
        await run.store(unproven.note, run.claim, doubtful)  # first, as the job may be stopped at any save
        changes = Changes(links, run.site.url)
        # Only the owner, by applying it anew, may take a batch past a harmful save.
        harmed = await places_in([EditState.HARMED]) if run.claim.attempt > 1 else []
        to_write = list(filter(changes.touches, await places_in(_TO_WRITE)))
        await Writer(run, editor).apply(to_write, changes, harmed)
        await confirm(run, editor, await places_in(_TO_CONFIRM), changes)
        changed, checked = await places_in(_WRITTEN), links
    else:
        await Writer(run, editor).undo(await places_in(_WRITTEN))
        changed, checked = await places_in([EditState.UNDONE]), []
    if doubtful:
        written = {mention["url"] for place in await places_in(_WRITTEN) for mention in place.mentions}
        await run.store(
            unproven.forget, run.claim, batch.id, [one for one in doubtful if one.url not in written]
        )
    if changed:
        await _read_changed_pages(run, changed, links)
        await update_statuses(run, context, batch, checked)
        await finish(run)


async def _read_changed_pages(run: Run, places: Sequence[BatchPlace], links: Sequence[BatchLink]) -> None:
    """With every other page that showed their links, such as a homepage that repeats a post."""
    in_text = [place for place in places if not place.is_cloak]
    edited = {mention["url"] for place in in_text for mention in place.mentions}
    pages = {url for place in in_text for url in place.shown_on}
    pages |= {url for link in links if link.url in edited for url in link.pages}
    try:
        await read_edited(
            run, await run.store(site_links.known_among, run.claim.db, run.site.id, list(pages))
        )
    except ScanFailed as error:
        run.notices.add(NoticeCode.PAGES_FAILED, f"Statuses will change with the next scan. {error}")
