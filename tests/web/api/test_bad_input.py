import http.client
import json
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from brokenly.store.database import StoreUnavailable
from brokenly.web.api.endpoint import MAX_BODY_BYTES, Endpoints
from brokenly.web.api.rate import RateLimit
from brokenly.web.api.shapes import Deleted
from tests.support.api import BLOG, client_for, data, error, mounted

SITE = {"domain": BLOG}
BODIES = [
    ("/jobs", {}, "domain"),
    ("/jobs", [], "body"),
    ("/jobs", None, "body"),
    *(
        ("/jobs", {"domain": typed}, "domain")
        for typed in (5, None, "", "my blog", "ftp://a.example", "a\0.example")
    ),
    ("/jobs", SITE | {"options": "fast"}, "options"),
    ("/jobs", SITE | {"allow_private": True}, "allow_private"),
    ("/jobs", SITE | {"options": {"allow_private": True}}, "options.allow_private"),
    *(
        ("/jobs", SITE | {"options": {"max_pages": n}}, "options.max_pages")
        for n in (-1, 10**30, "9", True, 1.5)
    ),
    ("/jobs", SITE | {"options": {"concurrency": 0}}, "options.concurrency"),
    ("/jobs", SITE | {"options": {"timeout": float("nan")}}, "options.timeout"),
    ("/jobs", SITE | {"options": {"include": ["/a", "\0"]}}, "options.include"),
    ("/jobs", SITE | {"options": {"patterns": ["a b"]}}, "options.patterns"),
    ("/sites", SITE | {"typed_by_operator": True}, "typed_by_operator"),
    ("/schedulers", SITE, "schedule_interval_hours"),
    ("/schedulers", SITE | {"schedule_interval_hours": 5}, "schedule_interval_hours"),
    ("/schedulers", SITE | {"schedule_interval_hours": 6, "is_enabled": "yes"}, "is_enabled"),
    (
        "/schedulers",
        SITE | {"schedule_interval_hours": 6, "max_pages": 1, "options": {"max_pages": 2}},
        "max_pages",
    ),
]
QUERIES = [
    *(("/jobs", f"limit={n}", "limit") for n in (0, 1001, "ten", "9" * 5000)),
    *(("/jobs", f"page={n}", "page") for n in (0, -1, 10**20, "1&page=2")),
    ("/jobs", "status=done", "status"),
    ("/jobs", "stauts=failed", "stauts"),
    ("/jobs", f"site_id={2**40}", "site_id"),
    ("/sites/1/links", "status=broken,bad", "status"),
    ("/sites/1/links", "network=%00", "network"),
    ("/sites/1/links", "kind=candidate", "kind"),
    ("/sites/1/links/export", "format=xml", "format"),
]


def test_a_bad_body_names_its_field_and_changes_nothing(api):
    for path, body, field in BODIES:
        refused = error(api.post(path, content=json.dumps(body)), 400)
        assert (refused["code"], refused["field"]) == ("invalid_input", field), body
        assert refused["message"].startswith(f"{field}: ")
    assert data(api.get("/sites"))["total"] == 0


def test_an_empty_body_is_told_what_it_lacks(api):
    assert "domain" in error(api.post("/jobs"), 400)["message"]


def test_a_bad_parameter_is_named(api):
    api.post("/sites", json=SITE)
    for path, query, field in QUERIES:
        assert error(api.get(f"{path}?{query}"), 400)["field"] == field, query


def test_unreadable_json_is_refused_with_its_cause(api):
    causes = {
        b'{"domain": ': "line 1",
        b"domain=myblog.example": "line 1",
        b'{"domain": "\xff"}': "line 1",
        b'{"domain": "\\ud800"}': "line 1",
        b"[" * 202 + b"]" * 202: "nested too deeply",
        b'{"a":' * 100_000: "nested too deeply",
    }
    for body, cause in causes.items():
        refused = error(api.post("/jobs", content=body), 400)
        assert refused["code"] == "invalid_json"
        assert cause in refused["message"]


