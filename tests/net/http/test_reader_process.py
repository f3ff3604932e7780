import asyncio
import gc
import os
import signal

import pytest
import uvloop

from brokenly.model.trace import Stock
from brokenly.net.http import reader_process, readers
from brokenly.net.http.answer import Answer
from brokenly.net.http.body import Transfer
from brokenly.net.http.readings import LANDING
from brokenly.pipeline import stages
from tests.support import markup
from tests.support.internet import SITE, Reply, redirect
from tests.support.scanning import stock_shelf


@pytest.fixture
def children(scan, monkeypatch):
    """The processes that scans start. They are waited for, and no thread lends them a hand."""
    started, start = [], reader_process._start
    monkeypatch.setattr(reader_process, "_start", lambda: started.append(start()) or started[-1])
    monkeypatch.setattr(reader_process.ReaderProcess, "has_started", True)
    monkeypatch.setattr(readers, "_HELPERS_BACKLOG", 0)
    scan.has_spare_core = True
    return started


@pytest.fixture
def read_here(monkeypatch):
    """The pages whose bodies the scan's own process has read."""
    addresses, read_body = [], readers.read_body

    def noting(reading, head, sent, transfer):
        addresses.extend([head.url] if sent and not reading.keeps_body else [])
        return read_body(reading, head, sent, transfer)

    monkeypatch.setattr(readers, "read_body", noting)
    return addresses


def test_it_reads_posts_and_landings_by_the_sites_own_rules(scan, internet, children, read_here):
    sold_out, own, forbidden = markup.amazon_link(1), "https://deals.tents.com/x", SITE + "/private-thing/"
    internet.routes |= {markup.amazon_page(1): markup.amazon(markup.SOLD_OUT), own: markup.product()}
    internet.routes[SITE + "/robots.txt"] = "User-agent: *\nDisallow: /private"
    internet.publish({"/a/": [sold_out, SITE + "/b/", forbidden], "/b/": [own]})
    scanned = scan(patterns=["deals.tents.com"])
    assert scanned.statuses == {sold_out: "out_of_stock", own: "healthy"}
    assert (read_here, internet.asked(forbidden), len(internet.asked("/b/"))) == ([], [], 1)
    assert children[0].returncode is not None


def test_it_has_ended_before_replacements_are_looked_for(scan, internet, children, monkeypatch):
    ended, suggest = [], stages._suggest
    monkeypatch.setattr(stages, "_suggest", lambda run: ended.append(children[0].poll()) or suggest(run))
    stock_shelf(internet, 1)
    scan()
    assert ended == [-signal.SIGKILL]


def test_it_learns_where_the_homepage_has_moved(scan, internet, children):
    moved = "https://www.new-campfire.com"
    internet.routes |= {
        SITE + "/": redirect(moved + "/"),
        moved + "/": markup.post([moved + "/a/"]),
        moved + "/a/": markup.post([moved + "/b/"]),
        moved + "/b/": markup.post([markup.amazon_link(1)]),
        markup.amazon_page(1): markup.amazon(),
    }
    assert scan().statuses == {markup.amazon_link(1): "healthy"}


def test_a_long_page_is_stopped_once_it_has_said_enough(scan, internet, children):
    [link] = stock_shelf(internet, 1)
    top = markup.amazon(f'{markup.BUYABLE}<div id="availability">In Stock</div>').encode()
    pieces = iter([top, *[b"<p>More</p>" * 10_000] * 1000])
    internet.routes[markup.amazon_page(0)] = lambda _: Reply(200, pieces)
    assert scan().statuses == {link: "healthy"}
    assert len(list(pieces)) > 500


def test_its_death_loses_nothing(scan, internet, children, read_here, caplog):
    links = stock_shelf(internet, 30)

    def after(signal_number, page):
        return lambda _: os.kill(children[0].pid, signal_number) or page

    post = SITE + "/post-0/"
    internet.routes[post] = after(signal.SIGSTOP, internet.routes[post])
    internet.routes[SITE + "/post-5/"] = after(signal.SIGKILL, markup.post([links[5]]))
    assert scan().statuses == dict.fromkeys(links, "healthy")
    assert markup.amazon_page(0) in read_here
    assert "has gone" in caplog.text


async def test_threads_read_until_it_has_started_and_help_while_it_is_behind(read_here):
    head, pool = Answer("https://stoves.com/p", 200), readers.Readers()

    def read():
        return pool.read(LANDING, head, markup.product().encode(), Transfer.ENDED)

    async with pool.with_process():
        await read()
        assert len(read_here) == 1
        async with asyncio.timeout(60):
            while read_here:
                read_here.clear()
                await read()
        answers = await asyncio.gather(*(read() for _ in range(30)))
    assert len(read_here) == readers._HELPERS_BACKLOG
    assert {answer.landing.stock for answer in answers} == {Stock.IN_STOCK}


def test_no_pipe_is_left_open():
    async def open_files():
        async with reader_process.started_reader():
            await asyncio.sleep(0)
        await asyncio.sleep(0.01)
        return len(os.listdir("/dev/fd"))  # noqa: PTH208

    async def counts():
        return [await open_files() for _ in range(4)]

    gc.disable()
    try:
        first, *_, last = uvloop.run(counts())
    finally:
        gc.enable()
    assert last <= first


def test_a_scan_goes_on_if_it_cannot_be_started(scan, internet, children, monkeypatch, caplog):
    links = stock_shelf(internet, 2)
    monkeypatch.setattr("sys.executable", "/no/such/python")
    assert scan().statuses == dict.fromkeys(links, "healthy")
    assert "no process could be started" in caplog.text
