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
_LONGEST_TAIL = 64 * 1024  # of what plug-ins add after the end of a page
# Where the text may be, the narrowest place first; what is no part of it; and password fields.
_QUERIES = (
    ":is(.entry-content, .post-content, .gh-content, [itemprop=articleBody]) ::text",
    "main ::text, [role=main] ::text",
    "body ::text",
    ":is(script, style, noscript, template, svg, select, title, h1, a, nav, aside, footer) ::text, "
    ":is(#comments, .comments-area, .comment-list, .commentlist, .wp-block-comments) ::text",
    "input[type=password i]::attr(type)",
)
_END = re.compile(rb"</(?:html|body)\s*>", re.IGNORECASE)
# Walls and error pages differ only in a time, an ID or the address that was asked for.
_VARYING = re.compile(r"(?<![!-~])(?=[!-~]*?[0-9/])[!-~]+")
_SHORT_PASSAGE = 300


def outline_of(
    body: bytes, title: str, links: Sequence[FoundLink], site_links: Iterable[str], cut: bool = False
) -> Outline:
    """`site_links` lead to the site's other pages. `cut` says that the download broke off."""
    *regions, apart, passwords = frostwork.extract(body, _QUERIES)
    breadth = next((n for n, region in enumerate(regions) if any(map(str.strip, region))), len(regions) - 1)
    runs = Counter(regions[breadth]) - Counter(apart)
    lengths: Counter[str] = Counter()
    for run, times in runs.items():
        if text := " ".join(run.split()):
            lengths[text] += len(text) * times
    passages: Counter[int] = Counter()
    for text, length in lengths.most_common(_PASSAGES):
        passages[_hashed(_VARYING.sub("", text[:_SHORT_PASSAGE]))] += length
    closed = _END.search(body[-_LONGEST_TAIL:]) is not None
    return Outline(
        title=title,
        size=lengths.total(),
        passages=dict(passages),
        breadth=breadth,
        links=frozenset(map(_link_key, links)),
        post_links=frozenset(map(_link_key, filter(_is_in_post, links))),
        frame=frozenset(nsmallest(_FRAME_LINKS, set(map(_hashed, site_links)))),
        closed=closed,
        cut=cut and not closed,
        asks_password=bool(passwords),
    )


def _hashed(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def _link_key(link: FoundLink) -> int:
    """By destination where that is known, since a sub-ID may change at every page load."""
    return _hashed(link.facts.destination or link.anchor.url)


def _is_in_post(link: FoundLink) -> bool:
    anchor = link.anchor
    earns = link.looks is LinkKind.AFFILIATE or link.facts.network is not None
    return earns and anchor.section is Section.BODY and not anchor.in_widget
