from itertools import pairwise
from urllib.parse import quote

import pytest

from tests.support import markup
from tests.support.internet import SITE, Reply, redirect

GONE = markup.awin("https://stoves.com/products/gone")
NEWS = "https://news.com/2020/a-long-story"


@pytest.mark.parametrize(
    "cloak",
    [
        *[SITE + path for path in ("/go/stove/", "/recommends/stove", "/stove-deal", "/out.php?id=4")],
        "https://campfire-blog.com/go/stove",
        "https://go.campfire-blog.com/stove",
        "https://friends-blog.com/go/stove/",
        "https://bit.ly/3Stove",
    ],
)
@pytest.mark.parametrize(
    "forward",
    [
        redirect(GONE),
        f'<meta http-equiv="refresh" content="0;{GONE}">',
        f'<script>location="{GONE}"</script>',
    ],
    ids=["redirect", "refresh", "script"],
)
def test_a_cloak_is_judged_by_the_link_that_it_hides(scan, internet, cloak, forward):
    internet.publish({"/post/": [cloak]})
    internet.routes[cloak] = forward
    link = scan().links[cloak]
    assert (link["status"], link["network"]) == ("broken", "awin")
    assert (len(internet.asked(cloak)), len(internet.asked("awin1"))) == (1, 1)


@pytest.mark.parametrize("find_links", [False, True])
def test_robots_txt_keeps_out_only_what_has_no_sign_of_a_cloak(scan, internet, find_links):
    body = (
        '<a href="/go/a">a</a><a class="thirstylink" href="/picks/b">b</a><a href="/c">c</a><a href=/d>d</a>'
    )
    internet.publish({"/post/": markup.page("Post", markup.PROSE + body)})
    internet.routes |= {SITE + path: redirect(GONE) for path in ("/go/a", "/picks/b", "/c", "/d")}
    internet.routes[SITE + "/robots.txt"] = "User-agent: *\nDisallow: /go/\nDisallow: /picks/\nDisallow: /c"
    assert set(scan(find_links=find_links).links) == {SITE + "/go/a", SITE + "/picks/b", SITE + "/d"}
    assert not internet.asked(SITE + "/c")


def test_a_cloak_to_an_unknown_programme_counts_only_if_sponsored(scan, internet):
    body = '<a rel="sponsored" href="/paid">a</a><a href="/go/unpaid">b</a><a rel=sponsored href="/">c</a>'
    internet.publish({"/post/": markup.page("Post", markup.PROSE + body)})
    internet.routes |= {SITE + "/paid": redirect(NEWS), SITE + "/go/unpaid": redirect(NEWS)}
    internet.routes[NEWS] = markup.page("Story")
    assert scan().statuses == {SITE + "/paid": "healthy"}


@pytest.mark.parametrize("options", [{}, {"find_links": True}, {"all_links": True}], ids=str)
def test_nothing_that_may_act_is_requested(scan, internet, options):
    acts = ["/logout", "/cart/", "/wp-admin/", "/?add-to-cart=4", "/go/x?_wpnonce=1", "/my-account/"]
    internet.publish({"/post/": [*acts, "/members"]})
    internet.routes[SITE + "/members"] = redirect("/logout")
    assert not scan(**options).links
    assert [path for path in acts if internet.asked(SITE + path)] == []


def test_deep_pages_queries_and_listed_posts_are_not_probed(scan, internet):
    internet.publish({"/post/": ["/2020/old/", "/shop?x=1", "/other", "/guide.pdf"], "/other/": []})
    scan()
    asked = {url.removeprefix(SITE) for url in internet.asked() if "missing" not in url}
    assert asked == {"/robots.txt", "/sitemap.xml", "/post/", "/other/"}


@pytest.mark.both_databases
def test_what_turned_out_ordinary_is_remembered(scan, internet):
    internet.publish({"/post/": ["/about/", "/go/outside/", "https://bit.ly/3News"]})
    internet.routes |= dict.fromkeys([SITE + "/about/", SITE + "/go/outside/", NEWS], markup.page("Story"))
    internet.routes["https://bit.ly/3News"] = redirect(NEWS)
    assert not scan().links
    assert not scan().links
    assert [len(internet.asked(text)) for text in ("/about/", "/go/", "bit.ly")] == [1, 1, 1]


