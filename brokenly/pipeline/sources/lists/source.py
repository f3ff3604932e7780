"""Reads a list from its file, or as it was last uploaded."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from brokenly.model.documents import Coverage, Document, PageContent
from brokenly.model.errors import InvalidInput, ScanFailed
from brokenly.model.findings import FoundLink
from brokenly.model.jobs import FoundBy, FoundPage, PageOutcome, TaskStatus
from brokenly.model.links import Anchor, LinkKind
from brokenly.model.notices import NoticeCode
from brokenly.pipeline.run import Run
from brokenly.pipeline.sources.picking import fingerprint
from brokenly.pipeline.sources.source import Deliver
from brokenly.rules.affiliate.facts import facts_of
from brokenly.rules.crawling.exact_outline import exact_outline
from brokenly.rules.lists.reading import MAX_LIST_BYTES, NO_LINKS, ListedLinks, read_list
from brokenly.rules.urls.site_address import LIST_PREFIX
from brokenly.store.scanning import pages, placements
from brokenly.store.uploads import upload_of


class ListSource:
    """One document, so that a link which moves to another row is neither lost nor new."""

    expected = 1

    def __init__(self, run: Run) -> None:
        self._run = run
        self._name = run.site.path.name if run.site.path else run.site.domain.removeprefix(LIST_PREFIX)
        self.read_with = fingerprint(run.options, follow_links=False)

    async def read_all(self, deliver: Deliver) -> Coverage:
        run = self._run
        if await run.store(pages.crawled_by, run.claim):
            return Coverage()
        data = await self._data()
        try:
            listed = await asyncio.to_thread(read_list, data)
        except InvalidInput as error:
            raise ScanFailed(f"Cannot read {self._name}. {error}") from None
        await self._weigh(listed)
        links = await asyncio.to_thread(list, map(self._found_link, listed.anchors))
        content = PageContent(url=self._name, outline=exact_outline(self._name, links), found_links=links)
        found, outcome = FoundPage(self._name, FoundBy.LISTING), PageOutcome(TaskStatus.COMPLETED)
        outcome.size = len(data)
        await deliver(Document(found=found, outcome=outcome, ended_at=self._name, content=content))
        return Coverage()

    async def read_these(self, addresses: Sequence[str], deliver: Deliver) -> None:
        await self.read_all(deliver)

    async def _data(self) -> bytes:
        run = self._run
        if run.site.path:
            return await asyncio.to_thread(_bytes_of, run.site.path)
        if (data := await run.store(upload_of, run.claim.db, run.site.id)) is None:
            raise ScanFailed(f"Nothing has been uploaded as {self._name} yet.")
        return data

    async def _weigh(self, listed: ListedLinks) -> None:
        run = self._run
        if listed.unread:
            message = f"Rows with no web address under the heading for links: {len(listed.unread):,}"
            run.notices.add(NoticeCode.ROWS_UNREAD, f"{message}, such as {listed.unread[0]}")
        if listed.anchors:
            return
        if not await run.store(pages.known_pages, run.claim):
            raise ScanFailed(f"Cannot read {self._name}. {NO_LINKS}")
        is_believed = listed.is_emptied or run.job.confirm_gone  # a failed export leaves an empty file
        if not is_believed and await run.store(placements.has_any, run.claim):
            raise ScanFailed(
                f"{self._name} holds no link now, so those that it had were kept. "
                "If they are really gone, confirm it (scan --confirm-gone)."
            )

    def _found_link(self, anchor: Anchor) -> FoundLink:
        """Whatever is listed is tracked as an affiliate link is: putting it there was the owner's choice."""
        facts = facts_of(anchor.url, self._run.classifier.classify(anchor.url))
        return FoundLink(anchor, LinkKind.AFFILIATE, facts)


def _bytes_of(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():  # a pipe would never end
            raise ScanFailed(f"Cannot read {path}: it is not an ordinary file.")
        with path.open("rb") as file:
            return file.read(MAX_LIST_BYTES + 1)
    except OSError as error:
        raise ScanFailed(f"Cannot read {path}: {error.strerror}.") from None
