"""The cart button of a page's own product, and the words and marks beside it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from brokenly.rules.html.tree import Element
from brokenly.rules.landing import platforms
from brokenly.rules.landing.content import HEADINGS, PRICE, Line, OwnContent, lines_in
from brokenly.rules.landing.stock_words import Says, meaning_of
from brokenly.rules.word_sets import word_set

# In characters of visible text.
_BEFORE_HEADING = 600
_BUTTON_REACH = 5_000
_WORDS_REACH = 900
_AFTER_BUTTON = 250
_LONGEST_SIZE = 12

_CART_NAME = re.compile(r"add.?(?:to|2).?(?:cart|bag|basket)|btn-(?:cart|buy)\b|button-cart", re.IGNORECASE)
_BESIDE_THE_CART = re.compile(r"wish|compare|qty|quantity|plus|minus|notify|close|alert", re.IGNORECASE)
_BUTTON_CLASS = re.compile(r"btn|button|add.?(?:to|2)", re.IGNORECASE)
_SOLD_OUT_CLASS = re.compile(r"(?:^| )(?:out[-_]?of[-_]?stock|sold[-_]?out)(?: |$)", re.IGNORECASE)
_DISABLED_CLASS = re.compile(r"(?:^|[ _-])disabled?(?: |$)")
_OF_ONE_OPTION = re.compile(
    r"swatch|(?<![a-z-])sizes?\b|(?:size|variant|option|colou?r)s?[-_]*(?:list|select|pick|item|value|label|btn|button)"
    r"|pick-?up|store-(?:avail|stock|inventory)|in-?store|legend|badge-sold-out",
    re.IGNORECASE,
)
_CONDITIONS = word_set("""v-if v-else v-else-if v-show v-cloak x-show x-cloak ng-if ng-show ng-hide ng-cloak
    data-ng-if data-ng-show data-bind data-wf-bindings""")
_BUYING = (Says.ADD_TO_CART, Says.BUY, Says.ORDER_AHEAD)


@dataclass(slots=True)
class BuyBox:
    working_button: bool = False
    disabled_button: bool = False  # it may only await a size, or a script
    sold_out_button: bool = False
    says_in_stock: bool = False
    says_sold_out: bool = False
    named_sold_out: bool = False  # words that we cannot read, in an element whose class says so
    marked_buyable: bool = False  # by its platform
    marked_sold_out: bool = False
    takes_orders_ahead: bool = False
    asks_for_choice: bool = False
    offers_to_notify: bool = False
    has_price: bool = False
    has_cart: bool = False  # a cart's form or button, whatever its state
    on_product_template: bool = False

    @property
    def has_button(self) -> bool:
        return self.working_button or self.disabled_button or self.sold_out_button

    @property
    def is_firmly_out(self) -> bool:
        return self.sold_out_button or self.marked_sold_out


def read_buy_box(own: OwnContent) -> BuyBox:
    box = BuyBox()
    around = own.page.elements("body") if own.heading is None else own.heading.iterancestors()
    box.on_product_template = any(platforms.PRODUCT_PAGE.fit(platforms.names_of(outer)) for outer in around)
    end = _BUTTON_REACH
    inside_button: set[Element] = set()
    for at, line in _near_the_heading(own):
        if at > end:
            break
        element = line.element
        if element in inside_button:
            continue
        if line.opens:
            _note_marks(box, own, element, at)
        if line.opens and _is_control(element):
            if _note_control(box, own, element, at) and at >= 0:
                end = min(end, at + _AFTER_BUTTON)
            inside_button.update(element.iter())
        elif line.text and (at <= _WORDS_REACH or box.has_button):
            box.has_price = box.has_price or bool(
                PRICE.search(line.text[:80]) or "price" in element.get("class", "")
            )
            _note_words(box, own, line, at)
        if at >= 0 and element.tag in HEADINGS and meaning_of(line.text) is Says.OTHER_PRODUCTS:
            break
    return box


def _near_the_heading(own: OwnContent) -> Iterator[tuple[int, Line]]:
    """Each line with its distance from the heading, which is negative before it."""
    lines, at = own.lines(), 0
    if own.heading is not None:
        earlier = []
        for line in lines:
            if line.element is own.heading:
                break
            earlier.append((at, line))
            at += len(line.text)
        else:
            return
        yield from ((start - at - 1, line) for start, line in earlier if at - start <= _BEFORE_HEADING)
        at = 0
    for line in lines:
        yield at, line
        at += len(line.text)


def _note_marks(box: BuyBox, own: OwnContent, element: Element, at: int) -> None:
    names = platforms.names_of(element)
    box.on_product_template = box.on_product_template or platforms.PRODUCT_PAGE.fit(names)
    if platforms.BUYABLE.fit(names) and not own.is_in_card(element):
        box.marked_buyable = True
    elif platforms.SOLD_OUT.fit(names) and _is_said_of_the_product(own, element):
        box.marked_sold_out = True


def _is_control(element: Element) -> bool:
    if element.tag == "input":
        return element.get("type", "").lower() in ("submit", "button", "image")
    if element.tag == "a":
        return bool(_BUTTON_CLASS.search(f"{element.get('class', '')} {element.get('id', '')}"))
    return element.tag == "button" or (element.tag == "img" and _is_pictured_as_the_cart(element))


def _is_pictured_as_the_cart(control: Element) -> bool:
    return bool(_CART_NAME.search(control.get("src", "")[-60:]))


def _labels(control: Element) -> set[Says | None]:
    texts = [line.text for line in islice(lines_in(control), 40) if line.text]
    texts = texts or [control.get(name, "").strip() for name in ("value", "alt", "aria-label", "title")]
    return {meaning_of(text) for text in (*texts, " ".join(texts).strip())}


def _is_disabled(control: Element) -> bool:
    stated = control.get("disabled") is not None or control.get("aria-disabled") == "true"
    return stated or bool(_DISABLED_CLASS.search(control.get("class", "")))


def _is_named_for_the_cart(control: Element) -> bool:
    """This holds in any language."""
    form = next(control.iterancestors("form"), None)
    if form is not None and "/cart/add" in form.get("action", "") and control.get("name") == "add":
        return True
    names = (
        control.get(name, "")[:300] for name in ("id", "class", "name", "data-button-action", "data-hook")
    )
    return bool(_CART_NAME.search(" ".join(names))) or _is_pictured_as_the_cart(control)


def _may_submit(control: Element) -> bool:
    """Quantity steppers and wish lists often share the cart's class."""
    names = f"{control.get('class', '')} {control.get('id', '')} {control.get('name', '')}"
    if _BESIDE_THE_CART.search(names):
        return False
    return control.get("type") != "button" and (control.tag != "a" or control.get("onclick") is not None)


