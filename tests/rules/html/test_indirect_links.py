import json
import random
from html import escape

import pytest

from brokenly.rules.html.anchors import read_anchors
from brokenly.rules.html.page import HtmlPage

PAGE, BUY = "https://blog.example/tents/", "https://www.amazon.com/dp/B0CAMP0001?th=1&tag=campfire-20"
ESCAPED = json.dumps({"items": [{"buyUrl": BUY}]}).replace("/", "\\/").replace("&", "\\u0026")


def earns(url):
    return "tag=" in url or "/go/" in url


def read(html):
    return read_anchors(PAGE, HtmlPage(html.encode()), lambda url: "amazon" in url or earns(url), True, earns)


@pytest.mark.parametrize(
    "html",
    [
        f'<span data-href="{escape(BUY)}">Buy</span>',
        f'<a href="https://www.amazon.com/dp/B0CAMP0001" data-affiliate-url="{escape(BUY)}">Buy</a>',
        f'<div data-product="{escape(ESCAPED)}"></div>',
        f"<button onclick=\"window.open('{escape(BUY)}', '_blank')\">Buy</button>",
        f"<tr onClick=\"location.href = '{escape(BUY)}'\">",
        f"<a href=\"javascript:window.open('{escape(BUY)}')\">Buy</a>",
        f'<form action="{escape(BUY)}"><button>Buy</button></form>',
        '<form action="https://www.amazon.com/dp/B0CAMP0001"><input type=hidden name=th value=1>'
        "<input type=hidden name=tag value=campfire-20><input type=submit value=Buy></form>",
        f'<script type="application/json">{ESCAPED}</script>',
        f"<script>push({json.dumps(ESCAPED)})</script>",
        f"<script>var list = [{{link: '{BUY}'}}]</script>",
        f'<a href="{escape(BUY)}">Buy</a><script>{ESCAPED.replace("th=1", "linkCode=osi")}</script>',
        f'<a href="{escape(BUY)}" data-url="/go/tent">Buy</a>',
    ],
)
def test_a_link_is_found_once_wherever_it_is_kept(html):
    assert [anchor.url for anchor in read(html).anchors] == [BUY]


@pytest.mark.parametrize(
    "html",
    [
        '<span data-url="https://www.amazon.com/dp/B0CAMP0001">',
        f'<img data-pin-url="{BUY}" data-src="{BUY}">',
        f"<b onclick=\"track('{BUY}')\">",
        f"<b onclick=\"window.open('{BUY}' + rest)\">",
        f'<form action="{BUY}"><input name="k"></form>',
        f'<form method="post" action="{BUY}"></form>',
        f'<script>{{"imageUrl": "{BUY}", "url": "{BUY}{{{{id}}}}"}}</script>',
    ],
)
def test_an_address_that_no_reader_follows_is_left(html):
    assert read(html).anchors == []


def test_comments_are_the_readers_unless_the_author_wrote_them():
    links = read(
        '<ol class="comment-list"><li class="comment bypostauthor"><div class="comment-body">'
        '<a href=/go/own>x</a></div><ol><li class="comment"><a href=/go/reply>x</a></ol></ol>'
        '<a href=/go/paid rel="ugc sponsored">x</a>'
    )
    assert [anchor.url.rpartition("/")[2] for anchor in links.anchors] == ["own", "paid"]
    assert links.by_readers == ["https://blog.example/go/reply"]


@pytest.mark.parametrize(
    ("html", "following"),
    [
        ('<a href="2/">2</a>', f"{PAGE}2/"),
        ('<p class="page-links"><a href="?page=2">Weiter</a>', f"{PAGE}?page=2"),
        ('<a href="2/">The second episode</a>', None),
        ('<a href="3/">3</a><a href="/stoves/2/">2</a><a href="comment-page-2/">2</a>', None),
    ],
)
def test_a_posts_next_page_is_told_from_other_numbered_links(html, following):
    assert read(html).next_page == following


def test_scraps_of_markup_give_only_links_that_were_wanted():
    scraps = ["<a ", "<form ", "<script>", "</script>", ">", '"', "'", "\\", "\\u00", "{", "url:", "href="]
    scraps += ["data-url=", "data-é=", "onclick=", "open(", "action=", BUY, "/go/", "http://", "”", " "]
    chance = random.Random(3)
    found = [read("".join(chance.choices(scraps, k=25))).anchors for _ in range(2000)]
    assert any(found)
    assert all("amazon" in anchor.url or earns(anchor.url) for anchors in found for anchor in anchors)
