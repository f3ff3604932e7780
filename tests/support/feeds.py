"""Product feeds as the networks write them."""

import csv
import io
from urllib.parse import quote

from tests.support.internet import Reply

SHOP = "https://www.walled-shop.com"
KEY = "s3cr3t-k3y"
ADDRESS = f"https://productdata.awin.com/datafeed/download/apikey/{KEY}/fid/1/"
WALL = Reply(403, "<title>Just a moment...</title>", {"cf-mitigated": "challenge"})


def table(rows, separator=","):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return text.getvalue().encode()


def page(slug, shop=SHOP):
    return f"{shop}/products/{slug}"


def link(slug, shop=SHOP):
    return f"https://www.awin1.com/cread.php?awinmid=8&awinaffid=77&ued={quote(page(slug, shop), safe='')}"


def product_link(number):
    return f"https://www.awin1.com/pclick.php?p={number}&a=77&m=8"


def awin(shop=SHOP, updated="", **stock):
    """A product for each keyword, numbered from 1."""
    rows = [
        (product_link(number), slug.title(), page(slug, shop), updated, stocked)
        for number, (slug, stocked) in enumerate(stock.items(), 1)
    ]
    return table([("aw_deep_link", "product_name", "merchant_deep_link", "last_updated", "in_stock"), *rows])
