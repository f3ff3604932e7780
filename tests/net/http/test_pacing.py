import asyncio
import threading
from itertools import pairwise

import pytest

from brokenly.model.options import ScanOptions
from brokenly.net.http.pacing import REFUSALS_BEFORE_BACKING_OFF, Host, Hosts, Pace, Pacer
from tests.support import markup
from tests.support.internet import Reply, in_turn, redirect


def shelf(internet, host, number, reply):
    urls = [f"https://{host}/products/item-{n}" for n in range(number)]
    internet.routes |= dict.fromkeys(urls, reply)
    return urls


@pytest.mark.parametrize(
    ("options", "shop", "amazon"),
    [
        ({}, Pace(4, 0.25), Pace(2, 1)),
        ({"per_host": 9}, Pace(9, 0.25), Pace(9, 1)),
        ({"host_delay": 0}, Pace(4, 0), Pace(2, 0)),
    ],
)
def test_amazon_is_paced_more_gently_unless_the_user_chooses(options, shop, amazon):
    pacer = Pacer(ScanOptions(**options), Hosts())
    assert (pacer.pace_of("https://stoves.com/"), pacer.pace_of(markup.amazon_page(1))) == (shop, amazon)


def test_the_limit_for_a_host_holds_on_later_hops(check_all, internet):
    items = shelf(internet, "stoves.com", 8, Reply(200, markup.product(), delay=0.05))
    starts = {f"https://short{n}.com/x": redirect(url) for n, url in enumerate(items)}
    internet.routes |= starts
    check_all(list(starts), per_host=2)
    assert internet.most_at_once["stoves.com"] == 2


def test_requests_to_a_host_are_spaced(check_all, internet):
    check_all(shelf(internet, "stoves.com", 5, markup.product()), host_delay=0.2)
    assert internet.requests[-1].at - internet.requests[0].at > 0.6


def test_a_long_delay_binds_only_the_jobs_that_chose_it():
    async def who_gets_a_turn():
        hosts, served = Hosts(), []

        async def ask(delay):
            async with Pacer(ScanOptions(host_delay=delay), hosts).turn("https://stoves.com/"):
                served.append(delay)

        await ask(60)
        as_slow = asyncio.create_task(ask(60))
        await asyncio.wait_for(asyncio.gather(ask(None), ask(None)), 30)
        as_slow.cancel()
        return served

    assert asyncio.run(who_gets_a_turn()) == [60, None, None]


def test_connections_are_limited_in_all(check_all, internet):
    urls = [url for n in range(4) for url in shelf(internet, f"shop{n}.com", 1, Reply(404, delay=0.1))]
    check_all(urls, connections=1)
    assert min(b.at - a.at for a, b in pairwise(internet.requests)) >= 0.1


async def test_a_free_connection_goes_to_a_chain_under_way_and_then_to_the_busiest_host():
    pacer, served = Pacer(ScanOptions(connections=1, host_delay=0), Hosts()), []
    for name in ("quiet.com", "busy.com", "busy.com"):
        pacer.expect(name)

    async def ask(name):
        async with pacer.turn(f"https://{name}/"):
            served.append(name)
            await asyncio.sleep(0)

    await asyncio.gather(*map(ask, ("first.com", "quiet.com", "busy.com", "network.com")))
    assert served == ["first.com", "network.com", "busy.com", "quiet.com"]


def test_retry_after_holds_back_every_request_to_the_host(check_all, internet):
    replies = in_turn(Reply(429, headers={"retry-after": "1"}), Reply(200, markup.product()))
    verdicts = check_all(shelf(internet, "stoves.com", 3, replies), per_host=1)
    assert {verdict.status for verdict in verdicts} == {"healthy"}
    assert internet.requests[1].at - internet.requests[0].at >= 0.99


@pytest.mark.parametrize("status", [429, 500, 503, 521])
def test_a_host_that_keeps_putting_us_off_is_left_alone(check_all, internet, status):
    urls = shelf(internet, "stoves.com", 20, Reply(status, headers={"retry-after": "600"}))
    assert {verdict.status for verdict in check_all(urls, per_host=1)} == {"could_not_verify"}
    assert len(internet.requests) == REFUSALS_BEFORE_BACKING_OFF


def test_a_slow_host_does_not_hold_up_the_others(check_all, internet):
    waited_for = []

    def after_the_others(_):
        waited_for.append(done.wait(10))
        return markup.product()

    def last(_):
        done.set()
        return markup.product()

    done = threading.Event()
    slow, quick = shelf(internet, "slow.com", 60, after_the_others), shelf(internet, "quick.com", 1, last)
    check_all(slow + quick, connections=5)
    assert waited_for == [True] * 60


def test_a_host_that_struggles_gets_half_as_many_and_earns_them_back():
    host = Host()
    host.slots.taken = 20
    host.struggled()
    host.struggled()
    assert host.window == 10
    for _ in range(11):
        host.coped()
    assert int(host.window) == 11
