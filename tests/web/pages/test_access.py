import re
from datetime import timedelta

import pytest
from starlette.routing import Route

from brokenly.service.actions import access, users
from brokenly.service.actions.sites import add_site
from brokenly.service.actions.tokens import create_token, list_tokens
from brokenly.store import sites
from brokenly.store.accounts.accounts import add_account
from brokenly.store.database import Database
from brokenly.store.scanning import jobs
from brokenly.web.app import create_app
from tests.support.visitor import EMAIL, PASSWORD, STOVE, Visitor

PUBLIC = ("/healthz", "/metrics", "/sign-in", "/setup/", "/share/", "/unsubscribe/", "/wordpress-approved/")
PUBLIC += ("/forgotten", "/invitation/", "/reset/")


def private_routes(app, **ids):
    for route in app.routes:
        if isinstance(route, Route) and not route.path.startswith(PUBLIC):
            path = re.sub(r"\{(\w+)\}", lambda name: str(ids.get(name[1], 1)), route.path)
            yield "POST" if "POST" in route.methods else "GET", path


async def test_every_other_route_needs_a_sign_in(app, stranger, blog):
    for method, path in private_routes(app):
        page = await (stranger.get(path) if method == "GET" else stranger.post(path))
        assert page.path == "/sign-in", path


async def test_every_form_needs_its_token(app, owner, blog):
    other_token = (await Visitor(app).get("/sign-in")).value("[name=csrf]")
    for method, path in [*private_routes(app), ("POST", "/sign-in")]:
        if method == "POST":
            assert [(await owner.post(path, csrf=token)).status for token in ("", other_token)] == [403, 403]


async def test_a_form_from_another_site_is_refused(owner):
    page = await owner.post("/sites", {"sec-fetch-site": "same-site"}, domain="example.com")
    assert page.status == 403


@pytest.mark.both_databases
async def test_an_account_sees_nothing_of_another(app, db, account, blog):
    other = add_account(db, "other")
    access.add_user(db, other.id, EMAIL, PASSWORD)
    create_token(db, account.id, "theirs")
    own = add_site(db, other.id, "own-blog.com")[0]
    visitor = Visitor(app)
    await visitor.sign_in()
    theirs = access.add_user(db, account.id, "theirs@example.com", PASSWORD)
    users.invite(db, account.id, "invited@example.com")
    for method, path in private_routes(app, site=blog.site.id, job=blog.job.id, user=theirs.id):
        if re.search(r"\d", path):
            assert (await (visitor.get(path) if method == "GET" else visitor.post(path))).status == 404, path
    link, base = blog.links[STOVE]["id"], f"/sites/{own.id}"
    for tail in (f"links/{link}", "links?post=1", f"pages?job={blog.job.id}", f"pages/{blog.job.id}/1"):
        assert (await visitor.get(f"{base}/{tail}")).status == 404, tail
    for path in ("/", f"/jobs?site={blog.site.id}", "/account"):
        assert blog.site.domain not in (await visitor.get(path)).text
    assert len(list_tokens(db, account.id)) == 1


@pytest.mark.both_databases
async def test_the_setup_link_makes_one_user_once(db, app, stranger):
    path, second = access.setup_path(db), access.setup_path(db)
    assert (await stranger.get("/setup/guess")).status == 404
    typed = {"email": "First@Example.com", "password": PASSWORD}
    slip = await stranger.press(path, "Create user", **typed, repeated="something else")
    assert (slip.status, slip.value("[name=email]")) == (400, "First@Example.com")
    assert "first@example.com" in (await stranger.press(path, "Create user", **typed, repeated=PASSWORD)).text
    assert [(await Visitor(app).get(link)).status for link in (path, second)] == [404, 404]
    assert access.setup_path(db) is None
    assert access.user_named(db, "first@example.com").password_hash.startswith("$argon2id$")