@pytest.mark.parametrize("link", ["https://bit.ly/3Stove", SITE + "/stove-deal"])
@pytest.mark.parametrize(
    "reply", [Reply(503), Reply(429), Reply(reset=True), markup.page("Robot?", '<div id="px-captcha"></div>')]
)
def test_a_link_that_could_not_be_resolved_is_reported_and_tried_again(scan, internet, link, reply):
    internet.publish({"/post/": [link]})
    internet.routes[link] = reply
    assert link in scan().notices["unresolved"]
    internet.routes[link] = redirect(GONE)
    assert scan().statuses == {link: "broken"}


def test_a_chain_that_failed_half_way_is_not_remembered_as_ordinary(scan, internet):
    internet.publish({"/post/": ["https://bit.ly/3Stove"]})
    internet.routes |= {"https://bit.ly/3Stove": redirect(NEWS), NEWS: Reply(502)}
    assert not scan().links
    internet.routes[NEWS] = redirect(GONE)
    assert scan().statuses == {"https://bit.ly/3Stove": "broken"}


@pytest.mark.parametrize("cloak", [SITE + "/stove-deal", SITE + "/go/stove", "https://bit.ly/3Stove"])
def test_a_known_cloak_that_dies_is_reported(scan, internet, cloak):
    internet.publish({"/post/": [cloak]})
    internet.routes |= {cloak: redirect(markup.amazon_link(1)), markup.amazon_page(1): markup.amazon()}
    assert scan().statuses == {cloak: "healthy"}
    internet.routes[cloak] = Reply(404)
    assert scan().statuses == {cloak: "broken"}


def test_probes_keep_the_crawl_delay(scan, internet):
    internet.publish({"/post/": ["/go/a", "/b", "/c"]})
    internet.routes[SITE + "/robots.txt"] = "User-agent: *\nCrawl-delay: 0.3"
    scan()
    times = [request.at for request in internet.requests][-4:]
    assert min(b - a for a, b in pairwise(times)) > 0.15


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (Reply(404), "broken"),
        (redirect("https://www.amazon.com/"), "homepage"),
        (redirect("http://www.amazon.com"), "homepage"),
        (Reply(429), "could_not_verify"),
    ],
)
def test_a_dead_amazon_short_link_is_still_reported(scan, internet, reply, status):
    internet.publish({"/post/": ["https://amzn.to/3Dead"]})
    internet.routes["https://amzn.to/3Dead"] = reply
    assert scan().statuses == {"https://amzn.to/3Dead": status}


@pytest.mark.both_databases
def test_links_that_turn_out_ordinary_cost_no_check(scan, internet):
    ordinary = [f"{start}{n}" for n in range(3) for start in ("https://bit.ly/3News", SITE + "/go/news-")]
    products = [markup.amazon_link(n) for n in range(3)]
    internet.publish({"/post/": ordinary + products})
    internet.routes |= dict.fromkeys(ordinary, redirect(NEWS)) | {NEWS: markup.page("Story")}
    internet.routes |= {markup.amazon_page(n): markup.amazon() for n in range(3)}
    scanned = scan(max_checks=2)
    assert sorted(scanned.statuses.values()) == ["healthy", "healthy", "pending"]
    assert list(scan(max_checks=1).statuses.values()) == ["healthy"] * 3


def test_a_crawl_reads_posts_in_folders_that_only_sound_like_cloaks(scan, internet):
    one, two = markup.amazon_link(1), markup.amazon_link(2)
    internet.routes |= {
        SITE + "/": markup.post(["/recommended/tents/", "/italy/visit/rome/", "/deal/stove", "/go/stove"]),
        SITE + "/recommended/tents/": markup.post([one]),
        SITE + "/italy/visit/rome/": markup.post([two]),
        **dict.fromkeys([SITE + "/deal/stove", SITE + "/go/stove"], redirect(GONE)),
    }
    assert set(scan().links) == {one, two, SITE + "/deal/stove", SITE + "/go/stove"}
    assert (len(internet.asked("/go/")), len(internet.asked("awin1"))) == (1, 1)


