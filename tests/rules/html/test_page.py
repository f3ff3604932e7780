import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brokenly.rules.amazon import page as amazon_page
from brokenly.rules.html import tree
from brokenly.rules.html.anchors import read_anchors
from brokenly.rules.html.page import HtmlPage
from brokenly.rules.landing import stock

SELECTORS = (*stock.SELECTORS, *amazon_page.SELECTORS)
SCRAPS = st.sampled_from(
    [
        *(
            "<div>",
            "</div>",
            "<p>",
            "</p>",
            "<span>",
            "</span>",
            "<table><tr><td>",
            "</table>",
            "<li>",
            "<br>",
        ),
        *("<template>", "</template>", "<noscript>", "</noscript>", "<svg>", "</svg>", "<!-- <p id=no> -->"),
        *("<div id=availability>", '<SPAN ID="productTitle">', "<b id='glow-ingress-line2'>", "Tee &amp; é"),
        *(
            "<link itemprop=availability>",
            "<div typeof=Product>",
            "<style>b>i{}</style>",
            "<h1 hidden=hidden>",
        ),
        *('<script type="application/ld+json">{"a": "<b>&amp;"}</script>', "<title>A &lt; B</title>"),
        *('<meta property=og:url content="/a?b&amp;c">', "<link rel=canonical href=/c>", "<a href='/a\"b'>"),
    ]
)
MARKUP = st.lists(SCRAPS, min_size=10, max_size=40).map(lambda scraps: f"<body>{''.join(scraps)}.".encode())


@given(MARKUP)
def test_a_scan_answers_as_parsel_does(markup):
    page = HtmlPage(markup, selectors=SELECTORS)
    for css in SELECTORS:
        query = css.replace(" i]", "]")  # cssselect lacks the flag that ignores case
        expected = page.tree.css(query).getall()
        for inert in page.tree.css(f":is(template, noscript, svg) {query}").getall():
            if "#" not in css:
                expected.remove(inert)
        assert page.select(css) == expected


@given(MARKUP)
def test_metadata_is_the_same_from_a_scan_and_from_the_tree(markup):
    scanned, parsed = HtmlPage(markup, selectors=SELECTORS), HtmlPage(markup)
    assert (scanned.title, scanned.canonical) == (parsed.title, parsed.canonical)


@given(MARKUP)
def test_the_slow_way_gives_the_same_tree(markup):
    crowded = b"<hr " + b" ".join(b"d%d" % number for number in range(8_000)) + b">"
    slow = HtmlPage(markup.replace(b"<body>", b"<body>" + crowded)).tree.get()
    assert re.sub("<hr [^>]+>", "", slow) == re.sub("<!--.*?-->", "", HtmlPage(markup).tree.get())
    assert "d7999" not in slow


def test_a_page_may_be_cut_at_any_byte():
    markup = (
        '<?xml version="1.0"?><!-- a --><META charset="utf-8"><meta a=b><title>Té</title><p id=a>'.encode()
    )
    titles = {HtmlPage(markup[:end], selectors=SELECTORS).title for end in range(len(markup))}
    assert {"", "Té"} <= titles


@pytest.mark.parametrize("attribute", ["d{}=1", 'd{}=">"', "d{}='<b>'", "d{}/"])
def test_a_crowded_tag_keeps_what_matters_and_sheds_the_rest(attribute):
    crowd = " ".join(map(attribute.format, range(20_000)))
    page = HtmlPage(f'<a {crowd} href="/a" rel=sponsored>A</a><a href=/b>B</a>'.encode())
    links = read_anchors("https://blog.example/", page, bool)
    assert [(anchor.text, anchor.sponsored) for anchor in links.anchors] == [("A", True), ("B", False)]
    assert len(next(page.elements("a")).keys()) < 2_000


def test_a_page_of_too_many_tags_is_cut_and_says_so():
    page = HtmlPage(b"<br>" * (2 * tree.MAX_TAGS))
    assert page.is_cut
    assert sum(1 for _ in page.elements("br")) < 1.1 * tree.MAX_TAGS


def test_a_deeply_nested_page_is_made_shallow_before_a_scan():
    page = HtmlPage(b"<div>" * 9_000 + b"<br>" * 9_000 + b"<p id=last>", selectors=SELECTORS)
    assert page._safe_to_scan().count(b"</div>") == 9_000
    assert page.select("[id]::attr(id)") == ["last"]
