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
from brokenly.store.fixing import progress, site_links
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
    if run.job.kind is JobKind.APPLY_EDITS:
        changes = Changes(links, run.site.url)
        await Writer(run, editor).apply(list(filter(changes.touches, await places_in(_TO_WRITE))), changes)
        await confirm(run, editor, await places_in(_TO_CONFIRM), changes)
        changed, checked = await places_in(_WRITTEN), links
    else:
        await Writer(run, editor).undo(await places_in(_WRITTEN))
        changed, checked = await places_in([EditState.UNDONE]), []
    if changed:
        await _read_changed_pages(run, changed, links)
        await run.store(
            progress.withhold_fixes, run.claim, [one.url for one in checked if not_seen_to_work(one)]
        )
        await update_statuses(run, context, checked)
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
