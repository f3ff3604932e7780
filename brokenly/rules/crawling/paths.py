"""A site's include and exclude settings."""

import re
from collections.abc import Sequence
from typing import Literal
from urllib.parse import unquote

from brokenly.model.errors import InvalidInput
from brokenly.rules.typed_lists import QUOTES, entries_in
from brokenly.rules.urls import urls

_Pattern = list[str]  # the literal pieces between wildcards
_NEXT_PATH = re.compile(rf"\s+(?=[{QUOTES}]?(?:/|\*|https?://))", re.IGNORECASE)
# Each would be taken letter for letter, and match nothing.
_MISTAKES = (
    (re.compile(r"^\^|\$$|\\|/\.[*+]|\(.*\|"), "is a regular expression; use * for anything"),
    (re.compile(r"^[^\w/*?.%~@]|:$"), "is not a path"),
    (re.compile(r"[/*]\s|^[^/]*\s"), "has words that are no part of a path; start a comment with #"),
    (re.compile(r"^[^/*?][^/]*[,;|]"), "could be one path or several; start each with /"),
)


class PathFilter:
    """Path prefixes in which `*` stands for anything. Case and escapes do not matter; exclude wins."""

    def __init__(self, include: Sequence[str], exclude: Sequence[str]) -> None:
        self._include = [_pattern(path) for path in _paths_in(include)]
        self._exclude = [_pattern(path) for path in _paths_in(exclude)]

    def allows(self, url: str) -> bool:
        if not (self._include or self._exclude):
            return True
        path, query = _folded(urls.path_of(url)), _folded(urls.query_of(url))
        # "/blog/" names the page "/blog" too.
        targets = (f"{path}?{query}" if query else path, path.removesuffix("/") + "/")

        def listed_in(patterns: list[_Pattern]) -> bool:
            return any(_matches(pattern, target) for pattern in patterns for target in targets)

        return not listed_in(self._exclude) and (not self._include or listed_in(self._include))


def checked_paths(lines: Sequence[str], setting: Literal["include", "exclude"]) -> list[str]:
    """One path to an entry, with no comments."""
    paths = _paths_in(lines)
    for path in paths:
        causes = [cause for mistake, cause in _MISTAKES if mistake.search(path)]
        if setting == "exclude" and "".join(_pattern(path)) in ("", "/"):
            causes.append("would leave out every page")
        if causes:
            raise InvalidInput(
                f"{setting}: {path[:80]!r} {causes[0]}. Write paths like /tag/ or */amp/", setting
            )
    return paths


def _paths_in(lines: Sequence[str]) -> list[str]:
    pieces = (piece for line in lines for entry in entries_in(line) for piece in _NEXT_PATH.split(entry))
    return list(dict.fromkeys(filter(None, (piece.strip(QUOTES) for piece in pieces))))


def _folded(text: str) -> str:
    return unquote(text).casefold()


def _pattern(typed: str) -> _Pattern:
    text = typed.partition("#")[0].removeprefix("//")
    first, slash, rest = text.partition("/")
    if urls.is_web(text):
        text = urls.after_origin(text)
    elif slash and "." in first and "*" not in first:  # an address with no scheme
        text = rest
    if text.startswith("?"):
        text = "*" + text
    return _folded(text if text.startswith(("/", "*")) else "/" + text).split("*")


def _matches(pattern: _Pattern, target: str) -> bool:
    """The earliest place for each piece is never a wrong choice, so nothing is tried twice."""
    if not target.startswith(pattern[0]):
        return False
    position = 0
    for piece in pattern:
        position = target.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return True
