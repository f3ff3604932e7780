import csv
import io

import pytest

from brokenly.service.actions.sites import set_options
from brokenly.store.scanning import jobs
from tests.support import markup
from tests.support.api import BLOG, BROKEN, FOREIGN, HEALTHY, ORDINARY, SOLD_OUT, data, error


@pytest.fixture
def site(db, blog):
    set_options(db, blog.site, {"host_delay": 0})
    return f"/sites/{blog.site.id}"


@pytest.fixture
def listed(api, site):
    return lambda query="": [link["url"] for link in data(api.get(f"{site}/links?{query}"))["links"]]


@pytest.mark.both_databases
def test_links_are_filtered_sorted_and_paged(api, site, blog, listed):
    assert data(api.get(f"{site}/links")) == {
        "links": blog.report["links"],
        "total": 6,
        "page": 1,
        "limit": 50,
    }
    assert listed("status=broken") == [BROKEN]
    assert listed("status=broken,out_of_stock") == [SOLD_OUT, BROKEN]
    assert listed("status=broken&status=out_of_stock&limit=1&page=2") == [BROKEN]
    assert listed("warning=foreign_tag") == [FOREIGN]
    assert listed("network=Awin") == listed("shop=tent-shop.com") == [BROKEN]
    assert listed("search=STRANGER") == [FOREIGN]
    assert listed("search=%25%25") == []
    assert listed("network=amazon&sort=url") == [*HEALTHY, SOLD_OUT, FOREIGN]
    assert listed("kind=other") == [ORDINARY]


def test_exports_hold_the_links_that_match(api, site, blog):
    assert api.get(f"{site}/links/export?format=json").json()["links"] == blog.report["links"]
    assert api.get(f"{site}/links/export?format=json&status=blocked").json()["links"] == []
    export = api.get(f"{site}/links/export?status=broken")
    assert export.headers["content-disposition"] == 'attachment; filename="myblog.example-links.csv"'
    assert [row["url"] for row in csv.DictReader(io.StringIO(export.content.decode("utf-8-sig")))] == [BROKEN]


def test_a_recheck_adds_to_the_links_history(api, db, account, site, blog, scan, internet):
    link = f"{site}/links/{blog.links[SOLD_OUT]['id']}"
    internet.routes[markup.amazon_page(3)] = markup.amazon()
    job = data(api.post(f"{link}/recheck"), 202)
    assert data(api.post(f"{link}/recheck"), 202)["id"] == job["id"]
    scan.run(jobs.get_job(db, account.id, job["id"]))

    found = data(api.get(link))
    assert found["status"] == "healthy"
    assert [change["kind"] for change in found["changes"]] == ["recovered", "broke"]
    assert [check["status"] for check in found["checks"]][:2] == ["healthy", "out_of_stock"]


def test_muting_keeps_the_status(api, site, blog, listed):
    link = f"{site}/links/{blog.links[BROKEN]['id']}"
    assert data(api.post(f"{link}/ignore")).items() >= {"ignored": True, "status": "broken"}.items()
    assert listed("muted=true") == [BROKEN]
    snoozed = data(api.post(f"{link}/snooze", json={"days": 7}))
    assert snoozed["snoozed_until"] and not snoozed["ignored"]
    assert error(api.post(f"{link}/snooze", json={"days": 0}), 400)["field"] == "days"
    assert data(api.post(f"{link}/unmute")) == blog.links[BROKEN]
    assert listed("muted=true") == []


def test_rescanning_a_post_confirms_an_edit(api, db, account, site, scan, internet, listed):
    internet.routes[f"{BLOG}/tents/"] = markup.post([HEALTHY[0]])
    job = data(api.post(f"{site}/rescan", json={"url": "/tents/"}), 202)
    scan.run(jobs.get_job(db, account.id, job["id"]))
    assert listed("status=broken") == []
    assert error(api.post(f"{site}/rescan", json={"url": ORDINARY}), 400)["field"] == "url"


def test_correcting_the_sites_ids_changes_its_warnings(api, site, listed):
    learnt = data(api.get(f"{site}/ids"))
    assert learnt["own_ids"]["amazon.com"] == ["myblog-20"]
    assert learnt["uses"][0] == {"scope": "amazon.com", "publisher_id": "myblog-20", "links": 4, "posts": 2}

    both = {"amazon.com": ["myblog-20", "stranger-20"]}
    assert data(api.put(f"{site}/ids", json={"corrected_ids": both}))["corrected_ids"] == both
    assert listed("warning=foreign_tag") == []
    assert data(api.put(f"{site}/ids", json={"corrected_ids": {}})) == learnt
    assert listed("warning=foreign_tag") == [FOREIGN]

    assert api.put(f"{site}/ids", json={"corrected_ids": {"amazon.de": ["myblog-21"]}}).status_code == 200
    mistyped = api.put(f"{site}/ids", json={"corrected_ids": {"amazon.con": ["myblog-20"]}})
    assert "amazon.con" in error(mistyped, 400)["message"]


def test_a_search_keeps_the_order_that_was_asked_for(listed):
    for sort in ("impact", "newest", "checked", "url"):
        found = listed(f"sort={sort}&search=amazon")
        assert len(found) > 1
        assert found == [url for url in listed(f"sort={sort}") if "amazon" in url]
