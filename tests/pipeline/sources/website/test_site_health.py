import pytest

from tests.support import markup
from tests.support.internet import SITE, Reply, in_turn, redirect
from tests.support.scanning import stock_shelf

NEWS = "https://news.com/2020/"
ONE, TWO = markup.amazon_link(1), markup.amazon_link(2)


def others(scanned):
    return {link["url"]: link["status"] for link in scanned.report["other_links"]}


@pytest.mark.both_databases
def test_a_task_tells_how_its_page_was_found_and_fetched(scan, internet):
    body = markup.post(["/2020/c/"])
    internet.publish({"/a/": redirect("/b/", 301)})
    internet.routes[SITE + "/b/"] = in_turn(Reply(503), Reply(200, body))
    internet.routes[SITE + "/2020/c/"] = Reply(reset=True)
    pages = scan(find_links=True).pages
    moved, lost = pages[SITE + "/a/"], pages[SITE + "/2020/c/"]
    assert (moved["http_status"], moved["size"], moved["retry_count"]) == (200, len(body), 1)
    assert [hop["status"] for hop in moved["redirects"]] == [301, 200]
    assert (moved["source_type"], moved["source_url"]) == ("sitemap", SITE + "/sitemap.xml")
    assert (lost["source_type"], lost["source_url"]) == ("link", SITE + "/b/")
    assert [attempt["failure"] for attempt in lost["attempts"]] == ["connection_reset"] * 3


@pytest.mark.both_databases
def test_ordinary_links_are_checked_apart_by_section_and_hidden_ones_skipped(scan, internet):
    body = (
        f'<header><a href="{NEWS}head">a</a></header><footer><a href="{NEWS}foot">b</a></footer>'
        f'<a href="/2020/lost/#top">c</a><a href="/about">d</a><a href="mailto:me@news.com">e</a>'
        f'<p class="d-none"><a href="{NEWS}hidden">f</a><a href="{ONE}">g</a></p>'
    )
    internet.publish({"/post/": markup.page("Post", markup.PROSE + body)})
    internet.routes |= dict.fromkeys([NEWS + "head", SITE + "/about"], markup.page("Story"))
    scanned = scan(all_links=True)
    assert set(scanned.links) == {ONE}
    assert others(scanned) == {
        **dict.fromkeys([NEWS + "head", SITE + "/about"], "healthy"),
        **dict.fromkeys([NEWS + "foot", SITE + "/2020/lost/"], "broken"),
    }
    assert others(scan(all_links=True, sections=["footer"])) == {NEWS + "foot": "broken"}
    assert "other_links" not in scan().report
    assert not internet.asked("hidden")


def test_ordinary_links_get_only_the_checks_that_affiliate_links_leave(scan, internet):
    internet.publish({"/post/": [NEWS + "a", NEWS + "b", ONE, TWO]})
    scanned = scan(all_links=True, max_checks=3)
    assert "pending" not in scanned.statuses.values()
    assert sorted(others(scanned).values()) == ["broken", "pending"]


class CatchAll(dict):
    def __init__(self, routes, reply):
        super().__init__(routes)
        self.reply = reply

    def get(self, url, default=None):
        return super().get(url, self.reply if url.startswith(SITE) else default)


@pytest.mark.parametrize(
    "missing",
    [markup.post([TWO], "Page not found"), markup.post([TWO], "Our favourites"), redirect("/")],
    ids=["says so", "does not say so", "homepage"],
)
def test_a_site_that_answers_200_for_missing_pages_is_told_which_they_are(scan, internet, missing):
    links = stock_shelf(internet, 1)
    internet.routes[SITE + "/"] = markup.page("Welcome")
    internet.routes[SITE + "/sitemap.xml"] = markup.urlset([SITE + "/", SITE + "/post-0/", SITE + "/lost/"])
    internet.routes = CatchAll(internet.routes, missing)
    scanned = scan()
    assert "soft_404_site" in scanned.notices
    assert [url for url, page in scanned.pages.items() if page["error_code"] == "soft_404"] == [
        SITE + "/lost/"
    ]
    assert set(scanned.links) == set(links)


def test_an_ordinary_link_to_a_missing_page_is_broken_though_the_site_answers_200(scan, internet):
    internet.publish({"/post/": ["/2020/lost/"]})
    internet.routes = CatchAll(internet.routes, markup.page("Page not found", ""))
    assert others(scan(all_links=True)) == {SITE + "/2020/lost/": "broken"}


def test_an_ordinary_link_that_ends_on_the_sites_catch_all_page_is_not_called_healthy(scan, internet):
    internet.publish({"/post/": ["/2020/lost/", "/2020/kept/"]})
    internet.routes[SITE + "/2020/kept/"] = markup.page("Kept")
    internet.routes = CatchAll(internet.routes, markup.page("Well, this is awkward"))
    assert others(scan(all_links=True)) == {
        SITE + "/2020/lost/": "could_not_verify",
        SITE + "/2020/kept/": "healthy",
    }


@pytest.mark.parametrize("wanted", [False, True])
def test_error_pages_are_read_only_on_request_and_never_for_relative_links(scan, internet, wanted):
    internet.publish({"/post/": [], "/lost/": Reply(404, markup.post([ONE, "deeper/", "/2020/b/"]))})
    internet.routes[SITE + "/2020/b/"] = markup.post([TWO])
    assert set(scan(find_links=True, crawl_error_pages=wanted).links) == ({ONE, TWO} if wanted else set())
    assert not internet.asked("deeper")


def test_warming_asks_again_after_a_miss_and_starts_at_the_homepage(scan, internet):
    def cached(*states):
        return in_turn(*(Reply(200, markup.post([]), {"cf-cache-status": state}) for state in states))

    internet.publish({"/cold/": cached("MISS", "HIT"), "/warm/": cached("HIT"), "/": cached("HIT")})
    scanned = scan(warm_cache=True, concurrency=1)
    assert internet.asked(SITE)[-4:] == [SITE + path for path in ("/", "/cold/", "/cold/", "/warm/")]
    cold = scanned.pages[SITE + "/cold/"]
    assert (cold["cache_status"], cold["second_cache_status"]) == ("MISS", "HIT")
    assert cold["second_response_time"] is not None
    assert scanned.report["summary"]["cache_hit_ratio"] == pytest.approx(2 / 3, abs=0.01)
