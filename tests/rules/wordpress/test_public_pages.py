import pytest

from brokenly.rules.html.page import HtmlPage
from brokenly.rules.wordpress.pages import edit_address, rest_root

POST = "https://blog.example/tents/"
API = '<link rel="https://api.w.org/" href="{}" />'
STYLE = '<link rel="stylesheet" href="/wp-content/style.css">'


@pytest.mark.parametrize(
    ("head", "classes", "folder"),
    [
        (API.format("https://blog.example/wp-json/"), "single postid-12 x", "https://blog.example"),
        (API.format("https://blog.example/b/index.php?rest_route=/"), "page-id-12", "https://blog.example/b"),
        ("<link rel='EditURI' href='/wp/xmlrpc.php?rsd'>", "postid-12", "https://blog.example/wp"),
        ("", "parent-pageid-3 page-id-12", "https://blog.example"),
        (API.format("https://elsewhere.example/wp-json/"), "postid-12", "https://blog.example"),
        (API.format("javascript:alert(1)"), "postid-12", "https://blog.example"),
        (API.format("https://blog.example/wp-json/"), "home blog", None),
    ],
)
def test_a_post_tells_where_it_is_edited(head, classes, folder):
    page = f'<head>{STYLE}{head}</head><body class="{classes}"><article class="postid-7">'
    expected = folder and f"{folder}/wp-admin/post.php?post=12&action=edit"
    assert edit_address(POST, HtmlPage(page.encode())) == expected


def test_another_kind_of_site_has_no_editor():
    assert edit_address(POST, HtmlPage(b'<body class="page-id-12">')) is None


def test_the_rest_root_is_in_a_header_or_the_head():
    root = "https://blog.example/wp-json/"
    assert (
        rest_root(POST, HtmlPage(b""), f'</a.css>; rel=preload, <{root}>; rel="https://api.w.org/"') == root
    )
    assert rest_root(POST, HtmlPage(API.format(root).encode()), "</a.css>; rel=preload") == root
    assert rest_root(POST, HtmlPage(STYLE.encode())) is None
