"""What is said of one way to buy, or of another product, is not said of the page's own."""

import pytest

from brokenly.rules.landing.reading import read_landing
from tests.rules.landing.test_shown_stock import IN, OUT, PRICE, PROSE, button, data, page, read

SHOP = "https://shop.example"
EARLY = "<div><h3>Early bird</h3><b>£9</b><button disabled>Sold out</button></div>"
MOSS = "<p>Colour</p><ul><li>Moss <i>Sold out</i>"
GRID = "".join(f'<li><a href="/products/pot-{n}"><img src=a.jpg>Pot {n}</a>{PRICE}</li>' for n in range(9))


@pytest.mark.parametrize(
    ("body", "stock"),
    [
        ("<div><h3>Pickup</h3><p>Out of stock</p></div><div><h3>Shipping</h3><p>By Thursday</p></div>", None),
        ("<div><h3>Pickup</h3><p>Out of stock</p></div><div><h3>Shipping</h3><p>Out of stock</p></div>", OUT),
        ("<div><b>Filiale:</b> <span>Nicht auf Lager</span></div>", None),
        ("<div>XL <span>Sold out</span></div><div>M</div>", None),
        ("<button disabled>S<span>Sold out</span></button><button>M</button>", None),
        ("<button disabled>8<i>Sold out</i></button><button class=free>9</button>", None),
        ("<div><div><i>EU 41</i><i>Sold out</i></div><div><i>EU 42</i></div></div>", None),
        ("<div><i>4.5</i> <i>Sold out</i></div><div>12 reviews</div>", OUT),
        ("<p>Ausverkauft</p><button>Größe wählen</button>", None),
        ("<div class=a><h3>May</h3><i>Sold out</i></div><div><h3>June</h3><button>Enroll now</button>", None),
        ("<ul><li>3 May <button disabled>Sold out</button><li>9 May <a href=/b/2>Book now</a></ul>", None),
        ("<p>Sold out</p><p>Try other dates</p>", None),
        ("<p>Sold out</p><button disabled>Book now</button>", OUT),
        (button("Sold out", "disabled") + "<p>Fittings</p><button>Book now</button>", OUT),
        ("<p>Sold out in 24h</p>", None),
        ("<button>Buy 2</button><button>Buy 3</button><p>Sold out</p>", OUT),
        ("<div>Availability: <span>Out of stock</span></div><div>Code: K1</div>", OUT),
        ("<table><tr><td>Discontinued</td><td>No</td></tr></table>", None),
        ("<table><tr><td>Out of stock</td><td>K1</td></tr></table>", OUT),
        (f"{EARLY}<div><h3>General</h3><b>£19</b><button>Book now</button></div>", None),
        (f"{EARLY}<div><h3>General</h3><b>£19</b><a class=btn href=/t/2>Get tickets</a></div>", None),
        (f"{EARLY}<div><h3>General</h3><b>£19</b><button>Sold out</button></div>", OUT),
        ("<div><b>£19</b> <span>Sold out</span></div><div>or 4 payments of £5</div>", OUT),
        (f"<ul><li>Hardcover <i>Out of stock</i><li>eBook {PRICE}</ul>", None),
        (f"<p><b>Vinyl</b> {PRICE} <i>Sold out</i></p><p><b>Digital album</b> {PRICE}</p>", None),
        (f"<ul><li>Hardcover <i>Out of stock</i><li>Paperback {PRICE} <i>Out of stock</i></ul>", OUT),
        ("<ul><li>Hardcover <i>Out of stock</i><li>Print length: 320 pages</ul>", OUT),
        ("<div><b>Colour: Moss</b> <i>Sold out</i></div><div><b>Colour: Rust</b></div>", None),
        ("<div><b>Colour: Moss</b> <i>Sold out</i></div><div><b>Size: Large</b></div>", OUT),
        ("<p>Colour: Moss</p><p>Sold out</p>", OUT),
        ("<p>Colour:</p><div><b>Moss</b><b>Sold out</b></div>", OUT),
        ("<p>Farbe: Moos</p><ul><li>Moos <i>Ausverkauft</i><li>Rost</ul>", None),
        (f"{MOSS}<li>Rust</ul>", None),
        (f"{MOSS}<li>Rust <i>Sold out</i></ul>", OUT),
        (f"{MOSS}<li>Rust <i>Unavailable</i></ul>", OUT),
        (f"{MOSS}<li>Rust - Sold out</ul>", OUT),
        (f"{MOSS}<li class=sold-out>Rust</ul>", OUT),
        (f"{MOSS}<li><a href=#g>Size guide</a></ul>", OUT),
        ("<p>Colour</p><ul><li>Moss <i>In stock</i><li>Rust</ul>", IN),
        ("<p>Size</p><ul><li>Availability: <i>Sold out</i><li>Free delivery</ul>", OUT),
        ("<p>Size: 1.5 L</p><div><p>Status <i>Out of stock</i></p><p>Free delivery</p></div>", OUT),
        ("<p>Size:</p><p><button disabled><i>Sold out</i></button><button>Add to wishlist</button></p>", OUT),
        (f"<p>Size</p><p><button disabled>{PRICE}<i>Sold out</i></button><button>Share</button></p>", OUT),
        ("<p>Choose an amount</p><ul><li>£25 <i>Sold out</i><li>£50</ul>", None),
        ("<h3>Colour</h3><p><button disabled>Moss <i>Sold out</i></button><button>Rust</button></p>", None),
        ("<p><input type=radio name=c>Moss <i>Sold out</i></p><p><input type=radio name=c>Rust</p>", None),
        ("<div role=option>Moss <i>Sold out</i></div><div role=option>Rust</div>", None),
        ("<div role=radio>Moss <i>Sold out</i></div><div role=radio aria-disabled=true>Rust</div>", OUT),
        ("<label><input type=checkbox> Gift wrap</label><p>Out of stock</p>", OUT),
        (f"<fieldset disabled>{button('Add to cart')}</fieldset>", None),
    ],
)
def test_one_option_that_is_sold_out_raises_no_alarm(body, stock):
    assert read(PRICE + body + PROSE).stock is stock


