import asyncio
import json
from itertools import pairwise

import pytest

from brokenly.pipeline.job import run_job
from brokenly.pipeline.run import WorkerContext
from brokenly.rules.amazon.credentials import Credential
from brokenly.service.actions import amazon
from brokenly.service.actions.jobs import take_scan
from brokenly.store.accounts.amazon_credentials import save_credential
from brokenly.store.scanning import audits
from tests.support import markup
from tests.support.creators import CLIENT, SECRET, TOKEN_URLS, asin, offered
from tests.support.internet import Reply, in_turn, redirect
from tests.support.markup import amazon_link
from tests.support.scanning import stock_shelf


def test_products_are_judged_ten_at_a_time_on_one_token_and_with_no_page(api, scan, internet):
    links = stock_shelf(internet, 23)
    api.catalogue = {asin(1): offered("OUT_OF_STOCK"), asin(2): offered("IN_STOCK", featured=False)}
    scanned = scan()

    assert [scanned.links[link]["reason"] for link in links[:3]] == [
        "api_in_stock",
        "api_out_of_stock",
        "no_featured_offer",
    ]
    assert [link for link in links if scanned.statuses[link] != "healthy"] == [links[1]]
    assert "No featured offer" in scanned.links[links[2]]["notes"][0]
    assert api.sizes == [10, 10, 3]
    assert {(call["store"], call["partnerTag"]) for call in api.calls} == {("www.amazon.com", "campfire-20")}
    assert len(internet.asked("/o2/token")) == 1
    assert internet.asked("www.amazon.com") == []
    assert not any(hop["requested"] or hop["status"] for link in links for hop in scanned.links[link]["hops"])
    assert not [code for code in scanned.notices if code.startswith("amazon_api")]


def test_calls_stay_full_while_a_crawl_is_slow(api, scan, internet):
    posts = [markup.post([amazon_link(4 * post + n) for n in range(4)]) for post in range(5)]
    internet.publish({f"/post-{n}/": Reply(200, post, delay=0.25) for n, post in enumerate(posts)})
    scan(concurrency=1)
    assert api.sizes == [10, 10]


def test_calls_stay_full_while_pages_hold_links_up(api, scan, internet):
    internet.publish({"/all/": [amazon_link(n) for n in range(60)]})
    pages = in_turn(Reply(200, markup.amazon(), delay=0.8), markup.amazon())
    internet.routes |= {markup.amazon_page(n): pages for n in range(60)}
    api.catalogue = {asin(n): "ItemNotAccessible" for n in range(60) if n % 10}
    scan(per_host=1)
    assert api.sizes == [10] * 6


def test_a_product_is_asked_about_once_however_it_is_linked(api, scan, internet):
    internet.routes["https://amzn.to/3stove"] = redirect(amazon_link(1))
    internet.publish({"/a/": [amazon_link(1), amazon_link(1) + "&th=1", "https://amzn.to/3stove"]})
    scanned = scan()
    assert [call["itemIds"] for call in api.calls] == [[asin(1)]]
    assert {link["reason"] for link in scanned.links.values()} == {"api_in_stock"}


def test_a_network_is_clicked_once_though_no_page_is_reached(api, scan, internet):
    internet.publish({"/a/": [markup.awin(markup.amazon_page(n)) for n in range(4)] + [amazon_link(9)]})
    assert {link["reason"] for link in scan().links.values()} == {"api_in_stock"}
    assert len(internet.asked("awin1.com")) == 1


def test_each_store_gets_its_own_tag_and_its_regions_credential(api, scan, internet, db, settings, account):
    api.secrets["european"] = "another-secret"
    save_credential(db, settings, account.id, Credential("european", "another-secret", "3.2"))
    api.tags.add("campfire-22")
    links = [amazon_link(1), amazon_link(1, "co.uk", "campfire-21"), amazon_link(1, "co.jp", "campfire-22")]
    internet.publish({"/a/": links})
    scan()
    assert {(call["store"], call["partnerTag"], call["client"]) for call in api.calls} == {
        ("www.amazon.com", "campfire-20", CLIENT),
        ("www.amazon.co.uk", "campfire-21", "european"),
        ("www.amazon.co.jp", "campfire-22", CLIENT),
    }
    assert sorted(internet.asked("/o2/token")) == [TOKEN_URLS["3.2"], TOKEN_URLS["3.1"]]


