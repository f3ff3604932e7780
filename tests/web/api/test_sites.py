import pytest

from brokenly.model.errors import NotFound
from brokenly.model.schedule import Interval
from brokenly.store import sites
from brokenly.store.queries import overview
from tests.support.api import BLOG, data, error

DAILY = {"domain": BLOG, "schedule_interval_hours": 24}


@pytest.fixture
def site(api):
    return f"/sites/{data(api.post('/sites', json={'domain': BLOG, 'options': {'max_pages': 9}}), 201)['id']}"


@pytest.mark.both_databases
def test_a_site_is_added_once_changed_and_deleted(api, site):
    assert "already" in error(api.post("/sites", json={"domain": "www.myblog.example"}), 409)["message"]
    changed = data(api.patch(site, json={"options": {"find_links": True}}))
    assert (changed["options"]["max_pages"], changed["options"]["find_links"]) == (9, True)
    assert data(api.get("/sites")) == {"sites": [changed], "total": 1, "page": 1, "limit": 50}

    api.post("/jobs", json={"domain": BLOG})
    assert data(api.delete(site))["deleted"]
    assert error(api.get(site), 404)["code"] == "not_found"
    assert data(api.get("/jobs"))["total"] == 0


def test_a_share_link_lasts_until_it_is_revoked(api, db, site):
    address = data(api.post(f"{site}/share"))["share_url"]
    token = address.rpartition("/")[2]
    assert data(api.post(f"{site}/share"))["share_url"] == address
    assert sites.shared_site(db, token).domain == "myblog.example"
    assert data(api.delete(f"{site}/share"))["share_url"] is None
    with pytest.raises(NotFound):
        sites.shared_site(db, token)


def test_recipients_are_added_listed_and_removed(api, site):
    added = data(api.post(f"{site}/recipients", json={"address": "Editor@Example.com"}), 201)
    choices = {"time_zone": "UTC", "digest": "weekly", "alerts": True}
    assert added == {"id": added["id"], "address": "editor@example.com", **choices}
    assert data(api.get(f"{site}/recipients"))["recipients"] == [added]
    assert data(api.get(f"{site}/recipients?page=2"))["recipients"] == []
    assert error(api.post(f"{site}/recipients", json={"address": "editor"}), 400)["field"] == "address"
    unknown_zone = {"address": "a@example.com", "time_zone": "Mars/Olympus"}
    assert error(api.post(f"{site}/recipients", json=unknown_zone), 400)["field"] == "time_zone"
    assert data(api.delete(f"{site}/recipients/{added['id']}"))["deleted"]
    assert data(api.get(f"{site}/recipients"))["total"] == 0


def test_alert_settings_change_only_in_what_is_given(api, site):
    address, hook = f"{site}/alerts", "https://tools.example/hook"
    off = data(api.get(address))
    hooked = data(api.patch(address, json={"webhook_url": hook, "on_move": True}))
    assert hooked == off | {"webhook_url": hook, "on_move": True, "webhook_secret": hooked["webhook_secret"]}
    assert hooked["webhook_secret"]
    assert error(api.patch(address, json={"slack_url": "javascript:x"}), 400)["field"] == "slack_url"
    assert data(api.patch(address, json={"on_recovery": True})) == hooked | {"on_recovery": True}
    assert data(api.patch(address, json={"webhook_url": None})) == off | {
        "on_recovery": True,
        "on_move": True,
    }


@pytest.mark.parametrize("interval", Interval)
def test_every_interval_can_be_scheduled(api, db, account, interval):
    made = data(api.post("/schedulers", json=DAILY | {"schedule_interval_hours": interval.hours}), 201)
    assert (made["schedule_interval_hours"], made["is_enabled"]) == (interval.hours, True)
    stored = sites.get_site(db, account.id, made["id"])
    assert (stored.interval, stored.next_scan_at.isoformat()) == (interval, made["next_run_at"])


@pytest.mark.parametrize("method", ["PATCH", "PUT"])
def test_a_scheduler_changes_only_what_it_is_given(api, method):
    made = data(api.post("/schedulers", json=DAILY | {"max_pages": 5, "options": {"concurrency": 2}}), 201)
    address = f"/schedulers/{made['id']}"
    assert (made["options"]["max_pages"], made["concurrency"]) == (5, 2)
    assert data(api.request(method, address, json=DAILY)) == made

    paused = data(api.request(method, address, json={"is_enabled": False}))
    assert paused == made | {"is_enabled": False, "next_run_at": None}
    slower = data(api.request(method, address, json={"schedule_interval_hours": 168}))
    assert slower == paused | {"schedule_interval_hours": 168}
    assert error(api.request(method, address, json={"domain": "other.example"}), 400)["field"] == "domain"
    assert data(api.get("/schedulers"))["schedulers"] == [slower]


def test_deleting_a_scheduler_keeps_its_site(api, site):
    address = f"/schedulers/{data(api.post('/schedulers', json=DAILY), 201)['id']}"
    assert error(api.post("/schedulers", json=DAILY), 409)["code"] == "conflict"
    assert data(api.delete(address))["deleted"]
    assert error(api.get(address), 404)["code"] == "not_found"
    assert data(api.get("/schedulers"))["total"] == 0
    kept = data(api.get(site))
    assert (kept["next_scan_at"], kept["schedule_interval_hours"], kept["options"]["max_pages"]) == (
        None,
        None,
        9,
    )


def test_a_list_of_sites_asks_for_their_gaps_once(api, site, monkeypatch):
    api.post("/sites", json={"domain": "other.example"})
    asked = []
    monkeypatch.setattr(overview, "coverage_gaps", lambda _, ids: asked.append(ids) or {ids[1]: "A gap."})
    assert [one["coverage_gap"] for one in data(api.get("/sites"))["sites"]] == [None, "A gap."]
    assert len(asked) == 1
