import json

import pytest

from brokenly.service.actions.secret_headers import saved_headers, set_headers
from brokenly.service.actions.sites import add_site
from brokenly.settings import read_settings
from brokenly.store.accounts.credentials import secret_names
from brokenly.store.sites import delete_site
from tests.support import markup
from tests.support.internet import SITE, Reply, redirect

SECRET = "open-sesame-4711"
STOVE = "https://stoves.com/products/stove"
CHALLENGE = Reply(403, markup.page("Just a moment..."), {"cf-mitigated": "challenge"})


def walled(page):
    return lambda request: page if request.headers.get("x-key") == SECRET else CHALLENGE


@pytest.fixture
def site(db, settings, account):
    site, _ = add_site(db, account.id, SITE)
    set_headers(db, settings, site, [("X-Key", SECRET)])
    return site


def test_they_open_the_sites_wall_and_go_nowhere_else(site, scan, internet):
    elsewhere, in_the_open = "https://maps.campfire-blog.com/posts.xml", SITE.replace("s:", ":") + "/go/b"
    internet.routes |= {
        SITE + "/robots.txt": walled(f"Sitemap: {elsewhere}"),
        elsewhere: markup.urlset([SITE + "/post/"]),
        SITE + "/post/": walled(markup.post([SITE + "/go/a", in_the_open])),
        in_the_open: redirect(SITE + "/go/b"),
        SITE + "/go/a": walled(redirect(markup.awin(STOVE))),
        SITE + "/go/b": walled(redirect(markup.awin(STOVE))),
        STOVE: markup.page("Stove"),
    }
    scanned = scan()
    assert list(scanned.statuses.values()) == ["healthy", "healthy"]
    assert internet.asked(elsewhere)
    for request in internet.requests:
        assert (SECRET in str(request.headers)) == request.url.startswith(SITE), request.url
    assert SECRET not in json.dumps(scanned.report)


def test_a_site_that_has_moved_does_not_take_them_along(site, scan, internet):
    new = "https://www.new-blog.com"
    internet.routes |= {SITE + path: redirect(new + path, 301) for path in ("/", "/robots.txt")}
    internet.publish({"/post/": [markup.awin(STOVE)]}, new)
    assert scan().links
    assert {request.host for request in internet.requests if "x-key" in request.headers} == {
        "www.campfire-blog.com"
    }


def test_with_a_lost_key_the_scan_goes_on_and_says_so(site, db, scan, internet, monkeypatch):
    monkeypatch.setenv("BROKENLY_SECRET_KEY", "another key")
    scan.settings = read_settings()
    internet.publish({"/post/": [markup.awin(STOVE)]})
    scanned = scan()
    assert scanned.links
    assert "cannot be decrypted" in scanned.notices["secret_headers"]
    assert "cannot be decrypted" in saved_headers(db, scan.settings, site).problem


def test_they_are_deleted_with_their_site_alone(site, db, settings):
    other, _ = add_site(db, site.account_id, "other.com")
    set_headers(db, settings, other, [("X-Other", "1")])
    delete_site(db, site.id)
    assert len(secret_names(db, site.account_id)) == 1
    assert saved_headers(db, settings, other).names == ["X-Other"]


def test_the_command_sets_lists_and_clears_them_for_a_local_site(command, internet, tmp_path):
    local = internet.address
    internet.publish({"/post/": walled(markup.post([markup.awin(STOVE)]))}, local)
    failed = command("scan", local)
    assert (failed.returncode, "secret header" in failed.stdout + failed.stderr) == (2, True)
    saved = command("site", "headers", local, "--set", stdin=f"X-Key: {SECRET}\n")
    assert "X-Key" in saved.stdout
    assert SECRET not in saved.stdout
    assert command("scan", local).returncode == 1
    assert not any(SECRET.encode() in file.read_bytes() for file in tmp_path.iterdir())
    assert "no secret headers" in command("site", "headers", local, "--clear").stdout
