"""Whether a shop's page offers its own product."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import dropwhile
from typing import NamedTuple
from urllib.parse import unquote

from brokenly.model.trace import ProductIdentity, Stock
from brokenly.rules.html.page import HtmlPage
from brokenly.rules.html.phrases import plain
from brokenly.rules.landing import platforms, soft404
from brokenly.rules.landing.buy_box import WORDS_REACH, BuyBox, read_buy_box
from brokenly.rules.landing.content import OwnContent
from brokenly.rules.landing.offers import Statement, merged, statement_of, variant_named_by
from brokenly.rules.landing.own_data import OwnData, stated_in_json_ld, stated_in_markup
from brokenly.rules.landing.product_data import JSON_LD, MICRODATA, RDFA
from brokenly.rules.landing.signals import stock_from
from brokenly.rules.landing.stock_words import Says, meaning_of
from brokenly.rules.landing.substance import has_listing_template, is_grid
from brokenly.rules.urls import page_kinds
from brokenly.rules.urls.urls import path_of

SELECTORS = (JSON_LD, MICRODATA, RDFA)

_BUY_BOX_REACH = 48_000  # bytes past the first h1
_LONGEST_TOP = 600_000
_H1 = re.compile(rb"<[hH]1[\s>]")
_OBJECTIONS = (
    "h1 ::text",
    ":is(button, a[class*=btn], a[class*=button]) ::text",
    ":is(input[type=submit], input[type=button])::attr(value)",
    "button[disabled] ::text",
    ":is(h1, p, span, div, strong)::text",
    ":is([class*=stock], [class*=sold])::attr(class)",
)
_REFUSALS = frozenset({Says.SOLD_OUT, Says.NOT_NOW})
_POST_TEMPLATE = re.compile(r"\b(?:single-post|template-(?:article|blog|index|search)|cms-index-index)\b")


class ShownProduct(NamedTuple):
    name: str = ""
    stock: Stock | None = None
    identity: ProductIdentity = ProductIdentity()
    variant_in_stock: str | None = None
    is_product: bool = False
    has_data: bool = False  # that states its stock, even if something else on the page disputes it
    is_missing: bool = False  # the data is left over on a page that says "not found"


def end_of_top(markup: bytes | bytearray, searched: int = 0) -> int:
    """Data that says a product can be bought is questioned only by what comes before this."""
    heading = _H1.search(markup, searched, _LONGEST_TOP)
    return heading.start() + _BUY_BOX_REACH if heading else _LONGEST_TOP + _BUY_BOX_REACH


def is_surely_buyable(page: HtmlPage, url: str) -> bool:
    """Nothing past the top of the page undoes this."""
    return stated_in_json_ld(page, url).is_surely_buyable


def read_product(page: HtmlPage, url: str, own_content: Callable[[], OwnContent]) -> ShownProduct:
    """`own_content` needs the tree, which most pages are spared."""
    data = stated_in_json_ld(page, url)
    if data.is_surely_buyable:
        return _confirmed(data, page.start(end_of_top(page.markup)), url)
    if not data.statement.stock:
        data = stated_in_markup(page, url, data)
    own = own_content()
    platform = statement_of(platforms.embedded_offers(page, url), url)
    box = BuyBox() if platforms.sends_placeholders(url) else read_buy_box(own)
    is_product = bool(platform.stock) or _is_a_products_page(data, box, own)
    if not is_product:
        if has_listing_template(own) or not data.statement.stock or _is_anothers(data, own):
            return ShownProduct(data.name)
        box = BuyBox(working_button=box.working_button)
    if _is_left_over(data, box, own):
        return ShownProduct(is_missing=True)
    stock = stock_from(data.statement, platform, box, names_variant=bool(variant_named_by(url)))
    other = platform.variant_in_stock or data.statement.variant_in_stock
    return ShownProduct(
        data.name or (own.heading_text if stock else ""),
        stock,
        merged(data.statement.identity, platform.identity, data.identity),
        other if stock in (Stock.OUT_OF_STOCK, Stock.DISCONTINUED) else None,
        is_product=True,
        has_data=bool(data.statement.stock or platform.stock),
    )


def _confirmed(data: OwnData, top: HtmlPage, url: str) -> ShownProduct:
    stock: Stock | None = Stock.IN_STOCK
    if _may_object(top, data.name):
        own = OwnContent(top, url)
        box = read_buy_box(own)
        if _is_left_over(data, box, own):
            return ShownProduct(is_missing=True)
        stock = stock_from(data.statement, Statement(), box, names_variant=bool(variant_named_by(url)))
    return ShownProduct(
        data.name,
        stock,
        merged(data.statement.identity, data.identity),
        is_product=True,
        has_data=True,
    )


def _may_object(top: HtmlPage, name: str) -> bool:
    """A scan, which spares most pages their tree."""
    headings, buttons, inputs, disabled, texts, classes = top.select_each(*_OBJECTIONS)
    heading = plain(" ".join(headings)[:1000])
    labels = _meanings(buttons) | _meanings(inputs)
    return (
        not heading
        or not (plain(name) in heading or heading in plain(name))
        or not (_REFUSALS | {Says.NOTIFY_ME}).isdisjoint(labels)
        or (Says.ADD_TO_CART not in labels and not _REFUSALS.isdisjoint(_meanings(_beside(headings, texts))))
        or Says.ADD_TO_CART in _meanings(disabled)
        or any(platforms.SOLD_OUT.fit(set(names.split())) for names in classes)
    )


def _beside(headings: list[str], texts: list[str]) -> Iterator[str]:
    """The texts that follow the heading, as far as the words of a buy box reach."""
    of_heading, at = set(filter(str.strip, headings)), 0
    for text in dropwhile(lambda text: text not in of_heading, texts):
        if at > WORDS_REACH:
            return
        yield text
        at += len(text.strip())


def _meanings(labels: Iterable[str]) -> set[Says | None]:
    return set(map(meaning_of, list(filter(None, map(str.strip, labels)))[:200]))


def _is_left_over(data: OwnData, box: BuyBox, own: OwnContent) -> bool:
    """A product may be named after an error, and a script may be about to mend a stale title."""
    name, heading = plain(data.name), plain(own.heading_text)
    if name and (box.has_button or name in heading):
        return False
    if box.working_button and heading and heading in plain(unquote(path_of(own.url))):
        return False
    return soft404.is_soft_404(own, product=data.name) and data.statement.stock is not Stock.DISCONTINUED


def _is_anothers(data: OwnData, own: OwnContent) -> bool:
    """Categories and articles carry the data of a product that they list."""
    if page_kinds.is_product(own.url):
        return False
    if page_kinds.is_category(own.url) and is_grid(own):
        return True
    words = set(plain(f"{own.page.title} {own.heading_text}").split())
    is_unnamed = data.name and own.heading is not None and words.isdisjoint(plain(data.name).split())
    return bool(is_unnamed) and not data.is_certain


def _is_a_products_page(data: OwnData, box: BuyBox, own: OwnContent) -> bool:
    """Articles, categories and front pages have cart buttons and sold-out signs too, of other products."""
    page = own.page
    kind = page.meta("og:type").lower()
    if has_listing_template(own) or kind == "product.group" or _POST_TEMPLATE.search(page.body_names):
        return False
    if data.statement.stock and not box.has_cart and _is_anothers(data, own):
        return False
    if data.is_certain or box.on_product_template or kind in ("product", "og:product", "product.item"):
        return True
    if kind == "article":
        return False
    if own.heading is None:  # too little to raise an alarm on
        return box.working_button and box.has_cart and box.has_price and not is_grid(own)
    if box.has_cart and box.working_button:
        return True
    is_marked = box.has_cart or box.marked_buyable or box.marked_sold_out or bool(data.statement.stock)
    is_addressed_as_one = page_kinds.is_product(page.canonical or own.url)
    has_words = box.says_in_stock or (is_addressed_as_one and (box.has_button or box.says_sold_out))
    return (is_marked or (has_words and box.has_price)) and not is_grid(own)
