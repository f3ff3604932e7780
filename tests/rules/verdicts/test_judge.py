from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brokenly.model.trace import Failure, Forward, Gate, Hop, Landing, Stock, Trace, Via
from brokenly.model.verdict import Status
from brokenly.rules.affiliate.classifier import Classifier
from brokenly.rules.verdicts.judge import judge
from brokenly.rules.verdicts.products import worst_product

CLASSIFIER = Classifier(())
SHOP = "https://www.shop.com"
TENT = SHOP + "/products/ridge-tent"
AMAZON = "https://www.amazon.com"
ITEM = AMAZON + "/dp/B000000001"
SHORT = "https://amzn.to/3AbCdEf"
OPAQUE = "https://www.anrdoezrs.net/click-1234567-7654321"
CLOSED = "https://www.awin1.com/closedMerchant.html"
EVERFLOW = "https://www.ab12trk.com/2CTPL/3QQG7/"
TUNE = "https://go.brand.example/aff_c?offer_id=1&aff_id=2"
WHMCS = SHOP + "/aff.php?aff=7"
BY_PATH = "https://tc.tradetracker.net/?c=1&m=12&a=77&u="
SCRIPTED = {"title": "Offers", "forward": Forward("", Via.SCRIPT)}


def awin(destination):
    return f"https://www.awin1.com/cread.php?awinmid=1&awinaffid=2&ued={quote(destination, safe='')}"


def verdict(*urls, status=200, failure=None, **landing):
    hops = (*(Hop(url, status=302) for url in urls[:-1]), Hop(urls[-1], status=status))
    return judge(Trace(hops, failure, Landing(**landing)), CLASSIFIER)


@pytest.mark.parametrize(
    ("status", "codes"),
    [
        ("healthy", [200, 203]),
        ("broken", [302, 400, 404, 410, 500, 503]),
        ("blocked", [401, 402, 403, 405, 406, 451, 456, 468, 498, 999]),
        ("could_not_verify", [304, 407, 408, 429, 777]),
    ],
)
def test_the_http_status_decides_unless_there_is_a_wall(status, codes):
    assert {verdict(TENT, status=code).status for code in codes} == {status}
    assert {verdict(TENT, status=code, wall="Cloudflare").status for code in codes} == {"blocked"}


def test_only_failures_that_readers_meet_too_are_broken():
    statuses = {failure: verdict(TENT, status=None, failure=failure).status for failure in Failure}
    assert set(statuses.values()) == {Status.BROKEN, Status.COULD_NOT_VERIFY}
    assert {failure for failure, status in statuses.items() if status is Status.BROKEN} == {
        "no_such_host",
        "certificate_expired",
        "certificate_wrong_host",
        "certificate_self_signed",
        "bad_url",
        "bad_redirect",
        "redirect_loop",
        "too_many_hops",
    }


