import gzip
import itertools
import time

import pytest

from tests.support import markup
from tests.support.internet import Reply, in_turn, redirect

SHOP = "https://stoves.com"
STOVE = SHOP + "/products/stove"
WORKS, LOST = Reply(200, markup.product()), Reply(reset=True)


def drip():
    while True:
        yield b"<p>."
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("replies", "reason", "requests"),
    [
        ([Reply(404)], "not_found", 1),
        ([Reply(403)], "refused", 1),
        ([Reply(500)], "server_error", 3),
        ([Reply(503), Reply(502), WORKS], "in_stock", 3),
        ([Reply(408)], "timeout", 3),
        ([Reply(429)], "rate_limited", 3),
        ([Reply(429, headers={"retry-after": "3600"})], "rate_limited", 1),
        ([Reply(503, headers={"retry-after": "3600"})], "rate_limited", 1),
        ([Reply(503, headers={"retry-after": "Fri, 01 Jan 2100 00:00:00 GMT"})], "rate_limited", 1),
        ([Reply(503, headers={"retry-after": "soon"})], "server_error", 3),
        ([Reply(503, headers={"cf-mitigated": "challenge"})], "bot_wall", 1),
        ([Reply(200, b"not gzip at all", {"content-encoding": "gzip"})], "bad_response", 1),
    ],
)
def test_only_faults_that_may_pass_are_tried_again(check, internet, replies, reason, requests):
    internet.routes[STOVE] = in_turn(*replies)
    assert (check(STOVE).reason, len(internet.requests)) == (reason, requests)


def test_one_error_page_after_two_timeouts_is_not_a_lasting_fault(check, internet):
    internet.routes[STOVE] = in_turn(Reply(delay=1), Reply(delay=1), Reply(500))
    assert check(STOVE, timeout=0.3).status == "could_not_verify"


def test_lasting_resets_cannot_be_verified(check, internet):
    internet.routes[STOVE] = LOST
    assert check(STOVE).reason == "connection_reset"


def test_the_deadline_covers_a_body_that_drips(check, internet):
    internet.routes[STOVE] = lambda _: Reply(200, drip())
    assert check(STOVE, timeout=0.2).reason == "timeout"


@pytest.mark.parametrize(
    "reply",
    [
        lambda _: Reply(200, itertools.repeat(b"<p>stove</p>" * 9000)),
        lambda _: Reply(200, gzip.compress(b"<p>stove</p>" * 2_000_000, 1), {"content-encoding": "gzip"}),
    ],
    ids=["endless", "inflating"],
)
def test_a_page_past_the_size_cap_is_said_to_be_unread(check, internet, reply):
    internet.routes[STOVE] = reply
    assert check(STOVE).reason == "unreadable"


def test_a_stream_that_is_no_page_is_not_downloaded(check, internet):
    internet.routes[STOVE] = lambda _: Reply(200, drip(), {"content-type": "audio/mpeg"})
    assert check(STOVE).status == "healthy"


@pytest.mark.parametrize(("redirects", "reason"), [(20, "in_stock"), (21, "too_many_hops")])
def test_twenty_redirects_are_followed(check, internet, redirects, reason):
    internet.routes |= {f"{STOVE}-{n}": redirect(f"stove-{n + 1}") for n in range(redirects)}
    internet.routes[f"{STOVE}-{redirects}"] = WORKS
    assert check(f"{STOVE}-0").reason == reason


@pytest.mark.parametrize(
    ("location", "requested"),
    [
        ("/p/a b", "/p/a%20b"),
        ("/p/größe", "/p/gr%C3%B6%C3%9Fe"),
        ("/p/gr\udcf6sse", "/p/gr%F6sse"),
        ("/p/a%2fb%3F?x=%5c", "/p/a%2fb%3F?x=%5c"),
        ("/p//Stove#reviews", "/p//Stove"),
        ("/p/a|b?f[0]=x|y&g={1}", "/p/a|b?f[0]=x|y&g={1}"),
        ("https:///stoves.com/p/\t\tx", "/p/x"),
    ],
)
def test_a_location_is_requested_as_a_browser_would(check, internet, location, requested):
    internet.routes[STOVE] = redirect(location)
    check(STOVE)
    assert internet.asked()[-1].replace("%7C", "|") == SHOP + requested


@pytest.mark.parametrize(
    ("location", "reason"),
    [("https://:443/x", "bad_redirect"), ("market://details?id=1", "app_link"), (STOVE, "redirect_loop")],
)
def test_a_redirect_that_cannot_be_followed_is_named(check, internet, location, reason):
    internet.routes[STOVE] = redirect(location)
    assert check(STOVE).reason == reason


@pytest.mark.parametrize("cookie", ["seen=1", "seen=Köln", 'seen={"a":1,"b":"c d"}', 'seen="a b"', "a[b]=1"])
def test_a_cookie_goes_back_within_its_chain_and_no_other(check_all, internet, cookie):
    def gate(request):
        sent = request.headers.get("cookie", "").encode("latin-1").decode()
        return WORKS if sent == cookie else redirect(request.url, set_cookie=f"{cookie}; Path=/")

    internet.routes |= {STOVE: gate, STOVE + "-2": gate}
    verdicts = check_all([STOVE, STOVE + "-2"], per_host=1)
    assert [(verdict.status, len(verdict.hops)) for verdict in verdicts] == [("healthy", 2)] * 2


def test_a_cookie_is_not_sent_to_another_host(check, internet):
    internet.routes[STOVE] = redirect("https://pots.com/products/pot", set_cookie="id=1; Path=/")
    check(STOVE)
    assert [request.headers.get("cookie") for request in internet.requests] == [None, None]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("<p>Partner network</p>", "programme_closed"),
        ("<p>Partner network</p><script>var year = 2020;</script>", "programme_closed"),
        ("<p>This link is inactive</p><script src=/a.js></script>", "programme_closed"),
        ("<p>Partner network</p><script src=/go.js></script>", "interstitial"),
        ("<p>Bitte</p><form action=/x></form><script>document.forms[0].submit()</script>", "interstitial"),
        ("<body onload='send()'><p>Un instant</p><form action=/x></form>", "interstitial"),
        ("<p>Bitte</p><script>if (ok) location.href = base + id</script>", "interstitial"),
    ],
)
def test_a_network_page_that_might_send_readers_on_is_not_called_closed(check, internet, body, reason):
    link = markup.awin(STOVE)
    internet.routes[link] = body
    assert (check(link).reason, internet.asked()) == (reason, [link])