@pytest.mark.parametrize(
    ("asked", "reached"),
    [
        ("/jobs", "/jobs"),
        ("//example.com/jobs", "/"),
        ("https://example.com/jobs", "/"),
        ("/%5Cexample.com", "/"),
    ],
)
async def test_signing_in_goes_on_to_our_own_pages_only(stranger, user, asked, reached):
    page = await stranger.sign_in(f" {EMAIL.upper()} ", path=f"/sign-in?next={asked}")
    assert page.response.url == f"http://localhost{reached}"


async def test_a_session_is_new_at_sign_in_and_over_at_sign_out(stranger, user):
    await stranger.get("/sign-in")
    before = stranger.client.cookies["brokenly_session"]
    await stranger.sign_in()
    token = stranger.client.cookies["brokenly_session"]
    assert token != before
    await stranger.press("/", "Sign out")
    stranger.client.cookies.set("brokenly_session", token)
    assert (await stranger.get("/")).path == "/sign-in"


def test_a_session_expires(db, user, monkeypatch):
    token = access.start_session(db, user)
    monkeypatch.setattr(access, "SESSION_LIFE", timedelta(0))
    assert access.signed_in(db, token)
    assert not access.signed_in(db, access.start_session(db, user))


@pytest.mark.both_databases
async def test_wrong_passwords_are_throttled_across_processes(db, settings, stranger, user, monkeypatch):
    assert [(await stranger.sign_in(password="wrong")).status for _ in range(5)] == [400] * 5
    other_process = create_app(db, settings)
    assert (await Visitor(other_process).sign_in()).status == 429
    assert (await Visitor(other_process, address="203.0.113.6").sign_in()).path == "/"
    monkeypatch.setattr(access, "THROTTLE_MINUTES", 0)
    assert (await stranger.sign_in()).path == "/"


async def test_an_unknown_address_is_answered_like_a_wrong_password(stranger, user):
    unknown, wrong = await stranger.sign_in("no\0body@example.com"), await stranger.sign_in(password="wrong")
    assert unknown.texts(".refusal") == wrong.texts(".refusal") == ["The email address or password is wrong."]


async def test_cookies_are_kept_from_scripts_and_plain_http(app):
    cookie = (await Visitor(app, origin="https://localhost").get("/sign-in")).response.headers["set-cookie"]
    assert {"HttpOnly", "Secure", "SameSite=lax"} <= set(cookie.split("; "))


@pytest.mark.parametrize("path", ["/", "/nowhere", "/static/app.js"])
async def test_answers_carry_a_strict_policy(owner, path):
    headers = (await owner.get(path)).response.headers
    assert "default-src 'none'" in headers["content-security-policy"]
    assert "unsafe" not in headers["content-security-policy"]
    assert headers["referrer-policy"] == "no-referrer"


async def test_an_oversized_form_is_refused(owner):
    assert (await owner.post("/sites", domain="a" * 1_100_000)).status == 413


async def test_the_demo_signs_everyone_in_on_loopback_and_still_checks_forms(db, settings, account):
    app = create_app(db, settings, account.id)
    visitor = Visitor(app)
    assert (await visitor.post("/sites", csrf="", domain="example.com")).status == 403
    assert "Saved." in (await visitor.press("/account", "Save", "#timezone")).text
    assert (await Visitor(app, origin="http://example.com").get("/")).status == 400


async def test_a_site_added_here_gets_no_exception_from_the_guard(db, account, owner, internet, scan):
    await owner.press("/", "Add site", domain=internet.address)
    (site,), _ = sites.list_sites(db, account.id)
    scan.run(jobs.last_scan(db, site.id))
    assert "private or local" in (await owner.get(f"/sites/{site.id}")).text
    assert internet.requests == []


async def test_health_follows_the_database(stranger, settings, tmp_path):
    assert (await stranger.get("/healthz")).status == 200
    (tmp_path / "spoilt.db").write_text("not a database " * 100)
    visitor = Visitor(create_app(Database(f"sqlite:///{tmp_path}/spoilt.db"), settings))
    assert (await visitor.get("/healthz")).status == 503
    page = await visitor.get("/sign-in")
    assert page.status == 503
    assert "spoilt" not in page.text