@pytest.mark.parametrize(
    ("urls", "reason"),
    [
        ([awin(TENT), TENT, SHOP + "/p/ridge"], "ok"),
        ([awin(TENT), SHOP + "/?awc=1"], "homepage"),
        ([awin(TENT), TENT, "https://other.com/"], "homepage"),
        ([awin(TENT), TENT, "https://store.shop.com/"], "homepage"),
        ([awin(TENT), TENT, SHOP + "/en-gb/"], "locale_homepage"),
        ([awin(TENT), TENT, "https://ridge.shop.com/"], "ok"),
        ([awin(TENT), TENT, SHOP + "/collections/tents"], "category"),
        ([awin(TENT), TENT, SHOP + "/?p=123"], "ok"),
        ([awin(SHOP + "/index.php?id=5"), SHOP], "homepage"),
        ([awin(SHOP), SHOP, "https://other.com/en/"], "ok"),
        ([awin(SHOP + "/discount/TEN"), SHOP + "/discount/TEN", SHOP], "ok"),
        ([TENT + "?rfsn=123.abc", SHOP], "homepage"),
        ([SHOP + "/tents", SHOP], "homepage"),
        ([awin(SHOP + "/track/running-spikes"), SHOP], "homepage"),
        ([BY_PATH + "%2Ftents%2Fridge", SHOP], "homepage"),
        ([BY_PATH + "%2F", SHOP], "ok"),
        ([OPAQUE, SHOP], "ok"),
        ([OPAQUE, TENT, SHOP], "homepage"),
        ([OPAQUE, "https://unknown.net/a/b", SHOP], "ok"),
        ([OPAQUE, SHOP + "/ref/anna", SHOP], "ok"),
        ([OPAQUE, SHOP + "/anna", SHOP], "ok"),
        ([OPAQUE, SHOP + "/search?q=tent"], "ok"),
        (["https://blog.com/go/shop/", SHOP], "ok"),
        (["https://blog.com/shop-deal", SHOP], "ok"),
        (["https://blog.com/deals/shop", OPAQUE, SHOP], "ok"),
        (["https://blog.com/tent", awin(TENT), SHOP], "homepage"),
        ([SHORT, AMAZON + "/"], "short_link_homepage"),
        ([SHORT, AMAZON + "/?tag=blog-20", AMAZON + "/"], "ok"),
        ([SHORT, ITEM + "?tag=blog-20", ITEM, AMAZON + "/ref=nav_logo"], "homepage"),
        ([ITEM, AMAZON + "/s?k=tent"], "search_results"),
        ([SHORT, AMAZON + "/s?k=tent&tag=blog-20", AMAZON + "/s?k=tent"], "ok"),
        ([awin(TENT), TENT, SHOP + "/?s=ridge&post_type=product"], "search_results"),
        ([awin(SHOP + "/search?q=a"), SHOP + "/en/search?query=a"], "ok"),
        ([TENT, SHOP + "/account/login?next=/"], "sign_in_wall"),
        ([TENT, "https://consent.shop.com/"], "consent_wall"),
        ([awin(SHOP + "/login"), SHOP + "/account/login"], "ok"),
        ([TENT, SHOP + "/blocked?url=x"], "bot_wall"),
        ([TENT, "https://shop.queue-it.net/?c=shop"], "waiting_room"),
        ([TENT, SHOP + "/customer/account/login/referer/abc/"], "sign_in_wall"),
        ([TENT, SHOP + "/guides/password"], "ok"),
        ([TENT, "https://search.shop.com/?w=ridge"], "search_results"),
        ([TENT, SHOP + "/404"], "soft_404"),
        ([TENT, SHOP + "/en/not-found.html"], "soft_404"),
        ([TENT, SHOP + "/rooms/404"], "ok"),
        ([TENT, "https://www.hugedomains.com/domain_profile.cfm?d=shop.com"], "parked_domain"),
        ([OPAQUE, SHOP + "/a", "https://www.afternic.com/forsale/shop.com"], "parked_domain"),
        ([OPAQUE, "https://sedo.com/us/"], "ok"),
        (["https://www.squadhelp.com/?aff=1", "https://www.atom.com/?aff=1"], "ok"),
    ],
)
def test_where_a_link_ends_is_compared_with_what_it_was_meant_for(urls, reason):
    assert verdict(*urls).reason == reason


