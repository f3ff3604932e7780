"""The demo's posts, and the networks and shops behind their links. Only pages: the verdicts are earned."""

import json
from collections.abc import Mapping
from html import escape
from itertools import cycle
from urllib.parse import parse_qsl, quote

from brokenly.demo.blog import BLOG, Blog
from brokenly.demo.proxy import Reply, Request, page
from brokenly.rules.urls import urls

_STOVES, _PANS, _LAMPS = "https://emberware.example", "https://ironpan.example", "https://lumen-lamps.example"
_AMAZON, _AWIN = "https://www.amazon.com", "https://www.awin1.com"
_CLOSED_MERCHANT = "303"
_COOLERS = "https://coldfront.example"  # it turns every robot away, and has a feed
FEED = "https://feeds.example/coldfront.csv"


def _to(location: str) -> Reply:
    return Reply(302, headers={"location": location})


def _product(name: str, availability: str = "InStock") -> Reply:
    data = {"@type": "Product", "name": name, "offers": {"@type": "Offer", "availability": availability}}
    return page(name, head=f'<script type="application/ld+json">{json.dumps(data)}</script>')


def _amazon_product(name: str, buy_box: str = '<input id="add-to-cart-button">') -> Reply:
    return page(
        f"Amazon.com: {name}", f'<form id="addToCart">{buy_box}</form><span id="title">Cookware</span>'
    )


def _awin(merchant: str, address: str) -> str:
    return f"{_AWIN}/cread.php?awinmid={merchant}&awinaffid=40404&ued={quote(address, safe='')}"


def _amazon(number: int, tag: str = "campkitchen-20") -> str:
    return f"{_AMAZON}/dp/B0DEMO{number:04}" + (f"?tag={tag}" if tag else "")


_POSTS: Mapping[str, Mapping[str, str]] = {
    "The best backpacking stoves": {
        "Ember Solo": _awin("101", f"{_STOVES}/products/ember-solo"),
        "Ember Duo": _awin("101", f"{_STOVES}/products/ember-duo"),
        "Ember Mini": _awin("101", f"{_STOVES}/products/ember-mini"),
        "canister stand": _amazon(1),
        "windscreen": "https://amzn.to/3WindDemo",
    },
    "Cast iron over a fire": {
        "10-inch skillet": f"{BLOG}/go/skillet/",
        "Dutch oven": _awin("202", f"{_PANS}/products/dutch-oven"),
        "lid lifter": _amazon(3),
        "chain-mail scrubber": _amazon(4),
    },
    "Coffee at camp": {
        "hand grinder": _amazon(5),
        "pour-over cone": _amazon(6, tag=""),
        "Ember Duo": _awin("101", f"{_STOVES}/products/ember-duo"),
        "insulated mug": _amazon(7),
    },
    "Lighting the camp kitchen": {
        "Glow lantern": _awin(_CLOSED_MERCHANT, f"{_LAMPS}/products/glow"),
        "string lights": _awin(_CLOSED_MERCHANT, f"{_LAMPS}/products/string-lights"),
        "headlamp": _amazon(8),
    },
    "A kitchen for a week on the trail": {
        "Ember Solo": _awin("101", f"{_STOVES}/products/ember-solo"),
        "titanium pot": _amazon(9),
        "long spoon": _amazon(10, tag="gearpicks-20"),
        "griddle": _awin("202", f"{_PANS}/products/griddle"),
        "Frost 25 cooler": _awin("404", f"{_COOLERS}/products/frost-25-cooler"),
        "slim ice pack": _awin("404", f"{_COOLERS}/products/slim-ice-pack"),
        "spice kit": _amazon(11),
        "cutting board": _amazon(12),
    },
}


_CLOAKS = {"go/skillet": _awin("202", f"{_PANS}/products/skillet")}
_SENTENCES = (
    "We have used the {} for three seasons, and would buy it again.",
    "On longer trips the {} earns its weight.",
    "If the budget allows, add the {} as well.",
)


