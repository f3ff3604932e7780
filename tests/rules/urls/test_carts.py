import pytest
from hypothesis import given
from hypothesis import strategies as st

from brokenly.rules.urls.carts import cart_products, fills_cart

SHOP, AMAZON = "https://shop.com", "https://www.amazon.de"
BY_NUMBER = "/?post_type=product&p="


@pytest.mark.parametrize(
    ("url", "pages"),
    [
        (
            AMAZON
            + "/gp/aws/cart/add.html?AssociateTag=a-21&ASIN.1=B000000001&amp;ASIN.2=b000000002&Quantity.1=2",
            [AMAZON + "/dp/B000000001", AMAZON + "/dp/B000000002"],
        ),
        (AMAZON + "/gp/aws/cart/add-res.html?ASIN.1=0123456789", [AMAZON + "/dp/0123456789"]),
        (AMAZON + "/gp/aws/cart/add.html?OfferListingId.1=abc", []),
        (SHOP + "/product/tent/?add-to-cart=12&quantity=2&ref=anna", [SHOP + "/product/tent/"]),
        (SHOP + "/product/tent/?add-to-cart=12&attribute_size=m", [SHOP + "/product/tent/?attribute_size=m"]),
        (SHOP + "/?add-to-cart=12", [SHOP + BY_NUMBER + "12"]),
        (SHOP + "/store/checkout/?add-to-cart=12,13", [f"{SHOP}/store{BY_NUMBER}{n}" for n in (12, 13)]),
        (SHOP + "/cart/11:1,22:3?ref=anna", [SHOP + "/variants/11", SHOP + "/variants/22"]),
        (SHOP + "/de/cart/11%3A1", [SHOP + "/variants/11"]),
        (SHOP + "/cart/add?id=11&quantity=1", [SHOP + "/variants/11"]),
        (SHOP + "/cart/add?id[]=11&id[]=22", [SHOP + "/variants/11", SHOP + "/variants/22"]),
        (SHOP + "/product/tent/?add-to-cart=12&variation_id=13", [SHOP + "/product/tent/?variation_id=13"]),
        (SHOP + "/cart/add?items%5B0%5D%5Bid%5D=11", [SHOP + "/variants/11"]),
        (SHOP + "/checkout/cart/add/product/12/", []),
        (SHOP + "/cart.php?action=add&product_id=12", []),
        (SHOP + "/index.php?controller=cart&add=1&id_product=12", []),
        (SHOP + "/checkout?edd_action=add_to_cart&download_id=12", []),
    ],
)
def test_a_cart_gives_the_pages_of_its_products(url, pages):
    assert fills_cart(url)
    assert cart_products(url) == pages


@pytest.mark.parametrize(
    "url",
    [
        SHOP + "/cart",
        SHOP + "/products/golf-cart/add-ons",
        SHOP + "/blog/add-to-cart-buttons",
        SHOP + "/products/tent?a=add",
        AMAZON + "/dp/B000000001?ref=add-to-cart",
        "https://www.awin1.com/cread.php?awinmid=1&ued=https://shop.com/?a=1&add-to-cart=12",
    ],
)
def test_other_addresses_fill_none(url):
    assert not fills_cart(url)


PIECES = [
    "/cart",
    "/add",
    "/product",
    "/a",
    "/1:1",
    "?",
    "&",
    "#",
    "add-to-cart=1",
    "id=2",
    "attribute_=",
    "%",
]


@given(st.lists(st.sampled_from(PIECES), max_size=7).map("".join))
def test_a_products_page_never_fills_a_cart(tail):
    assert not any(map(fills_cart, cart_products(f"{SHOP}/{tail.lstrip('/')}")))
