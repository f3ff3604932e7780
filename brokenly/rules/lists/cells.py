"""The links in one cell or line of a list, and the words beside them."""

import re
from typing import NamedTuple

from brokenly.rules.edits.prose import label_of, split_at_addresses
from brokenly.rules.tables.hyperlinks import HYPERLINK
from brokenly.rules.urls import urls
from brokenly.rules.urls.mistyped import corrected

_PADDING = " \t\xa0\u200b\u200e\u200f\u2060\ufeff"
_ONE_ADDRESS = re.compile(r"https?://(?:(?![,;|]https?://)[!#-;=?-~\w])+", re.IGNORECASE)
_NO_SCHEME = re.compile(r"(?<![^\s(\[<])(?:[a-z0-9-]{1,63}\.){1,9}[a-z]{2,24}/[^\s)\]>\"]*", re.IGNORECASE)


class Held(NamedTuple):
    links: list[str]
    words: list[str]  # before, between and after them
    is_whole: bool = False  # it is one link, and nothing else


def held_by(cell: str, in_table: bool) -> Held:
    """In running text a full stop ends the sentence. A table's cell is an address to its last mark."""
    text = cell.strip(_PADDING)
    if formula := HYPERLINK.fullmatch(text.removeprefix("=")):
        shown = "" if urls.is_web(formula["shown"] or "") else formula["shown"] or ""
        return Held(held_by(formula["url"], in_table=True).links, [shown, ""], is_whole=True)
    if "." not in text and "//" not in text:
        return Held([], [text])
    if _ONE_ADDRESS.fullmatch(text) and (in_table or text[-1].isalnum() or text[-1] in "}]"):
        return Held([text], ["", ""], is_whole=True)
    words, links = split_at_addresses(_NO_SCHEME.sub(_with_scheme, text))
    if links:
        return Held(links, words, len(links) == 1 and not any(map(label_of, words)))
    if re.match(r"\w+[:;/]+\S+$", text) and (meant := corrected(text) or urls.requestable(text)):
        return Held([text if corrected(text) else meant], ["", ""], is_whole=True)  # its scheme is mistyped
    return Held([], words)


def homepage_in(cell: str) -> str | None:
    """A bare domain, which is as often a shop's name as a link."""
    text = cell.strip(_PADDING)
    is_domain = re.fullmatch(r"[\w-]+(?:\.[\w-]+)+(?:\?\S+)?", text)
    return f"https://{text}" if is_domain and urls.is_public_name(text.partition("?")[0].lower()) else None


def _with_scheme(found: re.Match[str]) -> str:
    return corrected(found[0]) or found[0]
