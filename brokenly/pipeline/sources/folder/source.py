"""A folder as a source: its files, and which of the known ones have been deleted."""

import asyncio
import logging
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from hashlib import blake2b
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from brokenly.model.documents import Coverage, Document, KnownPage, PageContent
from brokenly.model.errors import InvalidInput, ScanFailed
from brokenly.model.jobs import Fate, FoundBy, FoundPage, JobKind, PageOutcome, TaskStatus
from brokenly.model.notices import NoticeCode
from brokenly.model.options import ScanOptions
from brokenly.pipeline.run import Run
from brokenly.pipeline.sources.folder import disk
from brokenly.pipeline.sources.picking import fingerprint, picker_for
from brokenly.pipeline.sources.source import Deliver
from brokenly.rules.crawling import page_errors
from brokenly.rules.crawling.exact_outline import exact_outline
from brokenly.rules.crawling.paths import PathFilter
from brokenly.rules.files.links import links_of
from brokenly.rules.files.text import Encoding, syntax_of
from brokenly.rules.naming import first_few
from brokenly.store.scanning import pages

_AT_ONCE = 50  # files for each trip to a thread
_DELETED = "It is no longer in the folder."
_EMPTIED = "It is empty."
logger = logging.getLogger(__name__)


def files_in(root: Path, options: ScanOptions) -> disk.FolderListing:
    """Less the paths that the options leave out. Raises ScanFailed if the folder cannot be read."""
    try:
        listing = disk.listing_of(root)
    except OSError as error:
        raise ScanFailed(f"Cannot read {root}: {error.strerror}.") from None
    paths = PathFilter(options.include, options.exclude)

    def allows(name: str) -> bool:
        return not (options.include or options.exclude) or paths.allows("/" + quote(name))

    return disk.FolderListing(
        files=sorted(filter(allows, listing.files)),
        unreadable={name: error for name, error in listing.unreadable.items() if allows(name)},
        leading_out=sorted(filter(allows, listing.leading_out)),
        misnamed=listing.misnamed,
    )


