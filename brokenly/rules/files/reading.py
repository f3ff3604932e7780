"""Where a static site's file holds addresses. Scans and edits both read it here, so they cannot disagree.

Its Markdown is turned into HTML, in a layer that remembers where each piece came from.
"""

import re
from collections.abc import Iterator
from html import escape

from brokenly.rules.amazon.widgets import retired_widget
from brokenly.rules.edits.finding import AddressSpot, Holder, Tag, TextReading
from brokenly.rules.edits.spelling import HtmlText, JsonString, Layer, Splice, link_key
from brokenly.rules.edits.values import Syntax
from brokenly.rules.files.layers import Destination, Rendered, SingleQuoted
from brokenly.rules.files.markdown import MarkdownLink, Span, Structure, is_within, link_at, structure_of
from brokenly.rules.files.templates import front_matter_end, templating_in, values_in, words_of_call
from brokenly.rules.files.text import Lines, legible
from brokenly.rules.urls.urls import absolute

FILE_SYNTAXES = (Syntax.MARKDOWN, Syntax.MDX, Syntax.TEMPLATE)
_HOME = "https://folder.invalid/"  # a folder does not say where it is published
_LONE_RETURN = re.compile(r"\r(?!\n)")
_COMPUTED = "{…}"
_HAS_A_VARIABLE = re.compile(r"\{[{%…]|\$\{")
_ONLY_A_BREAK = re.compile(r"<|\{\{[<%]\s*+/|\{%-?\s*+(?:end|else)|\{:")
_PRODUCT_CODE = re.compile(r"""(?i:asin|amazon)[^{}]{0,80}?[\s"'=](?:B0[0-9A-Z]{8}|\d{9}[\dX])\b""")


