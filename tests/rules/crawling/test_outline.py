import pytest

from brokenly.rules.crawling.outline import outline_of
from brokenly.rules.html.page import HtmlPage


def outline(html):
    return outline_of(HtmlPage(html.encode(), "text/html; charset=utf-8"))


@pytest.mark.parametrize(
    "html",
    [
        "Zelt für zwei",
        "<p>Zelt\n  für zwei</p><script>go()</script><nav>Menu</nav><a href=/>Home</a>",
        "<div>Newsletter</div><MAIN><h1>Zelt</h1><p>Zelt für zwei</p></MAIN>",
        '<main>By Jo<div class="entry-content">Zelt für zwei</div></main>',
        '<p>Zelt für zwei</p><ol id="comments"><li>Danke!</ol>',
        "<html><body></body></html>Zelt für zwei",
        '<div class="post-content"><div class="entry-content">Zelt für zwei</div></div>',
        '<aside><div class="entry-content">Teaser</div></aside><div class="entry-content">Zelt für zwei',
        '<p>Newsletter</p><span itemprop="articleBody">Zelt für zwei</span>',
        '<p>Newsletter</p><div role="main">Zelt für zwei<div class="comments-area">Danke!</div></div>',
    ],
)
def test_only_a_pages_own_text_counts(html):
    assert (outline(html).size, outline(html).passages) == (13, outline("<p>Zelt für zwei").passages)


@pytest.mark.parametrize(
    ("html", "size"),
    [
        ("<main>" + "<a>x</a>word<!-- c -->" * 80_000, 320_000),
        ("<div>" * 2_000 + "word", 4),
        ("<div>" * 9_000 + "word", 4),
        ("<p>\x01\ufffe\U0001f3d5", 3),
    ],
    ids=["side by side", "deep", "deeper than a tree", "odd characters"],
)
def test_pages_of_any_shape_are_summed_up(html, size):
    assert outline(html).size == size


def test_pages_that_differ_in_an_id_or_address_look_alike():
    one, other = (outline(f"Blocked: {path} (ID {ray})") for path, ray in [("/a/", "8f3a"), ("/bc/", "77c1")])
    assert one.passages.keys() == other.passages.keys()


@pytest.mark.parametrize(
    ("html", "closed"),
    [("<p>a</BODY >", True), ("<p>a</html><!-- cached -->", True), ("<p>a</p></ma", False)],
)
def test_whether_a_page_comes_to_an_end(html, closed):
    assert outline(html).closed is closed


def test_a_declared_encoding_does_not_undo_the_decoding():
    assert outline('<meta charset="iso-8859-1"><p>Zelt für zwei') == outline("<p>Zelt für zwei")
