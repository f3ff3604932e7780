import csv
import io

import pytest

from brokenly.model.plans import Plan
from brokenly.store.accounts import accounts
from brokenly.store.scanning import jobs
from tests.support.api import BLOG, data, error, publish_blog

TASK_FIELDS = {
    "id", "url", "status", "status_code", "error", "response_time", "retry_count", "source_type",
    "source_url", "completed_at",
}  # fmt: skip


@pytest.mark.both_databases
def test_a_job_is_stored_run_and_reported(api, db, account, scan, internet):
    publish_blog(internet)
    body = {"domain": " HTTPS://MyBlog.example/ ", "options": {"concurrency": 3, "host_delay": 0}}
    job = data(api.post("/jobs", json=body), 201)
    assert (job["domain"], job["status"], job["organisation_id"]) == ("myblog.example", "created", account.id)
    assert job["options"]["concurrency"] == 3
    assert job["stats"] == {"avg_response_time": None, "cache_hit_ratio": None, "total_bytes": 0}

    scan.run(jobs.get_job(db, account.id, job["id"]))

    done = data(api.get(f"/jobs/{job['id']}"))
    assert done["status"] == "completed"
    assert done["created_at"] == job["created_at"]
    expected = {
        "failed_tasks": 1,
        "skipped_tasks": 0,
        "percentage": 100,
        "links_found": 6,
        "links_checked": 6,
    }
    assert done["progress"].items() >= expected.items()
    assert done["progress"]["total_tasks"] == done["progress"]["completed_tasks"] + 1
    assert done["stats"]["total_bytes"] > 0
    assert data(api.get("/jobs")) == {"jobs": [done], "total": 1, "page": 1, "limit": 50}


def test_a_second_scan_is_refused_until_the_first_ends(api):
    first = data(api.post("/jobs", json={"domain": "myblog.example"}), 201)
    refused = error(api.post("/jobs", json={"domain": "www.myblog.example"}), 409)
    assert (refused["code"], refused["job_id"]) == ("scan_in_progress", first["id"])
    assert f"job {first['id']}" in refused["message"]

    assert data(api.post(f"/jobs/{first['id']}/cancel"))["status"] == "cancelled"
    assert "already ended" in error(api.post(f"/jobs/{first['id']}/cancel"), 409)["message"]
    assert data(api.post("/jobs", json={"domain": "myblog.example"}), 201)["site_id"] == first["site_id"]


def test_a_jobs_options_lie_over_the_sites_and_leave_them_alone(api):
    site = data(api.post("/sites", json={"domain": BLOG, "options": {"max_pages": 7, "concurrency": 2}}), 201)
    job = data(api.post("/jobs", json={"domain": BLOG, "options": {"concurrency": 20}}), 201)
    assert (job["options"]["max_pages"], job["options"]["concurrency"]) == (7, 20)
    assert data(api.get(f"/sites/{site['id']}")) == site


def test_a_known_site_is_scanned_at_its_stored_url(api):
    api.post("/sites", json={"domain": BLOG})
    assert data(api.post("/jobs", json={"domain": "http://www.myblog.example/x"}), 201)["url"] == f"{BLOG}/"


def test_a_site_added_through_the_api_cannot_reach_a_private_address(api, db, account, scan, internet):
    job = data(api.post("/jobs", json={"domain": internet.address}), 201)
    scan.run(jobs.get_job(db, account.id, job["id"]))
    ended = data(api.get(f"/jobs/{job['id']}"))
    assert ended["status"] == "failed"
    assert "private" in ended["error"]
    assert internet.requests == []


def test_jobs_are_filtered_and_paged_newest_first(api):
    made = [data(api.post("/jobs", json={"domain": f"blog{n}.example"}), 201) for n in range(5)]
    api.post(f"/jobs/{made[1]['id']}/cancel")

    def listed(query):
        found = data(api.get(f"/jobs?{query}"))
        return [job["domain"].removesuffix(".example") for job in found["jobs"]], found["total"]

    assert listed("limit=2&page=2") == (["blog2", "blog1"], 5)
    assert listed("page=9") == ([], 5)
    assert listed("status=cancelled") == (["blog1"], 1)
    assert listed(f"site_id={made[3]['site_id']}") == (["blog3"], 1)


def test_failed_tasks_are_listed_and_exported(api, blog):
    found = data(api.get(f"/jobs/{blog.job.id}/tasks?status=failed"))
    (task,) = found.pop("tasks")
    assert found == {"total": 1, "page": 1, "limit": 50}
    assert task.keys() >= TASK_FIELDS
    assert (task["url"], task["status_code"], task["source_type"]) == (f"{BLOG}/lost/", 404, "sitemap")
    assert task["source_url"] == f"{BLOG}/sitemap.xml"

    export = api.get(f"/jobs/{blog.job.id}/tasks/export?status=failed")
    assert export.headers["content-type"].startswith("text/csv")
    assert [row["url"] for row in csv.DictReader(io.StringIO(export.content.decode("utf-8-sig")))] == [
        task["url"]
    ]


def test_usage_follows_the_plan(api, db, account, scan, internet):
    assert data(api.get("/usage")).items() >= {"limit": None, "used": 0, "remaining": None}.items()
    accounts.set_plan(db, account.id, Plan(4))
    publish_blog(internet)
    scanned = scan(BLOG)

    usage = data(api.get("/usage"))
    assert usage.items() >= {"limit": 4, "used": 4, "remaining": 0, "carried_over": 2}.items()
    assert usage["pages_crawled"] == scanned.report["summary"]["pages_crawled"]
    assert usage["resets_at"] > usage["started_at"]
    link = f"/sites/{scanned.site.id}/links/{scanned.report['links'][0]['id']}"
    assert "used up" in error(api.post(f"{link}/recheck"), 409)["message"]
