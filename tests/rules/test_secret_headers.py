import pytest
from hypothesis import given
from hypothesis import strategies as st

from brokenly.model.errors import InvalidInput
from brokenly.rules.secret_headers import SecretHeaders, checked_headers, headers_in, with_secrets

KEY = {"X-Key": "sesame"}


@pytest.mark.parametrize(
    ("site", "typed", "url", "sent"),
    [
        ("https://blog.com/", False, "https://blog.com/post/", True),
        ("https://blog.com/sitemap.xml", False, "https://www.blog.com/go/tent", True),
        ("http://www.blog.com/", False, "https://blog.com/", True),
        ("https://blog.com/", True, "http://blog.com/", False),
        ("http://blog.com/", True, "http://blog.com/", False),
        ("https://blog.com/", True, "https://blog.com:8443/", False),
        ("https://blog.com/", True, "https://go.blog.com/", False),
        ("https://blog.com/", True, "https://blog.com.shop.example/", False),
        ("https://blog.com/", True, "https://blog.com@shop.example/", False),
        ("http://localhost:8080/", True, "http://localhost:8080/post/", True),
        ("http://127.0.0.1:8080/", True, "http://127.0.0.1:8080/", True),
        ("http://blog.test/", True, "http://blog.test/", True),
        ("http://localhost:8080/", False, "http://localhost:8080/", False),
        ("http://localhost:8080/", True, "http://localhost:8081/", False),
    ],
)
def test_only_the_sites_own_host_sees_them_and_never_in_the_open(site, typed, url, sent):
    assert SecretHeaders(KEY, site, typed).for_request(url) == (KEY if sent else {})


def test_they_stay_out_of_tracebacks():
    assert "sesame" not in repr(SecretHeaders(KEY, "https://blog.com/"))


def test_headers_are_read_as_they_are_pasted():
    text = '\ufeffSignature: sig1=:YQ==:\r\n\r\n Signature-Agent :\u00a0"https://shopify.com" \r\n'
    assert checked_headers(headers_in(text)) == {
        "Signature": "sig1=:YQ==:",
        "Signature-Agent": '"https://shopify.com"',
    }


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ([], "at least one"),
        (headers_in("sesame"), "a name and a value"),
        ([("open sesame", "1")], "no space"),
        ([("X-Key", "sesame\r\nHost: other")], "line break"),
        ([("X-Key", "“sesame”")], "curly quote"),
        ([("X-Key", "sesame" * 700)], "4,000"),
        ([("user-agent", "sesame")], "sets itself"),
        ([("Proxy-Authorization", "sesame")], "sets itself"),
        ([("X-Key", "sesame"), ("x-key", "sesame")], "Header 2 has the same name"),
        ([(f"X-{n}", "sesame") for n in range(11)], "10 secret headers"),
    ],
)
def test_a_refusal_names_the_cause_and_not_the_secret(typed, cause):
    with pytest.raises(InvalidInput, match=cause) as refusal:
        checked_headers(typed)
    assert "sesame" not in str(refusal.value)


@given(st.text("aZ-: \t\r\n\0é\x7f\x85", max_size=12))
def test_whatever_is_accepted_can_be_sent(text):
    try:
        headers = checked_headers(headers_in("X: a" + text))
    except InvalidInput:
        return
    assert all((name + value).isascii() and (name + value).isprintable() for name, value in headers.items())


def test_a_requests_own_headers_win_and_cookies_add_up():
    own, secret = {"Authorization": "mine", "Cookie": "a=1"}, {"authorization": "x", "cookie": "b=2"} | KEY
    assert with_secrets(own, secret) == {"Authorization": "mine", "Cookie": "a=1; b=2"} | KEY
