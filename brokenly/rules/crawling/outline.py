"""Sums up a page, in a way that needs no word of its language."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from heapq import nsmallest
from zlib import crc32

import frostwork

from brokenly.model.documents import Outline
from brokenly.model.findings import FoundLink
from brokenly.model.links import LinkKind, Section

_PASSAGES = 32
_FRAME_LINKS = 16
_USUAL_TAIL, _LONGEST_TAIL = 512, 64 * 1024  # of what plug-ins add after the end of a page
# Where the text may be, the narrowest place first; what is no part of it; and password fields.
_QUERIES = (
    ":is(.entry-content, .post-content, .gh-content, [itemprop=articleBody]) ::text",
    "main ::text, [role=main] ::text",
    ":is(script, style, noscript, template, svg, select, title, h1, a, nav, aside, footer) ::text, "
    ":is(#comments, .comments-area, .comment-list, .commentlist, .wp-block-comments) ::text",
    "input[type=password i]::attr(type)",
    ".wp-die-message::attr(class)",  # WordPress ends a page that dies half way with this, and closes it
)
_ALL_TEXT = "body ::text"  # asked for only when a page has neither place
_END = re.compile(rb"</(?:html|body)\s*>", re.IGNORECASE)
# Walls and error pages differ only in a time, an ID or the address that was asked for.
_VARYING = re.compile(r"(?<![!-~])(?=[!-~]*?[0-9/])[!-~]+")
_SHORT_PASSAGE = 300


def outline_of(
    body: bytes, title: str, links: Sequence[FoundLink], site_links: Iterable[str], cut: bool = False
) -> Outline:
    """`body` is UTF-8. `site_links` lead to the site's other pages. `cut`: the download broke off."""
    *regions, apart, passwords, died = frostwork.extract(body, _QUERIES, "utf-8")
    breadth = next((n for n, region in enumerate(regions) if any(map(str.strip, region))), len(regions))
    [region] = regions[breadth : breadth + 1] or frostwork.extract(body, [_ALL_TEXT], "utf-8")
    lengths = _lengths(region, apart)
    passages: Counter[int] = Counter()
    for text in sorted(lengths, key=lengths.__getitem__, reverse=True)[:_PASSAGES]:
        passages[_hashed(_VARYING.sub("", _single_spaced(text)[:_SHORT_PASSAGE]))] += lengths[text]
    closed = not died and any(_END.search(body[-tail:]) for tail in (_USUAL_TAIL, _LONGEST_TAIL))
    return Outline(
        title=title,
        size=sum(lengths.values()),
        passages=dict(passages),
        breadth=breadth,
        links=frozenset(map(_link_key, links)),
        post_links=frozenset(map(_link_key, filter(_is_in_post, links))),
        frame=frozenset(nsmallest(_FRAME_LINKS, set(map(_hashed, site_links)))),
        closed=closed,
        cut=cut and not closed,
        asks_password=bool(passwords),
    )


def _lengths(runs: list[str], apart: list[str]) -> dict[str, int]:
    """How many characters each distinct run of text adds to the page."""
    unwanted = Counter(apart)
    lengths: dict[str, int] = {}
    for run in runs:
        if unwanted.get(run):
            unwanted[run] -= 1
        # Wrapped lines are where a page's source is indented. Splitting every run would double the cost.
        elif text := _single_spaced(run) if "\n" in run else run.strip():
            lengths[text] = lengths.get(text, 0) + len(text)
    return lengths


def _single_spaced(text: str) -> str:
    return " ".join(text.split())


def _hashed(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def _link_key(link: FoundLink) -> int:
    """By destination where that is known, since a sub-ID may change at every page load."""
    return _hashed(link.facts.destination or link.anchor.url)


def _is_in_post(link: FoundLink) -> bool:
    anchor = link.anchor
    earns = link.looks is LinkKind.AFFILIATE or link.facts.network is not None
    return earns and anchor.section is Section.BODY and not anchor.in_widget
