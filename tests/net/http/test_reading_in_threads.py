import asyncio
import threading
import time

from brokenly.model.options import ScanOptions
from brokenly.model.trace import Landing
from brokenly.net.http.body import Reading
from brokenly.net.http.fetch import Fetcher
from brokenly.net.http.guard import Guard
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
