import ada_url
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brokenly.rules.urls import urls

BASE = "https://blog.example/post/?page=2"
HOSTS = [
    "shop.example",
    "a-.b--c.example",
    "Shop.example",
    "xn--zz.example",
    "1.2.3",
    "a.0xf",
    "a..b",
    "a.b:443",
]
PIECES = [*"/.?#&=%~_;:@+'\"<>\\^|`{}[] \tAé", "..", "%2e", "%2E", "%zz", "tent"]


def by_the_parser(call, *given):
    try:
        return call(*given)
    except ValueError:
        return None


@pytest.mark.parametrize("host", HOSTS)
@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.sampled_from("/a."), max_size=6).map("".join))
def test_an_address_that_is_spared_the_parser_comes_out_as_the_parser_has_it(host, tail):
    for url in (f"https://{host}{tail}", f"http://{host}/{tail}", f"https://{host}/p?{tail}"):
        normal = by_the_parser(ada_url.normalize_url, url)
        assert urls.requestable(url) == (normal and normal.partition("#")[0])
        assert urls.resolve(BASE, url) == by_the_parser(ada_url.join_url, BASE, url)
