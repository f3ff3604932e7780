"""Generated blogs, networks and shops behind a loopback proxy, and a way to time programs against them."""

import asyncio
import compileall
import gzip
import os
import random
import re
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from pathlib import Path
from urllib.parse import parse_qsl, quote

import psutil

import brokenly
from brokenly.demo.proxy import LoopbackProxy, Reply
from brokenly.rules.urls import urls
from brokenly.service.workers.background import in_background

BROKENLY = (sys.executable, "-m", "brokenly")
SHOPS = 60
MENU_LINKS = 100
# Several networks, or a checker that clicks every link would queue at one host.
TRACKERS = (
    "https://www.awin1.com/cread.php?awinmid={}&awinaffid=31337&ued={}",
    "https://www.tkqlhce.com/click-3133700-1000{:04}?url={}",
    "https://kettles.pxf.io/c/31337/{}/77?u={}",
    "https://click.linksynergy.com/deeplink?id=k3ttL3sK3tt&mid={}&murl={}",
)
_TRACKER_HOSTS = set(map(urls.host_of, TRACKERS))
_NUMBER = re.compile(r"\d+")


def _words(kilobytes, seed):
    """Markup that compresses about as real pages do."""
    dice = random.Random(seed)
    vocabulary = ["".join(dice.choices("aeioubcdfglmnprst", k=dice.randint(3, 9))) for _ in range(900)]
    blocks = (
        f'<section class="c-{dice.choice(vocabulary)}"><h3>{dice.choice(vocabulary)}</h3>'
        f"<p>{' '.join(dice.choices(vocabulary, k=24))}</p></section>"
        for _ in range(kilobytes * 4)
    )
    return "".join(blocks)


def _deflated(markup):
    return gzip.compress(markup.encode(), 1)


def _sent(body, **headers):
    return Reply(200, body, {"content-encoding": "gzip", **headers})


@dataclass
class Timing:
    seconds: float
    cpu: float
    megabytes: float
    output: bytes


class Internet:
    """Every blog has `posts` posts of five links each. A product's number decides its fate.

    `scale` multiplies page sizes: at 1, posts are 400 kB, Amazon's pages 1.5 MB and other shops' 300 kB.
    Only with `telling` do shops' data name the product and Amazon's pages state availability.
    """

    def __init__(self, posts, blogs=1, latency=0.1, scale=1.0, amazon=True, telling=False):
        self.posts, self.latency, self._with_amazon = posts, latency, amazon
        self.blogs = [f"blog{number}.example" for number in range(blogs)]
        shops = [f"shop{number}.example" for number in range(SHOPS)]
        self.hosts = {*self.blogs, *shops, "www.amazon.com", "amzn.to", "news.example", *_TRACKER_HOSTS}
        self.requests, self.most_at_once, self._at_once = 0, Counter(), Counter()

        def text(kilobytes):
            return _words(round(kilobytes * scale), kilobytes)

        self._article = text(250), text(145)
        frame = '<title>Amazon</title></head>{}<form id="addToCart">{}</form><h1 id="title">Kettle</h1>{}'
        boxes = {True: '<input id="add-to-cart-button">', False: '<div id="outOfStock">Unavailable</div>'}
        if telling:
            boxes = {
                k: f'{box}<div id="availability">{"In" if k else "Out of"} stock</div>'
                for k, box in boxes.items()
            }
        self._amazon = {k: _deflated(frame.format(text(300), box, text(1200))) for k, box in boxes.items()}
        name = '"name":"Kettle",' if telling else ""
        offer = '{{"@type":"Product",' + name + '"offers":{{"availability":"{}"}}}}'
        data = f'<script type="application/ld+json">{offer}</script>'
        self._shop = {
            buyable: _deflated(
                f"<title>Kettle</title></head><h1>Kettle</h1>{text(110)}{data.format(word)}{text(190)}"
            )
            for buyable, word in ((True, "InStock"), (False, "OutOfStock"))
        }
        self.post = lru_cache(maxsize=1000)(self._post)

    def link(self, number):
        if self._with_amazon and number % 5 == 0:
            return f"https://amzn.to/x{number}"
        if self._with_amazon and number % 5 == 1:
            return f"https://www.amazon.com/dp/B{number:09}?tag=kettles-20"
        shop = number // 5 % SHOPS
        page = quote(f"https://shop{shop}.example/products/kettle-{number}", safe="")
        return TRACKERS[shop % len(TRACKERS)].format(shop, page)

    def expected(self):
        """Each link's right status."""
        statuses = {}
        for number in range(self.posts * 5):
            gone = "unavailable" if self._with_amazon and number % 5 < 2 else "broken"
            statuses[self.link(number)] = {0: gone, 1: "out_of_stock"}.get(number % 23, "healthy")
        return statuses

    def post_urls(self, blog):
        return [f"https://{blog}/post-{number}/" for number in range(self.posts)]

    def _post(self, number):
        menu = [f"/post-{n * 7 % self.posts}/" for n in range(MENU_LINKS)]
        links = [*map(self.link, range(number * 5, number * 5 + 5)), f"https://news.example/story-{number}"]
        anchors = [
            "".join(f'<a href="{escape(url)}">See this</a>' for url in group) for group in (menu, links)
        ]
        before, after = self._article
        return _deflated(
            f"<title>Post {number}</title></head><nav>{anchors[0]}</nav>{before}{anchors[1]}{after}"
        )

    async def respond(self, request):
        host = urls.host_of(request.url)
        self.requests += 1
        self._at_once[host] += 1
        self.most_at_once[host] = max(self.most_at_once[host], self._at_once[host])
        await asyncio.sleep(self.latency)
        self._at_once[host] -= 1
        return self._reply(host, request.url, request.headers)

    def _reply(self, host, url, headers):
        path = urls.path_of(url)
        number = int(found[0]) if (found := _NUMBER.search(path)) else None
        if path == "/sitemap.xml":
            entries = "".join(f"<url><loc>{post}</loc></url>" for post in self.post_urls(host))
            return _sent(_deflated(f"<urlset>{entries}</urlset>"))
        if path.startswith("/post-"):
            return Reply(304) if "if-none-match" in headers else _sent(self.post(number), etag='"1"')
        if host in _TRACKER_HOSTS:
            return Reply(302, headers={"location": parse_qsl(urls.query_of(url))[-1][1]})
        if host == "amzn.to":
            return Reply(301, headers={"location": f"https://www.amazon.com/dp/B{number:09}?tag=kettles-20"})
        if host in self.blogs or number is None or (number % 23 == 0 and host != "news.example"):
            return Reply(404, b"<title>Not found</title>")
        return _sent((self._amazon if "amazon" in host else self._shop)[number % 23 != 1])