def test_a_body_saved_with_a_byte_order_mark_is_read(api):
    assert (
        data(api.post("/jobs", content=json.dumps(SITE).encode("utf-8-sig")), 201)["domain"]
        == "myblog.example"
    )


@pytest.mark.both_databases
def test_an_id_that_cannot_exist_is_not_found(api):
    api.post("/sites", json=SITE)
    for parent in ("/jobs", "/sites", "/schedulers", "/sites/1/links"):
        for text in ("0", "-1", "abc", "%00", "²", 2**31, 2**63, "9" * 5000):
            assert error(api.get(f"{parent}/{text}"), 404)["code"] == "not_found"


def test_unknown_calls_and_methods_get_the_envelope(api):
    assert error(api.get("/nothing"), 404)["code"] == "not_found"
    assert error(api.get("/jobs/"), 404)["code"] == "not_found"
    answer = api.delete("/jobs")
    assert error(answer, 405)["code"] == "method_not_allowed"
    assert set(answer.headers["allow"].split(", ")) == {"GET", "HEAD", "POST"}
    assert api.head("/jobs").status_code == 200


@pytest.mark.parametrize("declared", [True, False])
def test_a_large_body_is_refused_before_it_ends(api, app, listen, declared):
    with closing(http.client.HTTPConnection(urlsplit(listen(app)).netloc, timeout=20)) as connection:
        connection.putrequest("POST", "/v1/jobs")
        connection.putheader("Authorization", api.headers["authorization"])
        connection.putheader(*(("Content-Length", 10**10) if declared else ("Transfer-Encoding", "chunked")))
        connection.endheaders(b"" if declared else b"%x\r\n%b" % (10**9, b" " * (MAX_BODY_BYTES + 1)))
        answer = connection.getresponse()
        assert (answer.status, json.load(answer)["error"]["code"]) == (413, "body_too_large")


def test_each_token_has_its_own_rate(db, settings, account):
    now = [0]
    app = mounted(db, settings, rate=RateLimit(burst=3, per_second=0.5, clock=lambda: now[0]))
    eager, other = client_for(app, db, account), client_for(app, db, account)
    assert [eager.get("/usage").status_code for _ in range(4)] == [200, 200, 200, 429]
    refused = eager.get("/usage")
    assert (error(refused, 429)["code"], refused.headers["retry-after"]) == ("rate_limited", "2")
    assert other.get("/usage").status_code == 200
    now[0] += 2
    assert [eager.get("/usage").status_code for _ in range(2)] == [200, 429]


def test_the_default_rate_allows_a_burst_and_then_steady_polling():
    now = [0]
    rate = RateLimit(clock=lambda: now[0])
    assert not any(rate.take(1) for _ in range(400))
    for _ in range(10_000):
        now[0] += 0.1
        assert not rate.take(1)


def test_a_call_may_take_a_file_within_a_limit_of_its_own(db, settings, account):
    endpoints = Endpoints("Files")

    @endpoints.add("POST", "/files", max_body=4)
    def upload(body: bytes) -> Deleted:
        return Deleted(id=len(body))

    api = client_for(mounted(db, settings, endpoints=endpoints), db, account)
    assert data(api.post("/files", content=b"\xff,b\n"))["id"] == 4
    assert error(api.post("/files", content=b"12345"), 413)["code"] == "body_too_large"
    assert "requestBody" in api.get("/openapi.json").json()["paths"]["/files"]["post"]


def test_an_outage_does_not_tell_where_the_database_is(db, settings, account):
    endpoints = Endpoints("Outage")

    @endpoints.add("GET", "/outage")
    def outage() -> Deleted:
        raise StoreUnavailable("Cannot use the database at postgresql://inner.example/brokenly")

    answer = client_for(mounted(db, settings, endpoints=endpoints), db, account).get("/outage")
    assert error(answer, 503)["code"] == "unavailable"
    assert "inner.example" not in answer.text
