from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brokenly.model.links import Anchor, Section
from brokenly.rules.html.anchors import MAX_LINKS_PER_PAGE, read_anchors
from brokenly.rules.html.page import HtmlPage
from brokenly.rules.html.tree import MAX_NESTING

PAGE, SHOP = "https://blog.example/posts/tents/", "https://shop.example/Tent?a=1&copy=2"
LINK = f'<a href="{escape(SHOP)}">Buy</a>'


def read(html, keep=bool, **options):
    return read_anchors(PAGE, HtmlPage(html.encode()), keep, **options)


@pytest.fixture(params=["", "<div>" * 2100], ids=["shallow", "too deep for a tree"])
def before(request):
    return request.param


@pytest.mark.parametrize(
    "html",
    [
        f'<A HREF="\n {SHOP[:9]}\t{SHOP[9:]} ">Buy</A>',
        f"<a href={SHOP}>Buy",
        LINK.replace("https:", ""),
        f"<html><body>x</body></html>{LINK}",
        f'<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><body>{LINK}</body></html>',
        f"<p>\0</p>{LINK}{LINK}",
        f'{LINK}<!-- <a href="/1"> --><script>"<a href=/2>"</script><textarea><a href=/3></textarea>',
        f'<a href="#top">x</a><a href="">x</a><a name=x>x</a><a href="mailto:a@b.example">x</a>{LINK}',
        f'<svg><a xlink:href="{SHOP}"><text>Buy</text></a></svg>',
        f'<map><area href="{SHOP}" alt="Buy"></map>',
        f'<a href="{SHOP}" title="No"><img alt="Buy"></a>',
        f'<a href="{SHOP}" aria-label="Buy"><style>b{{}}</style> </a>',
        f'<a href="{SHOP}"> B<b>u</b><!-- x -->y\n</a> now',
        f'<a href="{SHOP}"><div>Buy<a href="#more">More</a>',
        LINK + "<p>More</p>" * 5000,
    ],
    ids=lambda html: html[:60],
)
def test_a_link_is_read_however_it_is_written(before, html):
    links = read(before + html)
    assert (links.anchors, links.urls, links.truncated) == ([Anchor(SHOP, "Buy")], [SHOP], False)


@pytest.mark.parametrize(
    ("opening", "section"),
    [
        ("<header>", "header"),
        ("<nav>", "header"),
        ("<div role=banner>", "header"),
        ("<main><div id=masthead>", "header"),
        ("<footer><nav>", "footer"),
        ("<section id=footer>", "footer"),
        ("<div class='wide site-footer'><aside><header>", "footer"),
        ("<article><header>", "body"),
        ("<article><footer>", "body"),
        ("<footer class=entry-footer>", "body"),
        ("<header><main>", "body"),
        ("<div class=has-header>", "body"),
    ],
)
def test_sections(before, opening, section):
    assert read(before + opening + LINK).anchors[0].section is Section(section)


@pytest.mark.parametrize(
    ("attribute", "hidden"),
    [
        ("style='color:red; DISPLAY : none !important'", True),
        ("style='visibility:hidden'", True),
        ("hidden", True),
        ("aria-hidden=true", True),
        ("class='x hidden'", True),
        ("class='d-none d-print-block'", True),
        ("class='sr-only focus:not-sr-only'", True),
        ("class='hidden md:flex-row'", True),
        ("class='hidden md:block'", False),
        ("class='d-none d-md-block'", False),
        ("class='overflow-hidden md:hidden'", False),
        ("style='backface-visibility:hidden'", False),
        ("aria-hidden=false", False),
    ],
)
def test_hiding_on_the_link_or_an_ancestor(before, attribute, hidden):
    html = f"<div {attribute}><p>{LINK}</p></div><a {attribute} href=/own>x</a><a href=/next>x</a>"
    assert [anchor.hidden for anchor in read(before + html).anchors] == [hidden, hidden, False]


def test_a_body_hidden_while_loading_hides_nothing():
    assert not read(f"<body style='visibility:hidden'>{LINK}").anchors[0].hidden


def test_only_wanted_sponsored_and_cloaked_links_are_described():
    html = (
        f"<a href=/a>A</a><a href=/b rel=' NoFollow  Sponsored'>B</a><a href=/c class=thirstylink>C</a>{LINK}"
    )
    links = read(html, SHOP.__eq__)
    assert links.urls == [*(f"https://blog.example/{name}" for name in "abc"), SHOP]
    assert links.anchors == [
        Anchor(links.urls[1], "B", "nofollow sponsored"),
        Anchor(links.urls[2], "C", cloak_markup=True),
        Anchor(SHOP, "Buy"),
    ]


def test_the_first_base_counts_wherever_it_stands():
    assert read("<a href=x>x</a><base href=../all/><base href=/no/>").urls == [
        "https://blog.example/posts/all/x"
    ]


