"""Where a report for CI says that a link is: its files and lines, or else its pages."""

import os
from pathlib import Path
from typing import NamedTuple

from brokenly.model.links import Place
from brokenly.model.site_kinds import SiteKind
from brokenly.rules.naming import first_few
from brokenly.store.queries.link_lists import ListedLink
from brokenly.store.tables.sites import Site

_PAGES_NAMED = 5


class FileLine(NamedTuple):
    file: str
    line: int


class Repository:
    """Names a site's files as git does, whichever folder was scanned and wherever the command was run."""

    def __init__(self, site: Site) -> None:
        self._is_folder = site.kind is SiteKind.FOLDER
        self._path = site.path and _from_the_root(site.path)

    def file(self, page: str) -> str | None:
        if not self._path:
            return None
        return (self._path / page if self._is_folder else self._path).as_posix()

    def lines_of(self, listed: ListedLink) -> list[FileLine]:
        """A site that is not on disk has none."""
        named = ((self.file(one.url), one.line) for one in listed.appearances)
        return sorted({FileLine(file, line or 1) for file, line in named if file})


def pages_of(listed: ListedLink) -> str:
    pages = list(dict.fromkeys(one.url for one in listed.appearances if one.place is not Place.COPY))
    return first_few(pages, _PAGES_NAMED)


def _from_the_root(path: Path) -> Path:
    """A checkout that was made without git has no .git, and is then the workspace or the working folder."""
    checkouts = (folder for folder in (path, *path.parents) if os.path.lexists(folder / ".git"))
    workspace = Path(os.path.realpath(os.environ.get("GITHUB_WORKSPACE") or "."))
    root = next(checkouts, workspace)
    return path.relative_to(root) if path.is_relative_to(root) else path
