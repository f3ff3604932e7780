import pytest
from hypothesis import given
from hypothesis import strategies as st

from brokenly.model.errors import InvalidInput
from brokenly.rules.urls.site_address import SiteAddress, parse_site


@pytest.mark.parametrize(
    ("typed", "domain", "url"),
    [
        (" WWW.Blog.Example/ \n", "blog.example", "https://www.blog.example/"),
        ("“blog.example.”", "blog.example", "https://blog.example/"),
        ("<HTTP://blog.example:80>", "blog.example", "http://blog.example/"),
        ("https:/blog.example", "blog.example", "https://blog.example/"),
        ("https//blog.example", "blog.example", "https://blog.example/"),
        ("//blog.example/@me", "blog.example", "https://blog.example/@me"),
        ("Bücher.example", "xn--bcher-kva.example", "https://xn--bcher-kva.example/"),
        ("localhost:8000", "localhost:8000", "https://localhost:8000/"),
        ("http://[::1]:81", "[::1]:81", "http://[::1]:81/"),
        ("127.0.0.1", "127.0.0.1", "https://127.0.0.1/"),
        ("blog.example/Map.xml?P=1#x", "blog.example", "https://blog.example/Map.xml?P=1"),
    ],
)
def test_addresses_as_typed(typed, domain, url):
    assert parse_site(typed) == SiteAddress(domain, url)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        (" '' ", "empty"),
        ("ftp://blog.example", "ftp://"),
        ("javascript:x", "javascript:"),
        ("https://https://blog.example", "two schemes"),
        ("me@blog.example", "e-mail"),
        ("https://me:secret@blog.example", "password"),
        ("my blog.example", "space"),
        ("blog\0.example", "control"),
        ("myblog", "lone word"),
        ("2024", "lone word"),
        ("https://", "no domain"),
        ("blog..example", "valid domain"),
        ("a.example,b.example", "valid domain"),
        ("blog.example:99999", "port"),
        pytest.param("blog.example/" + "a" * 2000, "2,000", id="long"),
    ],
)
def test_refusals_name_the_cause(typed, cause):
    with pytest.raises(InvalidInput, match=cause) as refusal:
        parse_site(typed)
    assert refusal.value.field == "domain"
    assert "secret" not in str(refusal.value)


@given(st.lists(st.sampled_from(["http://", "www.", "a.example", ":81", *"./?#[]@%é"]) | st.text(max_size=2)))
def test_an_accepted_address_reads_back_the_same(parts):
    try:
        site = parse_site("".join(parts))
    except InvalidInput:
        return
    assert parse_site(site.url).domain == site.domain
