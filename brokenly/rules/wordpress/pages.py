"""What a public page tells of the WordPress behind it."""

import re

from brokenly.rules.html.page import HtmlPage
from brokenly.rules.urls import urls

_POST_ID = re.compile(r"(?:^|\s)(?:postid|page-id)-(\d{1,18})\s")
_API = "https://api.w.org/"
_IN_HEADER = re.compile(rf'<([^<>]+)>;\s*rel="{re.escape(_API)}"')


def rest_root(url: str, page: HtmlPage, link_header: str = "") -> str | None:
    named = _IN_HEADER.search(link_header)
    return urls.resolve(url, named[1]) if named else _linked(url, page, _API)


def edit_address(url: str, page: HtmlPage) -> str | None:
    """Where the post that a page shows is edited. None for a list of posts, or another kind of site."""
    if not (post := _POST_ID.search(page.body_names)) or b"/wp-" not in page.markup:
        return None
    # xmlrpc.php lies beside wp-admin, even where WordPress has a folder of its own.
    known = _linked(url, page, "edituri") or rest_root(url, page) or ""
    if urls.registered_domain(urls.host_of(known)) != urls.registered_domain(urls.host_of(url)):
        known = urls.origin_of(url)
    return post_editor(re.split(r"/(?:xmlrpc\.php|index\.php|wp-json|\?)", known)[0], int(post[1]))


def post_editor(installed_at: str, post_id: int) -> str:
    return f"{installed_at.rstrip('/')}/wp-admin/post.php?post={post_id}&action=edit"


def _linked(url: str, page: HtmlPage, relation: str) -> str | None:
    href = page.link(relation)
    return urls.absolute(url, href) if href else None
