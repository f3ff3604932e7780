"""A post with a dead link to a stove, and the shops that might replace it."""

import json
from html import escape

from tests.support import markup
from tests.support.creators import answer

SHOP, OTHER = "https://www.stove-shop.com", "https://www.peak-outfitters.com"
PAGE = f"{SHOP}/products/7"
DEAD = markup.awin(PAGE)
NAME = "Firefly FX-200 Camping Stove"
SHOPIFY, WOOCOMMERCE = f"{SHOP}/search/suggest.json", f"{SHOP}/wp-json/wc/store/v1/products"
AMAZON = "https://creatorsapi.amazon/catalog/v1"


def publish(internet, anchors, before=""):
    body = "".join(f'<p><a href="{escape(url)}">{text}</a></p>' for url, text in anchors.items())
    internet.publish({"/stoves/": markup.page("Gear notes", markup.PROSE + before + body)})


def product(name, availability="InStock", **more):
    data = {
        "@type": "Product",
        "name": name,
        "offers": {"@type": "Offer", "availability": availability},
    } | more
    return markup.page(name, head=f'<script type="application/ld+json">{json.dumps(data)}</script>')


def feed_link(number, merchant=8, publisher=50505):
    return f"https://www.awin1.com/pclick.php?p={number}&a={publisher}&m={merchant}"


def shopify(*products):
    found = [
        {"title": title, "url": f"{path}?_pos=1&_ss=e", "available": can} for title, path, can in products
    ]
    return answer({"resources": {"results": {"products": found}}})