def _content(links: Mapping[str, str]) -> str:
    anchors = (f'<a rel="sponsored" href="{escape(url)}">{text}</a>' for text, url in links.items())
    return "\n".join(f"<p>{words.format(anchor)}</p>" for anchor, words in zip(anchors, cycle(_SENTENCES)))


_IN_STOCK = {
    1: "Canister stand", 4: "Chain-mail scrubber", 5: "Hand grinder", 6: "Pour-over cone", 8: "Headlamp",
    9: "Titanium pot", 10: "Long spoon", 11: "Spice kit", 12: "Cutting board", 13: "Steel lid lifter",
}  # fmt: skip
_FEED_ROWS = f"""aw_deep_link,merchant_name,product_name,merchant_deep_link,in_stock
{_AWIN}/pclick.php?p=1&a=40404&m=404,Coldfront,Frost 25 cooler,{_COOLERS}/products/frost-25-cooler,0
{_AWIN}/pclick.php?p=2&a=40404&m=404,Coldfront,Frost 30 cooler,{_COOLERS}/products/frost-30-cooler,1
{_AWIN}/pclick.php?p=3&a=40404&m=404,Coldfront,Slim ice pack,{_COOLERS}/products/slim-ice-pack,1
"""
_ROUTES: Mapping[str, Reply] = {
    **{_amazon(number, tag=""): _amazon_product(name) for number, name in _IN_STOCK.items()},
    _amazon(2, tag=""): _amazon_product(
        "Folding windscreen", '<div id="outOfStock">Currently unavailable.</div>'
    ),
    _amazon(7, tag=""): page("Amazon.com", '<form action="/errors/validateCaptcha"></form>'),
    "https://amzn.to/3WindDemo": _to(_amazon(2)),
    f"{_AWIN}/closedMerchant.html": page("This link is inactive"),
    f"{_STOVES}/products/ember-solo": _product("Ember Solo"),
    f"{_STOVES}/products/ember-mini": _product("Ember Mini", "OutOfStock"),
    f"{_STOVES}/products/ember-duo-2": _product("Ember Duo 2"),
    f"{_PANS}/products/skillet": _to("/"),
    f"{_PANS}/products/dutch-oven": _product("Dutch oven"),
    f"{_PANS}/products/griddle": _to("/search?q=griddle"),
    FEED: Reply(body=_FEED_ROWS.encode(), headers={"content-type": "text/csv"}),
    f"{_PANS}/search": page("Search"),
}
HOSTS = frozenset(map(urls.host_of, (BLOG, _COOLERS, *_ROUTES)))


TIP = (
    f"The demo's blog is connected, so you can fix it. Replace Ember Duo with {_STOVES}/products/ember-duo-2 "
    f"and the lid lifter with {_amazon(13, tag='')}, unlink another, then preview, apply and undo. "
    "The demo is offline, so a link to any other shop cannot be verified."
)


class World:
    def __init__(self) -> None:
        self.blog = Blog({title: _content(links) for title, links in _POSTS.items()}, _CLOAKS)

    def respond(self, request: Request) -> Reply:
        url = request.url
        if url.startswith(f"{BLOG}/") and (reply := self.blog.respond(request)):
            return reply
        if url.startswith(f"{_AWIN}/cread.php"):
            asked = dict(parse_qsl(urls.query_of(url)))
            is_open = asked.get("awinmid") != _CLOSED_MERCHANT and asked.get("ued", "").isprintable()
            return _to(asked.get("ued", "/") if is_open else "/closedMerchant.html")
        if url.startswith(f"{_COOLERS}/"):
            return Reply(403, b"<title>Just a moment...</title>", {"cf-mitigated": "challenge"})
        otherwise = page("Welcome") if urls.path_of(url) == "/" else page("Not found", status=404)
        return _ROUTES.get(url.partition("?")[0], otherwise)
