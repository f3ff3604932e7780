"""Where Markdown has its links and its code, by a CommonMark parser."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from html import escape
from typing import Any

import pyromark

from brokenly.rules.edits.spelling import Splice

Span = tuple[int, int]

_PARSER = pyromark.Markdown(
    options=pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_STRIKETHROUGH
)
_MARKS = {"Emphasis": 1, "Strong": 2, "Strikethrough": 2}
_GAP = r"[ \t]*+(?:\r?\n[ \t>]*+)?"
_DESTINATION = r"(?:<(?P<bracketed>(?:[^<>\\\n]|\\.)*+)>|(?P<plain>\S++))"
_TITLE = r"""(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|\([^()\n]*+\))"""
_AFTER_WORDS = re.compile(rf"\]\({_GAP}")
_DESTINATION_ONLY = re.compile(_DESTINATION)
_DEFINITION = re.compile(
    rf"\[(?P<label>(?!\^)(?:[^\[\]\\]|\\.)++)\]:{_GAP}{_DESTINATION}(?:{_GAP}{_TITLE}(?=[ \t]*+(?![^\r\n])))?"
)
_LINE_END = re.compile(r"[ \t]*+(?:\r\n?|\n)?")
_ATTRIBUTES = re.compile(r"\{(?![{%])[^{}\n]{0,300}=[^{}\n]{1,300}\}|\{:[^{}\n]{1,300}\}")
_REL = re.compile(r"""\brel=(?:"([^"]*)"|'([^']*)'|([\w-]+))""")
_IN_AN_ADDRESS = re.compile(r"://[^\s()<>]*+\Z")
_CONTAINER = re.compile(r"<(/?)(?:div|table|section|aside|figure|center|details|[uo]l)\b", re.IGNORECASE)
_LINE_BREAK = re.compile(r"[ \t\r]*+\n?[ \t>]*+")
_MDX_LINE = re.compile(
    r"^(?:(?P<indent>[ \t]++)(?=```|~~~|\[[^\]\n]++\]:)|[ \t]*+<|[ \t]{4,}+|[ \t]*\t)", re.M
)
_MAY_MATTER = re.compile(rb"[<>{}/\]](?:(?<=[<>{}])|(?<=/)/|(?<=\])(?!\([/#]))")
_PATH = re.compile(rb"\]\((/[^\s)]*+)")
_A_LINKS_WORDS = 80  # bytes: a paragraph this short may be what an HTML link is wrapped around
_LONGEST_LOOK_BACK = 300
_LONGEST_INDENT = 80


@dataclass(slots=True)
class MarkdownLink:
    start: int
    words_end: int  # where the bracket closes
    end: int
    destination: Span | None = None
    label: str | None = None  # of its definition
    definition: Span | None = None
    rel: str | None = None


@dataclass(slots=True)
class Structure:
    links: list[MarkdownLink] = field(default_factory=list)
    unused: list[MarkdownLink] = field(default_factory=list)  # definitions, perhaps for another file
    linkless: list[Span] = field(default_factory=list)  # code, and paragraphs that were passed over
    paths: list[str] = field(default_factory=list)  # what those paragraphs link to within the site
    as_html: list[Splice] = field(default_factory=list)  # for all its markup but the links


def structure_of(text: str, start: int, is_mdx: bool) -> Structure:
    """Of the text from `start` on."""
    return _Walk(text, start, is_mdx).structure


def link_at(text: str, start: int, words_end: int, end: int) -> MarkdownLink:
    """With the attributes that kramdown and others let follow it."""
    link = MarkdownLink(start, words_end, end)
    if attributes := _ATTRIBUTES.match(text, end):
        link.end = attributes.end()
        if rel := _REL.search(attributes[0]):
            link.rel = rel[rel.lastindex or 0]
    return link


