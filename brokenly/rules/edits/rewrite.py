"""From a document's text to new text, in which only the links have changed."""

from collections.abc import Iterable
from typing import NamedTuple

from brokenly.rules.edits.finding import AddressSpot, Holder, Tag, TextReading
from brokenly.rules.edits.prose import whole_in_prose
from brokenly.rules.edits.spelling import Splice, inert, link_key
from brokenly.rules.edits.values import Edited, LinkEdit, Mention, Syntax
from brokenly.rules.files.reading import FILE_SYNTAXES, FileReading
from brokenly.rules.urls.parameters import with_plain_ampersands
from brokenly.rules.urls.urls import after_origin, origin_of

_AROUND = 70  # characters on each side of a link
_MOST_WORDS = 200
_LINK_ONLY_ATTRIBUTES = ("href", "target", "rel")
_BY_HAND = "Change it in the editor."
_IN_A_BLOCK = f"The link is a setting of a block, which this change could break. {_BY_HAND}"
_OWN_WORDS = f"The link's words are its address, which would be a link still. {_BY_HAND}"
_NO_ANCHOR = {
    Holder.FRONT_MATTER: f"It is in the front matter, so only its address can be changed. {_BY_HAND}",
    Holder.DEFINITION: f"Another file may use this reference, so only its address can be changed. {_BY_HAND}",
    Holder.SHORTCODE: f"A shortcode makes this link, so only its address can be changed. {_BY_HAND}",
    Holder.SETTING: _IN_A_BLOCK,
    Holder.FIELD: f"This is a menu item or a redirect, so only its address can be changed. {_BY_HAND}",
    Holder.PROSE: "The address is written out as text, with no link around it.",
    Holder.DATA: f"A script makes this link, so only its address can be changed. {_BY_HAND}",
}


class _Outcome(NamedTuple):
    spot: AddressSpot
    edit: LinkEdit
    splices: list[Splice]
    left: str | None = None


def reading_of(text: str, base: str, syntax: Syntax) -> TextReading:
    return FileReading(text, syntax) if syntax in FILE_SYNTAXES else TextReading(text, base, syntax)


class Rewriter:
    """Makes all its edits at once, so a new address is never itself replaced."""

    def __init__(self, edits: Iterable[LinkEdit]) -> None:
        self._edits = {link_key(edit.url): edit for edit in edits}

    def rewrite(self, text: str, base: str, syntax: Syntax = Syntax.HTML) -> Edited:
        """`base` is the document's public address."""
        reading = reading_of(text, base, syntax)
        outcomes = [_outcome(spot, edit) for spot in reading.spots if (edit := self._edit_of(spot.url))]
        splices = [splice for outcome in outcomes for splice in outcome.splices]
        told = _told(outcomes, prose_links=syntax in (Syntax.MARKDOWN, Syntax.MDX))
        return Edited(_spliced(text, splices), tuple(_mention(outcome, reading) for outcome in told))

    def _edit_of(self, url: str) -> LinkEdit | None:
        edit = self._edits.get(link_key(url))
        return edit or (self._edits.get(link_key(with_plain_ampersands(url))) if ";" in url else None)


def _outcome(spot: AddressSpot, edit: LinkEdit) -> _Outcome:
    splices = [_readdressed(spot, edit.new_url)] if edit.new_url and not edit.unlink else []
    if not (edit.unlink or edit.sponsor):
        return _Outcome(spot, edit, splices)
    if spot.brackets is not None:  # Markdown has no way to say sponsored
        if not edit.unlink:
            return _Outcome(spot, edit, splices)
        return _Outcome(spot, edit, list(spot.brackets), None if spot.brackets else _OWN_WORDS)
    if spot.tag is None or _belongs_to_block(spot, spot.tag):
        return _Outcome(spot, edit, splices, None if splices else _NO_ANCHOR.get(spot.holder, _IN_A_BLOCK))
    in_tag = _unlinked(spot.tag) if edit.unlink else _sponsored(spot.tag)
    return _Outcome(spot, edit, splices + list(map(spot.tag.layer.outward, in_tag)))


