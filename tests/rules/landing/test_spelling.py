"""Padding, letter case and the order of attributes change no reading."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brokenly.model.links import Section
from brokenly.model.trace import Forward, Gate, Stock, Via
from brokenly.rules.html.anchors import read_anchors
from brokenly.rules.html.page import HtmlPage
from brokenly.rules.landing.reading import read_landing, read_site_page

SHOP, AMAZON = "https://shop.example/products/kettle", "https://www.amazon.com/dp/B000000001"
SOLD_OUT = json.dumps({"@type": "Product", "name": "Kettle", "offers": {"availability": "OutOfStock"}})
PADDINGS = [
    "",
    "\n",
    " " * 40_000,
    f"<!-- {'<h1>404</h1> ' * 3_000} -->",
    f"<style>{'b{top:0}' * 60_000}</style>",
]


def tag(name, /, *children, **attributes):
    return name, attributes, children


KETTLE = tag("title", "Kettle")
# Each with its address, and the one thing that its reading must say.
PAGES = [
    (SHOP, [tag("title", "Page not found")], "not_found", True),
    (SHOP, [KETTLE, tag("h1", "Shop"), tag("h2", "Page not found")], "not_found", True),
    (SHOP, [KETTLE, tag("link", rel="canonical", href="/404")], "not_found", True),
    (SHOP, [KETTLE, tag("body", "Lost?", id="top", **{"class": "error404"})], "not_found", True),
    (SHOP, [KETTLE, tag("div", tag("h1", "Page not found"), id="a", hidden="")], "not_found", False),
    (SHOP, [KETTLE, tag("script", SOLD_OUT, type="application/ld+json", id="a")], "product", "Kettle"),
    (SHOP, [KETTLE, tag("link", itemprop="availability", href="SoldOut")], "stock", Stock.OUT_OF_STOCK),
    (SHOP, [KETTLE, tag("meta", property="og:availability", content="oos")], "stock", Stock.OUT_OF_STOCK),
    (SHOP, [tag("title", "Our little shop"), tag("div", id="px-captcha")], "wall", "PerimeterX"),
    (SHOP, [tag("title", "Our little shop"), tag("p", "This domain is for sale")], "parked", True),
    (SHOP, [tag("input", type="password", name="key")], "gate", Gate.SIGN_IN),
    (SHOP, [tag("h1", "Down for maintenance")], "is_shut", True),
    (SHOP, [KETTLE, tag("script", 'location = "/new"')], "forward", Forward("/new", Via.SCRIPT)),
    (
        SHOP,
        [tag("meta", content="0;/new", **{"http-equiv": "refresh"})],
        "forward",
        Forward("/new", Via.REFRESH),
    ),
    (AMAZON, [tag("input", id="buy-now-button", type="submit")], "stock", Stock.IN_STOCK),
    (AMAZON, [tag("div", "Cannot be shipped to you", id="outOfStock")], "stock", Stock.CANNOT_SHIP),
    (AMAZON, [tag("a", "Home", href="/ref=cs_404_logo", id="a")], "not_found", True),
]


def written(nodes, dice=None):
    def cased(name):
        return dice.choice([name, name.upper(), name.title()]) if dice else name

    markup = ""
    for node in nodes:
        if isinstance(node, str):
            markup += node
            continue
        name, attributes, children = node
        pairs = dice.sample(list(attributes.items()), len(attributes)) if dice else attributes.items()
        gap, quote, padding = map(dice.choice, ([" ", "\n\t"], "\"'", PADDINGS)) if dice else (" ", '"', "")
        stated = "".join(f"{gap}{cased(key)}={quote}{value}{quote}" for key, value in pairs)
        markup += f"{padding}<{cased(name)}{stated}>{written(children, dice)}</{cased(name)}>"
    return markup


def readings(url, markup):
    return read_landing(url, 200, {}, markup.encode(), True), read_site_page(
        url, 200, {}, HtmlPage(markup.encode())
    )


@pytest.mark.parametrize(("url", "nodes", "field", "value"), PAGES, ids=range(len(PAGES)))
@settings(max_examples=12)
@given(dice=st.randoms(use_true_random=False))
def test_a_page_reads_the_same_however_it_is_spelt(url, nodes, field, value, dice):
    plain = readings(url, written(nodes))
    assert getattr(plain[0], field) == value
    assert readings(url, written(nodes, dice)) == plain


@settings(max_examples=20)
@given(st.randoms(use_true_random=False))
def test_links_read_the_same_however_they_are_spelt(dice):
    link = tag("a", tag("img", alt="Buy", src="a.png"), href="go", rel="sponsored")
    nodes = [tag("base", href="/b/"), tag("footer", link), tag("aside", link, id="a", hidden="")]
    links = read_anchors(SHOP, HtmlPage(written(nodes, dice).encode()), bool)
    assert links.urls == ["https://shop.example/b/go"]
    assert [(a.text, a.sponsored, a.section, a.hidden, a.in_widget) for a in links.anchors] == [
        ("Buy", True, Section.FOOTER, False, False),
        ("Buy", True, Section.BODY, True, True),
    ]
