"""The products that a shop's page describes in JSON-LD, microdata or RDFa."""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from brokenly.model.trace import ProductIdentity, Stock
from brokenly.rules.html.page import HtmlPage
from brokenly.rules.html.tree import Element, Inherited
from brokenly.rules.landing.offers import Offer, identity_from, merged

JSON_LD = 'script[type*="application/ld" i]::text'
MICRODATA = "[itemprop*=availability i]::attr(itemprop)"
RDFA = "[typeof]::attr(typeof)"
MAX_JSON_LD = 2_000_000  # characters, in all of a page's blocks
_DEEPEST = 12

_AVAILABILITY = {
    word: stock
    for stock, words in {
        Stock.IN_STOCK: "instock limitedavailability onlineonly instoreonly preorder presale backorder"
        " madetoorder available availablefororder onbackorder lowstock",
        Stock.OUT_OF_STOCK: "outofstock soldout reserved oos notavailable unavailable",
        Stock.DISCONTINUED: "discontinued",
    }.items()
    for word in words.split()
}
_PRODUCT_TYPES = frozenset(
    {"product", "productgroup", "productmodel", "individualproduct", "someproducts", "book", "vehicle", "car"}
)
_CODES = {"sku": "sku", "mpn": "mpn", "brand": "brand"} | dict.fromkeys(
    ("gtin", "gtin8", "gtin12", "gtin13", "gtin14", "isbn"), "gtin"
)
_OFFER_TYPES = frozenset({"offer", "aggregateoffer"})
_LIST_TYPES = frozenset({"itemlist", "offercatalog", "listitem"})
_OTHER_PRODUCTS = frozenset(
    {"isrelatedto", "issimilarto", "isaccessoryorsparepartfor", "isconsumablefor", "itemlistelement", "addon"}
)