class Folder:
    def __init__(self, run: Run) -> None:
        assert run.site.path
        self._run, self._root = run, run.site.path
        self._picker = picker_for(run)
        self._known: Mapping[str, KnownPage] = {}
        self._arrived: set[str | None] = set()  # the digests of new files
        self.read_with = fingerprint(run.options, follow_links=False)
        self.expected = 0

    async def read_all(self, deliver: Deliver) -> Coverage:
        run = self._run
        listing = await asyncio.to_thread(files_in, self._root, run.options)
        self._known = await run.store(pages.known_pages, run.claim)
        self._arrived = {page.etag for page in self._known.values() if page.is_new}
        if not listing.files and not (self._known and run.job.confirm_gone):
            raise self._nothing_to_read(listing)
        names = listing.files[: run.options.max_pages or None]
        is_whole = self._note_gaps(listing, len(names))
        await self._each(names, self._read, deliver)
        unreadable = listing.unreadable
        await self._each(
            sorted(unreadable.keys() - names), lambda name: _failed(name, unreadable[name]), deliver
        )
        if not is_whole:
            return Coverage()
        await self._each(sorted(self._known.keys() - set(names)), partial(self._unlisted, listing), deliver)
        return Coverage(fate_of_unseen=lambda _: Fate.DROPPED)

    async def read_these(self, addresses: Sequence[str], deliver: Deliver) -> None:
        self._known = await self._run.store(pages.known_pages, self._run.claim)
        if new := set(addresses) - self._known.keys():
            listing = await asyncio.to_thread(files_in, self._root, self._run.options)
            if strangers := new.difference(listing.files):
                raise ScanFailed(f"{min(strangers)} is not one of the files that are read in {self._root}.")
        await self._each(addresses, self._read, deliver)

    async def _each(
        self, names: Sequence[str], read: Callable[[str], Document | None], deliver: Deliver
    ) -> None:
        done = await self._run.store(pages.crawled_by, self._run.claim)
        self.expected += len(names)
        names = [name for name in names if name not in done]
        for start in range(0, len(names), _AT_ONCE):
            lazily = filter(None, map(read, names[start : start + _AT_ONCE]))
            for document in await asyncio.to_thread(list[Document], lazily):
                await deliver(document)

    def _read(self, name: str) -> Document:
        """A fault with one file fails only that file, whose known links stand."""
        try:
            content = disk.read_file(self._root, name)
            digest, known = blake2b(content, digest_size=16).hexdigest(), self._known.get(name)
            is_unchanged = known and (known.etag, known.read_with) == (digest, self.read_with)
            if known and not (content or is_unchanged) and self._run.job.kind is JobKind.SCAN:
                return _gone(name, _EMPTIED)  # a failed copy can do that to all of them
            self._arrived |= set() if known else {digest}
            return Document(
                found=FoundPage(name, FoundBy.LISTING),
                outcome=PageOutcome(TaskStatus.COMPLETED, size=len(content)),
                ended_at=name,
                content=None if is_unchanged else self._parse(name, content, digest),
            )
        except (OSError, InvalidInput) as error:
            return _failed(name, error)
        except Exception:
            logger.exception("a file could not be read", extra={"file": name})
            return _failed(name, InvalidInput(page_errors.OUR_FAULT.message))

    def _parse(self, name: str, content: bytes, digest: str) -> PageContent:
        syntax = syntax_of(name)
        assert syntax
        text = Encoding.of(content).text_of(content)
        links = links_of(text, syntax, self._picker.wants, self._picker.earns)
        found_links = self._picker.found_links(links.anchors)
        return PageContent(
            url=name,
            outline=exact_outline(links.title, found_links),
            found_links=found_links,
            hidden_by=links.hidden_by,
            etag=digest,
        )

    def _unlisted(self, listing: disk.FolderListing, name: str) -> Document | None:
        """A known file. One that was renamed, or is there and now left out, has mended nothing."""
        for step in map(str, (name, *PurePosixPath(name).parents)):
            if error := listing.unreadable.get(step):
                return None if step == name else _failed(name, error)
        try:
            is_there = disk.exists(self._root, name)
        except OSError as error:
            return _failed(name, error)
        return None if is_there or self._known[name].etag in self._arrived else _gone(name, _DELETED)

    def _note_gaps(self, listing: disk.FolderListing, read: int) -> bool:
        """Whether the reading is whole."""
        notices, chosen, usual = self._run.notices, self._run.options, self._run.site.scan_options
        if links := listing.leading_out:
            message = f"Symbolic links that lead out of the folder are not followed: {first_few(links, 1)}."
            notices.add(NoticeCode.LINKS_OUT_OF_FOLDER, message)
        if listing.misnamed:
            message = (
                f"Not read: {listing.misnamed:,} with a name that is not UTF-8. Rename any that is a post."
            )
            notices.add(NoticeCode.PAGES_SKIPPED, message)
        if left := len(listing.files) - read:
            message = f"The scan stopped at its limit of {read:,} files, with {left:,} more found."
            notices.add(NoticeCode.MAX_PAGES, message)
        if other_paths := (chosen.include, chosen.exclude) != (usual.include, usual.exclude):
            notices.add(NoticeCode.SOME_PATHS, "This scan was given paths other than the folder's own.")
        return not (left or other_paths)

    def _nothing_to_read(self, listing: disk.FolderListing) -> ScanFailed:
        for name, error in listing.unreadable.items():
            return ScanFailed(f"Cannot read {self._root / name}: {error.strerror}.")
        if self._known:
            return ScanFailed(
                f"{self._root} no longer has any file to read, so every link was kept. "
                "If they are really gone, confirm it (scan --confirm-gone)."
            )
        return ScanFailed(
            f"{self._root} has no Markdown, MDX or HTML file to read. Hidden folders, node_modules, symbolic "
            "links, excluded paths and what git ignores are left out."
        )


def _gone(name: str, cause: str) -> Document:
    found, outcome = FoundPage(name, FoundBy.LISTING), PageOutcome(TaskStatus.SKIPPED)
    return Document(found=found, outcome=outcome, ended_at=name, fate=Fate.VANISHED, cause=cause)


def _failed(name: str, error: OSError | InvalidInput) -> Document:
    cause = f"{error.strerror}." if isinstance(error, OSError) else str(error)
    return Document(
        found=FoundPage(name, FoundBy.LISTING),
        outcome=PageOutcome(TaskStatus.FAILED, error_code="unreadable", error=cause),
        ended_at=name,
        fate=Fate.FAILED,
        cause=cause,
    )
