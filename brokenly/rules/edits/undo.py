"""Taking an edit back from a text that others may have changed since."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from brokenly.model.errors import Conflict

_ADDRESS = re.compile(r"""https?:[^\s"'<>]++""", re.IGNORECASE)
_TOKEN = re.compile(
    rf"""{_ADDRESS.pattern}|</\w++>|<\w++|\w++(?:=["']?)?|\s++|.""", re.IGNORECASE | re.DOTALL
)
_CONTEXT = 3  # tokens on each side that must be as they were, unless the change is a whole address
_MOST_STEPS = 3000  # aligning costs length times differences, so texts further apart are first cut up
_LANDMARKS, _LANDMARK_TOKENS = 15, 6

Span = tuple[int, int]


class CannotUndo(Conflict):
    """The message says why."""


class _Change(NamedTuple):
    before: Span
    after: Span


class _Text:
    def __init__(self, text: str, numbers: dict[str, int]) -> None:
        self.text = text
        self.tokens: list[str] = _TOKEN.findall(text)
        self.numbers = [numbers.setdefault(token, len(numbers)) for token in self.tokens]
        self.offsets = [0, *accumulate(map(len, self.tokens))]

    def part(self, start: int, end: int) -> str:
        return self.text[self.offsets[start] : self.offsets[end]]

    def with_context(self, span: Span) -> Span:
        start, end = span
        if end == start + 1 and _ADDRESS.fullmatch(self.tokens[start]):
            return span
        return max(start - _CONTEXT, 0), min(end + _CONTEXT, len(self.tokens))

    def only_place_of(self, words: str, within: Span) -> int | None:
        """The token at which they stand, if that is once."""
        start, end = (self.offsets[index] for index in within)
        first = self.text.find(words, start, end)
        if first < 0 or self.text.find(words, first + 1, end) >= 0:
            return None
        index = bisect_left(self.offsets, first)
        return index if self.offsets[index] == first else None


class _Run(NamedTuple):
    start: int
    end: int
    shift: int  # to where it stands in the later text


class _Survivors:
    """The stretches of an earlier text that stand unchanged in a later one."""

    def __init__(self, earlier: _Text, later: _Text) -> None:
        self._earlier, self._later = earlier, later

    @cached_property  # the costly part of an undo, and not every comparison is needed
    def runs(self) -> list[_Run]:
        runs: list[_Run] = []
        for run in self._runs_in((0, len(self._earlier.tokens)), (0, len(self._later.tokens))):
            was_cut = runs and (runs[-1].end, runs[-1].shift) == (run.start, run.shift)
            runs.append(runs.pop()._replace(end=run.end) if was_cut else run)
        return runs

    def offset_of(self, span: Span) -> int | None:
        """Where the span starts in the later text, if it and its context are whole."""
        start, end = self._earlier.with_context(span)
        index = bisect_right(self.runs, start, key=lambda run: run.start) - 1
        if index < 0 or end > self.runs[index].end:
            return None
        return self._later.offsets[span[0] + self.runs[index].shift]

    def _runs_in(self, earlier: Span, later: Span) -> Iterator[_Run]:
        """Long parts that are far apart and have no landmark count as having nothing in common."""
        ours, theirs = self._earlier.numbers[slice(*earlier)], self._later.numbers[slice(*later)]
        is_short = min(len(ours), len(theirs)) <= _MOST_STEPS
        if is_short or Levenshtein.distance(ours, theirs, score_cutoff=_MOST_STEPS) <= _MOST_STEPS:
            for step in Levenshtein.opcodes(ours, theirs, score_hint=64):
                if step.tag == "equal":
                    start = earlier[0] + step.src_start
                    yield _Run(start, earlier[0] + step.src_end, later[0] + step.dest_start - start)
        elif landmark := self._landmark(earlier, later):
            there, here = landmark
            yield from self._runs_in((earlier[0], here), (later[0], there))
            yield from self._runs_in((here, earlier[1]), (there, later[1]))

    def _landmark(self, earlier: Span, later: Span) -> tuple[int, int] | None:
        """Where a few words that each part has once stand, in the later and in the earlier."""
        found, gap = [], (earlier[1] - earlier[0]) // (_LANDMARKS + 1)
        for here in range(earlier[0] + gap, earlier[1] - gap + 1, gap):
            words = self._earlier.part(here, here + _LANDMARK_TOKENS)
            if self._earlier.only_place_of(words, earlier) is not None:
                there = self._later.only_place_of(words, later)
                found += [] if there is None else [(there, here)]
        return sorted(found)[len(found) // 2] if found else None  # any that were moved sort to the ends


def undone(before: str, after: str, current: str) -> str:
    """`current` with every change from `before` to `after` taken back, or else with none."""
    if current in (before, after):
        return before
    numbers: dict[str, int] = {}
    old, new, now = (_Text(text, numbers) for text in (before, after, current))
    kept, restored = _Survivors(new, now), _Survivors(old, now)
    moved = _Moves(new, now)
    splices = []
    for change in _changes(old, new):
        offset = kept.offset_of(change.after)
        if offset is None and restored.offset_of(change.before) is not None:
            continue  # as when an editor that was open saved the old link again
        if offset is None and (offset := moved.offset_of(change.after)) is None:
            raise _changed_since(old, change.before)
        splices.append((offset, offset + len(new.part(*change.after)), old.part(*change.before), change))
    pieces, position = [], 0
    for start, end, text, change in sorted(splices):
        if start < position:
            raise _changed_since(old, change.before)
        pieces += [current[position:start], text]
        position = end
    return "".join(pieces) + current[position:]


def _changes(old: _Text, new: _Text) -> Iterator[_Change]:
    """Changes with no word between them are one."""
    old_start = new_start = 0
    for start, end, shift in _Survivors(old, new).runs:
        is_inner = start > 0 and end < len(old.tokens) and end + shift < len(new.tokens)
        if is_inner and old.part(start, end).isspace():
            continue
        if (start, start + shift) != (old_start, new_start):
            yield _Change((old_start, start), (new_start, start + shift))
        old_start, new_start = end, end + shift
    if (old_start, new_start) != (len(old.tokens), len(new.tokens)):
        yield _Change((old_start, len(old.tokens)), (new_start, len(new.tokens)))


class _Moves:
    """Follows an address to another part of the text, where it cannot be mistaken for a second copy."""

    def __init__(self, earlier: _Text, later: _Text) -> None:
        self._earlier = earlier
        self._counts = Counter(earlier.tokens), Counter(later.tokens)
        self._offsets = dict(zip(later.tokens, later.offsets, strict=False))

    def offset_of(self, span: Span) -> int | None:
        address = self._earlier.part(*span)
        is_unique = _ADDRESS.fullmatch(address) and all(counts[address] == 1 for counts in self._counts)
        return self._offsets[address] if is_unique else None


def _changed_since(old: _Text, span: Span) -> CannotUndo:
    address = _ADDRESS.search(old.part(*span))
    link = f"the link that was {address[0].rstrip(').,;:!?]')[:200]}" if address else "a link"
    return CannotUndo(
        f"Someone has since changed {link}, or the words beside it. Undoing could lose their work."
    )
