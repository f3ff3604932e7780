"""Small pages and links for tests to serve."""

import json
from html import escape
from urllib.parse import quote

PROSE = "<p>Three nights on the ridge told us what the label would not.</p>" * 10
BUYABLE = '<input id="add-to-cart-button" type="submit">'
SOLD_OUT = '<div id="outOfStock">Currently unavailable.</div>'


def page(title, body=PROSE, head=""):
    return (
        f"<!doctype html><html><head><title>{title}</title>{head}</head><body><h1>{title}</h1>{body}</body>"
    )


def post(links, title="Gear notes"):
    return page(title, PROSE + "".join(f'<a href="{escape(link)}">See the price</a>' for link in links))


def product(availability="InStock"):
    data = {"@type": "Product", "name": "Stove", "offers": {"@type": "Offer", "availability": availability}}
    return page("Stove", head=f'<script type="application/ld+json">{json.dumps(data)}</script>')


def amazon(buy_box=BUYABLE):
    return page("Amazon: Stove", f'<form id="addToCart">{buy_box}</form><span id="title">Stove</span>{PROSE}')


AMAZON_ROBOT_CHECK = page("Amazon.com", '<form action="/errors/validateCaptcha"></form>')


def urlset(urls):
    return "<urlset>" + "".join(f"<url><loc>{escape(url)}</loc></url>" for url in urls) + "</urlset>"


def index(urls):
    entries = "".join(f"<sitemap><loc>{escape(url)}</loc></sitemap>" for url in urls)
    return f"<sitemapindex>{entries}</sitemapindex>"


def awin(destination, merchant=7, publisher=50505):
    ids = f"awinmid={merchant}&awinaffid={publisher}"
    return f"https://www.awin1.com/cread.php?{ids}&ued={quote(destination, '')}"


def amazon_page(number, store="com"):
    return f"https://www.amazon.{store}/dp/B0CAMP{number:04}"


def amazon_link(number, store="com", tag="campfire-20"):
    return f"{amazon_page(number, store)}?tag={tag}"
