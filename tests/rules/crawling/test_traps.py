import pytest

from brokenly.rules.crawling import traps

SITE = "https://blog.example"


@pytest.mark.parametrize(
    "path",
    [
        "/directory/directory/directory/something",
        "/a/b/a/b/a/b/",
        "/" + "/".join("abcdefghijklmnopq"),
        "/" + "x" * 2000,
        "/a;jsessionid=1F",
        "/a?PHPSESSID=1f",
        "/shop?color=red&size=m&filter_brand=x",
        "/shop?a=1&a=2&a=3",
        "/calendar/2099/12",
        "/events/?tribe-bar-date=1901-01-01",
    ],
    ids=lambda path: path[:50],
)
def test_traps(path):
    assert traps.is_trap(SITE + path)


@pytest.mark.parametrize(
    "path",
    ["/", "/?p=123", "/page/900/", "/2024/01/01/1/", "/tents/tents/", "/events/2025/06/", "/feed-your-dog/"],
)
def test_ordinary_pages(path):
    assert not traps.is_trap(SITE + path)
    assert not traps.is_file(SITE + path)


@pytest.mark.parametrize("path", ["/a.JPG?w=3", "/a.tar.gz", "/post/feed/", "/?feed=rss2", "/wp-json/wp/v2"])
def test_files(path):
    assert traps.is_file(SITE + path)


@pytest.mark.parametrize(
    ("path", "form"),
    [
        ("/a?utm_source=x&p=1%2F2&fbclid=y#top", "/a?p=1%2F2"),
        ("/a/?replytocom=5", "/a/"),
        ("/a/?awc=1&pk_campaign=x&PHPSESSID=1f", "/a/"),
        ("/a/?pk_id=7&ref=b&sid=3", "/a/?pk_id=7&ref=b&sid=3"),
        ("/a/?share=facebook&nb=1", "/a/"),
        ("/A b?shared=1", "/A%20b?shared=1"),
    ],
)
def test_crawl_form(path, form):
    assert traps.crawl_form(SITE + path) == SITE + form


@pytest.mark.parametrize(
    ("pattern", "limit"),
    [
        ("/list?token=x{}", traps.MAX_QUERIES_PER_PATH),
        ("/calendar/2{:03}/01", traps.MAX_DATES_PER_CALENDAR),
        ("/page/{}/", traps.MAX_LISTING_PAGES),
        ("/?p={}", traps.MAX_NUMBERED_PAGES),
        ("/archives/{}", traps.MAX_NUMBERED_PAGES),
    ],
)
def test_an_endless_family_is_bounded_and_spares_the_rest(pattern, limit):
    budget = traps.TrapBudget()
    assert sum(budget.admits(SITE + pattern.format(number)) for number in range(limit + 5)) == limit
    assert budget.admits(SITE + pattern.format(0))
    assert budget.admits(SITE + "/about/")
