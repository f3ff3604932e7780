"""Whether words about stock are about the page's product, or only about one way to buy it."""

import re
from itertools import islice

from brokenly.rules.html.phrases import any_of, plain
from brokenly.rules.html.tree import Element, visible_text
from brokenly.rules.landing.content import PRICE, OwnContent, is_small
from brokenly.rules.landing.controls import is_control, is_disabled, is_named_for_the_cart, meanings_of
from brokenly.rules.landing.stock_words import Says, meaning_of
from brokenly.rules.word_sets import word_set

_LONGEST_LABEL, _LONGEST_OFFER = 40, 200  # characters
_LARGEST_ROW = 30  # elements
_MOST_LISTS = 5
_BEFORE_REMARK = re.compile(r"^.*(?: [-–—|] |[(\[:])")
_OF_ONE_OPTION = re.compile(
    r"swatch|(?<![a-z-])sizes?\b|(?:size|variant|option|colou?r)s?[-_]*(?:list|select|pick|item|value|label|btn|button)"
    r"|pick-?up|store-(?:avail|stock|inventory)|in-?store|legend|badge-sold-out",
    re.IGNORECASE,
)
_WAY_TO_BUY = re.compile(
    any_of(
        "pickup, pick up, store pickup, in store, in-store pickup, click & collect, click and collect,"
        "collection in store, Filiale, in der Filiale, Abholung, im Markt, en magasin, retrait en magasin,"
        "en tienda, recogida en tienda, in negozio, in de winkel, afhalen, i butik, one-time purchase,"
        "same-day delivery, next-day delivery, home try-on"
    )
)
_CHOICE = re.compile(
    r"(?:(?:select|choose|pick) (?:an? |your )?)?"
    + any_of(
        "colour, color, size, style, finish, flavour, flavor, scent, shade, length, amount, value, Farbe,"
        "Größe, Betrag, couleur, taille, montant, talla, colore, taglia, kleur, maat, färg, storlek"
    )
)
_CLOSED_CLASS = re.compile(r"sold|stock|unavailable", re.IGNORECASE)
_FORMAT = re.compile(
    any_of(
        "hardcover, hardback, paperback, softcover, print, ebook, e-book, epub, pdf, Kindle, audiobook,"
        "audio cd, cd, vinyl, lp, dvd, blu-ray, download, digital, gebundenes Buch, gebunden, Taschenbuch,"
        "Hörbuch, relié, broché, poche, tapa dura, tapa blanda"
    )
    + r"\b"
)
_SIZE = re.compile(r"x{0,3}[sl]|m|\dxl")
_NUMBERED_SIZE = re.compile(r"(?:(?:EU|UK|US|W) ?)?\d\d?(?:[.,]5|½)?")
_YES_OR_NO = re.compile(any_of("no, yes, nein, ja, non, oui, nee, sí"))
_CONDITIONS = word_set("""v-if v-else v-else-if v-show v-cloak x-show x-cloak ng-if ng-show ng-hide ng-cloak
    data-ng-if data-ng-show data-bind data-wf-bindings""")


def is_said_of_the_product(own: OwnContent, element: Element) -> bool:
    """Not of one size, a branch or a neighbour, and not in a template that awaits its script."""
    for steps, outer in enumerate(islice((element, *element.iterancestors()), 8)):
        if own.holds_heading(outer):
            break
        if outer.tag in ("label", "fieldset", "th", "dt") or not _CONDITIONS.isdisjoint(outer.keys()):
            return False
        if steps < 4 and _OF_ONE_OPTION.search(f"{outer.get('class', '')} {outer.get('id', '')}"):
            return False
        if outer.tag == "a" and own.leads_elsewhere(outer):
            return False
    return not (own.is_in_card(element) or _is_labelled_an_option(element) or _is_one_offer(own, element))


def has_no_choice_left(button: Element) -> bool:
    """Whether its form has a list of sizes or colours in which each is marked as sold out."""
    forms = islice(button.iterancestors("form"), 1)
    lists = islice((choices for form in forms for choices in form.iter("select")), _MOST_LISTS)
    return any(map(_is_all_sold_out, lists))


def _is_all_sold_out(choices: Element) -> bool:
    labels = ((option.text or "").strip() for option in choices.iter("option") if option.get("value") != "")
    said = [meaning_of(_BEFORE_REMARK.sub("", label[:_LONGEST_OFFER])) for label in labels]
    # A list of one is more likely an extra, such as a gift box.
    return said.count(Says.SOLD_OUT) > 1 and set(said) <= {Says.CHOOSE, Says.SOLD_OUT}


