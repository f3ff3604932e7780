import json
import logging

import pytest

from brokenly.settings import Settings
from tests.support import markup
from tests.support.creators import CLIENT, GET_ITEMS, SECRET, TOKEN_URLS, answer, asin, offered, refusal
from tests.support.internet import Reply, in_turn
from tests.support.markup import amazon_link, amazon_page
from tests.support.scanning import Scanner, stock_shelf


def api_notices(scanned):
    return [notice["code"] for notice in scanned.job.notices if notice["code"].startswith("amazon_api")]


def reasons(scanned):
    return {link["reason"] for link in scanned.links.values()}


def one_post(internet, products, page=None):
    internet.routes |= {amazon_page(n): page or markup.amazon() for n in range(products)}
    internet.publish({"/all/": [amazon_link(n) for n in range(products)]})


WHOLE_CALL_FAULTS = {
    "ineligible": (GET_ITEMS, refusal(403, reason="AssociateNotEligible"), "not_eligible", 1),
    "denied": (GET_ITEMS, refusal(403, reason="AuthorizationFailed"), "denied", 1),
    "bad tag": (GET_ITEMS, refusal(400, reason="InvalidPartnerTag"), "tag", 1),
    "another's tag": (GET_ITEMS, refusal(400, reason="InvalidAssociate"), "tag", 1),
    "token never accepted": (GET_ITEMS, refusal(401, reason="InvalidToken"), "credential", 2),
    "rejected call": (GET_ITEMS, refusal(400, reason="CannotParse"), "unreadable", 3),
    "nothing found": (GET_ITEMS, refusal(404, resourceType="Item"), "none_found", 4),
    "throttled": (GET_ITEMS, refusal(429), "throttled", 9),
    "throttled for the day": (GET_ITEMS, refusal(429, retryAfterSeconds=9000), "throttled", 1),
    "outage": (GET_ITEMS, refusal(500), "outage", 9),
    "dropped connection": (GET_ITEMS, Reply(reset=True), "outage", None),
    "not json": (GET_ITEMS, "<html>Hello</html>", "unreadable", 3),
    "empty object": (GET_ITEMS, "{}", "unreadable", 3),
    "wrong secret": (TOKEN_URLS["3.1"], answer({"error": "invalid_client"}, 401), "credential", 1),
    "sign-in outage": (TOKEN_URLS["3.1"], refusal(500), "outage", 9),
    "junk token": (TOKEN_URLS["3.1"], answer({"access_token": "a\r\nb: c"}), "unreadable", 3),
}


@pytest.mark.parametrize(
    ("url", "reply", "code", "requests"), WHOLE_CALL_FAULTS.values(), ids=WHOLE_CALL_FAULTS
)
def test_a_failed_call_falls_back_to_pages_and_is_told_once(
    api, scan, internet, caplog, url, reply, code, requests
):
    caplog.set_level(logging.DEBUG)
    one_post(internet, 31)
    internet.routes[url] = reply
    scanned = scan()

    assert reasons(scanned) == {"in_stock"}
    assert api_notices(scanned) == [f"amazon_api_{code}"]
    assert requests is None or len(internet.asked(url)) == requests
    told = json.dumps(scanned.report) + str(scanned.notices) + caplog.text
    assert not [secret for secret in (SECRET, CLIENT, "Atc|") if secret in told]


@pytest.mark.parametrize("passing", [refusal(429, retryAfterSeconds=0.05), refusal(500)])
def test_a_passing_fault_is_waited_out(api, scan, internet, passing):
    one_post(internet, 2)
    api.interfere = in_turn(passing, None)
    scanned = scan()
    assert (reasons(scanned), api_notices(scanned), api.sizes) == ({"api_in_stock"}, [], [2, 2])


def test_a_revoked_token_is_renewed(api, scan, internet):
    one_post(internet, 25)
    api.interfere = lambda _: api.tokens.clear() if len(api.calls) == 1 else None
    assert reasons(scan()) == {"api_in_stock"}
    assert (api.sizes, len(internet.asked("/o2/token"))) == ([10, 10, 10, 5], 2)


def test_a_token_is_not_used_past_its_life(api, scan, internet):
    one_post(internet, 11)
    api.token_life = 0
    scan()
    assert len(internet.asked("/o2/token")) == len(api.calls) == 2


def test_only_what_the_api_leaves_open_is_fetched(api, scan, internet):
    one_post(internet, 6)
    api.catalogue = {
        asin(0): "ItemNotAccessible",
        asin(1): "ItemNotAccessible",
        asin(2): offered("UNKNOWN"),
        asin(3): {},  # a parent
        asin(4): "InvalidParameterValue",
    }
    scanned = scan()
    assert set(scanned.statuses.values()) == {"healthy"}
    assert sorted(internet.asked("www.amazon.com")) == [amazon_page(n) for n in range(5)]
    assert sorted(api_notices(scanned)) == [
        "amazon_api_inaccessible",
        "amazon_api_missing",
        "amazon_api_no_stock",
    ]