def _note_control(box: BuyBox, own: OwnContent, control: Element, at: int) -> bool:
    """Whether it is the product's cart button."""
    labels, named = _labels(control), _is_named_for_the_cart(control)
    if not (named or labels - {None}) or own.is_in_card(control):
        return False
    box.asks_for_choice |= Says.CHOOSE in labels
    box.offers_to_notify |= Says.NOTIFY_ME in labels and _is_said_of_the_product(own, control)
    buys = not labels.isdisjoint(_BUYING)
    refuses = Says.SOLD_OUT in labels or (named and Says.NOTIFY_ME in labels)
    if refuses and not buys:
        if not _is_said_of_the_product(own, control) or (at > _WORDS_REACH and not named):
            return False
        box.sold_out_button = True
    elif not (buys or (named and _may_submit(control))):
        return False
    elif _is_disabled(control) or Says.UNAVAILABLE in labels:
        box.disabled_button = True
    else:
        box.working_button = True
    box.has_cart |= named or Says.ADD_TO_CART in labels
    box.takes_orders_ahead |= Says.ORDER_AHEAD in labels
    return True


def _note_words(box: BuyBox, own: OwnContent, line: Line, at: int) -> None:
    says, element = meaning_of(line.text), line.element
    if says is None and box.on_product_template and _SOLD_OUT_CLASS.search(element.get("class", "")):
        box.named_sold_out |= len(line.text) > _LONGEST_SIZE and _is_said_of_the_product(own, element)
    if says is None or own.is_in_card(element):
        return
    if says is Says.ADD_TO_CART and not box.has_button:  # a plain link or box that a script makes a button of
        box.has_cart = True
        is_disabled = any(map(_is_disabled, (element, *islice(element.iterancestors(), 1))))
        box.disabled_button, box.working_button = is_disabled, not is_disabled
    box.takes_orders_ahead |= says is Says.ORDER_AHEAD and at >= 0
    box.asks_for_choice |= says is Says.CHOOSE
    if says in (Says.IN_STOCK, Says.SOLD_OUT, Says.LISTING_ENDED) and _is_said_of_the_product(own, element):
        box.says_in_stock |= says is Says.IN_STOCK
        box.says_sold_out |= says is not Says.IN_STOCK
        box.marked_sold_out |= says is Says.LISTING_ENDED


def _is_said_of_the_product(own: OwnContent, element: Element) -> bool:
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
    return not own.is_in_card(element)
