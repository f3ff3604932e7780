import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brokenly.model.trace import Stock
from brokenly.rules.landing.product_data import MAX_JSON_LD
from brokenly.rules.landing.reading import read_landing
from brokenly.rules.landing.watch import LandingWatch

URL = "https://shop.example/products/camp-kettle"
IN, OUT = Stock.IN_STOCK, Stock.OUT_OF_STOCK
PADDING = "<p>It boils a litre in four minutes.</p>" * 1500


def block(data):
    return (
        f'<script type="application/ld+json">{data if isinstance(data, str) else json.dumps(data)}</script>'
    )


def item(*values, name="Camp Kettle", **more):
    return {"@type": "Product", "name": name, "offers": [{"availability": v} for v in values], **more}


def scope(value, name="Camp Kettle", inner="", attribute=""):
    return (
        f'<div {attribute} itemscope itemtype="https://schema.org/Product">'
        f'<b itemprop="name">{name}</b>{inner}'
        '<div itemprop="offers" itemscope itemtype="https://schema.org/Offer">'
        f'<link itemprop="availability" href="https://schema.org/{value}"></div></div>'
    )


def read(markup, title="Camp Kettle | Shop"):
    return read_landing(URL, 200, {}, f"<title>{title}</title>{markup}".encode(), True)


@pytest.mark.parametrize(
    ("value", "stock"),
    [
        *((v, IN) for v in ("InStock", "in stock", "LimitedAvailability", "OnlineOnly", "InStoreOnly")),
        *((v, IN) for v in ("PreOrder", "PreSale", "BackOrder", "MadeToOrder")),
        *((v, OUT) for v in ("http://schema.org/OutOfStock", "schema:SoldOut", "Reserved", "out_of_stock")),
        ("https://schema.org/Discontinued", Stock.DISCONTINUED),
        ("Ask us", None),
    ],
)
def test_every_availability_value_is_understood(value, stock):
    assert read(block(item(value))).stock == stock


SOLD_OUT = json.dumps(item("OutOfStock"))
MARKUP = {
    "one size left": (block(item("OutOfStock", "InStock")), IN),
    "graph": (block({"@graph": [{"@type": "WebSite"}, item("OutOfStock")]}), OUT),
    "list": (block([item("OutOfStock")]), OUT),
    "main entity": (block({"@type": "ItemPage", "mainEntity": item("OutOfStock")}), OUT),
    "variants": (block({"@type": "ProductGroup", "hasVariant": [item("SoldOut"), item("InStock")]}), IN),
    "aggregate": (
        block(item(offers={"@type": "AggregateOffer", "offers": [{"availability": "SoldOut"}]})),
        OUT,
    ),
    "reference": (block([item(offers={"@id": "#o"}), {"@id": "#o", "availability": "SoldOut"}]), OUT),
    "trailing comma": (block(SOLD_OUT[:-1] + ",};"), OUT),
    "wrapped": (block(f"//<![CDATA[\n{SOLD_OUT}\n//]]>"), OUT),
    "bare quotes": (block(SOLD_OUT[:-1] + ', "description": "a 6" pot"}'), OUT),
    "item list": (block({"@type": "ItemList", "itemListElement": [item("OutOfStock")]}), None),
    "related": (block(item("OutOfStock", isRelatedTo=item("InStock", name="Mug"))), OUT),
    "neighbour first": (block(item("InStock", name="Mug")) + block(item("OutOfStock")), OUT),
    "neighbour alone": (block(item("OutOfStock", name="Camp Kettle Lid", url="/products/lid")), None),
    "commented out": (f"<!-- {block(item('OutOfStock'))} -->", None),
    "microdata": (scope("OutOfStock"), OUT),
    "microdata neighbour": (scope("InStock", "Mug") + scope("OutOfStock"), OUT),
    "microdata related": (scope("SoldOut", inner=scope("InStock", "Mug", "", 'itemprop="isRelatedTo"')), OUT),
    "microdata with no scope": ('<link itemprop="availability" href="https://schema.org/SoldOut">', OUT),
    "microdata in a side panel": (f"<aside>{scope('OutOfStock', 'Mug')}</aside>", None),
    "own microdata in a side panel": (f"<aside>{scope('OutOfStock')}</aside>", OUT),
    "rdfa": ('<div typeof="schema:Product"><link property="schema:availability" href="SoldOut"></div>', OUT),
    "open graph": ('<meta content="oos" property="product:availability">', OUT),
    "text alone": ("<b>Sold out</b>", None),
}


@pytest.mark.parametrize("name", MARKUP)
@pytest.mark.parametrize("after", ["", PADDING], ids=["small", "large"])
def test_only_the_pages_own_product_counts(name, after):
    markup, stock = MARKUP[name]
    assert read(markup + after).stock == stock


def test_a_product_may_be_named_after_an_error():
    landing = read(block(item("InStock", name="404 Not Found")), title="404 Not Found")
    assert (landing.stock, landing.not_found) == (IN, False)


@given(st.integers(50, 3000))
def test_the_download_stops_only_once_the_own_product_is_buyable(piece):
    start = (
        "<title>Camp Kettle</title><h1>Camp Kettle</h1>"
        + PADDING
        + block(item("InStock", name="Mug"))
        + block(item("OutOfStock"))
    )
    body = (start + block(item("InStock"))).encode()
    watch = LandingWatch(URL, 200, {})
    ends = range(piece, len(body) + piece, piece)
    assert next(end for end in ends if watch.settled(bytearray(body[:end]))) >= len(body) - 1


KEYS = st.sampled_from(["@type", "@id", "@graph", "name", "url", "offers", "hasVariant", "availability"])
LEAVES = st.none() | st.integers() | st.sampled_from(["Product", "Offer", "InStock", "#a", "http://[", ""])


@given(st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=20))
def test_data_of_any_shape_never_invents_a_shortage(data):
    landing = read(block([data, {"@type": "Product", "name": data, "offers": data}]))
    assert landing.stock in (None, IN)
    assert not landing.unreadable


@pytest.mark.parametrize(
    ("markup", "name"),
    [
        (block(item("InStock", name="Mug")) + block(item("SoldOut")), "Camp Kettle"),
        (block(item()), "Camp Kettle"),
        (scope("InStock"), "Camp Kettle"),
        (block(item("InStock", name=" Tea &amp;\n\0Co\ud800 ")), "Tea & Co"),
        (block(item("InStock", name="x" * 500)), "x" * 200),
        (block(item("InStock", name="Lid", url="/products/lid")), ""),
        ("<h1>Camp Kettle</h1>", ""),
    ],
    ids=range(7),
)
def test_the_pages_own_product_is_named(markup, name):
    assert read(markup).product == name


def test_data_past_the_cap_is_passed_over():
    huge = block(item("InStock", description="x" * MAX_JSON_LD))
    assert read(huge + block(item("OutOfStock"))).stock == OUT
