"""Sums up a page, in a way that needs no word of its language."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from heapq import nsmallest
from zlib import crc32

from lxml import etree

from brokenly.model.documents import Outline
from brokenly.model.findings import FoundLink
from brokenly.model.links import LinkKind, Section
from brokenly.rules.html.page import HtmlPage, without
from brokenly.rules.html.tree import Element, Inherited
from brokenly.rules.word_sets import word_set

_PASSAGES = 32
_ANYWHERE = 2  # as a breadth
_FRAME_LINKS = 16
_USUAL_TAIL, _LONGEST_TAIL = 512, 64 * 1024  # of what plug-ins add after the end of a page
_POST_BODIES = frozenset({"entry-content", "post-content", "gh-content"})
_COMMENTS = frozenset({"comments-area", "comment-list", "commentlist", "wp-block-comments"})
_DEATH = "wp-die-message"  # WordPress ends a page that dies half way with this, and closes it
_APART = word_set("script style noscript template svg select title h1 a nav aside footer")
_BREAK = "\x7f"  # no text has it, and XML allows it
# XPath would sort the runs, in time that grows with the square of those that stand side by side.
_RUNS = etree.XSLT(
    etree.XML(f"""<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform">
        <output method="text" encoding="utf-8"/>
        <template match="{"|".join(_APART)}"/>
        <template match="text()"><copy/><text>{_BREAK}</text></template>
    </stylesheet>""")
)
_END = re.compile(rb"</(?:html|body)\s*>", re.IGNORECASE)
_VARYING = re.compile("[0-9/]")
_VARYING_WORD = re.compile(r"(?<![!-~])[!-.:-~]*+[0-9/][!-~]*+")
_SHORT_PASSAGE = 300


def outline_of(page: HtmlPage, site_links: Iterable[str] = (), cut: bool = False) -> Outline:
    """`site_links` lead to the site's other pages. `cut`: the download broke off."""
    died = bool(page.index.blocks_of_class({_DEATH}))
    breadth, runs = _own_text(page)
    closed = not died and any(_END.search(page.markup[-tail:]) for tail in (_USUAL_TAIL, _LONGEST_TAIL))
    return Outline(
        title="",
        size=sum(map(len, runs)),
        passages=_passages(runs),
        breadth=breadth,
        links=frozenset(),
        post_links=frozenset(),
        frame=frozenset(nsmallest(_FRAME_LINKS, set(map(_hashed, site_links)))),
        closed=closed,
        cut=cut and not closed,
        asks_password="password" in page.field_types,
    )


def completed(outline: Outline, title: str, links: Sequence[FoundLink]) -> Outline:
    in_post = filter(_is_in_post, links)
    return replace(
        outline,
        title=title,
        links=frozenset(map(_link_key, links)),
        post_links=frozenset(map(_link_key, in_post)),
    )


def _own_text(page: HtmlPage) -> tuple[int, list[str]]:
    """The runs of text in the narrowest place that has any, and that place's breadth."""
    anywhere = _ANYWHERE, [page.tree.root]
    breadth, places = next((found for found in _places(page) if _has_text(found[1])), anywhere)
    comments = [
        *page.index.blocks_of_class(_COMMENTS),
        *(one.root for one in page.tree.xpath("id('comments')")),
    ]
    is_apart = Inherited(False, lambda outer, element: outer or element.tag in _APART)
    is_within = _inside(places)
    runs = _runs_in(place for place in places if not is_apart.at(place))
    by_readers = _runs_in(
        part for part in _outermost(comments) if is_within.at(part) and not is_apart.at(part)
    )
    return breadth, without(runs, by_readers)


def _runs_in(places: Iterable[Element]) -> list[str]:
    runs = filter(None, map(str.strip, "".join(str(_RUNS(place)) for place in places).split(_BREAK)))
    # Wrapped lines are where a page's source is indented. Splitting every run would double the cost.
    return [_single_spaced(run) if "\n" in run else run for run in runs]


def _places(page: HtmlPage) -> Iterator[tuple[int, list[Element]]]:
    yield 0, _outermost(page.index.blocks_of_class(_POST_BODIES))
    yield 0, _outermost(element for element, *_ in page.index.attributes("@itemprop[. = 'articleBody']"))
    yield 1, _outermost(page.elements("main"))
    yield 1, _outermost(element for element, *_ in page.index.attributes("@role[. = 'main']"))


def _has_text(places: list[Element]) -> bool:
    return any(str(run).strip() for place in places for run in place.itertext())


def _inside(elements: Iterable[Element]) -> Inherited[bool]:
    among = set(elements)
    return Inherited(False, lambda outer, element: outer or element in among)


def _outermost(elements: Iterable[Element]) -> list[Element]:
    inside = _inside(distinct := dict.fromkeys(elements))
    return [element for element in distinct if not inside.at(element.getparent())]


def _passages(runs: list[str]) -> dict[int, int]:
    """The longest distinct runs, each with the characters that it adds to the page."""
    weights: dict[str, int] = {}
    for run in sorted(runs, key=len, reverse=True):
        if len(weights) == _PASSAGES and run not in weights:
            break
        weights[run] = weights.get(run, 0) + len(run)
    passages: Counter[int] = Counter()
    for run, weight in weights.items():
        passages[_hashed(_unvarying(_single_spaced(run)[:_SHORT_PASSAGE]))] += weight
    return dict(passages)


def _unvarying(text: str) -> str:
    """Walls and error pages differ only in a time, an ID or the address that was asked for."""
    return _VARYING_WORD.sub("", text) if _VARYING.search(text) else text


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
