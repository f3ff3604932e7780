import json

import pytest

from brokenly.model.errors import InvalidInput
from brokenly.model.plans import Plan
from brokenly.model.schedule import Period
from brokenly.service.actions import traffic
from brokenly.service.notifications import digests
from brokenly.store import sites
from brokenly.store.accounts import accounts
from brokenly.store.traffic import summary
from tests.support import markup
from tests.support.api import client_for, data, error, mounted
from tests.support.internet import SITE

VIEWS = "/stoves/,900\n/tents,40\n/boots/,2"
BY_VIEWS = [(3, 900), (1, 42), (2, 40)]


@pytest.mark.both_databases
def test_problems_go_by_views_and_else_by_posts(db, site, scan, give, ranking):
    scan()
    assert ranking()[0] == (1, 0)
    imported = give(f"{VIEWS}\n/gone/,5\nhttps://other.com/boots/,7")
    assert (
        imported.message == "Matched 3 of 5 rows: 942 views on 3 of 3 pages. Left out: 1 row of other hosts."
    )
    assert ranking() == BY_VIEWS

    give("/boots/,5")
    assert dict(ranking()) == {1: 5, 2: 0, 3: 0}
    traffic.clear(db, site)
    assert (ranking()[0], summary(db, site.id).source) == ((1, 0), None)


@pytest.mark.both_databases
def test_views_count_for_pages_that_are_crawled_later(scan, internet, give, ranking):
    assert "first scan" in give(f"{VIEWS}\n/new/,5000").message
    assert [link["views"] for link in scan().report["links"]] == [900, 42, 40]
    internet.publish({"/new/": [markup.amazon_link(2)]})
    scan()
    assert ranking()[0] == (2, 5040)  # its old post is no longer listed, but is still there


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("/elsewhere/,5", "Line 2 has '/elsewhere/', but its pages are like"),
        ("https://other.com/stoves/,5", "on another host"),
        ("/stoves/,5\n/tents/,1.234", "two ways"),
    ],
)
def test_a_refused_file_changes_nothing(scan, give, ranking, rows, cause):
    scan()
    give(VIEWS)
    with pytest.raises(InvalidInput, match=cause):
        give(rows)
    assert ranking() == BY_VIEWS


def test_the_digest_leads_with_the_most_viewed(db, settings, scan, give):
    give(VIEWS)
    email = digests.preview(db, settings, scan().site).html
    assert email.index("B0CAMP0003") < email.index("B0CAMP0001") < email.index("B0CAMP0002")


def test_the_first_scan_warms_the_most_viewed_pages_first(scan, internet, give):
    give(VIEWS)
    scan(warm_cache=True, concurrency=1)
    posts = [f"{SITE}/{name}/" for name in ("stoves", "tents", "boots")]
    assert [url for url in dict.fromkeys(internet.asked(SITE)) if url in posts] == posts


def test_views_break_ties_for_quota_and_starve_no_link(db, account, scan, internet, give):
    give(VIEWS)
    for allowance in (1, 2, 3):
        accounts.set_plan(db, account.id, Plan(allowance, Period.DAY))
        scan()
    assert [url.partition("?")[0] for url in internet.asked("/dp/")] == [
        markup.amazon_page(number) for number, _ in BY_VIEWS
    ]


def test_the_command_line_imports_and_ranks(scan, site, command, tmp_path):
    scan()
    file = tmp_path / "views.csv"
    file.write_text("Page;Jan;Feb\n/stoves/;1;1.900\n/tents/;9;40\n")
    refused = command("traffic", "import", SITE, file)
    assert (refused.returncode, "--views-column" in refused.stderr) == (2, True)
    assert "Matched 2 of 2 rows" in command("traffic", "import", SITE, file, "--views-column", "feb").stdout
    assert json.loads(command("traffic", "show", SITE, "--format", "json").stdout)["views"] == 1940
    report = command("site", "report", SITE).stdout
    assert report.index("B0CAMP0003") < report.index("B0CAMP0001")


def test_the_command_line_adds_a_new_site_only_for_a_sound_file(db, account, command, tmp_path):
    file = tmp_path / "views.csv"
    file.write_text("Page,Views\nhttps://blog.example/a/,5\n")
    assert command("traffic", "import", "mistyped.example", file).returncode == 2
    assert "Read 1 row" in command("traffic", "import", "blog.example", file).stdout
    assert [(site.domain, site.interval) for site in sites.list_sites(db, account.id)[0]] == [
        ("blog.example", None)
    ]


def test_the_api_imports_and_ranks(db, settings, account, scan, site):
    scan()
    api, path = client_for(mounted(db, settings), db, account), f"/sites/{site.id}"
    content = "Page,Jan,Feb\n/stoves/,1,900\n/gone/,1,3"
    assert "views_column" in str(error(api.put(f"{path}/traffic", content=content), 400))
    imported = data(api.put(f"{path}/traffic?views_column=Feb", content=content))
    assert (imported["matched_rows"], imported["unmatched"]) == (1, [{"page": "/gone", "views": 3}])
    assert [link["views"] for link in data(api.get(f"{path}/links"))["links"]] == [900, 0, 0]
    assert data(api.delete(f"{path}/traffic"))["rows"] == 0
