"""Channels, lists and folders in the web and the API."""

import re

import pytest

from brokenly.report.content import Content
from brokenly.service.actions import sites, subscribers
from brokenly.service.notifications.messages import mail_to, site_page_for
from brokenly.store.scanning import jobs
from brokenly.store.sites import list_sites
from tests.support import markup
from tests.support.api import client_for, data, error
from tests.support.visitor import GONE, WORKING, Page
from tests.support.youtube import CHANNEL, KEY, YouTubeApi


@pytest.fixture
def work(scan, db, internet):
    internet.routes[markup.amazon_page(1)] = markup.amazon()

    def run():
        for site in list_sites(db, 1)[0]:
            sites.set_options(db, site, {"host_delay": 0}, by_operator=True)
        return [scan.run(job) for job in jobs.active_jobs(db)][-1]

    return run


@pytest.fixture(params=["folder", "list"])
def on_disk(request, scan, tmp_path):
    (folder := tmp_path / "private" / "content").mkdir(parents=True)
    (folder / "a.md").write_text(f"\n[Tent]({GONE})")
    return scan(str(folder if request.param == "folder" else folder / "a.md")).site


async def every_page(visitor, base):
    pages, waiting = {}, [base]
    while waiting:
        if (path := waiting.pop()) not in pages:
            pages[path] = page = await visitor.get(path)
            assert page.status == 200, path
            onward = (href.partition("#")[0] for href in page.html.css("a::attr(href)").getall())
            waiting += [href for href in onward if href.startswith(base) and not re.search(r"&|\.csv", href)]
    return " ".join(page.text for page in pages.values())


async def test_a_channel_is_added_keyed_scanned_and_fixed(owner, work, internet):
    youtube = YouTubeApi(internet)
    for number in range(3):
        youtube.upload(number, f"My stove: {WORKING}\n<b>Tent</b>\n{GONE * (number == 1)}", views=7)
    base = (await owner.press("/", "Add site", domain=CHANNEL)).path
    work()
    assert "3. Save the key" in (await owner.get(base)).text
    assert KEY not in (await owner.press("/account", "Save key", key=KEY)).response.text
    await owner.press(base, "Retry")
    work()
    text = await every_page(owner, base)
    assert all(words in text for words in ("Edit in YouTube Studio", "In many descriptions", "By video"))
    assert re.findall(r"(?i).{20}(?:\bposts?\b|WordPress|Secret headers|Page views|sponsored)", text) == []
    field = (await owner.get(f"{base}/fix")).html.css(".remedy [inputmode=url]").attrib["name"]
    preview = await owner.press(f"{base}/fix", "Preview changes", **{field: WORKING})
    work()
    given = (await owner.get(preview.path)).html.css("textarea::text").get()
    assert given.strip() == f"My stove: {WORKING}\n<b>Tent</b>\n{WORKING}"


async def test_a_list_is_pasted_and_then_replaced_by_a_file(owner, work):
    refused = await owner.press("/lists", "Add list", text="Tent\tnone\nPegs")
    assert (refused.status, refused.html.css("textarea::text").get().strip()) == (400, "Tent\tnone\nPegs")
    base = (await owner.press("/lists", "Add list", name="Letter", text=f"Tent\t{GONE}")).path
    work()
    text = await every_page(owner, base)
    assert "Letter, row 1" in text
    assert re.findall(r"(?i).{20}(?:\bposts?\b|WordPress|Rescan this|Replace or unlink)", text) == []
    form = {"csrf": (await owner.get("/account")).value("[name=csrf]")}
    files = {"file": ("other.csv", f"Tent,{WORKING}".encode())}
    assert Page(await owner.client.post(f"{base}/settings/list", data=form, files=files)).status == 200
    work()
    assert "1 link fixed" in (await owner.get(base)).text
    assert (
        "deleted" in (await owner.press(f"{base}/settings", "Delete site", confirmation="list:Letter")).text
    )


async def test_the_web_shows_what_is_on_disk_and_never_reads_it(owner, stranger, on_disk, db):
    base = f"/sites/{on_disk.id}"
    text = await every_page(owner, base)
    assert re.search(r"a\.md(:|, row )2", text)
    assert re.findall(r"(?i).{20}(?:\bposts?\b|WordPress|Scan now|Rescan this)", text) == []
    assert "private" not in await every_page(stranger, f"/share/{sites.share(db, on_disk)}")
    assert "only the command line" in (await owner.post("/sites", domain=on_disk.domain)).text
    for path in ("scan", "rescan", "fix/bulk/tidy", "settings/schedule", "settings/list"):
        page = await owner.post(f"{base}/{path}", url="a.md", interval="weekly", text=WORKING)
        assert re.search("only the command line can|cannot be used on a list", page.text), path
    assert (await owner.post(f"{base}/settings/paths", include="/other/")).status == 409
    assert (jobs.active_jobs(db), list_sites(db, on_disk.account_id)[0][0].interval) == ([], None)


def test_the_api_never_reads_the_disk(app, db, account, on_disk):
    api, base = client_for(app, db, account), f"/sites/{on_disk.id}"
    assert data(api.get(base))["kind"] == on_disk.kind
    for domain in (on_disk.domain, on_disk.url, "~", "."):
        error(api.post("/jobs", json={"domain": domain}), 400)
    error(api.post(f"{base}/rescan", json={"url": "a.md"}), 409)
    error(api.post(f"{base}/edits/tidy"), 409)
    error(api.put(f"{base}/list", content=WORKING), 409)
    error(api.patch(base, json={"options": {"all_links": True}}), 409)
    assert jobs.active_jobs(db) == []
    job = data(api.post("/lists", params={"name": on_disk.domain[-90:]}, content=WORKING), 201)
    assert list_sites(db, account.id)[0][1].path is None
    assert job["domain"].startswith("list:")


async def test_no_download_mail_or_unsubscribe_page_shows_a_guest_the_servers_path(
    db, settings, owner, stranger, on_disk
):
    guest = subscribers.add_recipient(db, on_disk, "guest@example.com")
    download = await stranger.client.get(f"/share/{guest.view_token}/links.csv")
    content = Content(on_disk.name, site_page_for(db, settings, on_disk, guest), "news")
    mail = mail_to(db, settings, on_disk, guest, content)
    leaving = await stranger.get(f"/unsubscribe/{guest.token}")
    for shown in (download.headers["content-disposition"], mail.subject, mail.body, mail.html, leaving.text):
        assert on_disk.path.name in shown and "private" not in shown


async def test_a_site_with_no_fix_tab_has_none_of_its_pages(owner, on_disk):
    for path in ("fix", "fix/bulk", "fix/batches", "fix/batches/1"):
        assert (await owner.get(f"/sites/{on_disk.id}/{path}")).status == 409, path


async def test_a_pasted_list_may_be_as_large_as_a_file(owner):
    csrf = (await owner.get("/lists")).value("[name=csrf]")
    pasted = {"text": (None, WORKING + "\nNotes on the spring newsletter" * 40_000)}
    page = Page(await owner.client.post("/lists", data={"csrf": csrf}, files=pasted))
    assert (page.status, page.texts("h1")) == (200, ["list:Pasted links"])
