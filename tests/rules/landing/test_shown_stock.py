"""Stock as a visitor sees it: platforms' markup and data, the cart button, and the words beside it."""

import json
from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brokenly.model.trace import ProductIdentity, Stock
from brokenly.rules.landing.reading import read_landing
from brokenly.rules.landing.stock_words import Says, meaning_of
from brokenly.rules.landing.watch import LandingWatch

URL = "https://shop.example/products/camp-kettle"
IN, OUT = Stock.IN_STOCK, Stock.OUT_OF_STOCK
PROSE = "<p>It boils a litre in four minutes.</p>" * 30
FOOTER = "<footer>" + "<a href=/help>Help and terms</a> " * 50 + "</footer>"
PRICE = "<b>£19</b>"


def page(body, head="", attributes="", heading="<h1>Camp Kettle</h1>", title="Camp Kettle"):
    start = f"<meta charset=utf-8><title>{title}</title>{head}<body {attributes}>"
    return f"{start}<main>{heading}{body}</main>{FOOTER}".encode()


def read(body, query="", **parts):
    return read_landing(URL + query, 200, {}, page(body, **parts), True)


def button(label, attribute=""):
    return f'<form action="/cart/add"><button name="add" {attribute}>{label}</button></form>'


def data(*offers, **more):
    offers = [offer if isinstance(offer, dict) else {"availability": offer} for offer in offers]
    product = {"@type": "Product", "name": "Camp Kettle", "offers": offers, **more}
    return f'<script type="application/ld+json">{json.dumps(product)}</script>'


def shopify(*available, handle="camp-kettle"):
    variants = [{"id": 1_000_001 + n, "available": flag} for n, flag in enumerate(available)]
    return json.dumps({"handle": handle, "variants": variants})


def script(text, attributes=""):
    return f"<script {attributes}>{text}</script>"


def cards(inner, count=2):
    return "<div>" + f'<div class=c><a href="/products/mug"><img></a>{PRICE}{inner}</div>' * count + "</div>"


def variations(*in_stock):
    sizes = [
        {"attributes": {"attribute_size": s}, "is_in_stock": flag}
        for s, flag in zip("sm", in_stock, strict=True)
    ]
    return f'<form class="variations_form" data-product_variations="{escape(json.dumps(sizes))}"></form>'


def nested(path, value):
    for key in reversed(path.split()):
        value = {key: value}
    return json.dumps(value)


