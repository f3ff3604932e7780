"""What a public page tells of the WordPress behind it."""

import re
from html import unescape

from brokenly.rules.urls import urls

_HEAD_BYTES = 1 << 20  # some sites put all their styles before the body
_LINK_TAG = re.compile(rb"<link\s[^<>]{0,2000}>", re.IGNORECASE)
_HREF = re.compile(rb"""\shref=["']?([^"'\s>]+)""")
_BODY_ID = re.compile(rb"""<body\s[^<>]{0,4000}?["'\s](?:postid|page-id)-(\d{1,18})["'\s]""")
_API = "https://api.w.org/"
_IN_HEADER = re.compile(rf'<([^<>]+)>;\s*rel="{re.escape(_API)}"')


def rest_root(url: str, body: bytes, link_header: str = "") -> str | None:
    named = _IN_HEADER.search(link_header)
    return urls.resolve(url, named[1]) if named else _linked(url, body, _API.encode())


def edit_address(url: str, body: bytes) -> str | None:
    """Where the post that a page shows is edited. None for a list of posts, or another kind of site."""
    if b"/wp-" not in body or not (post := _BODY_ID.search(body, 0, _HEAD_BYTES)):
        return None
    head = body[: post.start()]
    # xmlrpc.php lies beside wp-admin, even where WordPress has a folder of its own.
    known = _linked(url, head, b"EditURI") or rest_root(url, head) or ""
    if urls.registered_domain(urls.host_of(known)) != urls.registered_domain(urls.host_of(url)):
        known = urls.origin_of(url)
    return post_editor(re.split(r"/(?:xmlrpc\.php|index\.php|wp-json|\?)", known)[0], int(post[1]))


def post_editor(installed_at: str, post_id: int) -> str:
    return f"{installed_at.rstrip('/')}/wp-admin/post.php?post={post_id}&action=edit"


def _linked(url: str, body: bytes, relation: bytes) -> str | None:
    for tag in _LINK_TAG.finditer(body, 0, _HEAD_BYTES):
        if relation in tag[0] and (href := _HREF.search(tag[0])):
            return urls.absolute(url, unescape(href[1].decode(errors="replace")))
    return None
