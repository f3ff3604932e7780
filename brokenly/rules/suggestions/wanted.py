"""Which product a link was for, from whatever is known of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from brokenly.rules.amazon.urls import amazon_product
from brokenly.rules.barcodes import barcode
from brokenly.rules.html.phrases import plain
from brokenly.rules.suggestions.vocabulary import CALLS_TO_ACTION
from brokenly.rules.urls.page_kinds import is_product_folder, shop_of
from brokenly.rules.urls.parameters import decoded
from brokenly.rules.urls.urls import path_of

_ADDRESS = re.compile(r"(?:https?://|www\.)\S+")
_PRICE = re.compile(r"[$£€]\s?\d[\d.,]*|\d[\d.,]*\s?[€%]")
_PLACE_IN_LIST = re.compile(r"^\s*(?:#\d{1,2}[.):]?|\d{1,2}[.):])\s+")
_AWARD = re.compile(r"^(?:the )?(?:best|top|our|my|runner)\b[^:]{0,50}:\s*(?=\S)", re.IGNORECASE)
_LEAD_IN = re.compile(
    r"^(?:(?:buy|get|shop|order|see|view|grab|try|find|check(?: out)?|click here (?:to|for)|the|this|these"
    r"|my|our|(?:latest |current )?prices? (?:of|on|for))\s+)+",
    re.IGNORECASE,
)
_TAIL = re.compile(r"(?:\s+(?:here|now|today|review))+\W*$", re.IGNORECASE)
_ENDING = re.compile(r"\.(?:html?|php|aspx?|jsp|p)$")


@dataclass(frozen=True, slots=True)
class Wanted:
    name: str
    gtin: str = ""  # as `barcode` spells it
    mpn: str = ""
    is_guess: bool = False  # the name may be another product's, so no match by it is sure


@dataclass(frozen=True, slots=True, kw_only=True)
class Clues:
    product: str = ""  # these four are from its last good page
    brand: str = ""
    mpn: str = ""
    gtin: str = ""
    anchor_texts: Sequence[str] = ()
    headings: Sequence[str] = ()
    page: str = ""  # at the shop
    link: str = ""  # as published, since a cloak's slug may name it


def wanted_by(clues: Clues) -> Wanted:
    """Its name is empty if nothing tells."""
    gtin, shop = barcode(clues.gtin), shop_of(clues.page).partition(".")[0]
    if _substance(clues.product, shop):
        return Wanted(with_brand(clues.product, clues.brand), gtin, clues.mpn)
    anchor, heading, slug = (
        max((_tidy(text, shop) for text in texts), key=lambda name: _substance(name, shop), default="")
        for texts in (clues.anchor_texts, clues.headings, [*_slugs(clues.page or clues.link)])
    )
    if not _substance(anchor, shop):
        anchor = ""
    said = set(plain(anchor).split()) - CALLS_TO_ACTION
    if len(said) > 2:
        return Wanted(anchor, gtin)
    # A heading may be about anything. It is believed where the link's own words bear it out.
    in_slug, in_heading = set(plain(slug).split()), set(plain(heading).split())
    if len(in_heading & in_slug - CALLS_TO_ACTION) > 1 and said <= in_heading:
        return Wanted(heading if len(in_heading) >= len(in_slug) else slug, gtin)
    if _substance(slug, shop) > max(1, len(said)) and (said & in_slug or len(said) < 2):
        return Wanted(slug, gtin)
    if _substance(heading, shop) > len(said) and said <= in_heading:
        return Wanted(heading, gtin, is_guess=True)
    return Wanted(anchor or (slug if _substance(slug, shop) else ""), gtin)


def with_brand(title: str, brand: str) -> str:
    if not brand or not set(plain(brand).split()).isdisjoint(plain(title).split()):
        return title
    return f"{brand} {title}"


def part_number(written: str) -> str:
    return plain(written).replace(" ", "")


def name_in_address(url: str) -> str:
    return max(_slugs(url), key=len, default="")


def _slugs(url: str) -> Iterator[str]:
    product = amazon_product(url)
    segments = [segment for segment in decoded(path_of(url)).split("/") if segment and "=" not in segment]
    for segment in reversed(segments):
        if is_product_folder(segment) and not product:
            return
        words = re.split(r"[-_+\s]+", _ENDING.sub("", segment))
        # A long number beside the words is the shop's own.
        words = [word for word in words if not re.fullmatch(r"[a-z]?\d{5,}", word, re.IGNORECASE)]
        if len(words) > 1 and any(map(str.isalpha, words)):
            yield " ".join(words)
            return


def _tidy(text: str, shop: str) -> str:
    text = _AWARD.sub("", _PLACE_IN_LIST.sub("", _PRICE.sub("", _ADDRESS.sub("", text)))).strip()
    text = re.sub(rf"(?i)\s(?:on|at|from)\s(?:amazon|{re.escape(shop or 'amazon')})\b.*", "", text)
    return _TAIL.sub("", _LEAD_IN.sub("", text)).strip()


def _substance(text: str, shop: str) -> int:
    """How many of its words could be a product's."""
    words = [word for word in plain(text).split() if word not in CALLS_TO_ACTION]
    return 0 if "".join(words) == plain(shop).replace(" ", "") else len(words)