CART, SOLD_OUT = button("Add to cart"), button("Sold out", "disabled")
WALMART = nested(
    "props pageProps initialData data product", {"usItemId": "1", "availabilityStatus": "OUT_OF_STOCK"}
)
PAGES = {
    "working button": (CART, IN),
    "button in an unknown language": (button("Ychwanegu"), IN),
    "sold-out button": (SOLD_OUT, OUT),
    "button that awaits a size": (button("Add to cart", "disabled"), None),
    "disabled button beside the words": (button("In den Warenkorb", "disabled") + "<p>Ausverkauft</p>", OUT),
    "combination not offered": (button("Unavailable", "disabled"), None),
    "words beside a price": (PRICE + "<p>Availability: Out of stock</p>", OUT),
    "words against a button": (CART + "<p>Out of stock</p>", None),
    "back-order": (button("Pre-order now") + "<p>Out of stock</p>", IN),
    "back-order in words": (CART + "<p>Out of stock</p><p>Available on backorder</p>", IN),
    "back-order refused": (CART + "<p>Out of stock</p><p>We do not accept a back order for it</p>", None),
    "pre-order with no deposit": (button("Pre-order now with no deposit"), IN),
    **{
        f"a list of sizes: {last}": (
            '<form><select><option value="">Size</option><option>S - Sold out</option>'
            f"<option>{last}</option></select><button>Add to cart</button></form>",
            stock,
        )
        for last, stock in (("M (out of stock)", None), ("M", IN))
    },
    "a sold-out extra": (
        '<form><select><option value="">None</option><option>Gift box (sold out)</option></select>'
        "<button>Add to cart</button></form>",
        IN,
    ),
    **{
        label: (button(label) + "<p>Out of stock</p>", IN)
        for label in (
            "Sold out! Pre-order the next batch",
            "Not in stock, pre-order now",
            "Don't miss out, pre-order now",
            "Made to order in about 2 weeks",
            "Pre-order in full",
            "Nicht auf Lager - jetzt vorbestellen",
        )
    },
    "back-order: no": (CART + "<p>Out of stock</p><p>Backorder: No</p>", None),
    "pre-order closed": (button("Pre-order closed"), None),
    "pre-order sold out": (button("Pre-order sold out"), None),
    "no pre-order": (button("Not available for pre-order"), None),
    "pre-orders explained": (PRICE + '<p>Sold out</p><a class="btn" href="#faq">Pre-order FAQ</a>', OUT),
    "badge for wide screens": (PRICE + '<p class="hidden 2xl:flex">Sold out</p>', OUT),
    "hidden label": (button('Add to cart <i class="hidden">Sold out</i>'), IN),
    "hidden badge": (PRICE + '<p class="d-none">Sold out</p>', None),
    "awaiting its script": (PRICE + '<p v-if="gone">Sold out</p>', None),
    "template": (f"{PRICE}<template>{SOLD_OUT}</template>", None),
    "theme string": (PRICE + script('strings = {soldOut: "Sold out"}'), None),
    "one size": (PRICE + '<ul class="size-list"><li>S <i>Sold out</i></li></ul>', None),
    "a branch": (PRICE + '<div class="pickup"><p>Out of stock</p></div>', None),
    "sold-out neighbours": (PRICE + cards(SOLD_OUT), None),
    "neighbours' buttons": (data("OutOfStock") + cards(CART), OUT),
    "named row": (f'{SOLD_OUT}<div class="product-recommendations">{CART}</div>', OUT),
    "headed row": (f"{data('OutOfStock')}<h2>You may also like</h2>{CART}", OUT),
    "data against a button": (data("OutOfStock") + CART, None),
    "button against data": (data("InStock") + SOLD_OUT, None),
    "opens on a sold-out size": (data("OutOfStock", "InStock") + SOLD_OUT, IN),
    "Magento": ('<div class="stock unavailable">Ei ole</div>', OUT),
    "WooCommerce": ('<p class="stock out-of-stock">Ei ole</p>', OUT),
    "WooCommerce back-order": ('<div id="product-7" class="type-product onbackorder"></div>', IN),
    "WooCommerce, sold elsewhere": (
        '<div id="product-7" class="type-product outofstock product-type-external">',
        None,
    ),
    "WooCommerce sizes": (variations(False, False) + CART, OUT),
    "Shopify": (script(shopify(False)) + CART, OUT),
    "Shopify in an attribute": (f'<div data-product="{escape(shopify(False))}"></div>', OUT),
    "Shopify, another product": (script(shopify(False, handle="mug")) + CART, IN),
    "Shopify with pre-orders": (script(shopify(False)) + button("Pre-order"), None),
    "BigCommerce": (script('var BCData = {"product_attributes": {"instock": false}};'), OUT),
    "PrestaShop": ("""<div id="product-details" data-product='{"availability":"unavailable"}'></div>""", OUT),
    "Shopware": ('<p class="delivery-information delivery-soldout">Weg</p>', OUT),
    "Salesforce before a choice": (
        '<p class="product-availability" data-available="false" data-ready-to-order="false">',
        None,
    ),
    "Squarespace": (
        script("Static.SQUARESPACE_CONTEXT = " + nested("product variants", [{"stock": {"quantity": 0}}])),
        OUT,
    ),
    "Walmart": (script(WALMART, 'id="__NEXT_DATA__"'), OUT),
    "Newegg": (script("window.__initialState__ = " + nested("ItemDetail Instock", False)), OUT),
    "Best Buy": ('<button data-button-state="SOLD_OUT">Sold Out</button>', OUT),
    "eBay": ("<div>This listing was ended by the seller on Monday.</div>", OUT),
}


@pytest.mark.parametrize("name", PAGES)
def test_stock_is_read_as_a_visitor_sees_it(name):
    body, stock = PAGES[name]
    landing = read(body + PROSE)
    assert (landing.stock, landing.not_found, landing.unreadable) == (stock, False, False)


def test_wix_is_read_by_the_products_own_key():
    warm = nested("appsWarmupData a productPage_USD_kettle catalog product isInStock", False)
    body = page(script(warm, 'id="wix-warmup-data"'))
    stocks = [
        read_landing(f"https://shop.example/product-page/{n}", 200, {}, body, True).stock
        for n in ("kettle", "mug")
    ]
    assert stocks == [OUT, None]


def test_a_placeholder_is_not_believed():
    assert read_landing("https://www.target.com/p/kettle/-/A-1", 200, {}, page(SOLD_OUT), True).stock is None


@pytest.mark.parametrize(
    "parts",
    [
        {"head": '<meta property="og:type" content="article">'},
        {"attributes": "class=template-collection"},
        {"heading": ""},
    ],
)
def test_other_kinds_of_page_have_no_stock(parts):
    assert read(SOLD_OUT + PROSE, **parts).stock is None


SIZES = data(
    *(
        {"url": f"?variant={1_000_001 + n}", "availability": a}
        for n, a in enumerate(("InStock", "OutOfStock"))
    )
)


@pytest.mark.parametrize(
    "body", [SIZES, script(shopify(True, False)) + data("InStock") + CART], ids=["data", "Shopify"]
)
def test_a_link_to_one_variant_is_judged_by_it(body):
    assert [read(body, query).stock for query in ("", "?variant=1000001", "?variant=1000002")] == [
        IN,
        IN,
        OUT,
    ]
    assert read(body, "?utm_source=x&variant=1000002").variant_in_stock == URL + "?variant=1000001"
    assert read(body, "?variant=9").stock is not OUT


