"""Views of a file's text that can carry a position, or a change, back to it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from brokenly.rules.edits.spelling import ENTITY, Layer, Splice, Unescaped, entity_meaning

_MARKDOWN_ESCAPE = re.compile(rf"\\[!-/:-@\[-`{{-~]|{ENTITY.pattern}")
_APOSTROPHES = re.compile("''")
_PAIRED_BRACKETS = re.compile(r"(?:[^()]|\([^()]*+\))*+")


class Rendered(Layer):
    """The text from `start` on, with parts replaced. Of two that overlap, the earlier or outer counts."""

    def __init__(self, text: str, start: int, replacements: Iterable[Splice]) -> None:
        self._inner_starts, self._outer_starts = [0], [start]  # of each stretch that is kept
        self._inner_ends: list[int] = []
        self._replaced: dict[int, int] = {}
        pieces, length = [], 0
        for part in sorted(replacements, key=lambda part: (part.start, -part.end)):
            if part.start < start:
                continue
            pieces += [text[start : part.start], part.text]
            length += part.start - start
            self._inner_ends.append(length)
            if part.text:
                self._replaced[length] = part.start
            length, start = length + len(part.text), part.end
            self._inner_starts.append(length)
            self._outer_starts.append(start)
        super().__init__("".join(pieces) + text[start:])

    def replaced_at(self, position: int) -> int | None:
        """Where the part began whose replacement begins here."""
        return self._replaced.get(position)

    def outward(self, splice: Splice) -> Splice:
        """What was taken out just before or after the splice stays outside it."""
        first = bisect_right(self._inner_starts, splice.start) - 1
        last = max(bisect_left(self._inner_ends, splice.end), first)
        return Splice(self._outside(first, splice.start), self._outside(last, splice.end), splice.text)

    def _outside(self, stretch: int, position: int) -> int:
        return self._outer_starts[stretch] + position - self._inner_starts[stretch]


class Destination(Unescaped):
    """The address of a Markdown link."""

    def __init__(self, outer: Layer, start: int, end: int) -> None:
        super().__init__(outer, start, end, _MARKDOWN_ESCAPE, _meaning)

    def _escaped(self, text: str, replaced: str) -> str:
        if "&amp;" in replaced or ENTITY.search(text):
            text = text.replace("&", "&amp;")
        if not _PAIRED_BRACKETS.fullmatch(text):
            text = text.replace("(", "%28").replace(")", "%29")
        return text.replace("|", "%7C")  # it would end a table's cell


class SingleQuoted(Unescaped):
    """A string of YAML's, in which two apostrophes stand for one."""

    def __init__(self, outer: Layer, start: int, end: int) -> None:
        super().__init__(outer, start, end, _APOSTROPHES, lambda _: "'")

    def _escaped(self, text: str, replaced: str) -> str:
        return text.replace("'", "%27")


def _meaning(escape: str) -> str:
    return escape[1] if escape[0] == "\\" else entity_meaning(escape)
