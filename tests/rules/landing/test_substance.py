import pytest

from brokenly.model.trace import Fullness
from brokenly.rules.landing.reading import read_landing
from brokenly.rules.landing.substance import are_alike
from brokenly.rules.landing.watch import LandingWatch

FOOTER = "<footer>" + "<a href=/help>Help and terms</a> " * 30 + "</footer>"
PROSE = "<p>It boils a litre in four minutes.</p>" * 20
CARD = '<li><a href="/kettle-{0}"><img src=k.jpg></a>Kettle {0} <b>£19</b><button>Add to cart</button></li>'


def read(markup, name="camp-kettle", title="Shop"):
    page = f"<meta charset=utf-8><title>{title}</title>{markup}".encode()
    return read_landing(f"https://shop.example/gear/{name}", 200, {}, page, True)


@pytest.mark.parametrize(
    ("markup", "content"),
    [
        ("<div id=app></div>", Fullness.SHELL),
        ("<p>Ei ole.</p>" + FOOTER, Fullness.THIN),
        (PROSE, Fullness.FULL),
    ],
    ids=range(3),
)
def test_menus_and_footers_are_no_content(markup, content):
    assert read(markup).fullness is content


def test_a_grid_of_products_is_a_listing_with_no_stock():
    landing = read("<h1>Kettles</h1><ul>" + "".join(map(CARD.format, range(8))))
    assert (landing.listing, landing.shows_product, landing.stock) == (True, False, None)
    assert not read("<h1>Kettles</h1>" + PROSE + CARD.format(1)).listing


def test_answers_that_differ_only_in_the_quoted_address_are_alike():
    one, other = (
        read(f"<p>Sivua /gear/{name} ei ole. Viite {number}</p>{FOOTER}", name).likeness
        for number, name in enumerate(("camp-kettle", "made-up"))
    )
    assert are_alike(one, other)
    assert not are_alike(one, read("<p>Kattila on kevyt.</p>" + FOOTER).likeness)
    assert not are_alike(read("<div></div>", title="Camp Kettle").likeness, read("<div></div>").likeness)


def test_amazon_names_the_product_that_it_shows():
    page = b'<form id="addToCart"><input id="ASIN" value="B0OTHER001"><input id="add-to-cart-button"></form>'
    assert read_landing("https://www.amazon.com/dp/B0LINKED01", 200, {}, page, True).asin == "B0OTHER001"
    family = b'<script>{"parentAsin":"B0LINKED01"}</script>' + page
    assert read_landing("https://www.amazon.com/dp/B0LINKED01", 200, {}, family, True).asin is None


@pytest.mark.parametrize(("shown", "stops"), [("B0LINKED01", True), ("B0OTHER001", False)])
def test_a_page_that_seems_another_products_is_read_on(shown, stops):
    box = f'<form id="addToCart"><input id="ASIN" value="{shown}"><input id="add-to-cart-button">'
    body = bytearray(f'{box}<div id="availability"><span>In Stock</span></div>{PROSE * 30}'.encode())
    assert bool(LandingWatch("https://www.amazon.com/dp/B0LINKED01", 200, {}).settled(body)) is stops