def test_other_ways_to_name_a_variant():
    assert read(variations(True, False) + CART, "?attribute_size=m").stock is OUT
    assert read(data("InStock") + SOLD_OUT, "?variant=2").stock is OUT
    assert read(data({"url": "?variant=1", "availability": "OutOfStock"}), "?variant=2").stock is None
    colours = ({"url": URL, "availability": "SoldOut"}, {"url": URL + "-red", "availability": "InStock"})
    assert read(data(*colours)).variant_in_stock == URL + "-red"


@pytest.mark.parametrize(
    ("body", "identity"),
    [
        (
            data("InStock", gtin13="4006381333931", brand={"name": "Ember"}, sku=7, mpn="K1"),
            ("4006381333931", "Ember", "7", "K1"),
        ),
        (data("InStock", gtin13="4006381333932", sku=[{}]), ()),
        (data({"availability": "InStock", "sku": "S"}, {"availability": "InStock", "sku": "M"}), ()),
        (data({"availability": "SoldOut", "sku": "S"}), ("", "", "S")),
    ],
    ids=["all", "bad check digit", "of one size", "of the only offer"],
)
def test_the_products_codes_are_read(body, identity):
    assert read(body).identity == ProductIdentity(*identity)


@pytest.mark.parametrize(
    ("label", "says"),
    [
        *(
            (label, Says.ADD_TO_CART)
            for label in ("Add to Bag – $25.00", "Lägg i varukorgen", "В корзину", "カートに入れる")
        ),
        *(
            (label, Says.SOLD_OUT)
            for label in ("Épuisé", "Sorry, this item is sold out", "Derzeit nicht verfügbar", "품절")
        ),
        *((label, Says.IN_STOCK) for label in ("Only 3 left in stock", "Op voorraad")),
        *((label, None) for label in ("Out of stock?", "0 in stock", "XL - Sold out", "Add to wish list")),
    ],
)
def test_a_phrase_counts_only_as_a_whole_label(label, says):
    assert meaning_of(label) is says


@pytest.mark.parametrize(
    ("body", "heading", "missing"),
    [
        ("<p>Page not found</p>", "", True),
        ("<h2>We couldn't find that page</h2>" + cards(PRICE, 9), "<h1>Oops!</h1>", True),
        (data("InStock"), "<h1>Page not found</h1>", True),
        (data("OutOfStock") + "<p>Product not found</p>", "", True),
        (data("InStock") + "<p>Page not found</p>", "<h1>Camp Kettle</h1>", False),
        ("<p>No product found</p>", "", False),
        ("<p>Page not found</p>", "<h1>Our videos</h1>", False),
        ("<p>Page not found</p>" + PROSE, "", False),
        ('<p class="hidden">Page not found</p>', "", False),
    ],
    ids=range(9),
)
def test_not_found_may_be_said_in_the_body_or_beside_left_over_data(body, heading, missing):
    assert read(body, heading=heading).not_found is missing


PARTS = [
    SIZES,
    data("InStock", sku="A"),
    data("SoldOut"),
    CART,
    SOLD_OUT,
    script(shopify(False)),
    PROSE * 25,
    PROSE * 50,
]


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from(PARTS), max_size=6),
    st.sampled_from(["", "?variant=1000002"]),
    st.integers(2_000, 70_000),
)
def test_stopping_early_never_changes_the_answer(parts, query, piece):
    body, watch = page("".join(parts) + PROSE * 50), LandingWatch(URL + query, 200, {})
    early = next(
        filter(None, (watch.settled(bytearray(body[:end])) for end in range(piece, len(body), piece))), None
    )
    assert early in (None, read_landing(URL + query, 200, {}, body, True))


def test_a_download_stops_soon_after_the_heading():
    body = page(data("InStock") + CART + PROSE * 500)
    assert LandingWatch(URL, 200, {}).settled(bytearray(body[:50_000])).stock is IN


def test_a_cart_button_does_not_vouch_for_a_dead_page():
    assert read(CART, heading="<h1>Page not found</h1>").not_found
    assert read(
        PRICE + CART, heading="<h1>This domain is for sale</h1>", title="shop.example is for sale"
    ).parked


@pytest.mark.parametrize(
    ("shown", "stock"),
    [
        ('<form action="/cart/add"><input type="submit" name="add" value="Sold Out" disabled></form>', None),
        ('<a class="btn disabled">Sold Out</a>', None),
        ("<p>Out of stock</p>" + button("Add to cart", "disabled"), None),
        (button("Add to cart", "disabled"), IN),
    ],
)
def test_data_that_says_in_stock_is_questioned_by_any_kind_of_button(shown, stock):
    assert read(PRICE + shown + PROSE, head=data("InStock")).stock is stock


@pytest.mark.parametrize("ending", ["", "/p", "/index.html"])
def test_a_neighbour_is_told_apart_though_every_products_path_ends_alike(ending):
    stated = data("InStock", name="Stove", url=f"/stove{ending}") + data("OutOfStock")
    body = page(f"{PRICE}<p>Sold out</p>{PROSE}", head=stated)
    assert read_landing(f"https://shop.example/camp-kettle{ending}", 200, {}, body, True).stock is OUT