@pytest.mark.parametrize(
    ("path", "body", "name", "stock"),
    [
        ("/collections/camping", f"<ul>{GRID}</ul>", "Pot 1", None),
        ("/collections/camping", f"<ul>{GRID}</ul>", "Camping", None),
        ("/blogs/news/camping", PROSE, "Mallet", None),
        ("/camping.html", PROSE, "Camping Set", OUT),
        ("/products/camping", PROSE, "Mallet", OUT),
    ],
)
def test_categories_and_articles_do_not_take_a_listed_products_stock(path, body, name, stock):
    markup = page(body, data("OutOfStock", name=name), heading="<h1>Camping</h1>", title="Camping")
    assert read_landing(SHOP + path, 200, {}, markup, True).stock is stock


@pytest.mark.parametrize(("slug", "stock"), [("not-found-a-novel", IN), ("camp-kettle", None)])
def test_a_product_may_be_named_like_an_error_if_its_address_is_too(slug, stock):
    name = "Not Found: A Novel"
    markup = page(PRICE + button("Add to cart") + PROSE, heading=f"<h1>{name}</h1>", title=name)
    landing = read_landing(f"{SHOP}/products/{slug}", 200, {}, markup, True)
    assert (landing.stock, landing.not_found) == (stock, stock is None)


@pytest.mark.parametrize(
    ("other", "body", "stock"),
    [
        (data("InStock", name="Camp Kettle - 2 litres"), "", None),
        (data("InStock", name="Camp Kettle - 2 litres"), button("Add to cart"), IN),
        (data("InStock", name="Camp Kettle Lid"), button("Sold out", "disabled"), OUT),
        (data("InStock", name="Camp Kettle Lid", url="/products/lid"), "", OUT),
        (data("OutOfStock", name="Camp Kettle - 2 litres"), "", OUT),
        (data("InStock", name="Mallet"), "", OUT),
    ],
)
def test_data_that_may_be_another_sizes_leaves_the_answer_to_the_buy_box(other, body, stock):
    assert read(PRICE + body + PROSE, head=data("OutOfStock") + other).stock is stock


@pytest.mark.parametrize(
    ("stated", "body", "stock"),
    [
        ("InStock", "<p>Sorry, this item is sold out</p>", None),
        ("InStock", "<button>Notify me when available</button>", None),
        ("InStock", button("Sold out – £19", "disabled"), None),
        ("InStock", button("Coming soon", "disabled"), None),
        ("InStock", "<p>Sorry, this tour is no longer available to book.</p>", None),
        ("InStock", button("Sold out", "disabled") + "<p>A lid, too?</p><button>Add to cart</button>", None),
        ("InStock", "<p>Sold out</p>" + button("Add to cart"), IN),
        ("InStock", f"{PROSE}<p>Sold out</p>", IN),
        ("OutOfStock", "<button>Book now</button>", None),
        ("OutOfStock", "<button type=button>Buy now – £19</button>", None),
        ("OutOfStock", "<button type=button>Add — 19,00 €</button>", None),
        ("OutOfStock", "<p>This product is not available in your country.</p>", None),
        ("OutOfStock", "<button>Share</button>", OUT),
    ],
)
def test_data_that_the_page_belies_is_not_believed(stated, body, stock):
    assert read(PRICE + body + PROSE, head=data(stated)).stock is stock
