"""The cart button of a page's own product, and the words and marks beside it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from brokenly.rules.html.tree import Element
from brokenly.rules.landing import platforms
from brokenly.rules.landing.content import HEADINGS, PRICE, Line, OwnContent
from brokenly.rules.landing.controls import (
    is_control,
    is_disabled,
    is_named_for_the_cart,
    may_submit,
    meanings_of,
)
from brokenly.rules.landing.options import has_no_choice_left, is_said_of_the_product
from brokenly.rules.landing.stock_words import Says, meaning_of

# In characters of visible text.
_BEFORE_HEADING = 600
_BUTTON_REACH = 5_000
WORDS_REACH = 900
_AFTER_BUTTON = 250
_LONGEST_SIZE = 12

_SOLD_OUT_CLASS = re.compile(r"(?:^| )(?:out[-_]?of[-_]?stock|sold[-_]?out)(?: |$)", re.IGNORECASE)
_BUYING = (Says.ADD_TO_CART, Says.BUY, Says.ORDER_AHEAD)


@dataclass(slots=True)
class BuyBox:
    working_button: bool = False
    disabled_button: bool = False  # it may only await a size, or a script
    sold_out_button: bool = False
    says_in_stock: bool = False
    says_sold_out: bool = False
    says_not_now: bool = False
    named_sold_out: bool = False  # words that we cannot read, in an element whose class says so
    marked_buyable: bool = False  # by its platform
    marked_sold_out: bool = False
    takes_orders_ahead: bool = False
    asks_for_choice: bool = False
    offers_another_way: bool = False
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

    @property
    def may_be_had(self) -> bool:
        """By a button that is no cart's. It may be for something else, so the cart's own refusal stands."""
        cart_refuses = self.marked_sold_out or (self.sold_out_button and self.has_cart)
        return self.offers_another_way and not cart_refuses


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
            _note_marks(box, own, element)
        if line.opens and is_control(element):
            if _note_control(box, own, element, at) and at >= 0:
                end = min(end, at + _AFTER_BUTTON)
            inside_button.update(element.iter())
        elif line.text and (at <= WORDS_REACH or box.has_button):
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


def _note_marks(box: BuyBox, own: OwnContent, element: Element) -> None:
    names = platforms.names_of(element)
    box.on_product_template = box.on_product_template or platforms.PRODUCT_PAGE.fit(names)
    if platforms.BUYABLE.fit(names) and not own.is_in_card(element):
        box.marked_buyable = True
    elif not box.marked_sold_out and platforms.SOLD_OUT.fit(names) and is_said_of_the_product(own, element):
        box.marked_sold_out = True


def _note_control(box: BuyBox, own: OwnContent, control: Element, at: int) -> bool:
    """Whether it is the product's cart button."""
    labels, named = meanings_of(control), is_named_for_the_cart(control)
    if not (named or labels - {None}) or own.is_in_card(control):
        return False
    box.asks_for_choice |= Says.CHOOSE in labels
    box.says_not_now |= Says.NOT_NOW in labels
    box.offers_another_way |= Says.ANOTHER_WAY in labels and not is_disabled(control)
    box.offers_to_notify |= Says.NOTIFY_ME in labels and is_said_of_the_product(own, control)
    buys = not labels.isdisjoint(_BUYING)
    refuses = Says.SOLD_OUT in labels or (named and Says.NOTIFY_ME in labels)
    if refuses and not buys:
        if not is_said_of_the_product(own, control) or (at > WORDS_REACH and not named):
            return False
        box.sold_out_button = True
    elif not (buys or (named and may_submit(control))):
        return False
    elif is_disabled(control) or labels & {Says.UNAVAILABLE, Says.NOT_NOW}:
        box.disabled_button = True
    else:
        box.working_button = True
        box.says_sold_out = box.says_sold_out or has_no_choice_left(control)
    box.has_cart |= named or Says.ADD_TO_CART in labels
    box.takes_orders_ahead |= Says.ORDER_AHEAD in labels
    return True


def _note_words(box: BuyBox, own: OwnContent, line: Line, at: int) -> None:
    says, element = meaning_of(line.text), line.element
    if says is None and box.on_product_template and _SOLD_OUT_CLASS.search(element.get("class", "")):
        box.named_sold_out |= len(line.text) > _LONGEST_SIZE and is_said_of_the_product(own, element)
    if says is None or own.is_in_card(element):
        return
    if says is Says.ADD_TO_CART and not box.has_button:  # a plain link or box that a script makes a button of
        box.has_cart = True
        is_off = any(map(is_disabled, (element, *islice(element.iterancestors(), 1))))
        box.disabled_button, box.working_button = is_off, not is_off
    box.takes_orders_ahead |= says is Says.ORDER_AHEAD and at >= 0
    box.asks_for_choice |= says is Says.CHOOSE
    box.says_not_now |= says is Says.NOT_NOW
    box.offers_another_way |= says is Says.ANOTHER_WAY and at >= 0
    if says in (Says.IN_STOCK, Says.SOLD_OUT, Says.LISTING_ENDED) and is_said_of_the_product(own, element):
        box.says_in_stock |= says is Says.IN_STOCK
        box.says_sold_out |= says is not Says.IN_STOCK
        box.marked_sold_out |= says is Says.LISTING_ENDED
