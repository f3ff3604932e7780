from types import SimpleNamespace

import pytest
import sqlalchemy as sa

from brokenly.pipeline.checking import outcome, resolver
from brokenly.store.database import StoreUnavailable
from brokenly.store.scanning import link_queue
from brokenly.store.tables.jobs import JOB
from brokenly.store.tables.targets import CHANGE, TARGET
from tests.support import markup
from tests.support.internet import SITE, Reply, redirect
from tests.support.scanning import stock_shelf

ITEMS = [f"https://stoves.com/products/item-{n}" for n in range(4)]
LINKS = [markup.awin(item) for item in ITEMS]
OPAQUE = "https://www.anrdoezrs.net/click-1234567-7654321"


@pytest.fixture
def programme(internet):
    internet.routes |= dict.fromkeys(ITEMS, markup.product())
    internet.publish({f"/post-{n}/": [link] for n, link in enumerate(LINKS)})


@pytest.mark.both_databases
@pytest.mark.parametrize("cloaked", [False, True])
def test_one_link_of_a_programme_is_clicked_in_each_scan_taking_turns(scan, internet, programme, cloaked):
    if cloaked:
        cloaks = {f"{SITE}/go/{n}": redirect(link) for n, link in enumerate(LINKS)}
        internet.routes |= cloaks
        internet.publish({"/post/": list(cloaks)})
    for scans in range(1, 6):
        assert list(scan().statuses.values()) == ["healthy"] * 4
        assert len(internet.asked("awin1")) == scans
    assert set(internet.asked("awin1")[:4]) == set(LINKS)


def test_each_programme_has_a_click_of_its_own(scan, internet, programme):
    others = [markup.awin(ITEMS[0], merchant=8), markup.awin(ITEMS[0], publisher=9)]
    internet.publish({"/post/": [*LINKS, LINKS[0] + "&clickref=sidebar", *others]})
    scan()
    assert len(internet.asked("awin1")) == 3


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (redirect("https://stoves.com/"), "homepage"),
        (Reply(200, "This link is inactive"), "broken"),
        (Reply(404), "broken"),
        (Reply(403), "blocked"),
    ],
)
def test_all_are_followed_when_the_sample_does_not_arrive(scan, internet, programme, reply, status):
    internet.routes |= dict.fromkeys(LINKS, reply)
    assert list(scan().statuses.values()) == [status] * 4
    assert sorted(internet.asked("awin1")) == LINKS


@pytest.mark.parametrize(
    "reply",
    [Reply(404), Reply(403), Reply(500), Reply(reset=True), redirect("/"), markup.product("OutOfStock")],
)
def test_trouble_at_the_shop_draws_no_more_clicks(scan, internet, programme, reply):
    internet.routes |= dict.fromkeys(ITEMS, reply)
    assert len(set(scan().statuses.values())) == 1
    assert len(internet.asked("awin1")) == 1


def test_with_no_clicks_an_opaque_link_cannot_be_verified(scan, internet, programme):
    nested = "https://go.skimresources.com/?id=1X2&url=" + LINKS[1].replace("%", "%25").replace("&", "%26")
    internet.publish({"/post/": [LINKS[0], nested, OPAQUE, "/go/a", "https://bit.ly/3b"]})
    internet.routes |= {SITE + "/go/a": redirect(OPAQUE), "https://bit.ly/3b": redirect(LINKS[2])}
    assert scan(clicks="none").statuses == {
        **dict.fromkeys([LINKS[0], nested, "https://bit.ly/3b"], "healthy"),
        **dict.fromkeys([OPAQUE, SITE + "/go/a"], "could_not_verify"),
    }
    assert {request.host for request in internet.requests} == {
        "www.campfire-blog.com",
        "bit.ly",
        "stoves.com",
    }


@pytest.mark.parametrize("clicks", ["sampled", "all", "none"])
def test_an_amazon_product_is_fetched_once_for_each_store_and_never_with_a_tag(scan, internet, clicks):
    link, page = markup.amazon_link(1), markup.amazon_page(1)
    search = "https://www.amazon.com/s?k=stove"
    hiding = dict.fromkeys(["https://amzn.to/3a", SITE + "/go/a", "https://bit.ly/3a"], redirect(link))
    spellings = [link, "http://amazon.com/Stove/dp/B0CAMP0001/ref=x?tag=other-20&th=1", markup.awin(link)]
    internet.publish(
        {"/post/": [*spellings, *hiding, markup.amazon_link(1, "de"), search + "&tag=campfire-20"]}
    )
    internet.routes |= hiding | dict.fromkeys([page, markup.amazon_page(1, "de")], markup.amazon())
    internet.routes[search] = markup.page("Results")
    assert list(scan(clicks=clicks).statuses.values()) == ["healthy"] * 8
    asked = [request.url for request in internet.requests if "amazon" in request.host]
    assert sorted(asked) == [page, search, markup.amazon_page(1, "de")]


