import pytest

from brokenly.model.trace import Stock
from brokenly.rules.landing.reading import read_landing
from brokenly.rules.landing.watch import LandingWatch

URL = "https://www.amazon.de/dp/B000000001"
CART = '<input id="add-to-cart-button" type="submit">'
GONE = '<div id="outOfStock"><span>Derzeit nicht verfügbar.</span></div>'
NO_OFFER = '<div id="fod-cx-box">No featured offers available</div>'
PADDING = "<div><p>A kettle for small stoves.</p></div>" * 2500


def product(box, before="", after=""):
    form = f'<form id="addToCart">{box}</form><h1 id="title">Kettle</h1>'
    return f"<html><title>Kettle</title><body>{before}{form}{after}</body></html>".encode()


def says(words):
    return f'<div id="availability"><script>var s="Currently unavailable"</script><span>{words}</span></div>'


def read(body, status=200, complete=True):
    return read_landing(URL, status, {}, body, complete)


BUY_BOXES = [
    (says("Auf Lager") + CART, Stock.IN_STOCK),
    ("<input id='one-click-button'>", Stock.IN_STOCK),
    ('<input name="submit.preorder">', Stock.IN_STOCK),
    (GONE, Stock.OUT_OF_STOCK),
    (says("") + says("Temporarily out of stock.") + CART, Stock.OUT_OF_STOCK),
    (says("一時的に在庫切れ") + CART, Stock.OUT_OF_STOCK),
    (says("Actuellement indisponible."), Stock.OUT_OF_STOCK),
    (NO_OFFER + GONE, Stock.CANNOT_SHIP),
    ('<div id="outOfStock">This item cannot be shipped to your address.</div>', Stock.CANNOT_SHIP),
    ('<div id="outOfStock">この商品は配送<b>できません</b>。</div>', Stock.CANNOT_SHIP),
    ('<div id="outOfStock"><p hidden>Cannot be shipped to you.</p></div>', Stock.OUT_OF_STOCK),
    (f'<div id="outOfStock">{" " * 500}It cannot be shipped to you.</div>', Stock.CANNOT_SHIP),
    (GONE + PADDING + says("Bitte wähle einen anderen Lieferort."), Stock.CANNOT_SHIP),
    ('<div id="unqualifiedBuyBox"></div><input id="add-to-cart-button-ubb">', Stock.NO_FEATURED_OFFER),
    ('<div id="partialStateBuybox"></div>' + CART, Stock.CHOOSE_VARIANT),
    (f"<script>var box='{GONE}'</script>{CART}", Stock.IN_STOCK),
    (f"<!-- <script></script>{GONE} -->{CART}", Stock.IN_STOCK),
    (f"<template>{CART}</template>", None),
    (f'<script>var a="<!--"</script>{GONE}', Stock.OUT_OF_STOCK),
    (f'<div data-id="outOfStock"></div><div id="outOfStockBuyBox_feature_div"></div>{CART}', Stock.IN_STOCK),
]


@pytest.mark.parametrize(("box", "stock"), BUY_BOXES, ids=range(len(BUY_BOXES)))
@pytest.mark.parametrize("piece", [997, 65_536])
def test_the_buy_box_decides_and_stopping_early_changes_nothing(box, stock, piece):
    body = product(box, PADDING, PADDING * 6)
    watch, received, stopped = LandingWatch(URL, 200, {}), bytearray(), False
    while len(received) < len(body) and not stopped:
        received += body[len(received) : len(received) + piece]
        stopped = watch.settled(received)
    landing = read(bytes(received), complete=not stopped)
    assert (landing.amazon_product, landing.stock) == (True, stock)
    assert landing == read(body)


@pytest.mark.parametrize("stated", [says("In Stock"), '<div id="availability">In Stock</div>'])
def test_the_download_can_stop_soon_after_the_cart_button(stated):
    assert LandingWatch(URL, 200, {}).settled(bytearray(product(stated + CART, after=PADDING[:20_000])))


def test_a_late_word_on_availability_is_waited_for():
    body = product(CART, after=PADDING[:100_000] + "<p>" + says("Out of stock") + PADDING)
    watch, ends = LandingWatch(URL, 200, {}), range(30_000, len(body), 30_000)
    first = next(filter(None, (watch.settled(bytearray(body[:end])) for end in ends)))
    assert first.stock is Stock.OUT_OF_STOCK


def test_a_page_cut_before_its_buy_box_is_unreadable():
    assert read(product(CART, PADDING)[:90_000], complete=False).unreadable


@pytest.mark.parametrize(
    ("first", "second", "place"),
    [
        ("Deliver to", "Norway", "Norway"),
        ("Delivering to Leeds LS1", "Update location", "Leeds LS1"),
        ("Hello", "Select your address", None),
    ],
)
def test_the_assumed_destination_is_kept(first, second, place):
    bar = f'<span id="glow-ingress-line1">{first}</span><span id="glow-ingress-line2">{second}</span>'
    assert read(product('<div id="unqualifiedBuyBox"></div>', bar)).ships_to == place


@pytest.mark.parametrize(
    ("status", "body", "wall"),
    [
        (200, b'<form action="/errors/validateCaptcha"><button>Weiter</button></form>', "Amazon"),
        (202, b"<script>window.gokuProps={}</script>", "AWS WAF"),
        (503, b'<a href="/ref=cs_503_logo">Sorry</a>', "Amazon"),
    ],
)
def test_robot_checks_are_walls(status, body, wall):
    assert read(body, status).wall == wall


def test_the_not_found_page_is_no_robot_check():
    landing = read(b'<!-- api-services-support@amazon.com --><a href="/ref=cs_404_logo">Home</a>')
    assert (landing.not_found, landing.wall) == (True, None)


def test_search_results_are_no_product():
    landing = read(b'<div data-component-type="s-search-result">Currently unavailable</div>')
    assert (landing.search_results, landing.amazon_product, landing.stock) == (True, False, None)


@pytest.mark.parametrize(
    ("title", "after", "name"),
    [
        ("Amazon.com: Kettles", '<span id="productTitle">\n  Camp Kettle  </span>', "Camp Kettle"),
        ("Amazon.com: Camp Kettle: Steel : Home &amp; Kitchen", "", "Camp Kettle: Steel"),
        ("Camp Kettle - 1 l : Amazon.de: Küche", "", "Camp Kettle - 1 l"),
        ("Camp Kettle | Amazon.com.br", "", "Camp Kettle"),
        ("Amazon Echo Dot: Buy Online at Best Price in UAE - Amazon.ae", "", "Amazon Echo Dot"),
    ],
)
def test_the_product_is_named_by_its_title_or_else_the_pages(title, after, name):
    assert read(f"<title>{title}</title>{CART}{after}".encode()).product == name
