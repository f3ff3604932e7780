"""The one module that knows httpx: requests on aiohttp's pool, direct or through the environment's proxy."""

import ssl
from collections.abc import AsyncIterable, AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cache
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport
from httpx_aiohttp.transport import AiohttpResponseStream

from brokenly.model.errors import InvalidInput
from brokenly.net.http.guard import Guard
from brokenly.net.http.resolver import GuardedResolver
from brokenly.rules.urls import urls

MAX_HEADER_BYTES = 128 * 1024
_CHUNK_BYTES = 256 * 1024


@cache
def _trusted_certificates() -> ssl.SSLContext:
    try:
        return httpx.create_ssl_context()
    except OSError as error:
        raise InvalidInput(f"SSL_CERT_FILE cannot be read as certificates: {error}") from error


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    headers: list[tuple[bytes, bytes]]
    chunks: AsyncIterable[bytes]  # as sent, so not inflated


class Pool:
    def __init__(self, guard: Guard, usual_headers: Mapping[str, str]) -> None:
        self._usual_headers = usual_headers
        self._proxies = getproxies_environment()
        self._verify = _trusted_certificates()
        proxies = {scheme: self._proxy(scheme) for scheme in ("http", "https") if scheme in self._proxies}
        self._direct = self._transport(GuardedResolver(guard), None)
        self._proxied: dict[str, AiohttpTransport] = {
            scheme: self._transport(aiohttp.ThreadedResolver(), proxy) for scheme, proxy in proxies.items()
        }
        self._bypasses = cache(self._bypass)

    def is_proxied(self, url: str) -> bool:
        return url.partition(":")[0] in self._proxied and not self._bypasses(urls.origin_of(url))

    @asynccontextmanager
    async def request(
        self, url: str, headers: Mapping[str, str], post: bytes | None
    ) -> AsyncIterator[Response]:
        """A failure is raised as aiohttp reported it, which tells more than httpx's wrapping."""
        transport = self._proxied[url.partition(":")[0]] if self.is_proxied(url) else self._direct
        # Given a stream, httpx leaves the Host and the length to aiohttp, which would work them out anyway.
        sent, body = httpx.Headers(headers, encoding="utf-8"), httpx.ByteStream(post or b"")
        request = httpx.Request("GET" if post is None else "POST", url, headers=sent, stream=body)
        request.read()
        try:
            # The transport is called directly: httpx's client raises on odd redirects and cookies.
            response = await transport.handle_async_request(request)
            try:
                assert isinstance(response.stream, AiohttpResponseStream)
                response.stream.CHUNK_SIZE = _CHUNK_BYTES
                yield Response(response.status_code, response.headers.raw, response.stream)
            finally:
                await response.aclose()
        except httpx.TransportError as error:
            raise error.__cause__ or error from None

    async def close(self) -> None:
        for transport in (self._direct, *self._proxied.values()):
            await transport.aclose()

    def _bypass(self, origin: str) -> bool:
        return bool(proxy_bypass_environment(origin.partition("//")[2], self._proxies))

    def _proxy(self, scheme: str) -> httpx.Proxy:
        address = self._proxies[scheme]
        address = address if "://" in address else f"http://{address}"
        if not urls.requestable(address):
            raise InvalidInput(f"{scheme.upper()}_PROXY must be an http:// or https:// address.")
        return httpx.Proxy(address)

    def _transport(self, resolver: aiohttp.ThreadedResolver, proxy: httpx.Proxy | None) -> AiohttpTransport:
        session = aiohttp.ClientSession(
            # The pacer bounds connections. A short keep-alive bounds the idle ones.
            connector=aiohttp.TCPConnector(
                limit=0, keepalive_timeout=5, ttl_dns_cache=300, resolver=resolver, ssl=self._verify
            ),
            headers=self._usual_headers,
            cookie_jar=aiohttp.DummyCookieJar(),
            max_field_size=MAX_HEADER_BYTES,
            max_line_size=MAX_HEADER_BYTES,
            max_headers=512,
        )
        return AiohttpTransport(verify=self._verify, proxy=proxy, client=session)