@dataclass
class Stage:
    folder: Path
    environment: dict

    def time(self, *command, stdin=b""):
        """Runs a program to its end. Its memory is the most that its living processes' peaks add up to."""
        measures, sums, ended = self.folder / "time", [], threading.Event()
        line = ["/usr/bin/time", "-q", "-f", "%U %S %M", "-o", measures, *map(str, command)]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        started = time.perf_counter()
        with subprocess.Popen(line, env=self.environment, cwd=self.folder, **pipes) as ran:
            threading.Thread(target=_watch_memory, args=(ran.pid, sums, ended)).start()
            output, errors = ran.communicate(stdin)
        seconds = time.perf_counter() - started
        ended.set()
        if ran.returncode > 1 and command[:3] == BROKENLY:
            sys.exit(errors.decode())
        user, system, largest = map(float, measures.read_text().split())
        return Timing(seconds, user + system, max([largest, *sums]) / 1024, output)


def _watch_memory(pid, sums, ended):
    """GNU time knows only the largest process, so the others are looked at while they live."""
    while not ended.wait(0.25):
        with suppress(psutil.Error, OSError):
            living = psutil.Process(pid).children(recursive=True)
            statuses = "".join(Path(f"/proc/{child.pid}/status").read_text() for child in living)
            sums.append(sum(map(int, re.findall(r"VmHWM:\s*(\d+)", statuses))))


@contextmanager
def staged(internet):
    """The internet answering on loopback, and an empty database."""
    compileall.compile_dir(Path(brokenly.__file__).parent, quiet=1)  # as installing it does
    with tempfile.TemporaryDirectory() as name, socket.create_server(("127.0.0.1", 0)) as listener:
        proxy = LoopbackProxy(internet.hosts, internet.respond, Path(name))

        async def answer():
            server = await asyncio.start_server(proxy.converse, sock=listener.dup(), backlog=1024)
            await server.serve_forever()

        environment = os.environ | proxy.environment(listener.getsockname()[1])
        environment |= {"CURL_CA_BUNDLE": environment["SSL_CERT_FILE"], "BROKENLY_DATA_DIR": name}
        with in_background(answer()):
            yield Stage(Path(name), environment | {"DATABASE_URL": f"sqlite:///{name}/brokenly.db"})
