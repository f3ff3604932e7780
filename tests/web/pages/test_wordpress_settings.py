"""Connecting a real WordPress from the site's settings."""

import time
from urllib.parse import parse_qs, urlencode, urlsplit

import httpx
import pytest
from parsel import Selector

from brokenly.service.actions import wordpress as service
from brokenly.service.actions.sites import add_site
from brokenly.store import sites
from brokenly.web.pages.wordpress import APPROVAL_SECONDS
from tests.support.visitor import Visitor

SETTINGS = "/sites/1/settings"


@pytest.fixture
def connection(command, wordpress, db, settings, account):
    assert command("site", "add", wordpress.url, "--host-delay", 0).returncode == 0
    return lambda: service.connection(db, settings, sites.get_site(db, account.id, 1))


async def over_https(app):
    visitor = Visitor(app, origin="https://brokenly.example")
    await visitor.sign_in()
    return visitor


async def authorise_address(visitor):
    link = (await visitor.get(SETTINGS)).href("Connect with WordPress")
    return (await visitor.client.get(link, follow_redirects=False)).headers["location"]


def approve(wordpress, address):
    """Gives the address that WordPress sends its user back to."""
    with httpx.Client(trust_env=False, timeout=60) as client:
        client.post(f"{wordpress.url}/wp-login.php", data={"log": wordpress.user, "pwd": wordpress.password})
        form = Selector(client.get(address).text).css("form.form-wrap")[0].root
        return client.post(form.action, data=dict(form.form_values(), approve="Yes")).headers["location"]


async def test_a_pasted_password_is_tested_and_never_shown(wordpress, connection, owner):
    assert "Connect with WordPress" not in (await owner.get(SETTINGS)).text
    assert "HTTPS" in (await owner.get(f"{SETTINGS}/wordpress/authorise")).texts("#wordpress .refusal")[0]
    refused = await owner.press(SETTINGS, "Connect", "#wordpress", user="one-hushed", password="two-hushed")
    assert "did not accept" in refused.text and "hushed" not in refused.response.text and not connection()

    typed = {"user": wordpress.user, "password": wordpress.app_password}
    page = await owner.press(SETTINGS, "Connect", "#wordpress", **typed)
    assert "Connected" in page.text and wordpress.app_password not in page.response.text
    assert "accepts" in (await owner.press(SETTINGS, "Test the connection")).text
    await owner.press(SETTINGS, "Disconnect", "#wordpress")
    assert not connection()


async def test_approving_in_wordpress_connects_and_spends_the_password_in_the_address(
    wordpress, connection, app, user
):
    visitor = await over_https(app)
    back = approve(wordpress, await authorise_address(visitor))
    page = await visitor.get(back)
    assert "Connected as" in page.text and not page.response.url.query
    assert connection().user == wordpress.user
    seen = (wordpress.user, parse_qs(urlsplit(back).query)["password"][0])
    async with httpx.AsyncClient(trust_env=False) as client:
        assert (await client.get(f"{wordpress.url}/wp-json/wp/v2/users/me", auth=seen)).status_code == 401


async def test_an_approval_that_this_session_did_not_ask_for_is_refused(
    wordpress, connection, app, user, monkeypatch
):
    asker, other = await over_https(app), await over_https(app)
    success = parse_qs(urlsplit(await authorise_address(asker)).query)["success_url"][0]
    given = urlencode({"user_login": wordpress.user, "password": wordpress.app_password})

    async def is_refused(visitor, address):
        page = await visitor.get(f"{address}&{given}")
        assert "password" not in str(page.response.url)
        return "nothing was saved" in page.text and not connection()

    assert await is_refused(other, success)
    assert await is_refused(Visitor(app, origin="https://brokenly.example"), success)
    assert await is_refused(asker, success.partition("&state")[0])
    assert await is_refused(asker, success.replace("expires=", "expires=9"))
    later = time.time() + APPROVAL_SECONDS + 1
    monkeypatch.setattr("brokenly.web.pages.wordpress.time.time", lambda: later)
    assert await is_refused(asker, success)


@pytest.mark.parametrize(
    ("typed", "home"),
    [
        ("blog.example/sitemap.xml", ""),
        ("blog.example/news/wp-sitemap.xml", "/news"),
        ("blog.example/news", "/news"),
    ],
)
async def test_the_way_to_a_password_starts_where_the_blog_does(db, account, owner, typed, home):
    add_site(db, account.id, typed)
    href = (await owner.get(SETTINGS)).html.css("a[href*=wp-admin]::attr(href)").get()
    assert href.startswith(f"https://blog.example{home}/wp-admin/profile.php")
