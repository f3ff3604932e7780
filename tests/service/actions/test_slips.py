"""The same slip gets the same answer from the command line, the web and the API."""

import pytest

from brokenly.service.actions.access import add_user
from brokenly.store import sites, traffic
from brokenly.web.app import create_app
from tests.support.api import client_for, mounted
from tests.support.internet import SITE
from tests.support.scanning import stock_shelf
from tests.support.visitor import EMAIL, PASSWORD, Page, Visitor


class CommandLine:
    """Each way in gives the refusal, or None."""

    def __init__(self, command, folder):
        self.command, self.file = command, folder / "views.csv"

    def run(self, *arguments):
        done = self.command(*arguments)
        assert done.returncode == (2 if done.stderr else 0)
        return done.stderr or None

    async def exclude(self, lines):
        return self.run("site", "set", SITE, *(f"--exclude={line}" for line in lines))

    async def max_checks(self, number):
        return self.run(
            "site", "set", SITE, "--reset=max-checks" if number is None else f"--max-checks={number}"
        )

    async def own_ids(self, scope, ids):
        return self.run("site", "ids", SITE, scope, *ids or [""])

    async def views(self, text):
        self.file.write_text(text)
        return self.run("traffic", "import", SITE, self.file)


class Web:
    def __init__(self, owner, base):
        self.owner, self.base = owner, base

    def refusal(self, page):
        return " ".join(page.texts(".refusal, [role=alert]")) or None

    async def save(self, section, **typed):
        return self.refusal(await self.owner.press(f"{self.base}/settings", "Save", section, **typed))

    async def exclude(self, lines):
        return await self.save("#paths", exclude="\r\n".join(lines))

    async def max_checks(self, number):
        return await self.save("#scanning", max_checks="" if number is None else str(number))

    async def own_ids(self, scope, ids):
        page = await self.owner.press(f"{self.base}/ids", "Save", scope=scope, own=None, more=" ".join(ids))
        return self.refusal(page)

    async def views(self, text):
        form = (await self.owner.get(f"{self.base}/settings")).html.xpath("//form[.//input[@name='file']]")[0]
        fields = dict(form.root.form_values())
        sent = await self.owner.client.post(
            form.attrib["action"], data=fields, files={"file": ("v.csv", text)}
        )
        return self.refusal(Page(sent))


class Api:
    def __init__(self, client, base):
        self.client, self.base = client, base

    def call(self, method, path="", **body):
        answer = self.client.request(method, self.base + path, **body)
        assert answer.status_code in (200, 400)
        return answer.json().get("error", {}).get("message")

    async def exclude(self, lines):
        return self.call("PATCH", json={"options": {"exclude": lines}})

    async def max_checks(self, number):
        return self.call("PATCH", json={"options": {"max_checks": number}})

    async def own_ids(self, scope, ids):
        return self.call("PUT", "/ids", json={"corrected_ids": {scope: ids}})

    async def views(self, text):
        return self.call("PUT", "/traffic", content=text)


@pytest.fixture
def stored(db, scan, internet):
    links = stock_shelf(internet, 3)
    internet.publish({"/": [], "/about/": [], **{f"/post-{n}/": [link] for n, link in enumerate(links)}})
    site = scan().site
    return lambda: sites.get_site(db, site.account_id, site.id)


@pytest.fixture(params=["command line", "web", "API"])
async def way(request, db, settings, account, stored, command, tmp_path):
    base = f"/sites/{stored().id}"
    if request.param == "command line":
        return CommandLine(command, tmp_path)
    if request.param == "API":
        return Api(client_for(mounted(db, settings), db, account), base)
    add_user(db, account.id, EMAIL, PASSWORD)
    owner = Visitor(create_app(db, settings))
    await owner.sign_in()
    return Web(owner, base)


async def test_paths_are_read_as_meant_or_refused(way, stored, scan):
    assert await way.exclude(["# old stuff", "/post-0/, /post-1/"]) is None
    assert "every page" in await way.exclude(["/"])
    assert stored().scan_options.exclude == ("/post-0/", "/post-1/")
    read = {url.removeprefix(SITE) for url, page in scan().pages.items() if page["status"] == "completed"}
    assert read == {"/", "/about/", "/post-2/"}


async def test_a_site_cannot_be_set_to_check_nothing(way, stored):
    assert await way.max_checks(5) is None
    assert "no link would ever be checked" in await way.max_checks(0)
    assert stored().scan_options.max_checks == 5
    assert await way.max_checks(None) is None
    assert stored().scan_options.max_checks is None


async def test_own_ids_need_a_real_scope_and_an_id(way, stored):
    assert await way.own_ids("www.Amazon.com", ["mine-20,pins-20"]) is None
    assert "'amazon.con' is neither" in await way.own_ids("amazon.con", ["mine-20"])
    assert "at least one" in await way.own_ids("amazon.com", [])
    assert stored().corrected_ids == {"amazon.com": ["mine-20", "pins-20"]}


async def test_another_sites_views_replace_nothing(way, db, stored):
    assert await way.views("Page,Views\n/,9000\n/post-0/,900\n") is None
    others = "".join(f"/recipe-{n}/,5\n" for n in range(40))
    assert "Only 2 of 42 rows" in await way.views(f"Page,Views\n/,7000\n/about/,80\n{others}")
    assert traffic.summary(db, stored().id).views == 9900


def test_slips_that_were_stored_stop_nothing(db, stored, scan, command):
    sites.change_site(db, stored().id, options={"exclude": ["# old stuff", "^/tag/"], "max_checks": 0})
    assert command("site", "set", SITE, "--timeout", 9).returncode == 0
    scanned = scan()
    assert (scanned.job.completed_tasks, scanned.job.links_checked) == (5, 0)
    assert "carried_over" in scanned.notices


def test_a_refused_site_is_not_added(db, settings, account):
    api = client_for(mounted(db, settings), db, account)
    body = {"domain": SITE, "options": {"max_checks": 0}}
    assert api.post("/sites", json=body).status_code == 400
    assert api.post("/schedulers", json=body | {"schedule_interval_hours": 6}).status_code == 400
    assert sites.list_sites(db, account.id)[1] == 0
    assert api.post("/jobs", json=body).status_code == 201


def test_patterns_too_may_share_a_line(command, stored):
    command("site", "set", SITE, "--pattern", "/deal/,/gear/ # mine")
    assert stored().scan_options.patterns == ("/deal/", "/gear/")
