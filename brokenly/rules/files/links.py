"""A file's links as a scan stores them, each with its line."""

from collections.abc import Callable
from dataclasses import dataclass

from brokenly.model.links import Anchor
from brokenly.rules.affiliate.cloaks import could_be_page
from brokenly.rules.edits.finding import PICTURE, AddressSpot, Holder
from brokenly.rules.edits.values import Syntax
from brokenly.rules.files.reading import FileReading
from brokenly.rules.files.templates import title_of
from brokenly.rules.html.anchors import MAX_TEXT_LENGTH
from brokenly.rules.urls.urls import MAX_URL_LENGTH, as_written

_A_CLOAK = "a redirect on your own site (such as /go/kettle)"
_A_VARIABLE = "a template's variable"
_A_PRODUCT_CODE = "a shortcode that is given only a product's code"


@dataclass(frozen=True, slots=True)
class FileLinks:
    title: str
    anchors: list[Anchor]  # by line
    hidden_by: tuple[str, ...]  # what makes links whose address only the published site shows


def links_of(
    text: str, syntax: Syntax, wants: Callable[[str], bool], earns: Callable[[str], bool]
) -> FileLinks:
    """An address that is only data for a script counts if it plainly `earns`, and no link has it."""
    reading = FileReading(text, syntax)
    unshown = {Holder.CAPTION, Holder.PROSE} if syntax is Syntax.TEMPLATE else {Holder.CAPTION}
    spots = [spot for spot in reading.spots if spot.holder not in unshown and len(spot.url) <= MAX_URL_LENGTH]
    linked = {spot.url for spot in spots if spot.holder is not Holder.DATA}
    anchors = [
        _anchor(spot, reading)
        for spot in spots
        if spot.holder is not Holder.DATA or (spot.url not in linked and earns(spot.url))
    ]
    anchors += [
        Anchor(url, line=reading.lines.at(position), takes_rel=False) for url, position in reading.widgets
    ]
    hiders = {
        _A_CLOAK: not all(map(could_be_page, reading.paths)),
        _A_VARIABLE: any(map(wants, reading.unfinished)),
        _A_PRODUCT_CODE: reading.has_product_codes,
    }
    return FileLinks(
        title=title_of(reading.source.text)[:MAX_TEXT_LENGTH],
        anchors=sorted(dict.fromkeys(anchors), key=lambda anchor: anchor.line or 0),
        hidden_by=tuple(hider for hider, is_there in hiders.items() if is_there),
    )


def _anchor(spot: AddressSpot, reading: FileReading) -> Anchor:
    own = reading.words[spot.words_start : min(spot.words_end, spot.words_start + 10 * MAX_TEXT_LENGTH)]
    is_wordless = spot.brackets == () or own.strip() in (spot.url, PICTURE)
    return Anchor(
        url=as_written(spot.url),
        text="" if is_wordless else " ".join(own.split())[:MAX_TEXT_LENGTH],
        rel=" ".join(spot.tag.value("rel").lower().replace(",", " ").split()) if spot.tag else "",
        line=reading.line_of(spot),
        takes_rel=spot.tag is not None and spot.brackets is None,
    )