_JSON_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_JSON_SLIPS = re.compile(rf"({_JSON_STRING})|/\*.*?(?:\*/|\Z)|//[^\n]*|,(?=\s*+[\]}}])", re.DOTALL)
_BAD_ESCAPE = re.compile(r'(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\')
_JSON_START = re.compile(r"\{|\[(?=\s*+\{)")
_LENIENT = json.JSONDecoder(strict=False)
_LOOSE_PRODUCT = re.compile(r'"@type"\s*:\s*"Product(?:Group)?"')
_LOOSE_VALUE = re.compile(r'"(name|availability)"\s*:\s*"([^"]{1,300})"')

Node = dict[str, Any]


@dataclass(slots=True)
class Product:
    name: str = ""
    urls: list[str] = field(default_factory=list)
    offers: list[Offer] = field(default_factory=list)
    identity: ProductIdentity = field(default_factory=ProductIdentity)
    aside: bool = False  # it stands in a side panel


@lru_cache(maxsize=256)
def _term(value: str) -> str:
    """`https://schema.org/InStock`, `schema:InStock` and `in stock` all give `instock`."""
    return re.sub("[^a-z0-9]", "", re.split("[/:#]", value.strip().rstrip("/"))[-1].lower())


def stock_named(value: str) -> Stock | None:
    return _AVAILABILITY.get(_term(value[:300]))


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _strings(value: object) -> list[str]:
    values = (v.get("@id") or v.get("@value") if isinstance(v, dict) else v for v in _listed(value))
    return [v for v in values if isinstance(v, str)]


def _nodes(value: object) -> Iterator[Node]:
    """The objects of a value, with their keys in lower case and without a prefix."""
    for item in _listed(value):
        for node in _listed(item):
            if isinstance(node, dict):
                yield {key.lower().rpartition(":")[2]: inner for key, inner in node.items()}


def _documents(text: str) -> list[Any]:
    """The values in a JSON-LD block, forgiving what templates often get wrong."""
    try:
        return [_LENIENT.decode(text)]
    except (ValueError, RecursionError):
        text = html.unescape(text) if '"' not in text else text
    tidied = _BAD_ESCAPE.sub(lambda m: m[1] or "", _JSON_SLIPS.sub(lambda m: m[1] or "", text))
    documents, at = [], 0
    try:
        while start := _JSON_START.search(tidied, at):
            document, at = _LENIENT.raw_decode(tidied, start.start())
            documents.append(document)
    except (ValueError, RecursionError):
        return documents or _salvaged(text)
    return documents


def _salvaged(text: str) -> list[Any]:
    """Broken JSON, such as a description with bare quotes, is believed only about a lone product."""
    if len(_LOOSE_PRODUCT.findall(text)) != 1 or "ItemList" in text:
        return []
    values = _LOOSE_VALUE.findall(text)
    names = [value for key, value in values if key == "name"]
    offers = [{"availability": value} for key, value in values if key == "availability"]
    return [{"@type": "Product", "name": names[:1], "offers": offers}]


def _top_nodes(value: object, depth: int = 0) -> Iterator[Node]:
    """What the page says it is about. Lists and related items are not entered."""
    for node in _nodes(value):
        yield node
        if depth < _DEEPEST and _LIST_TYPES.isdisjoint(map(_term, _strings(node.get("@type")))):
            for key in ("@graph", "mainentity", "object"):
                yield from _top_nodes(node.get(key), depth + 1)


class _Variant(NamedTuple):
    url: str = ""
    identity: ProductIdentity = ProductIdentity()


_NO_VARIANT = _Variant()


def _identity(node: Node) -> ProductIdentity:
    values = ((code, value) for key, code in _CODES.items() for value in _listed(node.get(key))[:1] if value)
    codes = {code: value.get("name") if isinstance(value, dict) else value for code, value in values}
    return identity_from(**{code: html.unescape(v) if isinstance(v, str) else v for code, v in codes.items()})


def _gather(
    node: Node, product: Product, by_id: dict[str, Node], outer: _Variant = _NO_VARIANT, depth: int = 0
) -> None:
    """An offer takes the address and codes that it lacks from the variant around it."""
    # Each reference is used once, so cycles end.
    if len(node) <= 2 and isinstance(reference := node.get("@id"), str):
        node = by_id.pop(reference, node)
    product.urls += (urls := _strings(node.get("url")))
    here = _Variant("".join(urls[:1]) or outer.url, merged(_identity(node), outer.identity))
    stocks = filter(None, map(stock_named, _strings(node.get("availability"))))
    product.offers += (Offer(stock, here.url, here.identity) for stock in stocks)
    for key in ("offers", "offer", "hasvariant", "model") if depth < _DEEPEST else ():
        for inner in _nodes(node.get(key)):
            _gather(
                inner, product, by_id, here if depth or key.startswith("offer") else _NO_VARIANT, depth + 1
            )


def json_ld_products(page: HtmlPage) -> list[Product]:
    nodes: list[Node] = []
    room = MAX_JSON_LD
    for block in page.select(JSON_LD):
        if len(block) <= room:
            room -= len(block)
            for document in _documents(block):
                nodes += _top_nodes(document)
    by_id = {node["@id"]: node for node in nodes if isinstance(node.get("@id"), str) and len(node) > 1}
    products = []
    for node in nodes:
        offered = next(_nodes(node.get("itemoffered")), {})
        subject = offered if "name" in offered else node
        if not _PRODUCT_TYPES.isdisjoint(map(_term, _strings(subject.get("@type")))):
            name = html.unescape("".join(_strings(subject.get("name"))[:1]))
            products.append(
                product := Product(name, _strings(subject.get("@id")), identity=_identity(subject))
            )
            _gather(node, product, by_id)
    offers = [node for node in nodes if _OFFER_TYPES.intersection(map(_term, _strings(node.get("@type"))))]
    if not products and len(offers) == 1:
        products.append(product := Product())
        _gather(offers[0], product, by_id)
    return products


def _terms(element: Element, *attributes: str) -> set[str]:
    return {_term(word) for name in attributes for word in element.get(name, "").split()}


def _value(element: Element) -> str:
    stated = element.get("content") or element.get("href") or element.get("resource")
    inner = (
        text or "" for child in islice(element.iterdescendants("*"), 10) for text in (child.text, child.tail)
    )
    return stated or "".join(text[:300] for text in (element.text or "", *inner))[:300].strip()


def _code(element: Element) -> str:
    """A brand is often an item of its own, with a name."""
    named = (inner for inner in islice(element.iterdescendants("*"), 10) if inner.get("itemprop") == "name")
    value = _value(next(named, element))
    return "" if value.startswith(("http", "/")) else value


class _Scope(NamedTuple):
    product: Product | None = None
    is_nearest: bool = False  # no other scope lies between the product and here
    in_aside: bool = False
    of_others: bool = False  # in a list, a related item or a template


def microdata_products(page: HtmlPage) -> list[Product]:
    """Microdata and RDFa."""
    if not (page.select(MICRODATA) or page.select(RDFA)):
        return []
    products: list[Product] = []
    unscoped = Product()

    def enter(scope: _Scope, element: Element) -> _Scope:
        product = scope.product
        properties, types = _terms(element, "itemprop", "property"), _terms(element, "itemtype", "typeof")
        if (
            scope.of_others
            or element.tag == "template"
            or properties & _OTHER_PRODUCTS
            or types & _LIST_TYPES
        ):
            return _Scope(of_others=True)
        if element.tag == "aside":
            scope = scope._replace(in_aside=True)
        is_part = product and properties & {"hasvariant", "model", "itemoffered"}
        is_product = bool(types & _PRODUCT_TYPES) and not is_part
        if is_product or (types & _OFFER_TYPES and not product):  # broken nesting often strands an offer
            products.append(Product(aside=scope.in_aside))
            return scope._replace(product=products[-1], is_nearest=is_product)
        if product and scope.is_nearest and (key := next(iter(sorted(properties & _CODES.keys())), None)):
            product.identity = merged(product.identity, identity_from(**{_CODES[key]: _code(element)}))
        if types:
            return scope._replace(is_nearest=False)
        if "availability" in properties and (stock := stock_named(_value(element))):
            if product or not scope.in_aside:
                (product or unscoped).offers.append(Offer(stock))
        elif product and scope.is_nearest and "name" in properties:
            product.name = product.name or _value(element)
        elif product and scope.is_nearest and "url" in properties:
            product.urls.append(_value(element))
        return scope

    scopes = Inherited(_Scope(), enter)
    for annotated in page.tree.xpath("//*[@itemprop or @itemtype or @property or @typeof]"):
        scopes.at(annotated.root)
    return products or [unscoped]
