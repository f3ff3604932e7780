"""A site's include and exclude settings."""

from collections.abc import Sequence
from urllib.parse import unquote

from brokenly.rules.urls import urls

_Pattern = list[str]  # the literal pieces between wildcards


class PathFilter:
    """Path prefixes in which `*` stands for anything. Case and escapes do not matter; exclude wins."""

    def __init__(self, include: Sequence[str], exclude: Sequence[str]) -> None:
        self._include = [_pattern(typed) for typed in include if typed.strip()]
        self._exclude = [_pattern(typed) for typed in exclude if typed.strip()]

    def allows(self, url: str) -> bool:
        if not (self._include or self._exclude):
            return True
        path, query = _folded(urls.path_of(url)), _folded(urls.query_of(url))
        # "/blog/" names the page "/blog" too.
        targets = (f"{path}?{query}" if query else path, path.removesuffix("/") + "/")

        def listed_in(patterns: list[_Pattern]) -> bool:
            return any(_matches(pattern, target) for pattern in patterns for target in targets)

        return not listed_in(self._exclude) and (not self._include or listed_in(self._include))


def _folded(text: str) -> str:
    return unquote(text).casefold()


def _pattern(typed: str) -> _Pattern:
    text = typed.strip().strip("\"'").partition("#")[0]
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