@pytest.mark.parametrize(
    ("urls", "answer", "reason"),
    [
        ([TENT], {"stock": Stock.OUT_OF_STOCK}, "out_of_stock"),
        ([TENT], {"stock": Stock.DISCONTINUED}, "discontinued"),
        ([SHOP], {"stock": Stock.OUT_OF_STOCK}, "ok"),
        ([SHOP + "/search?q=a"], {"stock": Stock.OUT_OF_STOCK}, "ok"),
        ([TENT], {"not_found": True}, "soft_404"),
        ([SHOP], {"parked": True}, "parked_domain"),
        ([TENT], {"gate": Gate.CONSENT}, "consent_wall"),
        ([TENT], {"unreadable": True}, "unreadable"),
        ([ITEM], {"status": 404}, "amazon_removed"),
        ([AMAZON + "/shop/blog"], {"status": 404}, "not_found"),
        ([SHORT], {"status": 404}, "short_link_dead"),
        ([ITEM], {"status": 503}, "amazon_robot_check"),
        ([ITEM], {"stock": Stock.IN_STOCK}, "amazon_unreadable"),
        ([ITEM], {"amazon_product": True}, "amazon_unreadable"),
        ([ITEM], {"amazon_product": True, "stock": Stock.IN_STOCK}, "in_stock"),
        ([ITEM], {"search_results": True}, "search_results"),
        ([awin(TENT), CLOSED], {}, "programme_closed"),
        ([OPAQUE, "https://www.qksrv.net/media/offers/"], {"title": "Offers"}, "programme_closed"),
        ([awin(TENT)], {"excerpt": "This link is inactive. Click here."}, "programme_closed"),
        ([awin(TENT)], {"status": 400}, "programme_closed"),
        ([awin(TENT)], {"status": 400, "excerpt": "Invalid user agent"}, "refused"),
        ([awin(TENT)], {"excerpt": "This offer is not available in your country"}, "barred_country"),
        ([awin(TENT)], {"excerpt": "Wir und unsere Partner setzen Cookies ein. " * 7}, "consent_wall"),
        ([awin(TENT)], {"excerpt": "This link has expired. Privacy policy"}, "programme_closed"),
        ([awin(TENT)], {"title": "Vänta", "excerpt": "Du skickas vidare till butiken."}, "interstitial"),
        ([awin(TENT)], {"status": 403}, "refused"),
        ([awin(TENT)], {"status": 429}, "rate_limited"),
        ([awin(TENT)], {"status": 502}, "server_error"),
        ([awin(TENT)], {"title": "Redirecting…"}, "interstitial"),
        ([awin(TENT)], {"excerpt": "JavaScript is disabled."}, "interstitial"),
        ([awin(TENT)], {"title": "Down for maintenance"}, "closed_for_now"),
        ([TENT, SHOP + "/"], {"is_shut": True}, "closed_for_now"),
        ([TENT, SHOP + "/password"], {"is_shut": True}, "closed_for_now"),
        ([awin(TENT)], {"excerpt": "LINK_EXPIRED. Click here."}, "programme_closed"),
        ([awin(TENT)], {"excerpt": "Please wait. We earn a fee, as disclosed."}, "interstitial"),
        ([awin(TENT)], {"title": "Redirecting", "excerpt": "This window can be closed."}, "interstitial"),
        ([awin(TENT)], {"title": "Redirecting", "excerpt": "Programme closed"}, "programme_closed"),
        (["https://bit.ly/3Tent"], {"title": "Redirecting…"}, "interstitial"),
        (["https://geni.us/tent"], {"title": "Choose a shop"}, "interstitial"),
        (["https://www.awin.com/"], {"title": "Awin"}, "ok"),
        ([awin(SHOP + "/closed-toe-shoes")], {}, "interstitial"),
        ([awin(TENT)], {"title": "Awin", "forward": Forward("x", Via.SCRIPT)}, "interstitial"),
    ],
)
def test_the_last_answer_is_read_in_the_light_of_its_address(urls, answer, reason):
    assert verdict(*urls, **answer).reason == reason


@pytest.mark.parametrize(
    ("urls", "answer", "reason"),
    [
        ([OPAQUE, "https://members.cj.com/expired.jsp", "https://ads.example/"], {}, "programme_closed"),
        ([OPAQUE, "https://www.qksrv.net/media/offers/"], SCRIPTED, "programme_closed"),
        ([OPAQUE, "https://hop-apps.clickbank.net/?errCode=accntstate"], SCRIPTED, "programme_closed"),
        ([OPAQUE, "https://www.cj.com/"], SCRIPTED, "programme_closed"),
        ([OPAQUE], SCRIPTED | {"title": "Welcome to CJ"}, "programme_closed"),
        ([awin(TENT), "https://www.awin.com/gb/help"], {}, "programme_closed"),
        (["https://shareasale.com/r.cfm?u=1", "https://www.awin.com/us/moved"], {}, "programme_closed"),
        ([EVERFLOW], {"status": 204}, "programme_closed"),
        ([EVERFLOW], {"excerpt": "The link you clicked on has expired."}, "programme_closed"),
        ([TUNE, "https://go.brand.example/disabled.html"], {}, "programme_closed"),
        (["https://bit.ly/3Tent"], {"excerpt": "This link has been deactivated."}, "short_link_dead"),
        ([OPAQUE, "https://www.cj.com/join/publisher"], {}, "ok"),
        ([OPAQUE, "https://cj.dotomi.com/links-t/1/type/dlg/shop.com/closed-toe", TENT], {}, "ok"),
        ([WHMCS, SHOP + "/closed-toe-shoes"], {"title": "Closed toe shoes"}, "ok"),
        ([OPAQUE], {"title": "Redirecting", "excerpt": "If it is not available, click"}, "interstitial"),
        ([OPAQUE], {"excerpt": f"Taking you to {SHOP}/closed-toe-shoes"}, "interstitial"),
    ],
)
def test_a_closed_programme_is_told_from_a_network_at_work(urls, answer, reason):
    assert verdict(*urls, **answer).reason == reason