def test_one_stores_bad_tag_leaves_the_others_on_the_api(api, scan, internet):
    internet.routes[amazon_page(1, "de")] = markup.amazon()
    internet.publish({"/a/": [amazon_link(1), amazon_link(1, "de", "lagerfeuer-21")]})
    scanned = scan()
    assert reasons(scanned) == {"api_in_stock", "in_stock"}
    assert "amazon.de (lagerfeuer-21)" in scanned.notices["amazon_api_tag"]


def test_a_refused_tag_gives_way_to_the_sites_next(api, scan, internet):
    internet.publish({"/a/": [amazon_link(n, tag="campfire-old-20") for n in range(3)] + [amazon_link(3)]})
    assert reasons(scan()) == {"api_in_stock"}
    assert [call["partnerTag"] for call in api.calls] == ["campfire-old-20", "campfire-20"]


def test_a_store_with_no_tag_of_its_region_is_not_asked(api, scan, internet):
    internet.routes[amazon_page(1, "de")] = markup.amazon()
    internet.publish({"/a/": [amazon_link(1, "de", "campfire-20")]})
    scanned = scan()
    assert (reasons(scanned), api_notices(scanned), api.calls) == ({"in_stock"}, ["amazon_api_no_tag"], [])


GONE, WALL = Reply(404, markup.page("Page Not Found")), markup.AMAZON_ROBOT_CHECK


@pytest.mark.parametrize(
    ("first", "later", "page", "reason"),
    [
        ("ItemNotFound", "ItemNotFound", GONE, "amazon_removed"),
        ("ItemNotFound", "ItemNotFound", markup.amazon(), "in_stock"),
        ("ItemNotFound", "ItemNotFound", WALL, "api_removed"),
        ("InvalidParameterValue", offered("IN_STOCK"), WALL, "api_in_stock"),
        ("InvalidItemId", "ItemNotAccessible", WALL, "amazon_robot_check"),
        ("ItemNotAccessible", "ItemNotAccessible", WALL, "amazon_robot_check"),
    ],
)
def test_an_unknown_product_is_unavailable_only_once_confirmed(
    api, scan, internet, first, later, page, reason
):
    one_post(internet, 2, page)
    api.interfere = lambda _: api.catalogue.update({asin(0): first if len(api.calls) == 1 else later})
    assert scan().links[amazon_link(0)]["reason"] == reason


@pytest.mark.parametrize(
    ("code", "status"), [("ItemNotFound", "unavailable"), ("ItemNotAccessible", "blocked")]
)
def test_a_bare_404_is_asked_again_beside_a_known_product(api, scan, internet, code, status):
    one_post(internet, 11, WALL)

    def spoil_the_one_left_over(call):
        if len(call["itemIds"]) == 1:
            api.catalogue[call["itemIds"][0]] = code

    api.interfere = spoil_the_one_left_over
    assert sorted(scan().statuses.values()) == sorted(["healthy"] * 10 + [status])


def test_an_api_that_knows_no_product_makes_none_unavailable_nor_is_to_be_connected(api, scan, internet):
    one_post(internet, 12, WALL)
    api.catalogue = {asin(n): "ItemNotFound" for n in range(12)}
    scanned = scan()
    assert set(scanned.statuses.values()) == {"blocked", "could_not_verify"}
    assert "backed_off" in scanned.notices
    assert "connect" not in json.dumps(scanned.report).lower().replace("connections", "") + str(
        scanned.notices
    )


@pytest.mark.parametrize(
    ("changes", "words"),
    [({"secret_key": "another key"}, "cannot be decrypted"), ({"data_dir": "elsewhere"}, "secret.key")],
)
def test_a_key_that_does_not_fit_falls_back_to_pages(
    api, db, internet, tmp_path, monkeypatch, changes, words
):
    monkeypatch.chdir(tmp_path)
    stock_shelf(internet, 2)
    settings = Settings(amazon_credential_id="operator", amazon_credential_secret="unused", **changes)
    scanned = Scanner(db, settings)()
    assert (reasons(scanned), api_notices(scanned)) == ({"in_stock"}, ["amazon_api_setup"])
    assert words in scanned.notices["amazon_api_setup"]
    assert internet.asked("token") + internet.asked(GET_ITEMS) == []


def test_half_a_credential_in_the_environment_is_named(db, internet):
    stock_shelf(internet, 1)
    scanned = Scanner(db, Settings(amazon_credential_id="operator"))()
    assert reasons(scanned) == {"in_stock"}
    assert "BROKENLY_AMAZON_CREDENTIAL_SECRET" in scanned.notices["amazon_api_setup"]
