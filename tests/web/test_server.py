import httpx
import pytest
from starlette.responses import PlainTextResponse
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from brokenly.settings import Settings
from brokenly.web.app import create_app
from brokenly.web.server import trusted_proxies
from tests.support.visitor import Visitor

CLAIMED, REAL = "198.51.100.1", "203.0.113.5"


async def name_the_visitor(scope, receive, send):
    await PlainTextResponse(scope["client"][0])(scope, receive, send)


@pytest.mark.parametrize(
    ("allowed", "peer", "forwarded", "believed"),
    [
        ("", "127.0.0.1", f"{CLAIMED}, {REAL}", REAL),
        ("", "10.1.2.3", CLAIMED, "10.1.2.3"),
        ("10.0.0.0/8", "10.1.2.3", f"{CLAIMED}, {REAL}", REAL),
        ("*", "10.1.2.3", f"{CLAIMED}, {REAL}", REAL),
        ("*", "172.17.0.1", f"{CLAIMED}, {REAL}, 10.0.0.9", REAL),
        ("*", REAL, CLAIMED, REAL),
    ],
)
async def test_a_visitor_cannot_choose_their_address(monkeypatch, allowed, peer, forwarded, believed):
    monkeypatch.setenv("FORWARDED_ALLOW_IPS", allowed)
    app = ProxyHeadersMiddleware(name_the_visitor, trusted_proxies())
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app, client=(peer, 1))) as client:
        assert (
            await client.get("http://localhost/", headers={"x-forwarded-for": forwarded})
        ).text == believed


@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_the_cookie_is_secure_if_the_public_address_is_even_when_the_proxy_does_not_say(db, scheme):
    app = create_app(db, Settings(base_url=f"{scheme}://links.example.com"))
    page = await Visitor(app, origin="http://127.0.0.1:8000").get("/sign-in")
    assert ("Secure" in page.response.headers["set-cookie"]) == (scheme == "https")
