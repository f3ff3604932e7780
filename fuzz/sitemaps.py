"""Any bytes, gzipped or not, give web addresses or nothing, and the same either way."""

import gzip

from brokenly.rules.crawling.sitemap import parse_sitemap
from brokenly.rules.urls.urls import is_web

URL = "https://blog.example/sitemap.xml"
_URLSET = b"""<?xml version="1.0" encoding="UTF-8"?><!-- made today --><urlset xmlns:image="i">
<url><loc>https://blog.example/a?b=1&amp;c=&#233;</loc><image:loc>/a.jpg</image:loc></url>
<url><loc><![CDATA[/b]]></loc></url></urlset>"""
SEEDS = [
    _URLSET,
    _URLSET.decode().encode("utf-16"),
    gzip.compress(_URLSET, mtime=0),
    b'<?xml version="1.0" encoding="iso-2022-jp"?><urlset><loc>/\x1b$B$"\x1b(B</loc></urlset>',
    b"<sitemapindex><sitemap><loc>blog.example/posts.xml</loc></sitemap></sitemapindex>",
    b'<rss><item><link>/a</link></item><item><guid isPermaLink="true">https://a.b/</guid></item></rss>',
    b"<feed><entry><link rel='alternate' href='https://blog.example/a'/></entry></feed>",
    b'# pages\r\nhttps://blog.example/a\t2026\n"https://blog.example/b"\n',
]
WORDS = [
    *("<url>", "</url>", "<loc>", "</loc>", "<urlset>", "</urlset>", "<![CDATA[", "]]>", "<!--", "-->"),
    *("<html>", "&#xD800;", "&#0;", "https://", "xn--", "[::1]", "\u0301", "\ufeff", "<meta charset="),
    *("utf-16", "utf-32", "utf-7", "shift_jis", "iso-2022-jp", "iso-2022-kr", "x-user-defined", "idna"),
]


def check(data: bytes) -> None:
    sitemap = parse_sitemap(URL, data)
    if sitemap:
        assert all(map(is_web, sitemap.pages + sitemap.children))
    if not data.startswith(b"\x1f\x8b"):
        assert parse_sitemap(URL, gzip.compress(data, 1)) == sitemap
