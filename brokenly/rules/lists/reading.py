"""From a list's bytes to its links, each with its row and a label."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, field

from brokenly.model.errors import InvalidInput
from brokenly.model.links import Anchor
from brokenly.rules.edits.finding import Holder, TextReading
from brokenly.rules.edits.prose import LONGEST_LABEL, label_of
from brokenly.rules.edits.spelling import Splice
from brokenly.rules.edits.values import Syntax
from brokenly.rules.lists.cells import held_by, homepage_in
from brokenly.rules.lists.layout import LinkedRow, doubt_about, link_columns, separator_of
from brokenly.rules.tables.rows import cell_at, rows_in
from brokenly.rules.tables.sheets import Sheet, sheets_in
from brokenly.rules.urls import urls

MAX_LIST_BYTES = 20 * 2**20
MAX_LINKS = 50_000
NO_LINKS = "It holds no link. Give addresses such as https://shop.com/tent, one a line or in a column."
_LINE_END = re.compile(r"\r\n?|\n")
_MARKUP = re.compile(r"<a\s[^<>]{0,500}?href\s*=", re.IGNORECASE)
_ENDS_IN_A_LABEL = re.compile(r"([,;])[A-Z][a-z]+$")


@dataclass(slots=True)
class ListedLinks:
    anchors: list[Anchor] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # rows that have something else where a link belongs
    is_emptied: bool = False  # it has its headings, and no row

    def add(self, url: str, label: str, line: int) -> None:
        if len(url) > urls.MAX_URL_LENGTH:
            raise InvalidInput(f"Line {line} has an address of over {urls.MAX_URL_LENGTH:,} letters.", "file")
        if len(self.anchors) >= MAX_LINKS:
            raise InvalidInput(f"It has more than {MAX_LINKS:,} links. Split it into several lists.", "file")
        self.anchors.append(Anchor(url, label[:LONGEST_LABEL], line=line, takes_rel=False))


def read_list(data: bytes) -> ListedLinks:
    if data.startswith((b"%PDF", b"{\\rtf")):
        raise InvalidInput("This is a PDF or RTF document. Save it as plain text, CSV or xlsx.", "file")
    found = ListedLinks()
    sheets = sheets_in(data, MAX_LIST_BYTES, with_links=True)
    for sheet in sheets:
        separator = sheet.separator or separator_of(sheet.text)
        if separator and not sheet.text.lstrip().startswith("<"):
            _read_table(found, sheet.text, separator, sheet.name if len(sheets) > 1 else "")
        elif _MARKUP.search(sheet.text):
            _read_markup(found, sheet.text)
        else:
            _read_text(found, sheet.text)
    found.is_emptied = any(sheet.text.strip() for sheet in sheets) and all(map(_has_no_rows, sheets))
    found.anchors = list(dict.fromkeys(found.anchors))
    return found


def _has_no_rows(sheet: Sheet) -> bool:
    text = sheet.text.strip()
    headings = [cell.strip('" ') for cell in re.split(r"[,;\t]", text[:10_000])]
    return not text or (not _LINE_END.search(text) and bool(link_columns(headings)))


def _read_table(found: ListedLinks, text: str, separator: str, sheet: str) -> None:
    headings: list[str] = []
    columns: list[int] = []
    linked: list[LinkedRow] = []
    for line, cells in rows_in(text, separator):
        held = [held_by(cell, in_table=True) for cell in cells]
        links = [url for one in held for url in one.links]
        words = [
            " ".join(filter(None, map(label_of, one.words))) if one.links else one.words[0] for one in held
        ]
        if not links and (named := link_columns(cells)) and (not linked or cells == headings):
            headings, columns = cells, named
            continue
        if not links:
            for index in columns or range(len(cells) == 1):
                if homepage := homepage_in(cell_at(cells, index)):
                    links, words[index] = [*links, homepage], ""
        if not links:
            headings = headings if linked or columns else cells or headings
            if odd := next(filter(label_of, (cell_at(cells, index) for index in columns)), None):
                found.unread.append(f"row {line}{sheet and f' of {sheet}'}: “{odd[:60]}”")
            continue
        linked.append(LinkedRow(line, cells, ends_in_link=bool(held[-1].links)))
        label = " · ".join(" ".join(one.split()) for one in (sheet, *words) if one)
        for url in links:
            found.add(url, label, line)
    if doubt := doubt_about(linked, headings, separator):
        raise InvalidInput(doubt, "file")


def _read_text(found: ListedLinks, text: str) -> None:
    for line, written in _lines(text):
        links, words, _ = held_by(written, in_table=False)
        if not links and (homepage := homepage_in(written)):
            links, words = [homepage], ["", ""]
        if links and written.startswith(links[0]) and (mark := _ENDS_IN_A_LABEL.search(links[0])):
            raise InvalidInput(
                f"In line {line}, “{mark[0]}” may be a label or part of the address. Put a space before a "
                "label, or quotation marks round the whole address.",
                "file",
            )
        for index, url in enumerate(links):
            found.add(url, label_of(words[index]) or label_of(words[index + 1]), line)


def _read_markup(found: ListedLinks, text: str) -> None:
    """A newsletter that was saved as HTML."""
    reading = TextReading(text, "https://", Syntax.HTML)
    ends = [end.start() for end in _LINE_END.finditer(text)]
    for spot in reading.spots:
        if spot.holder in (Holder.ANCHOR, Holder.PROSE) and urls.host_of(spot.url):
            words = reading.words[spot.words_start : spot.words_end] if spot.holder is Holder.ANCHOR else ""
            start = spot.layer.outward(Splice(spot.start, spot.end)).start
            found.add(spot.url, label_of(words), bisect(ends, start) + 1)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    return enumerate(map(str.strip, _LINE_END.split(text)), 1)