class _Walk:
    def __init__(self, text: str, start: int, is_mdx: bool) -> None:
        self._text, self._is_mdx = text, is_mdx
        parsed = text[start:]
        if is_mdx:
            parsed = _MDX_LINE.sub(_as_paragraph, parsed)
        self._bytes = parsed.encode(errors="replace")
        self._byte, self._character = 0, start
        self._open_containers = 0
        self._leaves: list[tuple[int, int]] = []  # in bytes
        self._pictured: set[str] = set()  # the labels that pictures use
        self.structure = Structure()
        self._walk(_PARSER.events_with_range(self._bytes.decode()))
        if b"]:" in self._bytes:
            self._define(start)

    def _at(self, byte: int) -> int:
        """The parser counts bytes. Each position asked for is near the last."""
        if byte >= self._byte:
            self._character += len(self._bytes[self._byte : byte].decode())
        else:
            self._character -= len(self._bytes[byte : self._byte].decode())
        self._byte = byte
        return self._character

    def _walk(self, events: Any) -> None:
        passed_over = 0
        reached = 0  # by what has been seen inside the link or picture that is open
        opened = []
        for event, span in events:
            if (start := span["start"]) < passed_over:
                continue
            end = span["end"]
            kind, value = (event, None) if isinstance(event, str) else next(iter(event.items()))
            if kind == "Start":
                reached = start + 1
                if value == "Paragraph" and self._passes_over(start, end):
                    passed_over = end
                elif isinstance(value, str) and value in _MARKS:
                    self._emphasis(start, end, _MARKS[value])
                elif isinstance(value, dict) and "CodeBlock" in value:
                    self._code_block(start, end, value["CodeBlock"] == "Indented")
                elif isinstance(value, dict) and ("Link" in value or "Image" in value):
                    opened.append(value)
                continue
            if kind == "End":
                if value in ("Link", "Image"):
                    self._link(opened.pop(), start, reached, end)
                elif value == "TableCell" and self._bytes[end : end + 1] == b"|":
                    self.structure.as_html.append(Splice(self._at(end), self._at(end + 1), "\n"))
            elif kind == "SoftBreak":
                if opened and (gap := _LINE_BREAK.match(self._text, self._at(start))):
                    self.structure.as_html.append(Splice(*gap.span(), " "))
            else:
                self._leaves.append((start, end))
                self._leaf(kind, value, start, end)
            reached = end

    def _passes_over(self, start: int, end: int) -> bool:
        """Most paragraphs link to nothing outside the site, and need no closer look."""
        paragraph = self._bytes[start:end]
        if len(paragraph) < _A_LINKS_WORDS or _MAY_MATTER.search(paragraph):
            return False
        self.structure.paths += map(bytes.decode, _PATH.findall(paragraph))
        self._hide(start, end, "\n")
        return True

    def _hide(self, start: int, end: int, shown: str) -> None:
        span = self._at(start), self._at(end)
        self.structure.linkless.append(span)
        self.structure.as_html.append(Splice(*span, shown))

    def _leaf(self, kind: str, value: Any, start: int, end: int) -> None:
        if kind == "Code":
            self._hide(start, end, f"<code>{escape(value)}</code>")
        elif kind == "Html":
            steps = (-1 if closing else 1 for closing in _CONTAINER.findall(value))
            self._open_containers = max(0, self._open_containers + sum(steps))
        elif self._bytes[start : start + 1] == b"<" and kind == "Text":  # it opens no tag
            is_html_after_all = self._is_mdx or self._open_containers
            if not is_html_after_all:
                self.structure.as_html.append(Splice(self._at(start), self._at(start + 1), "&lt;"))

    def _emphasis(self, start: int, end: int, width: int) -> None:
        start, end = self._at(start), self._at(end)
        if not _IN_AN_ADDRESS.search(self._text, max(0, start - _LONGEST_LOOK_BACK), start):
            width -= width == 2 and self._text[start] != self._text[start + 1]  # one tilde will do
            self.structure.as_html += [Splice(start, start + width), Splice(end - width, end, "</b>")]

    def _code_block(self, start: int, end: int, is_indented: bool) -> None:
        # A pasted product box has blank lines and indents, and Jekyll shows it as the HTML that it is.
        if is_indented and self._open_containers and self._bytes[start:end].lstrip().startswith(b"<"):
            return
        self._hide(start, end, "\n")

    def _link(self, opened: dict[str, Any], start: int, reached: int, end: int) -> None:
        ((kind, details),) = opened.items()
        text, form = self._text, details["link_type"]
        start, reached, end = self._at(start), self._at(reached), self._at(end)
        if form in ("Autolink", "Email"):
            self.structure.links.append(MarkdownLink(start, end - 1, end, (start + 1, end - 1)))
            return
        words_end = text.index("]", reached)
        end = words_end + 3 if form == "Collapsed" else end
        if kind == "Image":
            picture = f'<img alt="{escape(text[start + 2 : words_end])}" src="{escape(details["dest_url"])}">'
            self.structure.as_html.append(Splice(start, end, picture))
            self._pictured.add(_folded(details["id"]))
            return
        link = link_at(text, start, words_end, end)
        if form != "Inline":
            link.label = _folded(details["id"])
        elif (opening := _AFTER_WORDS.match(text, words_end)) and details["dest_url"]:
            found = _DESTINATION_ONLY.match(text, opening.end(), end - 1)
            link.destination = _destination(found) if found else None
        self.structure.links.append(link)

    def _define(self, start: int) -> None:
        """The parser tells nothing of definitions, so they are what looks like one and is in no event."""
        leaves = [(self._at(first), self._at(last)) for first, last in self._leaves]
        defined: dict[str, MarkdownLink] = {}
        while found := _DEFINITION.search(self._text, start):
            start = found.start() + 1
            if is_within(found.end("label") + 1, leaves):  # its colon
                continue
            line_start = self._text.rfind("\n", max(0, start - _LONGEST_INDENT), start) + 1
            if start - line_start > _LONGEST_INDENT:
                continue
            lead = self._text[line_start : found.start()]
            if lead.strip(" \t>*+-.)0123456789"):
                continue
            start, label = found.end(), _folded(found["label"])
            whole_line = None if lead.strip() else _LINE_END.match(self._text, start)
            definition = MarkdownLink(found.start(), found.end("label"), start, _destination(found), label)
            definition.definition = (line_start, whole_line.end()) if whole_line else found.span()
            defined.setdefault(label, definition)
            self.structure.as_html.append(Splice(*found.span()))
        for link in self.structure.links:
            if link.label in defined:
                link.destination = defined[link.label].destination
                link.definition = None if link.label in self._pictured else defined[link.label].definition
        used = self._pictured.union(link.label or "" for link in self.structure.links)
        self.structure.unused = [definition for label, definition in defined.items() if label not in used]


def is_within(position: int, spans: list[Span]) -> bool:
    """The spans are in order, and do not overlap."""
    before = bisect_right(spans, position, key=lambda span: span[0]) - 1
    return before >= 0 and position < spans[before][1]


def _as_paragraph(found: re.Match[str]) -> str:
    """MDX has no indented code, and reads Markdown inside tags. The length must stay the same."""
    return ("\n" if found["indent"] else ".") * len(found[0])


def _destination(found: re.Match[str]) -> Span:
    return found.span("plain" if found["bracketed"] is None else "bracketed")


def _folded(label: str) -> str:
    return " ".join(word for word in label.casefold().split() if word != ">")