def test_the_owners_tag_is_used_rather_than_a_strangers(api, scan, internet, db):
    internet.publish({"/a/": [amazon_link(n, tag="stranger-20") for n in range(12)]})
    audits.correct_ids(db, scan().site.id, {"amazon.com": ["campfire-20"]})
    api.calls.clear()
    assert {link["reason"] for link in scan().links.values()} == {"api_in_stock"}
    assert {call["partnerTag"] for call in api.calls} == {"campfire-20"}


def test_an_old_style_credential_signs_in_with_a_form(api, scan, internet, db, settings, account):
    save_credential(db, settings, account.id, Credential(CLIENT, SECRET, "2.2"))
    internet.publish({"/a/": [link := amazon_link(1, "de", "campfire-21")]})
    assert scan().links[link]["reason"] == "api_in_stock"
    assert internet.asked("token") == [TOKEN_URLS["2.2"]]


async def test_jobs_share_a_token_and_one_call_a_second(connected, internet, db, settings, account):
    sites = ["https://one.example", "https://two.example"]
    for number, site in enumerate(sites):
        stock_shelf(internet, 10 + number, site, first=100 * number)
    queued = [take_scan(db, account.id, site, {"host_delay": 0, "per_host": 8})[1] for site in sites]
    context = WorkerContext(db, settings)
    await asyncio.gather(*(run_job(context, job.id) for job in queued))

    assert sorted(connected.sizes) == [1, 10, 10]
    # The first call's arrival is put back by its handshake, so only the last gap is exact.
    gaps = [later["at"] - earlier["at"] for earlier, later in pairwise(connected.calls)]
    assert gaps[0] > 0.5 and gaps[1] > 0.8
    assert len(internet.asked("/o2/token")) == 1


@pytest.fixture
def operator(creators, monkeypatch):
    creators.secrets["operator"] = "operators-secret"
    monkeypatch.setenv("BROKENLY_AMAZON_CREDENTIAL_ID", "operator")
    monkeypatch.setenv("BROKENLY_AMAZON_CREDENTIAL_SECRET", "operators-secret")
    monkeypatch.setenv("BROKENLY_AMAZON_CREDENTIAL_VERSION", "3.1")


def test_the_operators_credential_serves_the_default_account_without_its_own(
    operator, api, scan, internet, db, account
):
    stock_shelf(internet, 1)
    scan()
    amazon.disconnect(db, account.id)
    scan()
    assert [call["client"] for call in api.calls] == [CLIENT, "operator"]


def test_single_links_are_checked_with_the_operators_credential(operator, creators, command, internet):
    creators.catalogue = {asin(1): offered("OUT_OF_STOCK"), asin(2): "ItemNotAccessible"}
    internet.routes[markup.amazon_page(2)] = markup.amazon()
    done = command("check", "--format", "json", amazon_link(1), amazon_link(2))
    assert [link["reason"] for link in json.loads(done.stdout)] == ["api_out_of_stock", "in_stock"]
    assert done.stderr.count("out of its API") == 1
    assert "operators-secret" not in done.stdout + done.stderr


def test_without_credentials_a_blocking_store_is_left_alone_and_uncharged(scan, internet):
    links = stock_shelf(internet, 20)
    scan()
    internet.routes |= {markup.amazon_page(n): markup.AMAZON_ROBOT_CHECK for n in range(20)}
    internet.requests.clear()
    scanned = scan()

    asked = len(internet.asked("www.amazon.com"))
    assert 5 <= asked <= 7
    assert scanned.job.links_checked == asked
    assert sorted(scanned.statuses.values()) == ["blocked"] * asked + ["healthy"] * (20 - asked)
    assert {scanned.links[link]["last_conclusive_status"] for link in links} == {"healthy"}
    assert "BROKENLY_AMAZON_CREDENTIAL_ID" in scanned.notices["backed_off"]
