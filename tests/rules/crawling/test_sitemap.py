import gzip
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brokenly.rules.crawling.sitemap import MAX_SITEMAP_URLS, Sitemap, parse_sitemap
from brokenly.rules.crawling.sitemap_text import MAX_SITEMAP_BYTES, ByteBudget

MAP = "https://blog.example/maps/all.xml"
A, B = "https://blog.example/caf%C3%A9/", "https://blog.example/b?x=1&copy=2"
ESCAPED = escape(B)


def urlset(*addresses):
    entries = "".join(f"<url>\n<loc>{address}</loc><lastmod>soon</lastmod></url>" for address in addresses)
    return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'


BOTH = urlset("https://blog.example/café/", ESCAPED)
FORMS = {
    "plain": BOTH,
    "gzipped": gzip.compress(BOTH.encode()),
    "gzipped twice": gzip.compress(gzip.compress(BOTH.encode())),
    "gzipped in parts": gzip.compress(b"<?xml version='1.0'?>") + gzip.compress(BOTH.encode()),
    "gzipped, then a comment": gzip.compress(BOTH.encode()) + b"<!-- cached -->",
    "UTF-16": BOTH.encode("utf-16"),
    "Latin-1": ('<?xml version="1.0" encoding="ISO-8859-1"?>' + BOTH).encode("latin-1"),
    "mark and blank lines": "\ufeff\n\n<?xml version='1.0'?>" + BOTH,
    "PHP warning first": "<br /><b>Warning</b>: oops" + BOTH,
    "bare ampersand": urlset(A, B),
    "HTML entities": urlset("https://blog.example/caf&eacute;/", B.replace("&", "&#038;")),
    "CDATA": urlset(f"\n <![CDATA[{A}]]> ", f"<![CDATA[{B}]]>"),
    "relative": urlset("../café/", "/b?x=1&amp;copy=2"),
    "no scheme": urlset(A.removeprefix("https://"), ESCAPED.removeprefix("https:")),
    "repeats and blanks": urlset(A, "", A + "#top", "mailto:a@blog.example", ESCAPED),
    "prefixed": BOTH.replace("<", "<s:").replace("<s:/", "</s:"),
    "nested": f"<urlset>{urlset(A)}{urlset(ESCAPED)}</urlset>",
    "entries left open": BOTH.replace("</url>", ""),
    "images": BOTH.replace("<loc>", "<i:image><i:loc>/a.png</i:loc></i:image><i:loc>/b.png</i:loc><loc>"),
    "commented entry": BOTH.replace("<url>", "<!-- <url><loc>/old</loc></url> --><url>"),
    "text": f"\ufeff{A}\r\n\r\n  {B}",
    "gzipped text": gzip.compress(f"{A}\r{B}\r".encode()),
    "RSS": f"<rss><channel><link>/</link><image><url>{MAP}</url></image><item><title>&nbsp;&x;</title>"
    f"<guid>{MAP}</guid><link>{A}</link></item><item><guid>{ESCAPED}</guid></item>"
    f'<item><guid isPermaLink="false">{MAP}</guid></item></channel></rss>',
    "Atom": f'<feed><link href="/"/><entry><link rel="edit" href="/e"/><link href="{A}"/></entry>'
    f"<entry><link rel='alternate' href='{ESCAPED}'></link></entry></feed>",
}


def parse(body):
    return parse_sitemap(MAP, body.encode() if isinstance(body, str) else body)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_pages(form):
    assert parse(FORMS[form]) == Sitemap([A, B], [])


def test_an_index_gives_children_with_or_without_loc():
    index = f"<sitemapindex><sitemap><loc>{A}</loc></sitemap><sitemap> {B} </sitemap></sitemapindex>"
    assert parse(index) == Sitemap([], [A, B])


@pytest.mark.parametrize("body", ["<urlset/>", "<urlset></urlset>", "<sitemapindex>\n</sitemapindex>"])
def test_an_empty_sitemap_is_still_one(body):
    assert parse(body) == Sitemap([], [])


@pytest.mark.parametrize(
    "body",
    [
        "",
        "Not found",
        f"<!DOCTYPE html><html><body>\n{A}\n{BOTH}</body></html>",
        f"User-agent: *\nSitemap: {MAP}",
        "<Error><Code>AccessDenied</Code></Error>",
        b"\x89PNG\r\n\x00",
    ],
)
def test_other_files_are_not_sitemaps(body):
    assert parse(body) is None