@pytest.mark.both_databases
def test_links_that_amazon_will_not_show_keep_their_status_for_the_next_scan(scan, internet):
    stock_shelf(internet, 12)
    scan()
    internet.routes |= {markup.amazon_page(n): markup.AMAZON_ROBOT_CHECK for n in range(12)}
    scanned = scan(per_host=1)
    assert sorted(scanned.statuses.values()) == ["blocked"] * 5 + ["healthy"] * 7
    assert "backed_off" in scanned.notices and "carried_over" not in scanned.notices
    assert (scanned.job.carried_over, scanned.site.awaits_quota) == (7, False)


@pytest.mark.both_databases
def test_a_fault_in_checking_one_link_costs_only_its_verdict(scan, internet, programme, monkeypatch, caplog):
    internet.publish({"/post/": [*LINKS, "https://bit.ly/3a"]})
    real, faulty = outcome.judge, (LINKS[0], "https://bit.ly/3a")
    for module in (outcome, resolver):
        monkeypatch.setattr(module, "judge", lambda t, *c: {}[0] if t.hops[0].url in faulty else real(t, *c))
    scanned = scan()
    assert [scanned.links[link]["reason"] for link in LINKS] == ["local_error"] + ["in_stock"] * 3
    assert "bit.ly/3a" in scanned.notices["unresolved"]
    assert "KeyError" in caplog.text


def test_a_programme_that_closes_is_noticed_for_all_its_links_in_one_scan(scan, internet, programme):
    scan()
    internet.routes |= dict.fromkeys(LINKS, redirect("https://www.awin1.com/closedMerchant.html"))
    internet.routes["https://www.awin1.com/closedMerchant.html"] = "This link is inactive"
    assert [link["reason"] for link in scan().links.values()] == ["programme_closed"] * 4


@pytest.mark.both_databases
def test_a_link_that_is_dead_at_the_network_is_not_vouched_for_by_another(scan, internet, programme):
    dead = LINKS[2]
    internet.routes[dead] = Reply(404)
    assert scan(clicks="all").statuses[dead] == "broken"
    internet.requests.clear()
    assert [scan().statuses[dead] for _ in range(3)] == ["broken"] * 3
    assert len(internet.asked("awin1")) == 6

    del internet.routes[dead]
    assert scan().statuses[dead] == "healthy"
    internet.requests.clear()
    scan()
    assert len(internet.asked("awin1")) == 1


@pytest.mark.parametrize(("clicks", "asked"), [("sampled", 0), ("all", 1)])
def test_a_network_that_pays_for_each_click_gets_no_sample(scan, internet, programme, clicks, asked):
    link = f"https://go.sylikes.com/redirect?publisher_id=1&url={ITEMS[0]}"
    internet.publish({"/post/": [link]})
    internet.routes[link] = redirect(ITEMS[0])
    assert scan(clicks=clicks).statuses == {link: "healthy"}
    assert len(internet.asked("sylikes")) == asked


def changes(db):
    with db.read() as session:
        return list(session.scalars(sa.select(CHANGE.kind).order_by(CHANGE.id)))


def test_with_no_clicks_a_link_that_is_dead_at_the_network_does_not_recover(scan, db, internet, programme):
    internet.routes |= {LINKS[0]: Reply(404), ITEMS[1]: Reply(404)}
    scan(clicks="all")
    internet.routes[ITEMS[1]] = markup.product()
    internet.requests.clear()
    for _ in range(2):
        statuses = scan(clicks="none").statuses
        assert (statuses[LINKS[0]], statuses[LINKS[1]]) == ("could_not_verify", "healthy")
    assert changes(db) == ["broke", "broke", "recovered"] and not internet.asked("awin1")
    assert [scan().statuses[LINKS[0]] for _ in range(2)] == ["broken"] * 2


def test_a_link_that_is_dead_at_a_network_that_pays_for_clicks_does_not_recover(scan, internet, programme):
    link = f"https://go.sylikes.com/redirect?publisher_id=1&url={ITEMS[0]}"
    internet.publish({"/post/": [link]})
    internet.routes[link] = Reply(404)
    assert scan(clicks="all").statuses == scan().statuses == {link: "broken"}


@pytest.mark.both_databases
def test_an_outage_at_the_network_draws_no_clicks_later_and_vouches_for_nothing(
    scan, db, internet, programme
):
    internet.routes |= dict.fromkeys(ITEMS, Reply(404))

    def working_after(scanned):
        claim = SimpleNamespace(db=db, site_id=scanned.site.id)
        return len(link_queue.working_programmes(claim, scanned.job.started_at))

    assert working_after(scan()) == 1
    internet.routes |= dict.fromkeys(LINKS, Reply(reset=True))
    assert working_after(scan()) == 0
    for link in LINKS:
        del internet.routes[link]
    internet.requests.clear()
    assert set(scan().statuses.values()) == {"broken"}
    assert len(internet.asked("awin1")) == 1


def test_a_database_outage_during_a_check_leaves_the_job_to_resume(scan, db, programme, monkeypatch):
    def unavailable(*_):
        raise StoreUnavailable("The database is away.")

    with monkeypatch.context() as patch, pytest.raises(StoreUnavailable):
        patch.setattr(outcome, "judge", unavailable)
        scan()
    with db.read() as session:
        assert set(session.scalars(sa.select(TARGET.status))) == {"pending"}
        assert session.scalars(sa.select(JOB.status)).all() == ["running"]
