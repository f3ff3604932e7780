import json
import sys
from datetime import timedelta

import pytest

from brokenly.model.errors import BrokenlyError
from brokenly.service.actions import traffic
from brokenly.store import sites
from brokenly.store.accounts.credentials import secret_names
from brokenly.store.tables.traffic import Traffic
from tests.support.api import client_for, data, error, mounted
from tests.support.google import EMAIL, PROPERTY, REPORT_URL, TOKEN_URL, key_file
from tests.support.internet import SITE, Reply
from tests.support.markup import urlset

BY_VIEWS = [(3, 900), (1, 42), (2, 42)]


@pytest.fixture
def connect(db, settings, site, google):
    return lambda typed=PROPERTY, key=None: traffic.connect_ga4(db, settings, site, typed, key or key_file())


def let_a_day_pass(db, site):
    with db.write() as session:
        session.get(Traffic, site.id).imported_at -= timedelta(days=1)


def test_connecting_fetches_every_page_of_the_report_from_google_alone(scan, internet, connect, ranking):
    scan()
    imported = connect(key=key_file(token_uri="https://elsewhere.example/token"))
    assert (imported.summary.rows, imported.summary.matched_rows, ranking()) == (4, 3, BY_VIEWS)
    assert (len(internet.asked(REPORT_URL)), internet.asked("elsewhere")) == (3, [])


def test_a_scan_refreshes_views_that_are_a_day_old(db, site, scan, google, connect, ranking):
    connect()
    google.rows = [("campfire-blog.com", "/boots", 7)]
    scan()
    assert ranking() == BY_VIEWS
    let_a_day_pass(db, site)
    assert "traffic_stale" not in scan().notices
    assert ranking()[0] == (1, 7)


def test_views_that_hardly_match_replace_nothing(db, site, scan, internet, google, connect, ranking):
    internet.routes[f"{SITE}/sitemap.xml"] = urlset(SITE + p for p in ("/", "/boots/", "/tents/", "/stoves/"))
    scan()
    connect()
    google.rows = [("campfire-blog.com", path, 7) for path in ("/", "/soup/", "/bread/")]
    with pytest.raises(BrokenlyError, match="Only 1 of 3 rows"):
        connect()
    let_a_day_pass(db, site)
    assert "Only 1 of 3 rows" in scan().notices["traffic_stale"]
    assert ranking() == BY_VIEWS


def test_a_failed_refresh_is_a_notice_and_keeps_the_views(db, site, scan, internet, connect, ranking):
    connect()
    let_a_day_pass(db, site)
    internet.routes[REPORT_URL] = Reply(403)
    scanned = scan()
    assert "Google answered 403" in scanned.notices["traffic_stale"]
    assert (scanned.job.status, ranking()) == ("completed", BY_VIEWS)


@pytest.mark.parametrize(
    ("url", "reply", "cause"),
    [
        (
            TOKEN_URL,
            Reply(400, '{"error": "invalid_grant", "error_description": "Bad JWT"}'),
            "Bad JWT.*new key",
        ),
        (REPORT_URL, Reply(403, '{"error": {"code": 403, "message": "No access"}}'), f"No access.*{EMAIL}"),
        (REPORT_URL, Reply(429), "429. Try again later"),
        (REPORT_URL, Reply(500), "500. Try again later"),
        (REPORT_URL, Reply(reset=True), "could not be reached"),
        (REPORT_URL, "<html>", "could not be read"),
        (REPORT_URL, "{}", "no page views in the last 28 days"),
    ],
)
def test_a_failure_names_its_cause_and_keeps_no_key(db, account, internet, connect, url, reply, cause):
    internet.routes[url] = reply
    with pytest.raises(BrokenlyError, match=cause):
        connect()
    assert not secret_names(db, account.id)


def test_wrong_input_is_refused_before_any_request(internet, connect, monkeypatch):
    for typed, key, cause in [
        ("G-ABC123", key_file(), "not the measurement ID"),
        (PROPERTY, b'{"installed": {}}', "not a service account's key"),
        (PROPERTY, key_file(private_key="cut off"), "private_key is damaged"),
    ]:
        with pytest.raises(BrokenlyError, match=cause):
            connect(typed, key)
    monkeypatch.setitem(sys.modules, "google.auth", None)
    with pytest.raises(BrokenlyError, match=r"install '\.\[ga4\]'"):
        connect()
    assert not internet.requests


@pytest.mark.parametrize("ending", ["delete the site", "clear", "import a file"])
def test_the_key_goes_when_it_is_no_longer_used(db, account, site, connect, give, ending):
    connect()
    assert secret_names(db, account.id)
    {
        "delete the site": lambda: sites.delete_site(db, site.id),
        "clear": lambda: traffic.clear(db, site),
        "import a file": lambda: give("/tents/,1"),
    }[ending]()
    assert not secret_names(db, account.id)


def test_the_api_connects_and_refreshes_and_never_shows_the_key(db, settings, account, site, google):
    api, path = client_for(mounted(db, settings), db, account), f"/sites/{site.id}/traffic"
    assert "not connected" in error(api.post(f"{path}/ga4/refresh"), 409)["message"]
    answer = api.put(f"{path}/ga4", json={"property_id": PROPERTY, "key": json.loads(key_file())})
    assert (data(answer)["ga4_email"], "PRIVATE" in answer.text) == (EMAIL, False)
    google.rows = google.rows[:1]
    assert data(api.post(f"{path}/ga4/refresh"))["rows"] == 1


def test_the_command_line_connects(site, google, command, tmp_path):
    (tmp_path / "key.json").write_bytes(key_file())
    done = command("traffic", "ga4", SITE, "--property", PROPERTY, "--key", tmp_path / "key.json")
    assert "Read 4 rows" in done.stdout, done.stderr
