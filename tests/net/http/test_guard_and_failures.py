"""Names are answered by a stub resolver, and only servers started here are dialled."""

import errno
import socket
import ssl
import threading
from contextlib import suppress
from datetime import UTC, datetime

import pytest
import trustme

from brokenly.net.http.failures import failure_of
from brokenly.net.http.guard import Guard
from tests.support import markup
from tests.support.internet import AUTHORITY, Reply, redirect

ANYWHERE = Guard(allow_private=True)


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """Maps a name to an address or to a resolver's error. Other names do not exist."""
    known, real = {"127.0.0.1": "127.0.0.1", "example.com": "127.0.0.1"}, socket.getaddrinfo

    def look_up(host, *rest, **named):
        found = known.get(host.encode("idna").decode(), socket.EAI_NONAME)
        if isinstance(found, int):
            raise socket.gaierror(found, "not found")
        return real(found, *rest, **named)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return known


@pytest.fixture
def server(internet, monkeypatch):
    """Reached with no proxy."""
    monkeypatch.delenv("HTTP_PROXY")
    monkeypatch.delenv("HTTPS_PROXY")
    return internet


@pytest.fixture
def handshaker():
    """Starts a server that shows a certificate and hangs up, and gives its port."""

    def serve(context):
        with suppress(OSError):
            while True:
                with listener.accept()[0] as connection, suppress(OSError):
                    context.wrap_socket(connection, server_side=True).close()

    def start(certificate):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        certificate.configure_cert(context)
        threading.Thread(target=serve, args=(context,), daemon=True).start()
        return listener.getsockname()[1]

    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield start
        with suppress(OSError):
            listener.shutdown(socket.SHUT_RDWR)


@pytest.mark.parametrize("proxied", [True, False])
@pytest.mark.parametrize(
    "host",
    [
        *["127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1"],
        *["224.0.0.1", "[::1]", "[::]", "[fe80::1]", "[fd00::1]", "[::ffff:a00:1]", "[64:ff9b::a00:1]"],
    ],
)
def test_private_addresses_are_refused(host, proxied):
    assert Guard().refuses(f"http://{host}/", proxied)
    assert not ANYWHERE.refuses(f"http://{host}/", proxied)


@pytest.mark.parametrize(
    "host", ["localhost", "localhost.", "nas", "a.localhost", "db.internal.", "tv.local"]
)
def test_local_names_are_not_handed_to_a_proxy(host):
    assert Guard().refuses(f"http://{host}/", proxied=True)


@pytest.mark.parametrize("host", ["93.184.216.34", "[2606:2800:220:1::1]", "local.com"])
def test_public_hosts_pass(host):
    assert not Guard().refuses(f"http://{host}/", proxied=True)


@pytest.mark.parametrize("host", ["127.0.0.1", "2130706433", "0x7f.1", "localhost"])
@pytest.mark.parametrize(
    "forward",
    [redirect, '<meta http-equiv="refresh" content="0;{}">'.format, '<script>location="{}"</script>'.format],
    ids=["redirect", "refresh", "script"],
)
def test_no_hop_behind_a_proxy_reaches_a_private_address(check, internet, host, forward):
    start = "https://stoves.com/products/stove"
    internet.routes[start] = forward(internet.address.replace("127.0.0.1", host) + "/inside")
    assert (check(start).reason, internet.asked()) == ("private_address", [start])


def test_a_typed_host_is_reached_but_not_a_private_name_that_it_redirects_to(check, server, names):
    names["stoves.com"] = "127.0.0.1"
    start = server.address + "/stove"
    server.routes[start] = redirect(server.address.replace("127.0.0.1", "stoves.com") + "/inside")
    assert (check(start, Guard([start])).reason, server.asked()) == ("private_address", [start])

    server.routes[server.address + "/inside"] = markup.product()
    assert check(start, ANYWHERE).status == "healthy"


@pytest.mark.parametrize("host", ["lapsed-stoves.com", "empty..label.com"])
def test_a_name_that_does_not_exist_is_broken(check, host):
    assert check(f"https://{host}/products/stove").reason == "no_such_host"


def test_a_resolver_that_fails_or_denies_every_name_breaks_no_link(check, names):
    names["stoves.com"] = socket.EAI_AGAIN
    assert check("https://stoves.com/stove").reason == "dns_error"
    del names["example.com"]
    assert check("https://pots.com/pot").reason == "dns_error"
    assert check("https://pots.invalid/pot").reason == "no_such_host"


def test_a_refused_connection_cannot_be_verified(check):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        assert (
            check(f"http://127.0.0.1:{unheard.getsockname()[1]}/x", ANYWHERE).reason == "connection_refused"
        )


LAPSED = {"not_before": datetime(2020, 1, 1, tzinfo=UTC), "not_after": datetime(2021, 1, 1, tzinfo=UTC)}
BAD_CERTIFICATES = {
    "certificate_expired": AUTHORITY.issue_cert("stoves.com", **LAPSED),
    "certificate_wrong_host": AUTHORITY.issue_cert("pots.com"),
    "certificate_unverified": trustme.CA().issue_cert("stoves.com"),
}


@pytest.mark.parametrize("reason", BAD_CERTIFICATES)
def test_faults_in_certificates_are_told_apart(check, names, handshaker, reason):
    names["stoves.com"] = "127.0.0.1"
    assert check(f"https://stoves.com:{handshaker(BAD_CERTIFICATES[reason])}/x", ANYWHERE).reason == reason


def test_a_shops_certificate_is_judged_through_a_proxy(check, internet):
    assert check("https://wrong-cert.stoves.com/x").reason == "certificate_wrong_host"


def test_a_proxys_own_certificate_or_name_breaks_no_link(check, handshaker, monkeypatch):
    port = handshaker(BAD_CERTIFICATES["certificate_wrong_host"])
    for proxy in (f"https://127.0.0.1:{port}", "http://no-such-proxy.com:3128"):
        monkeypatch.setenv("HTTPS_PROXY", proxy)
        assert check("https://stoves.com/x").reason == "proxy_error"


@pytest.mark.parametrize(
    "reply",
    [
        Reply(502),
        Reply(407),
        Reply(503, headers={"x-squid-error": "ERR_DNS_FAIL 0"}),
        Reply(500, headers={"server": "tinyproxy/1.11"}),
        Reply(503, headers={"proxy-status": "gateway; error=connection_limit_reached"}),
    ],
)
def test_a_proxys_own_error_page_breaks_no_link(check, internet, reply):
    internet.routes["http://stoves.com/x"] = reply
    assert check("http://stoves.com/x").reason == "proxy_error"


@pytest.mark.parametrize("error", [OSError(errno.EMFILE, "no descriptors"), ValueError(), KeyError()])
def test_a_fault_on_our_side_is_named_as_ours(error):
    assert failure_of(error, "https://stoves.com/", proxied=False) == "local_error"
