import pytest

from brokenly.pipeline.sources.website import expand
from brokenly.rules.crawling import post
from tests.support import markup
from tests.support.internet import SITE, Reply, redirect
from tests.support.scanning import stock_shelf

MAP, ROBOTS = SITE + "/sitemap.xml", SITE + "/robots.txt"
APEX, NEW = "https://campfire-blog.com", "https://www.ember-notes.com"
ONE, TWO, THREE = (markup.amazon_link(n) for n in (1, 2, 3))


class Moved(dict):
    """Routes in which every address at `old` answers with `reply(path)`."""

    def __init__(self, routes, old, reply):
        super().__init__(routes)
        self.old, self.reply = old, reply

    def get(self, url, default=None):
        moved = url.startswith(self.old + "/")
        return self.reply(url.removeprefix(self.old)) if moved else super().get(url, default)


@pytest.mark.parametrize("keeps_path", [True, False])
@pytest.mark.parametrize("new", [SITE, NEW, "https://blog.campfire-blog.com", "http://campfire-blog.com"])
def test_a_site_is_followed_to_where_it_lives(scan, internet, new, keeps_path):
    internet.publish({"/a/": [ONE, "/deal"], "/b/": [TWO]}, new)
    internet.routes[new + "/deal"] = redirect(THREE)
    internet.routes = Moved(internet.routes, APEX, lambda path: redirect(new + (path if keeps_path else "/")))
    assert set(scan("campfire-blog.com").links) == {ONE, TWO, new + "/deal"}


def test_a_moved_site_with_no_sitemap_is_crawled_at_its_new_domain(scan, internet):
    internet.routes |= {NEW + "/": markup.post(["/a/b/"]), NEW + "/a/b/": markup.post([ONE])}
    internet.routes = Moved(internet.routes, SITE, lambda path: redirect(NEW + path, 301))
    scanned = scan()
    assert (set(scanned.links), set(scanned.notices)) == ({ONE}, {"no_sitemap"})


def test_a_site_with_no_https_is_scanned_over_http(scan, internet):
    links = stock_shelf(internet, 2, "http://campfire-blog.com")
    internet.routes = Moved(internet.routes, APEX, lambda _: Reply(reset=True))
    assert set(scan("campfire-blog.com").links) == set(links)


def test_a_site_whose_every_post_leads_elsewhere_is_not_called_free_of_problems(scan, internet):
    internet.publish({"/a/": redirect(NEW + "/a/"), "/b/": redirect(NEW + "/b/")})
    assert "scan it at its new address" in scan().job.error


