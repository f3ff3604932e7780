import asyncio
import threading
import time
import zlib

from brokenly.model.options import ScanOptions
from brokenly.model.trace import Landing
from brokenly.net.http.body import Reading
from brokenly.net.http.fetch import Fetcher
from brokenly.net.http.guard import Guard
from brokenly.net.http.pacing import Hosts
from tests.support.internet import Reply

URL = "https://stoves.com/products/stove"


def test_reading_is_off_the_loop_and_not_counted_against_the_server(internet):
    internet.routes[URL] = lambda _: Reply(200, iter([b"<p>" * 100_000] * 3))
    threads = []

    def watch(body):
        threads.append(threading.current_thread())
        time.sleep(1.1 if len(threads) == 1 else 0)

    def read(answer):
        threads.append(threading.current_thread())
        return Landing()

    async def fetch():
        async with Fetcher(ScanOptions(timeout=1), Guard()) as fetcher:
            return await fetcher.fetch(URL, Reading(watch=lambda _: watch, read=read), attempts=1)

    answer = asyncio.run(fetch())
    assert (answer.failure, answer.complete, len(answer.body)) == (None, True, 900_000)
    assert len(threads) > 1
    assert threading.main_thread() not in threads


def test_an_endless_packed_body_is_dropped_soon_after_its_limit(internet):
    packer, limit = zlib.compressobj(wbits=31), 1 << 20
    dropped, hosts = threading.Event(), Hosts()

    def pieces():
        yield packer.compress(b" " * 40_000_000) + packer.flush(zlib.Z_SYNC_FLUSH)
        dropped.wait(30)

    internet.routes[URL] = lambda _: Reply(200, pieces(), {"content-encoding": "gzip"})

    async def fetch():
        async with Fetcher(ScanOptions(timeout=10), Guard(), hosts) as fetcher:
            answer = await fetcher.fetch(URL, Reading(limit), attempts=1)
            return answer, hosts["stoves.com"].window

    answer, window = asyncio.run(fetch())
    dropped.set()
    assert (answer.failure, answer.complete, answer.size > limit) == (None, False, True)
    assert window > 1, "it was not waited for until the timeout"
