"""Finds elements in a page's tree. A walk of it is slow, so those that many rules need are made once."""

from collections.abc import Iterator, Set
from functools import cache
from itertools import chain
from typing import Any, cast

from lxml import etree

from brokenly.rules.html.tree import Element

_SCARCE = frozenset(
    {"title", "meta", "link", "base", "body", "main", "article", "h1", "form", "input", "iframe", "template"}
)
_BLOCKS = ("div", "section", "article", "main", "aside", "ol", "ul")
_xpath = cache(etree.XPath)


class TreeIndex:
    def __init__(self, tops: list[Element]) -> None:
        self._tops = tops
        self._scarce: list[tuple[str, Element]] | None = None
        self._classes: tuple[dict[Element, str], set[str]] | None = None
        self._code: list[str] | None = None

    def elements(self, *tags: str) -> Iterator[Element]:
        if not _SCARCE.issuperset(tags):
            return self._walk(*tags)
        if self._scarce is None:
            self._scarce = [(element.tag, element) for element in self._walk(*_SCARCE)]
        return (element for tag, element in self._scarce if tag in tags)

    def attributes(self, step: str, tag: str = "*") -> Iterator[tuple[Element, str, str]]:
        """Each that fits an XPath step, such as `@role`: its element, its name and its value."""
        for top in self._tops:
            for value in cast(Any, _xpath(f"descendant-or-self::{tag}/{step}")(top)):
                yield value.getparent(), value.attrname, value

    def blocks_of_class(self, names: Set[str]) -> list[Element]:
        if self._classes is None:
            of_block = {block: block.get("class", "") for block in self._walk(*_BLOCKS)}
            self._classes = of_block, set(" ".join(set(of_block.values())).split())
        of_block, all_names = self._classes
        if all_names.isdisjoint(names):
            return []
        fitting = {classes for classes in set(of_block.values()) if not names.isdisjoint(classes.split())}
        return [block for block, classes in of_block.items() if classes in fitting]

    def scripts_with(self, *pieces: str) -> list[Element]:
        """Those whose code holds any of these."""
        if self._code is None:
            texts = _xpath("descendant::script/text()", smart_strings=False)
            self._code = ["".join(cast(list[str], texts(top))) for top in self._tops]
        held = [piece for piece in pieces if any(piece in code for code in self._code)]
        scripts = self._walk("script") if held else ()
        return [script for script in scripts if any(map((script.text or "").__contains__, held))]

    def _walk(self, *tags: str) -> Iterator[Element]:
        return chain.from_iterable(top.iter(*tags) for top in self._tops)