def _readdressed(spot: AddressSpot, url: str) -> Splice:
    written, address = spot.layer.text[spot.start : spot.end], inert(url)
    if spot.holder in (Holder.PROSE, Holder.CAPTION):
        address = whole_in_prose(address)
    elif written[0] == "/" and written[:2] != "//" and origin_of(url) == origin_of(spot.url):
        path = after_origin(address)
        address = path if path[:1] == "/" and path[:2] != "//" else address
    return spot.layer.outward(Splice(spot.start, spot.end, address))


def _belongs_to_block(spot: AddressSpot, tag: Tag) -> bool:
    """The editor draws a block anew from its settings, and calls it invalid if the stored markup differs.

    WordPress's own blocks read a link's attributes from the markup. Links in running text have no class.
    """
    from_a_plugin = "/" in spot.block.name and not spot.block.name.startswith("core/")
    return link_key(spot.url) in spot.block.settings or (from_a_plugin and "class" in tag.attributes)


def _unlinked(tag: Tag) -> list[Splice]:
    # A button block needs its element, and other links may point at an element's name.
    stays = "wp-block-button__link" in tag.value("class") or not {"id", "name"}.isdisjoint(tag.attributes)
    if stays or tag.name != "a":
        found = (tag.attributes.get(name) for name in _LINK_ONLY_ATTRIBUTES)
        return [Splice(attribute.start, attribute.end) for attribute in found if attribute]
    return [Splice(tag.start, tag.end), *([Splice(*tag.closing)] if tag.closing else [])]


def _sponsored(tag: Tag) -> list[Splice]:
    rel, words = tag.attributes.get("rel"), tag.value("rel")
    if rel is None:
        href = tag.attributes["href"]
        # The link's own quotation marks, as it may stand inside a shortcode's.
        mark = tag.layer.text[href.value_end] if href.quoted and href.end > href.value_end else '"'
        return [Splice(href.end, href.end, f" rel={mark}sponsored{mark}")]
    if "sponsored" in words.lower().replace(",", " ").split():
        return []
    if rel.quoted:
        return [Splice(rel.value_end, rel.value_end, " sponsored" if words[-1:].strip() else "sponsored")]
    kept = "".join(letter for letter in words if letter not in "\"'")
    value = f"{kept} sponsored".lstrip()
    return [Splice(rel.start, rel.end, f' rel="{value}"')]


def _spliced(text: str, splices: list[Splice]) -> str:
    pieces, position = [], 0
    for splice in sorted(splices):
        if splice.start < position:  # Markdown links may share one definition
            continue
        pieces += [text[position : splice.start], splice.text]
        position = splice.end
    return "".join(pieces) + text[position:]


def _told(outcomes: list[_Outcome], prose_links: bool) -> list[_Outcome]:
    """One for each link that a reader meets: a block repeats its address in its settings, for one.

    With `prose_links`, an address in the text is a link too, which unlinking leaves behind.
    """
    anchored = {outcome.edit.url for outcome in outcomes if outcome.spot.holder is Holder.ANCHOR}
    shown = {(o.edit.url, o.spot.block) for o in outcomes if o.spot.holder in (Holder.ANCHOR, Holder.PROSE)}

    def is_repeat(outcome: _Outcome) -> bool:
        holder, url = outcome.spot.holder, outcome.edit.url
        if holder is Holder.SETTING:
            return (url, outcome.spot.block) in shown
        is_only_text = holder is Holder.PROSE and not (prose_links and outcome.edit.unlink)
        is_aside = holder is Holder.DATA or (is_only_text and outcome.left is not None)
        return holder is Holder.CAPTION or (is_aside and url in anchored)

    return [outcome for outcome in outcomes if not is_repeat(outcome)]


def _mention(outcome: _Outcome, reading: TextReading) -> Mention:
    words, start, end = reading.words, outcome.spot.words_start, outcome.spot.words_end
    before = words[max(start - _AROUND, 0) : start]
    after = words[end : end + _AROUND]
    if "\n" in before:
        before = before.rpartition("\n")[2]
    elif start > _AROUND:
        before = "…" + before.partition(" ")[2] if " " in before else "…" + before
    if "\n" in after:
        after = after.partition("\n")[0]
    elif end + _AROUND < len(words):
        after = (after.rpartition(" ")[0] or after) + "…"
    own = " ".join(words[start : min(end, start + _MOST_WORDS)].split())
    line = reading.line_of(outcome.spot) if isinstance(reading, FileReading) else None
    return Mention(outcome.edit.url, before.lstrip(), own, after.rstrip(), outcome.left, line)