@pytest.mark.parametrize(
    ("hops", "status"),
    [
        (["/go/a", "/go/b", "https://bit.ly/3a", GONE], "broken"),
        (["/deal", "https://amzn.to/3a", markup.amazon_link(1)], "unavailable"),
        (["/deal", "https://amzn.to/3Dead"], "broken"),
        (["/deal", "https://amzn.to/3Dead", "https://www.amazon.com/"], "homepage"),
        (["/go/amazon", "https://www.amazon.com/?tag=campfire-20"], "healthy"),
        (["/go/a", "/go/b", "/go/a"], "broken"),
        (["/go/a", "/"], "homepage"),
        (["/deal", "https://stoves.com/products/gone?rfsn=123.abc"], "broken"),
        (["/old-post", "/"], None),
        (["/twitter", "https://twitter.com/campfire"], None),
        (["https://bit.ly/3a", "https://news.com/lost-story"], None),
    ],
)
def test_a_chain_of_cloaks_and_short_links_is_followed_to_its_end(scan, internet, hops, status):
    hops = [SITE + hop if hop.startswith("/") else hop for hop in hops]
    internet.publish({"/post/": hops[:1]})
    internet.routes |= {url: redirect(to) for url, to in pairwise(hops)}
    for _ in range(2):
        assert scan().statuses.get(hops[0]) == status


@pytest.mark.parametrize(
    "wrapper",
    [
        "https://www.google.com/url?q={}&sa=D&source=editors&usg=AOv",
        "https://www.google.co.uk/url?sa=t&q=tents&url={}",
        "https://eur03.safelinks.protection.outlook.com/?url={}&data=05%7C02",
        "https://l.facebook.com/l.php?u={}&h=AT0",
        "https://www.youtube.com/redirect?event=video_description&q={}",
    ],
)
def test_a_link_copied_with_its_wrapper_is_judged_by_what_is_inside(scan, internet, wrapper):
    stove, short = "https://stoves.com/products/stove", "https://amzn.to/3Stove"
    internet.routes |= {stove: markup.product(), short: redirect(markup.amazon_link(1))}
    internet.routes[markup.amazon_page(1)] = markup.amazon(markup.SOLD_OUT)
    inside = {GONE: "broken", markup.awin(stove): "healthy", short: "out_of_stock", NEWS: None}
    expected = {wrapper.format(quote(link, "")): status for link, status in inside.items()}
    internet.publish({"/post/": list(expected)})
    for _ in range(2):
        assert scan().statuses == {link: status for link, status in expected.items() if status}
    assert not internet.asked(wrapper.partition("?")[0]) and not internet.asked("news.com")


def test_a_short_link_that_offers_a_choice_of_shops_is_kept_and_not_called_healthy(scan, internet):
    internet.routes["https://geni.us/Stove"] = markup.page("Stove", markup.PROSE + "<a href=/a>Shop</a>")
    internet.publish({"/post/": ["https://geni.us/Stove"]})
    assert [list(scan().statuses.values()) for _ in range(2)] == [["could_not_verify"]] * 2


def test_wrappers_nested_without_end_cost_a_post_none_of_its_other_links(scan, internet):
    wrapper = "https://google.de/url?q="
    twice = wrapper + quote(wrapper + quote(GONE, ""), "")
    internet.publish({"/post/": [wrapper * 600 + "https://amzn.to/3Stove", twice]})
    assert scan().statuses == {twice: "broken"}


def test_a_listed_post_under_a_cloaks_prefix_is_no_link(scan, internet):
    internet.publish({"/visit/lisbon/": [], "/post/": [SITE + "/visit/lisbon/"]})
    assert scan().statuses == {}