def test_an_error_page_gives_no_relative_links():
    links = read(f"<a href=x>x</a><a href=?p=2>x</a><a href=/y>y</a>{LINK}", relative=False)
    assert links.urls == ["https://blog.example/y", SHOP]


@pytest.mark.parametrize(
    ("content_type", "head", "encoding"),
    [
        ("text/html; charset=windows-1251", "<meta charset=utf-8>", "cp1251"),
        ("text/html", "<meta charset=koi8-r>", "koi8-r"),
        ("", "", "utf-8"),
        ("", "", "utf-8-sig"),
        ("", "", "utf-16"),
    ],
)
def test_encodings(content_type, head, encoding):
    body = f"{head}<a href=/чай>Чай</a>".encode(encoding)
    anchors = read_anchors(PAGE, HtmlPage(body, content_type), bool).anchors
    assert anchors == [Anchor("https://blog.example/%D1%87%D0%B0%D0%B9", "Чай")]


def test_text_is_spaced_and_cut(before):
    assert read(f"{before}<a href=/x>One<br>two {'x' * 300}</a>").anchors[0].text == "One two " + "x" * 192


def test_caps_are_reported():
    many = read("".join(f"<a href=/{number}>x</a>" for number in range(MAX_LINKS_PER_PAGE + 1)))
    assert (len(many.urls), many.truncated) == (MAX_LINKS_PER_PAGE, True)
    deep = read(LINK + "<div>" * (2 * MAX_NESTING) + "<a href=/lost>x</a>")
    assert (deep.urls, deep.truncated) == ([SHOP], True)


def test_many_small_errors_do_not_hide_that_a_page_is_too_deep():
    assert read("<p>" + "</i>" * 500 + "<p><font>" * 3000 + LINK).urls == [SHOP]


SCRAPS = [b"<a href=", b"<base href=", b">", b"</a>", b"<div>", b"</html>", b"<?x?>", b"//", b"[", b"&#0;"]


@given(st.lists(st.sampled_from(SCRAPS) | st.binary(max_size=4)))
def test_no_markup_spoils_the_links_before_it(scraps):
    links = read_anchors(PAGE, HtmlPage(LINK.encode() + b"".join(scraps)), bool)
    assert links.anchors[0] == Anchor(SHOP, "Buy")
    assert {anchor.url for anchor in links.anchors} == set(links.urls)


def shop_links(html):
    return read(html, keep=lambda url: "shop.example" in url or "/go/" in url).anchors


@pytest.mark.parametrize(
    ("around", "expected"),
    [
        ("<aside>", True),
        ("<main><div role=complementary>", True),
        ('<div id="secondary">', True),
        ('<section class="widget widget_text">', True),
        ('<div class="widget-area"><article>', True),
        ('<div class="wp-block-template-part">', True),
        ('<div class="widget HTML">', True),
        ('<div class="gh-sidebar">', True),
        ("<article><aside>", False),
        ('<div class="entry-content"><div class="widget">', False),
        ('<div class="elementor-widget">', False),
        ('<div class="widget Blog">', False),
        ('<div class="right-sidebar"><main>', False),
        ('<div class="right-sidebar"><article><div class="entry-content">', False),
        ('<body class="sidebar"><p class="secondary">', False),
    ],
)
def test_widget_areas_lie_outside_the_post(around, expected):
    assert [anchor.in_widget for anchor in shop_links(around + LINK)] == [expected]


@pytest.mark.parametrize(
    ("around", "expected"),
    [
        ('<article><header><h2><a href="/stoves/">Stoves</a></h2></header>', True),
        ('<li class="wp-block-post"><h3><a href="https://www.blog.example/?p=4">Stoves</a></h3>', True),
        ('<div class="hentry"><a href="/stoves/"><h2>Stoves</h2></a>', True),
        ('<article><h1>Tents</h1><article><h3><a href="/stoves/">Stoves</a></h3>', True),
        ('<article><article><h3><a href="/stoves/">Stoves</a></h3></article>', False),
        ('<article><h1><a href="/posts/tents#top">Tents</a></h1>', False),
        ('<article><h1>Tents</h1><h2><a href="/stoves/">Stoves</a></h2>', False),
        ('<article><div class="entry-content"><h2><a href="/stoves/">Stoves</a></h2>', False),
        ('<article><h2><a href="/go/stove">Stove</a></h2>', False),
        ('<article><h2><a href="https://other.example/stoves/">Stoves</a></h2>', False),
    ],
)
def test_a_post_headed_by_a_link_to_another_page_is_a_copy(around, expected):
    assert shop_links(around + LINK)[-1].quoted == expected


def test_the_same_link_in_the_post_a_widget_and_a_copy_is_three_anchors():
    html = f'{LINK}<aside>{LINK}</aside><article><h2><a href="/stoves/">Stoves</a></h2>{LINK}</article>'
    places = [(anchor.in_widget, anchor.quoted) for anchor in shop_links(html)]
    assert places == [(False, False), (True, False), (False, True)]