def test_declared_entities_are_not_expanded():
    body = '<!DOCTYPE urlset [<!ENTITY e "expanded">]>' + urlset("/&e;")
    assert parse(body).pages == ["https://blog.example/&e;"]


@given(st.integers(BOTH.index("</loc>") + 6, len(BOTH) - 1))
def test_a_cut_file_says_so_and_gives_only_whole_addresses(length):
    sitemap = parse(BOTH[:length])
    assert sitemap.pages in ([A], [A, B])
    assert "cut off" in sitemap.incomplete


def test_a_cut_gzip_keeps_the_lines_before_the_cut():
    pages = [f"{A}{number}/end" for number in range(2000)]
    sitemap = parse(gzip.compress("\n".join(pages).encode())[:-500])
    assert len(sitemap.pages) > 1000
    assert sitemap.pages == pages[: len(sitemap.pages)]
    assert "cut off" in sitemap.incomplete


def test_a_corrupt_gzip_is_reported():
    assert "damaged" in parse(b"\x1f\x8b" + b"junk" * 20).incomplete


def test_a_file_of_many_pieces_loses_nothing_between_them():
    pages = [f"{B}&n={number}" for number in range(20_000)]
    assert parse(gzip.compress(urlset(*map(escape, pages)).encode())) == Sitemap(pages, [])


def test_inflating_stops_at_the_cap():
    padding = gzip.compress(b"<!--" + b" " * 2**20 + b"-->") * (MAX_SITEMAP_BYTES // 2**20 + 1)
    sitemap = parse(gzip.compress(BOTH.encode()) + padding)
    assert sitemap == Sitemap([A, B], [], "it is larger than 64 MB")


def test_urls_stop_at_the_cap():
    sitemap = parse("\n".join(f"{A}{number}" for number in range(MAX_SITEMAP_URLS + 1)))
    assert len(sitemap.pages) == MAX_SITEMAP_URLS
    assert "more than" in sitemap.incomplete


SCRAPS = ["<urlset>", "</urlset>", "<url>", "</url>", "<loc>", "</loc>", "<![CDATA[", "]]>", "<!--", "<", A]


@given(st.lists(st.sampled_from(SCRAPS).map(str.encode) | st.binary(max_size=4)))
def test_any_bytes_give_web_addresses_or_nothing(scraps):
    sitemap = parse(b"".join(scraps))
    assert sitemap is None or all(page.startswith("http") for page in sitemap.pages)


def test_sitemaps_share_one_budget_and_keep_what_was_read_within_it():
    text = b"<urlset><url><loc>https://blog.example/a</loc></url>" + b" " * 2**21 + b"</urlset>"
    body, budget = gzip.compress(text), ByteBudget(3 * 2**20)
    assert parse_sitemap(MAP, body, budget) == Sitemap(["https://blog.example/a"], [])
    assert budget.spent == len(body) + len(text)
    reason = "the site's sitemaps together are larger than 3 MB"
    assert parse_sitemap(MAP, body, budget) == Sitemap(["https://blog.example/a"], [], reason)
    assert parse_sitemap(MAP, body, budget) == Sitemap([], [], reason)
    assert budget.spent < 3.5 * 2**20


def test_what_is_no_sitemap_is_charged_too():
    budget = ByteBudget(2**30)
    assert parse_sitemap(MAP, gzip.compress(b" " * 2**21), budget) is None
    assert budget.spent > 2**21


def test_a_file_cut_inside_a_meta_tag_is_read():
    assert parse_sitemap(MAP, b"<html><META") is None
    assert parse_sitemap(MAP, b"<urlset><loc>/a</loc><meta").pages == ["https://blog.example/a"]


@pytest.mark.parametrize(
    ("start", "filler"), [(b"<urlset><loc>/a</loc>", b"<b></b>"), (b"https://blog.example/a", b"\r")]
)
def test_reading_stops_when_no_new_address_comes(start, filler):
    sitemap = parse_sitemap(MAP, start + filler * 2_000_000)
    assert sitemap.pages == ["https://blog.example/a"]
    assert "no new address" in sitemap.incomplete


def test_an_endless_escape_is_damage():
    body = b'<?xml version="1.0" encoding="iso-2022-jp"?><urlset><loc>/a</loc>\x1b$' + b"(" * 12
    assert parse_sitemap(MAP, body).incomplete == "the file is cut off or damaged"
