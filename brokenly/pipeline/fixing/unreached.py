"""Pages that show a link which is in no document that can be edited. Each is left, with the reason."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict

from brokenly.model.fixing import EditState
from brokenly.model.links import Place
from brokenly.pipeline.fixing.editor import Editable, Editor, NotEditable
from brokenly.pipeline.fixing.finding import Found
from brokenly.pipeline.fixing.public_pages import a_few_at_once, look_at
from brokenly.pipeline.run import Run
from brokenly.rules.edits.spelling import link_key
from brokenly.rules.edits.values import Mention
from brokenly.store.fixing.site_links import Standing
from brokenly.store.tables.edits import Batch, BatchLink, BatchPlace

_NO_EDITOR = "The site is not connected to WordPress."
Unreached = list[tuple[BatchLink, Standing]]


async def unreached_places(
    run: Run,
    editor: Editor | None,
    batch: Batch,
    found: Found,
    links: Sequence[BatchLink],
    standings: Mapping[str, Sequence[Standing]],
) -> list[BatchPlace]:
    words = run.site.kind.words
    by_page: dict[str | None, Unreached] = defaultdict(list)  # None: every page
    for link, standing in _unreached(found, links, standings):
        by_page[None if standing.place is Place.EVERY_PAGE else standing.page].append((link, standing))

    async def place_of(page: str | None) -> BatchPlace | None:
        unreached, first = by_page[page], by_page[page][0][1]
        document = found.document_of(first) if page else None
        reason = editor.out_of_reach(everywhere=page is None) if editor else _NO_EDITOR
        if all(link.reason for link, _ in unreached):
            reason = str(unreached[0][0].reason)
        elif editor:
            if page and (now := await look_at(run, page, past_cache=True)):  # it may have been mended since
                shown = {link_key(anchor.url) for anchor in now.anchors}
                unreached = [(link, one) for link, one in unreached if link_key(link.url) in shown]
            with suppress(NotEditable):
                reason = (document and (await editor.read(document.handle)).elsewhere) or reason
        mentions = dict.fromkeys(Mention(link.url, "", standing.words, "") for link, standing in unreached)
        if not mentions:
            return None
        return BatchPlace(
            batch_id=batch.id,
            kind=(document.kind if document else words.post) if page else words.frame.removeprefix("a "),
            title=(document.title if document else first.title or page)
            if page
            else words.everywhere.capitalize(),
            url=page,
            edit_url=(document.edit_url if document else first.edit_url) if page else None,
            state=EditState.LEFT,
            reason=reason,
            mentions=list(map(asdict, mentions)),
        )

    return [place for place in await a_few_at_once(place_of, by_page) if place]


def _unreached(
    found: Found, links: Sequence[BatchLink], standings: Mapping[str, Sequence[Standing]]
) -> Iterator[tuple[BatchLink, Standing]]:
    holders: dict[str, list[Editable]] = defaultdict(list)
    for holding in found.holders:
        for key in holding.keys:
            holders[key].append(holding.document)
    for link in (link for link in links if not link.is_cloak):
        held_by = holders[link_key(link.url)]
        handles, shared = {one.handle for one in held_by}, [one for one in held_by if one.is_shared]
        only_sponsor = link.sponsor and not link.new_url
        for standing in standings.get(link.url, ()):
            if standing.place is Place.COPY or (only_sponsor and standing.disclosed):
                continue
            post = found.document_of(standing)
            if not (
                (post and post.handle in handles) or any(_may_show(one, post, standing) for one in shared)
            ):
                yield link, standing


def _may_show(shared: Editable, post: Editable | None, standing: Standing) -> bool:
    if not post or standing.place is Place.EVERY_PAGE:
        return True
    return bool(post.includes) if shared.is_included else not post.elsewhere