def _is_labelled_an_option(element: Element) -> bool:
    """By the words just before it, where no class tells."""
    parent, previous = element.getparent(), element.getprevious()
    if element.tag == "td" and previous is None and (answer := element.getnext()) is not None:
        return _YES_OR_NO.fullmatch(plain(_text_of(answer, _LONGEST_LABEL))) is not None
    if element.tag == "button":
        return _SIZE.fullmatch(plain(element.text or "")) is not None
    if previous is not None and isinstance(previous.tag, str):
        label = (previous.tail or "").strip() or _text_of(previous, _LONGEST_LABEL)
        return _WAY_TO_BUY.fullmatch(plain(label)) is not None
    label = plain(parent.text or "") if parent is not None else ""
    return bool(_SIZE.fullmatch(label) or _WAY_TO_BUY.fullmatch(label))


def _is_one_offer(own: OwnContent, element: Element) -> bool:
    """As a size, ticket, room or edition in a list, of which another is still on sale."""
    for row in islice((element, *element.iterancestors()), 3):
        if own.holds_heading(row):
            break
        beside = (
            *islice(row.itersiblings(row.tag), 5),
            *islice(row.itersiblings(row.tag, preceding=True), 5),
        )
        if _opens_with_a_size(row) and any(map(_is_only_a_size, beside)):
            return True
        choice = _names_what_is_out(row) and _choice_in(row)
        if choice and any(_is_open(one) and _choice_in(one) == choice for one in beside):
            return True
        alike = [other for other in beside if other.get("class") == row.get("class")]
        if alike and _names_a_format(row) and any(_names_a_format(one) and _is_left(one) for one in alike):
            return True
        if alike and _is_priced(row) and any(_is_priced(one) and _can_be_taken(one) for one in alike):
            return True
    return False


def _text_of(part: Element, limit: int) -> str:
    return visible_text(part, limit=limit) if is_small(part, _LARGEST_ROW) else ""


def _texts_in(row: Element) -> list[str]:
    return list(filter(None, map(str.strip, map(str, row.itertext())))) if is_small(row, _LARGEST_ROW) else []


def _names_what_is_out(row: Element) -> bool:
    """As "Moss" and "Sold out". The cart's button may bear a price in the same way."""
    if row.tag == "button" and (is_named_for_the_cart(row) or _is_priced(row)):
        return False
    return list(map(meaning_of, _texts_in(row))) == [None, Says.SOLD_OUT]


def _is_open(row: Element) -> bool:
    """A choice that is only named: any remark or mark may say that it has run out too."""
    texts = _texts_in(row)
    if len(texts) != 1 or len(texts[0]) > _LONGEST_LABEL:
        return False
    name = texts[0].rpartition(":")[2]
    if meaning_of(name) or _BEFORE_REMARK.match(name) or _CHOICE.match(plain(name)):  # as "Size guide"
        return False
    return not any(is_disabled(part) or _CLOSED_CLASS.search(part.get("class", "")) for part in row.iter("*"))


def _choice_in(row: Element) -> str | None:
    """What it is one answer to, by its role, its radio button, its own label or that of its list."""
    if row.get("role") in ("radio", "option"):
        return row.get("role")
    if radios := [field.get("name") for field in row.iter("input") if field.get("type") == "radio"]:
        return radios[0]
    text = _text_of(row, _LONGEST_LABEL)
    label = plain((text if ":" in text else _label_of_its_list(row)).partition(":")[0])
    return label if _CHOICE.fullmatch(label) else None


def _label_of_its_list(row: Element) -> str:
    if row.tag not in ("li", "button") or (group := row.getparent()) is None:
        return ""
    before = next(group.itersiblings("*", preceding=True), None)
    return "" if before is None else _text_of(before, _LONGEST_LABEL)


def _is_only_a_size(row: Element) -> bool:
    return _NUMBERED_SIZE.fullmatch(_text_of(row, _LONGEST_LABEL)) is not None


def _opens_with_a_size(row: Element) -> bool:
    first = next(filter(None, (str(text).strip() for text in islice(row.itertext(), 5))), "")
    return _NUMBERED_SIZE.fullmatch(first) is not None


def _names_a_format(row: Element) -> bool:
    return _FORMAT.match(plain(_text_of(row, _LONGEST_LABEL))) is not None


def _is_left(row: Element) -> bool:
    return _is_priced(row) and Says.SOLD_OUT not in map(meaning_of, _texts_in(row))


def _is_priced(row: Element) -> bool:
    text = _text_of(row, _LONGEST_OFFER)
    return len(text) < _LONGEST_OFFER and PRICE.search(text) is not None


def _can_be_taken(row: Element) -> bool:
    controls = (one for one in islice(row.iter("button", "a"), 5) if is_control(one) and not is_disabled(one))
    return any(meanings_of(one).isdisjoint((Says.SOLD_OUT, Says.NOTIFY_ME)) for one in controls)