@pytest.mark.parametrize("stock", [Stock.NO_FEATURED_OFFER, Stock.CANNOT_SHIP])
def test_what_depends_on_the_checkers_location_is_a_note(stock):
    result = verdict(ITEM, amazon_product=True, stock=stock, ships_to="Norway")
    assert result.status is Status.HEALTHY
    assert "Norway" in result.notes[-1]


def test_amazons_refusals_point_to_its_api():
    assert "Creators API" in verdict(ITEM, wall="Amazon").message
    assert "Creators API" in verdict(ITEM, status=None, failure=Failure.BACKED_OFF).message
    assert "Creators API" not in verdict(TENT, status=None, failure=Failure.BACKED_OFF).message


def test_a_spared_click_is_judged_at_its_destination_with_the_hops_as_evidence():
    hops = (Hop(awin(TENT), requested=False), Hop(TENT, Via.EMBEDDED, 404))
    result = judge(Trace(hops), CLASSIFIER)
    assert (result.reason, result.http_status, result.final_url, result.hops) == (
        "not_found",
        404,
        TENT,
        hops,
    )
    assert "shop.com (HTTP 404)" in result.message


STARTS = st.sampled_from(["", "http://", "https://[", "app:", SHOP + "/", ITEM, SHORT, awin(""), CLOSED])
URLS = st.builds(str.__add__, STARTS, st.text("/?&=%#.{}[:aqs4é\0", max_size=12))
HOPS = st.builds(Hop, URLS, status=st.sampled_from([None, 200, 200, 302, 404, 999]))


@given(st.lists(HOPS, min_size=1, max_size=4), st.none() | st.builds(Landing))
def test_any_trace_gets_a_verdict_and_only_a_success_is_healthy(hops, landing):
    result = judge(Trace(tuple(hops), None, landing), CLASSIFIER)
    assert result.status is not Status.HEALTHY or hops[-1].status == 200


@pytest.mark.parametrize(
    ("paths", "landing", "reason"),
    [
        (["/friends/ann7", "/?referral=ann7"], {}, "ok"),
        (["/partner/campfire", "/?ref=campfire"], {}, "ok"),
        (["/partner/campfire", "/?ref=404"], {}, "homepage"),
        (["/products/ridge-tent", "/?promo=SORRY10"], {}, "homepage"),
        (["/ANN15", "/discount/ANN15?dt_id=1", "/?dt_id=1"], {}, "ok"),
        (["/a/2147500001/AbCdEfGh", "/"], {}, "ok"),
        (["/products/ridge-tent", "/?returnUrl=%2Fproducts%2Fridge-tent"], {}, "other_page"),
        (["/products/ridge-tent", "/"], {"product": "Ridge Tent", "stock": Stock.IN_STOCK}, "ok"),
        (["/products/ridge-tent", "/"], {"product": "Dome Tent", "stock": Stock.IN_STOCK}, "homepage"),
        (["/products/ridge-tent", "/en-gb/"], {"bars_country": True}, "barred_country"),
        (["/brands/ridge", "/search?brand=ridge"], {"title": "Ridge", "listing": True}, "ok"),
        (["/brands/ridge", "/search?brand=ridge"], {"title": "No results for ridge"}, "search_results"),
        (["/men/tents/ridge-dome-tent.html", "/men/tents.html"], {"listing": True}, "category"),
        (["/rome/forum-tour-t3731/", "/rome/"], {"listing": True}, "category"),
        (["/sale/black-friday-2026/", "/sale/"], {"listing": True}, "ok"),
        (["/course/knots/", "/courses/"], {"listing": True}, "category"),
    ],
)
def test_a_move_within_a_shop_is_judged_by_what_is_lost(paths, landing, reason):
    assert verdict(*(SHOP + path for path in paths), **landing).reason == reason


@pytest.mark.parametrize(("path", "reason"), [("/store", "ok"), ("/store/ridge-tent", "homepage")])
def test_a_whole_shop_may_move_to_a_host_of_its_own(path, reason):
    assert verdict(awin(SHOP + path), SHOP + path, "https://store.shop.com/").reason == reason


@pytest.mark.parametrize("step", [1, -1])
def test_a_cart_is_in_stock_only_if_all_its_products_are(step):
    judged = [(Trace(one.hops), one) for one in (verdict(TENT, stock=Stock.IN_STOCK), verdict(TENT))]
    assert worst_product(judged[::step])[1].reason == "ok"
