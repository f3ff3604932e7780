"""An HTTPS proxy on loopback that answers for a fixed set of hosts itself, and reaches no others."""

import asyncio
import ssl
from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


@dataclass(frozen=True, slots=True)
class Reply:
    status: int = 200
    body: bytes = b""
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Request:
    url: str
    headers: Mapping[str, str]
    body: bytes


def page(title: str, body: str = "", head: str = "", status: int = 200) -> Reply:
    prose = "<p>What we cooked on, carried and would buy again.</p>"
    markup = (
        f"<html><head><title>{title}</title>{head}</head><body><h1>{title}</h1>{prose}{body}</body></html>"
    )
    return Reply(status, markup.encode())


Responder = Callable[[Request], Reply | Awaitable[Reply]]


class LoopbackProxy:
    def __init__(self, hosts: Collection[str], respond: Responder, folder: Path) -> None:
        self._hosts, self._respond = hosts, respond
        self._certificate = folder / "certificate.pem"
        self._certificate.write_bytes(_self_signed(hosts))
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._tls.load_cert_chain(self._certificate)

    def environment(self, port: int) -> dict[str, str]:
        """What makes a program send its requests here."""
        proxies = dict.fromkeys(("http_proxy", "https_proxy"), f"http://127.0.0.1:{port}")
        return proxies | {"no_proxy": "", "SSL_CERT_FILE": str(self._certificate)}

    async def converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            host = (await _head(reader))[0].removesuffix(":443")
            if host not in self._hosts:
                return  # with no answer, since an error of ours would send the user to their proxy settings
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
            await writer.start_tls(self._tls)
            while True:
                path, headers = await _head(reader)
                body = await reader.readexactly(int(headers.get("content-length", 0)))
                answer = self._respond(Request(f"https://{host}{path}", headers, body))
                reply = answer if isinstance(answer, Reply) else await answer
                head = {"content-type": "text/html", "content-length": len(reply.body), **reply.headers}
                lines = "".join(f"{name}: {value}\r\n" for name, value in head.items())
                writer.write(f"HTTP/1.1 {reply.status} -\r\n{lines}\r\n".encode() + reply.body)
                await writer.drain()
        except (OSError, EOFError, asyncio.CancelledError):
            pass  # the client has gone, or we are stopping
        finally:
            writer.close()


async def _head(reader: asyncio.StreamReader) -> tuple[str, dict[str, str]]:
    """A request's target and headers."""
    request, *lines = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").strip().split("\r\n")
    pairs = (line.partition(":") for line in lines)
    return request.split(" ")[1], {name.lower(): value.strip() for name, _, value in pairs}


def _self_signed(hosts: Collection[str]) -> bytes:
    key = ec.generate_private_key(ec.SECP256R1())
    name, now = x509.Name.from_rfc4514_string("CN=Brokenly demo"), datetime.now(UTC)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + timedelta(days=30))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(host) for host in hosts]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return private + certificate.public_bytes(pem)
