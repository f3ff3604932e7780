"""How shop platforms and large shops mark a product's page and its stock."""

from collections.abc import Callable
from typing import NamedTuple, cast

from brokenly.rules.html.page import HtmlPage
from brokenly.rules.html.tree import Element
from brokenly.rules.landing import embedded
from brokenly.rules.landing.offers import Offer
from brokenly.rules.urls.urls import bare_host


class Platform(NamedTuple):
    """A mark is what one element has all of: classes, `#id` and `attribute=value`, parted by spaces."""

    name: str
    product_page: tuple[str, ...] = ()  # marks on the body, or within the page's own content
    buyable: tuple[str, ...] = ()
    sold_out: tuple[str, ...] = ()
    offers: Callable[[HtmlPage, str], list[Offer]] | None = None  # from the data that its scripts use
    placeholder_hosts: tuple[str, ...] = ()  # what they send says "unavailable" until a script has asked


PLATFORMS = (
    Platform(
        "Shopify",
        product_page=("template-product",),
        sold_out=("price price--sold-out",),
        offers=embedded.shopify,
    ),
    Platform(
        "WooCommerce",
        product_page=("single-product",),
        buyable=("stock in-stock", "stock available-on-backorder"),
        sold_out=("stock out-of-stock",),
        offers=embedded.woocommerce,
    ),
    Platform(
        "Magento",
        product_page=("catalog-product-view", "#product_addtocart_form"),
        buyable=("stock available", "availability in-stock"),
        sold_out=("stock unavailable", "availability out-of-stock"),
    ),
    Platform("BigCommerce", product_page=("productView",), offers=embedded.bigcommerce),
    Platform(
        "PrestaShop",
        product_page=("page-product", "#add-to-cart-or-refresh", "#buy_block"),
        buyable=("product-available", "product-last-items"),
        sold_out=("material-icons product-unavailable",),
        offers=embedded.prestashop,
    ),
    Platform(
        "Shopware",
        product_page=("is-ctl-product", "is--ctl-detail"),
        buyable=(
            *(f"delivery-information delivery-{state}" for state in ("available", "preorder", "restock")),
            "delivery--text-available",
        ),
        sold_out=("delivery-information delivery-soldout",),
    ),
    Platform("OpenCart", product_page=("#product-product", "#button-cart")),
    Platform(
        "Salesforce Commerce",
        product_page=("product-detail product-wrapper", "#pdpMain"),
        buyable=("product-availability data-available=true", "in-stock-msg"),
        sold_out=("product-availability data-available=false data-ready-to-order=true",),
    ),
    Platform(
        "Squarespace",
        product_page=("ProductItem",),
        sold_out=("ProductItem sold-out",),
        offers=embedded.squarespace,
    ),
    Platform("Wix", product_page=("data-hook=product-page",), offers=embedded.wix),
    Platform("Walmart", offers=embedded.walmart),
    Platform("Newegg", offers=embedded.newegg),
    Platform(
        "Best Buy", buyable=("data-button-state=ADD_TO_CART",), sold_out=("data-button-state=SOLD_OUT",)
    ),
    Platform("Home Depot", sold_out=("data-automation-id=fulfillment__out-of-stock",)),
    Platform("eBay", product_page=("data-testid=d-statusmessage", "x-item-title")),
    Platform("Etsy", product_page=("#listing-page-cart",)),
    Platform("Target", placeholder_hosts=("target.com",)),
)


class Marks:
    def __init__(self, marks_of: Callable[[Platform], tuple[str, ...]]) -> None:
        self._marks = [frozenset(mark.split()) for platform in PLATFORMS for mark in marks_of(platform)]
        self.names = frozenset().union(*self._marks)

    def fit(self, names: set[str]) -> bool:
        return not self.names.isdisjoint(names) and any(mark <= names for mark in self._marks)


PRODUCT_PAGE = Marks(lambda platform: platform.product_page)
BUYABLE = Marks(lambda platform: platform.buyable)
SOLD_OUT = Marks(lambda platform: platform.sold_out)


def names_of(element: Element) -> set[str]:
    """In the form that marks have."""
    names: set[str] = set()
    for name, value in cast(list[tuple[str, str]], element.items()):
        if name == "class":
            names.update(value.split())
        elif len(value) < 40:
            names.add(f"#{value}" if name == "id" else f"{name}={value}")
    return names


def embedded_offers(page: HtmlPage, url: str) -> list[Offer]:
    found = (platform.offers(page, url) for platform in PLATFORMS if platform.offers)
    return next(filter(None, found), [])


def sends_placeholders(url: str) -> bool:
    return any(bare_host(url) in platform.placeholder_hosts for platform in PLATFORMS)
