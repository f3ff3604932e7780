"""The demo's blog, and the networks and shops behind its links. Only pages: the verdicts are earned."""

import json
from collections.abc import Mapping
from html import escape
from urllib.parse import parse_qsl, quote

from brokenly.demo.proxy import Reply
from brokenly.rules.urls import urls

BLOG = "https://camp-kitchen.example"
_STOVES, _PANS, _LAMPS = "https://emberware.example", "https://ironpan.example", "https://lumen-lamps.example"
_AMAZON, _AWIN = "https://www.amazon.com", "https://www.awin1.com"
_CLOSED_MERCHANT = "303"


def _page(title: str, body: str = "", head: str = "", status: int = 200) -> Reply:
    prose = "<p>What we cooked on, carried and would buy again.</p>"
    markup = (
        f"<html><head><title>{title}</title>{head}</head><body><h1>{title}</h1>{prose}{body}</body></html>"
    )
    return Reply(status, markup.encode())


def _to(location: str) -> Reply:
    return Reply(302, headers={"location": location})


def _product(name: str, availability: str = "InStock") -> Reply:
    data = {"@type": "Product", "name": name, "offers": {"@type": "Offer", "availability": availability}}
    return _page(name, head=f'<script type="application/ld+json">{json.dumps(data)}</script>')


def _amazon_product(buy_box: str = '<input id="add-to-cart-button">') -> Reply:
    return _page("Amazon.com", f'<form id="addToCart">{buy_box}</form><span id="title">Cookware</span>')


def _awin(merchant: str, page: str) -> str:
    return f"{_AWIN}/cread.php?awinmid={merchant}&awinaffid=40404&ued={quote(page, safe='')}"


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
        "spice kit": _amazon(11),
        "cutting board": _amazon(12),
    },
}


def _blog() -> dict[str, Reply]:
    posts = {}
    for title, links in _POSTS.items():
        anchors = (f'<a rel="sponsored" href="{escape(url)}">{text}</a>' for text, url in links.items())
        posts[f"{BLOG}/{title.lower().replace(' ', '-')}/"] = _page(title, " ".join(anchors))
    sitemap = "<urlset>" + "".join(f"<url><loc>{url}</loc></url>" for url in posts) + "</urlset>"
    return posts | {f"{BLOG}/sitemap.xml": Reply(body=sitemap.encode())}


_ROUTES: Mapping[str, Reply] = {
    **_blog(),
    **{_amazon(number, tag=""): _amazon_product() for number in (1, 4, 5, 6, 8, 9, 10, 11, 12)},
    _amazon(2, tag=""): _amazon_product('<div id="outOfStock">Currently unavailable.</div>'),
    _amazon(7, tag=""): _page("Amazon.com", '<form action="/errors/validateCaptcha"></form>'),
    "https://amzn.to/3WindDemo": _to(_amazon(2)),
    f"{BLOG}/go/skillet/": _to(_awin("202", f"{_PANS}/products/skillet")),
    f"{_AWIN}/closedMerchant.html": _page("This link is inactive"),
    f"{_STOVES}/products/ember-solo": _product("Ember Solo"),
    f"{_STOVES}/products/ember-mini": _product("Ember Mini", "OutOfStock"),
    f"{_PANS}/products/skillet": _to("/"),
    f"{_PANS}/products/dutch-oven": _product("Dutch oven"),
    f"{_PANS}/products/griddle": _to("/search?q=griddle"),
    f"{_PANS}/search": _page("Search"),
}
HOSTS = frozenset(map(urls.host_of, _ROUTES))


async def respond(url: str, _: Mapping[str, str]) -> Reply:
    if url.startswith(f"{_AWIN}/cread.php"):
        asked = dict(parse_qsl(urls.query_of(url)))
        return _to("/closedMerchant.html" if asked["awinmid"] == _CLOSED_MERCHANT else asked["ued"])
    otherwise = _page("Welcome") if urls.path_of(url) == "/" else _page("Not found", status=404)
    return _ROUTES.get(url.partition("?")[0], otherwise)
