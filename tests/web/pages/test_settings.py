import pytest

from brokenly.model.options import ScanOptions
from brokenly.model.schedule import Interval
from brokenly.rules.affiliate.patterns import check_pattern
from brokenly.service.actions import subscribers, tokens
from brokenly.service.actions.sites import add_site
from brokenly.service.actions.subscribers import alert_choices
from brokenly.settings import read_settings
from brokenly.store import sites
from brokenly.store.notifications.subscribers import list_recipients
from tests.support.visitor import EMAIL, PASSWORD, STOVE, Visitor


@pytest.fixture
def site(db, account):
    return add_site(db, account.id, "campfire-blog.com")[0]


@pytest.fixture
def path(site):
    return f"/sites/{site.id}/settings"


@pytest.fixture
def stored(db, site):
    return lambda: sites.get_site(db, site.account_id, site.id)


async def test_a_schedule_is_set_paused_and_resumed(owner, path, stored):
    await owner.press(path, "Save", "#schedule", interval="12h")
    await owner.press(path, "Pause")
    assert (stored().interval, stored().next_scan_at) == (Interval.EVERY_12_HOURS, None)
    await owner.press(path, "Resume")
    assert stored().next_scan_at


async def test_dropping_the_schedule_leaves_nothing_paused(owner, path, stored):
    await owner.press(path, "Save", "#schedule", interval=Interval.WEEKLY.value)
    await owner.press(path, "Pause")
    page = await owner.press(path, "Save", "#schedule", interval="")
    assert (stored().interval, stored().paused) == (None, False)
    assert "No scans are scheduled" in page.text


async def test_saving_untouched_forms_changes_nothing(owner, path, stored):
    await owner.press(
        path, "Save", "#scanning", clicks="none", host_delay="0.5", use_sitemap=None, max_checks="7"
    )
    await owner.press(path, "Save", "#paths", include=" /a/ \r\n\r\n/b/", patterns="/recommends/")
    assert stored().scan_options == ScanOptions(
        clicks="none",
        host_delay=0.5,
        use_sitemap=False,
        max_checks=7,
        include=["/a/", "/b/"],
        patterns=[check_pattern("/recommends/")],
    )
    before = stored()
    for section in ("#scanning", "#paths", "#schedule"):
        assert (await owner.press(path, "Save", section)).status == 200
    assert stored() == before


async def test_a_refused_option_is_named_and_the_rest_kept_in_the_form(owner, path, stored):
    page = await owner.press(path, "Save", "#scanning", concurrency="500", timeout="12", warm_cache="on")
    assert page.texts("#scanning .refusal")[0].startswith("Pages at once")
    assert (page.status, page.value("[name=timeout]"), page.value("[name=warm_cache][checked]")) == (
        400,
        "12",
        "on",
    )
    assert stored().options == {}


async def test_recipients_and_alerts_are_managed(db, owner, site, path):
    assert (await owner.press(path, "Add recipient", address="nobody")).status == 400
    page = await owner.press(path, "Add recipient", address=EMAIL, timezone="europe/berlin")
    assert "Mail is not set up" in page.text
    await owner.press(path, "Save", "#recipients", digest="daily", alerts=None)
    (one,) = list_recipients(db, site.id)
    assert (one.time_zone, one.digest, one.alerts) == ("Europe/Berlin", "daily", False)
    assert site.domain in (await owner.get(page.href("Preview"))).text
    await owner.press(path, "Remove")
    assert list_recipients(db, site.id) == []
    page = await owner.press(path, "Save", "#alerts", on_move="on", webhook_url="https://example.com/hook")
    alerts = alert_choices(db, read_settings(), site.id)
    assert (alerts.on_move, alerts.on_recovery, alerts.hooks["webhook"].secret) == (
        True,
        False,
        page.value("#webhook-secret"),
    )


async def test_unsubscribing_takes_one_post_and_no_sign_in(db, stranger, site):
    path = f"/unsubscribe/{subscribers.add_recipient(db, site, EMAIL).token}"
    assert "Unsubscribe?" in (await stranger.get(path)).text
    assert list_recipients(db, site.id)[0].subscribed
    response = await stranger.client.post(path, data={"List-Unsubscribe": "One-Click"})
    assert (response.status_code, list_recipients(db, site.id)[0].subscribed) == (200, False)
    assert (await stranger.get("/unsubscribe/guess")).status == 404


async def test_deleting_needs_the_domain(db, owner, site, path):
    assert (await owner.press(path, "Delete site", confirmation="yes")).status == 400
    await owner.press(path, "Delete site", confirmation=site.domain)
    assert sites.list_sites(db, site.account_id) == ([], 0)


async def test_a_share_link_is_read_only_keeps_to_its_site_and_is_revoked(owner, stranger, blog, base):
    shared = (await owner.press(f"{base}/settings", "Create share link")).value("#share-link")
    prefix = (await stranger.get(shared)).path
    for tail in ("", "/links", "/links?view=post", "/links?view=shop", f"/links/{blog.links[STOVE]['id']}"):
        page = await stranger.get(shared + tail)
        assert (page.status, page.html.css("form[method=post]")) == (200, [])
        assert all(href.startswith(prefix) for href in page.html.css("a[href^='/']::attr(href)").getall())
        assert EMAIL not in (await owner.get(shared + tail)).text
    assert len((await stranger.get(f"{shared}/links.csv")).rows) == 4
    assert (await stranger.get(f"{shared}/settings")).status == 404
    await owner.press(f"{base}/settings", "Revoke")
    assert [(await stranger.get(shared + tail)).status for tail in ("", "/links.csv")] == [404, 404]


async def test_a_token_is_shown_once_opens_the_api_and_is_revoked(db, account, owner):
    token = (await owner.press("/account", "Create token", name="Reports")).value("#new-token")
    bearer = {"authorization": f"Bearer {token}"}
    assert token not in (await owner.get("/account")).response.text
    assert (await owner.client.get("/v1/usage", headers=bearer)).status_code == 200
    assert (await owner.client.get("/v1/usage")).status_code == 401
    await owner.press("/account", "Revoke")
    assert tokens.list_tokens(db, account.id) == []


async def test_times_follow_the_time_zone(owner):
    assert (await owner.press("/account", "Save", "#timezone", timezone="Mars")).status == 400
    assert "09:00 JST" in (await owner.press("/account", "Save", "#timezone", timezone="Asia/Tokyo")).text


async def test_a_new_password_signs_out_everywhere_else(app, owner):
    elsewhere = Visitor(app)
    await elsewhere.sign_in()
    new = {"password": "something quite new", "repeated": "something quite new"}
    assert (await owner.press("/account", "Change password", current="wrong", **new)).status == 400
    assert (await owner.press("/account", "Change password", current=PASSWORD, **new)).path == "/account"
    assert (await elsewhere.get("/")).path == "/sign-in"
    assert (await elsewhere.sign_in(password=new["password"])).path == "/"