class FileReading(TextReading):
    def __init__(self, text: str, syntax: Syntax) -> None:
        super().__init__("", _HOME, Syntax.TEXT)
        self.source = Layer(_LONE_RETURN.sub("\n", legible(text)))
        self.lines = Lines(self.source.text)
        self.widgets: list[tuple[str, int]] = []  # Amazon's frames and pictures, with their positions
        self.paths: list[str] = []  # of links within the site
        self.unfinished: list[str] = []  # addresses that the generator completes
        self.has_product_codes = False  # from which a shortcode builds its link
        self._syntax = syntax
        self._calls: list[Span] = []

        start = front_matter_end(self.source.text)
        structure = Structure()
        if syntax is not Syntax.TEMPLATE:
            structure = structure_of(self.source.text, start, is_mdx=syntax is Syntax.MDX)
        self.paths += [_HOME + path[1:] for path in structure.paths]
        self._add_templating(structure, start)
        self._links = {link.start: link for link in structure.links if link.destination}
        self._spelt_out = {
            link.label
            for link in self._links.values()
            if link.label and "://" in self.source.text[link.start : link.words_end]
        }
        replacements = [part for link in self._links.values() for part in self._as_anchor(link)]
        self._rendered = Rendered(self.source.text, start, structure.as_html + replacements)
        self._html(self._rendered, depth=0)
        self.words = "".join(self._words)
        self.spots = [self._as_written(spot) for spot in self.spots]

        self._add_settings(start)
        for definition in structure.unused:
            label = self.source.text[definition.start + 1 : definition.words_end]
            self._add_apart(self._destination(definition), Holder.DEFINITION, label)
        self.words = "".join(self._words)
        self.spots = list(filter(self._is_whole, self.spots))

    def line_of(self, spot: AddressSpot) -> int:
        return self.lines.at(spot.layer.outward(Splice(spot.start, spot.end)).start)

    def _add_templating(self, structure: Structure, start: int) -> None:
        text = _blanked(self.source.text, structure.linkless)
        parsed, unshown = {link.start for link in structure.links}, []
        for found in templating_in(text, start, self._syntax):
            first, last = found.span()
            if found.lastgroup == "unshown":
                unshown.append((first, last))
                structure.as_html.append(Splice(first, last))
            elif found.lastgroup == "call":
                self._calls.append((first, last))
                stands_for = "\n" if _ONLY_A_BREAK.match(text, first) else _COMPUTED
                structure.as_html.append(Splice(first, last, stands_for))
            elif found.lastgroup == "escape":
                is_markup = text[last - 1] == "<"
                structure.as_html.append(
                    Splice(first, last, "&lt;") if is_markup else Splice(first, first + 1)
                )
            elif found.lastgroup == "link" and first not in parsed:
                link = link_at(text, first, found.start("close"), last)
                link.destination = (
                    found.start("address"),
                    found.start("address") + len(found["address"].rstrip()),
                )
                structure.links.append(link)
        structure.unused = [one for one in structure.unused if not is_within(one.start, unshown)]

    def _as_anchor(self, link: MarkdownLink) -> Iterator[Splice]:
        rel = f' rel="{escape(link.rel)}"' if link.rel else ""
        address = self._destination(link).text.replace("&", "&amp;").replace('"', "&quot;")
        yield Splice(link.start, link.start + 1, f'<a href="{address}"{rel}>')
        yield Splice(link.words_end, link.end, "</a>")

    def _destination(self, link: MarkdownLink) -> Layer:
        assert link.destination
        return Destination(self.source, *link.destination)

    def _tag(self, tag: Tag, depth: int) -> AddressSpot | None:
        if tag.name in ("iframe", "img") and "amazon" in (written := tag.value("src")):
            url = absolute(_HOME, HtmlText(Layer(written), 0, len(written)).text)
            if url and retired_widget(url):
                replaced = self._rendered.replaced_at(tag.start)
                position = tag.layer.outward(Splice(tag.start, tag.start)).start
                self.widgets.append((url, position if replaced is None else replaced))
        return super()._tag(tag, depth)

    def _as_written(self, spot: AddressSpot) -> AddressSpot:
        """A link that was Markdown is to be edited as Markdown."""
        if self._syntax is not Syntax.TEMPLATE and isinstance(spot.layer, HtmlText) and not spot.tag:
            spot.layer.ampersand = "&"
        began = self._rendered.replaced_at(spot.tag.start) if spot.tag else None
        if began is None or not (link := self._links.get(began)):
            return spot
        spot.layer = self._destination(link)
        spot.start, spot.end = 0, len(spot.layer.text)
        words = self.words[spot.words_start : spot.words_end].strip()
        if "://" in words and link_key(words) == link_key(spot.url):
            spot.brackets = ()
        else:
            is_needed = link.label in self._spelt_out  # by a link that cannot be unlinked
            definition = [Splice(*link.definition)] if link.definition and not is_needed else []
            spot.brackets = (Splice(began, began + 1), Splice(link.words_end, link.end), *definition)
        return spot

    def _add_settings(self, front_matter: int) -> None:
        text = self.source.text
        for start, end in [(0, front_matter), *self._calls]:
            values = list(values_in(text, start, end))
            if not values:
                self.has_product_codes |= _PRODUCT_CODE.search(text, start, end) is not None
            is_call = end > front_matter
            label = words_of_call(text, start, end) if is_call and len(values) == 1 else ""
            for first, last, quote, key in values:
                if text.startswith("{", last):
                    self.unfinished.append(text[first:last])
                    continue
                if quote == '"':
                    layer: Layer = JsonString(self.source, first, last, in_comment=False)
                elif quote == "'":
                    layer = SingleQuoted(self.source, first, last)
                else:
                    layer = self.source
                if layer is self.source or "&amp;" in layer.text:
                    span = (first, last) if layer is self.source else (0, len(layer.text))
                    layer = HtmlText(layer, *span, ampersand="&")
                holder = Holder.SHORTCODE if is_call else Holder.FRONT_MATTER
                self._add_apart(layer, holder, label, before="" if label or not key else f"{key}: ")

    def _add_apart(self, layer: Layer, holder: Holder, words: str, before: str = "") -> None:
        """An address that is in no sentence."""
        self._say(f"\n{before}")
        if spot := self._whole(layer, holder):
            self._say(" ".join(words.split()))
            spot.words_end = self._length

    def _is_whole(self, spot: AddressSpot) -> bool:
        """Only a whole web address can be checked."""
        if spot.url.startswith(_HOME):
            self.paths.append(spot.url)
        elif _HAS_A_VARIABLE.search(spot.url) or spot.layer.text.startswith("{", spot.end):
            self.unfinished.append(spot.url)
        else:
            return True
        return False


def _blanked(text: str, spans: list[Span]) -> str:
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position:start], " " * (end - start)]
        position = end
    return "".join(pieces) + text[position:]