@pytest.mark.both_databases
@pytest.mark.parametrize(
    ("url", "reply", "fails"),
    [
        (ROBOTS, Reply(503), True),
        (ROBOTS, Reply(reset=True), True),
        (MAP, Reply(500), True),
        (MAP, Reply(429), True),
        (MAP, Reply(reset=True), True),
        (MAP, Reply(404), False),
        (MAP, Reply(403), False),
        (MAP, "", False),
        (MAP, markup.urlset([]), False),
        (MAP, redirect("/"), False),
        (MAP, markup.urlset([SITE + "/post-0/", SITE + "/post-1/"])[:-40], False),
        (MAP, markup.index([SITE + "/lost.xml"]), False),
        (SITE + "/post-1/", Reply(500), False),
        (SITE + "/post-1/", Reply(403), False),
        (SITE + "/post-1/", "", False),
        (SITE + "/post-1/", "\n", False),
        (SITE + "/post-1/", Reply(200, "Wait", {"cf-mitigated": "challenge"}), False),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_site_in_trouble_retires_nothing(scan, internet, url, reply, fails):
    links = stock_shelf(internet, 2)
    scan()
    internet.routes[url] = reply
    scanned = scan()
    assert (bool(scanned.job.error), scanned.statuses) == (fails, dict.fromkeys(links, "healthy"))


def test_a_child_sitemap_that_fails_is_reported_and_its_posts_stand(scan, internet):
    links = stock_shelf(internet, 2)
    internet.routes[MAP] = markup.index([f"{SITE}/{n}.xml" for n in (0, 1)])
    internet.routes |= {f"{SITE}/{n}.xml": markup.urlset([f"{SITE}/post-{n}/"]) for n in (0, 1)}
    scan()
    internet.routes[f"{SITE}/1.xml"] = Reply(503)
    scanned = scan()
    assert set(scanned.links) == set(links)
    assert "/1.xml" in scanned.notices["sitemap_incomplete"]


def test_a_sitemap_named_at_a_developers_address_does_not_fail_the_scan(scan, internet):
    internet.routes |= {ROBOTS: f"Sitemap: {internet.address}/sitemap.xml", SITE + "/": markup.post([ONE])}
    assert set(scan().links) == {ONE}
    assert not internet.asked("127.0.0.1")


@pytest.mark.parametrize("target", [markup.awin("https://stoves.com/"), SITE + "/wp-login.php"])
def test_guessed_addresses_never_lead_to_a_click_or_a_sign_in(scan, internet, target):
    def reply(path):
        return markup.post([ONE]) if path == "/" else redirect(target)

    internet.routes = Moved({}, SITE, reply)
    assert set(scan().links) == {ONE}
    assert not internet.asked(target)


@pytest.mark.both_databases
@pytest.mark.parametrize(
    "post",
    [None, Reply(404), Reply(410), markup.post([]), markup.page("Page not found", ""), redirect("/a/")],
)
def test_a_link_is_retired_with_the_last_post_that_held_it(scan, internet, post):
    internet.publish({"/a/": [ONE], "/b/": [ONE, TWO]})
    scan()
    internet.publish({"/a/": [ONE]} | ({"/b/": post} if post else {}))
    assert {url: link["pages"] for url, link in scan().links.items()} == {ONE: [SITE + "/a/"]}


def test_a_limit_on_pages_counts_failures_is_reported_and_retires_nothing(scan, internet):
    links = stock_shelf(internet, 5)
    scan()
    internet.routes[SITE + "/post-0/"] = Reply(403)
    scanned = scan(max_pages=2)
    assert (len(scanned.pages), set(scanned.links)) == (2, set(links))
    assert "3 more" in scanned.notices["max_pages"]


def tagged(body, etag):
    def reply(request):
        return (
            Reply(304) if request.headers.get("if-none-match") == etag else Reply(200, body, {"etag": etag})
        )

    return reply


@pytest.mark.both_databases
@pytest.mark.parametrize("find_links", [False, True])
def test_an_unchanged_page_is_not_downloaded_and_its_links_are_still_checked(scan, internet, find_links):
    internet.publish({"/a/": tagged(markup.post([ONE, "/more/b/"]), '"1"')})
    internet.routes[SITE + "/more/b/"] = tagged(markup.post([TWO]), '"2"')
    scan(find_links=find_links)
    internet.routes |= {markup.amazon_page(n): markup.amazon(markup.SOLD_OUT) for n in (1, 2)}
    scanned = scan(find_links=find_links)
    assert scanned.pages[SITE + "/a/"]["http_status"] == 304
    assert scanned.statuses == dict.fromkeys([ONE, TWO] if find_links else [ONE], "out_of_stock")


def test_an_unchanged_page_is_read_again_when_more_is_wanted_of_it(scan, internet):
    internet.publish({"/a/": tagged(markup.post(["/more/b/"]), '"1"')})
    internet.routes[SITE + "/more/b/"] = markup.post([TWO])
    assert not scan().links
    assert set(scan(find_links=True).links) == {TWO}


def test_robots_rules_hold_for_pages_and_for_where_they_redirect(scan, internet):
    internet.publish({"/a/": [ONE], "/drafts/b/": [TWO], "/c/": redirect("/drafts/c/")})
    internet.routes[ROBOTS] = "User-agent: brokenly\nDisallow: /drafts/"
    scanned = scan()
    assert (set(scanned.links), internet.asked("/drafts/")) == ({ONE}, [])
    assert "robots.txt" in scanned.notices["pages_skipped"]


def test_pages_are_crawled_so_many_at_once(scan, internet):
    internet.publish({f"/{n}/": Reply(200, markup.post([]), delay=0.15) for n in range(12)})
    scan(concurrency=6)
    assert internet.most_at_once["www.campfire-blog.com"] == 6


def test_each_cap_that_is_hit_is_reported(scan, internet, monkeypatch):
    monkeypatch.setattr(expand, "MAX_DEPTH", 1)
    internet.routes |= {
        ROBOTS: "# padding\n" * 220_000,
        MAP: markup.index([SITE + "/a.xml", SITE + "/b.xml"]),
        SITE + "/a.xml": markup.urlset([SITE + "/links/", SITE + "/long/"]),
        SITE + "/b.xml": markup.index([SITE + "/c.xml"]),
        SITE + "/links/": markup.post([ONE, *(f"https://news.com/{n}" for n in range(20_001))]),
        SITE + "/long/": markup.post([TWO]) + " " * (17 << 20),
    }
    scanned = scan()
    assert set(scanned.links) == {ONE, TWO}
    assert sorted(notice["code"] for notice in scanned.job.notices) == [
        *["page_truncated"] * 2,
        "robots_truncated",
        "sitemap_incomplete",
    ]


def test_a_fault_in_reading_one_page_fails_only_that_page(scan, internet, monkeypatch, caplog):
    links = stock_shelf(internet, 2)
    scan()
    real = post.read_anchors
    monkeypatch.setattr(post, "read_anchors", lambda url, *a: {}[url] if "-1" in url else real(url, *a))
    scanned = scan()
    assert (scanned.job.error, set(scanned.links)) == (None, set(links))
    assert scanned.pages[SITE + "/post-1/"]["error_code"] == "local_error"
    assert "KeyError" in caplog.text


def test_a_fault_in_reading_one_sitemap_loses_only_that_sitemap(scan, internet, monkeypatch):
    links = stock_shelf(internet, 1)
    internet.routes |= {ROBOTS: "Sitemap: /odd.xml\nSitemap: /sitemap.xml", SITE + "/odd.xml": "<urlset/>"}
    real = expand.parse_sitemap
    monkeypatch.setattr(
        expand,
        "parse_sitemap",
        lambda url, body, budget: {}[url] if "odd" in url else real(url, body, budget),
    )
    scanned = scan()
    assert (set(scanned.links), set(scanned.notices)) == (set(links), {"sitemap_incomplete"})


def test_a_robots_txt_kept_elsewhere_does_not_move_the_site(scan, internet):
    internet.publish({"/a/": [ONE]})
    internet.publish({"/b/": [TWO]}, NEW)
    internet.routes[ROBOTS] = redirect(NEW + "/")
    assert set(scan().links) == {ONE}


@pytest.mark.both_databases
def test_no_bytes_in_a_page_or_a_redirect_stop_its_results_being_stored(scan, internet):
    odd = "&#0;&#xD800;\x00\udcff\x1b"
    forwards = [
        '<script>location="app:\\u0000\\ud800"</script>',
        '<script>location="http://\\u0000/"</script>',
        redirect("/" + "x" * 20_000),
        redirect("https://\udcff.com/"),
        Reply(404, f"<title>{odd}</title>".encode(errors="surrogateescape")),
    ]
    links = [f"https://stoves.com/products/{n}?rfsn=123.abc" for n in range(len(forwards))]
    links += [markup.awin(f"https://stoves.com/{part}") for part in ("\x00", "x" * 9000)]
    links += [markup.amazon_link(1, tag="%00%ED%A0%80"), ONE + "x" * 5000, markup.awin(NEW, "%00", "%00")]
    anchors = "".join(f'<a rel="{odd}" href="{link}">{odd}</a>' for link in links)
    body = markup.page(odd, markup.PROSE + anchors).encode(errors="surrogateescape")
    internet.publish({"/a/": Reply(200, body, {"etag": "\udcff" * 5000, "x-cache": "\udcff" * 500})})
    internet.routes |= dict(zip(links, forwards, strict=False))
    for scanned in (scan(), scan()):
        assert (scanned.job.error, set(scanned.links)) == (None, set(links))
        assert not {"not_checked", "local_error"} & {link["reason"] for link in scanned.links.values()}


def test_a_listed_page_that_redirects_has_its_links_at_its_new_address(scan, internet):
    internet.publish({"/old": redirect("/a/", 301), "/b/?page=2": [TWO]})
    internet.routes[SITE + "/a/"] = markup.post([ONE])
    pages = {url: link["pages"] for url, link in scan().links.items()}
    assert pages == {ONE: [SITE + "/a/"], TWO: [SITE + "/b/?page=2"]}
