"""Which address a site keeps, when scans and `site add` are given different ones."""

from brokenly.store import sites
from tests.support import markup
from tests.support.internet import SITE
from tests.support.scanning import stock_shelf

POSTS, PAGES = f"{SITE}/posts.txt", f"{SITE}/pages.txt"


def stored_address(db, account):
    return sites.list_sites(db, account.id)[0][0].url


def test_scanning_one_sitemap_does_not_retire_the_links_of_another(scan, internet):
    links = stock_shelf(internet, 2)
    internet.routes |= {POSTS: f"{SITE}/post-0/\n", PAGES: f"{SITE}/post-1/\n"}
    assert set(scan(POSTS).links) == {markup.amazon_link(0)}
    scan(PAGES)
    assert set(scan(POSTS).links) == set(links)


def test_a_site_first_scanned_by_one_sitemap_is_watched_whole_once_added(say, scan, internet, db, account):
    stock_shelf(internet, 1)
    internet.routes[POSTS] = f"{SITE}/post-0/\n"
    scan(POSTS)
    say(f"site add {SITE}")
    assert stored_address(db, account) == f"{SITE}/"


def test_a_watched_site_keeps_the_sitemap_that_it_was_last_added_by(say, scan, internet, db, account):
    stock_shelf(internet, 1)
    say(f"site add {SITE}")
    say(f"site add {POSTS}")
    say(f"site add {SITE} --notify owner@example.com")
    scan(SITE)
    assert stored_address(db, account) == POSTS
