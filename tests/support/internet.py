"""A proxy on loopback that plays every host itself, over real TLS."""

import ssl
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import trustme

from tests.support import markup

SITE = "https://www.campfire-blog.com"
AUTHORITY = trustme.CA()


@dataclass
class Request:
    method: str
    url: str
    headers: dict
    body: bytes
    at: float = field(default_factory=time.monotonic)

    @property
    def host(self):
        return urlsplit(self.url).hostname


@dataclass
class Reply:
    status: int = 200
    body: object = b""  # text, bytes, or an iterator of bytes that is sent until it ends
    headers: dict = field(default_factory=dict)
    delay: float = 0
    reset: bool = False


def redirect(location, status=302, **headers):
    return Reply(
        status, headers={"location": location, **{k.replace("_", "-"): v for k, v in headers.items()}}
    )


def in_turn(*replies):
    """Each reply once, and the last for ever."""
    left = list(replies)
    return lambda _: left.pop(0) if len(left) > 1 else left[0]


@cache
def certificate_for(host):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    AUTHORITY.issue_cert("elsewhere.example" if host.startswith("wrong-cert.") else host).configure_cert(
        context
    )
    return context


class Internet:
    """`routes` maps a URL, with or without its query, to a body, a Reply or a function of the Request.

    It also answers as an ordinary server at `address`, where a route is that address and a path.
    """

    def __init__(self):
        self.routes = {}
        self.requests = []
        self.latency = 0
        self.most_at_once = Counter()
        self._at_once = Counter()
        self._lock = threading.Lock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.internet = self
        self.address = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def publish(self, posts, site=SITE):
        """Serves {path: links or a route}, and a sitemap that lists them."""
        for path, post in posts.items():
            self.routes[site + path] = markup.post(post) if isinstance(post, list) else post
        self.routes[f"{site}/sitemap.xml"] = markup.urlset(site + path for path in posts)

    def asked(self, text=""):
        return [request.url for request in self.requests if text in request.url]

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            self._at_once[request.host] += 1
            self.most_at_once[request.host] = max(
                self.most_at_once[request.host], self._at_once[request.host]
            )
        try:
            route = self.routes.get(request.url, self.routes.get(request.url.partition("?")[0], _by_default))
            reply = route(request) if callable(route) else route
            reply = reply if isinstance(reply, Reply) else Reply(200, reply)
            time.sleep(self.latency + reply.delay)
            return reply
        finally:
            with self._lock:
                self._at_once[request.host] -= 1


def _by_default(request):
    parts = urlsplit(request.url)
    if request.host == "www.awin1.com" and (destination := parse_qs(parts.query).get("ued")):
        return redirect(f"{destination[0]}{'&' if '?' in destination[0] else '?'}awc={time.time_ns()}")
    return markup.page("Welcome") if parts.path == "/" else Reply(404, markup.page("Not Found"))


class _Server(ThreadingHTTPServer):
    request_queue_size = 512

    def handle_error(self, request, client_address):
        """Clients hang up whenever they have read enough."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    origin = None

    def do_CONNECT(self):
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        self.origin = "https://" + self.path.removesuffix(":443")
        self.request = certificate_for(self.path.rpartition(":")[0]).wrap_socket(
            self.request, server_side=True
        )
        self.setup()
        self.close_connection = False

    def do_GET(self):
        internet, target = self.server.internet, self.requestline.split(" ")[1]
        url = (self.origin or internet.address) + target if target.startswith("/") else target
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = internet.answer(Request(self.command, url, headers, body))
        content = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.close_connection = reply.reset or not isinstance(content, bytes)
        if reply.reset:
            return
        head = {"content-type": "text/html; charset=utf-8", **reply.headers}
        if isinstance(content, bytes):
            head.setdefault("content-length", len(content))
        lines = "".join(f"{name}: {value}\r\n" for name, value in head.items())
        self.wfile.write(f"HTTP/1.1 {reply.status} -\r\n{lines}\r\n".encode(errors="surrogateescape"))
        for piece in [content] if isinstance(content, bytes) else content:
            self.wfile.write(piece)

    do_POST = do_GET

    def finish(self):
        with suppress(OSError):
            super().finish()
            self.request.close()

    def log_message(self, *_):
        pass
