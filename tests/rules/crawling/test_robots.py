import pytest
from hypothesis import given
from hypothesis import strategies as st

from brokenly.rules.crawling.robots import Robots

SITE = "https://blog.example"


def parse(text, encoding="utf-8"):
    return Robots.parse(SITE + "/robots.txt", text.encode(encoding))


@pytest.mark.parametrize(
    ("rules", "path", "allowed"),
    [
        ("Disallow:", "/a", True),
        ("\nDisallow: /a", "/a/b", False),
        ("Disallow: /?", "/", True),
        ("Disallow: /?", "/?p=1", False),
        ("Disallow: /*.php$", "/x.php", False),
        ("Disallow: /café", "/caf%C3%A9", False),
        ("Disallow: /\nUser-agent: brokenly\nAllow: /", "/a", True),
        ("Allow: /\nUser-agent: Otherbot\nDisallow: /", "/a", True),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_rules(rules, path, allowed, encoding):
    assert parse(f"User-agent: *\n{rules}", encoding).allows(SITE + path) is allowed


@pytest.mark.parametrize(
    ("value", "delay"), [("2", 2), ("0.5", 0.5), ("", 0), ("soon", 0), ("-1", 0), ("nan", 0), ("inf", 0)]
)
def test_crawl_delay(value, delay):
    assert parse(f"User-agent: *\nCrawl-delay: {value}").crawl_delay == delay


def test_sitemaps_are_absolute_and_distinct():
    robots = parse(f"\ufeffsitemap: /a.xml\r\nSitemap: {SITE}/a.xml\nSitemap: ftp://blog.example/b")
    assert robots.sitemaps == [SITE + "/a.xml"]


def test_no_file_means_no_rules():
    robots = Robots.open()
    assert (robots.allows(SITE + "/a"), robots.crawl_delay, robots.sitemaps) == (True, 0, [])


FIELDS = st.sampled_from(["Disallow", "Allow", "Crawl-delay", "Request-rate", "Followed-time", "Sitemap"])


@given(st.lists(st.tuples(FIELDS, st.text("/[*$%:-0a ") | st.text())))
def test_junk_for_others_leaves_our_rules_alone(lines):
    junk = "\n".join(f"{name}: {value}" for name, value in lines)
    assert not parse(f"User-agent: Brokenly\nDisallow: /a\nUser-agent: *\n{junk}").allows(SITE + "/a")
