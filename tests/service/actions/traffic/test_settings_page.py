import pytest

from brokenly.web.app import create_app
from tests.support.google import EMAIL, PROPERTY, key_file
from tests.support.visitor import Page, Visitor


@pytest.fixture
def owner(db, settings, account, site, scan):
    scan()
    return Visitor(create_app(db, settings, demo_account_id=account.id))


async def send(owner, site, action, files, **fields):
    path = f"/sites/{site.id}/settings"
    fields["csrf"] = (await owner.get(path)).value("[name=csrf]")
    return Page(await owner.client.post(f"{path}/{action}", data=fields, files=files))


async def test_an_upload_ranks_the_problems_once_its_columns_are_clear(owner, site, ranking):
    files = {"file": ("views.csv", "Page,Jan,Feb\n/stoves/,1,900\n/<b>gone/,1,3\n")}
    refused = await send(owner, site, "traffic", files)
    assert refused.status == 400
    assert "could each be the views" in refused.texts("#traffic .refusal")[0]

    page = await send(owner, site, "traffic", files, views_column="Feb")
    assert "Matched 1 of 2 rows" in page.text
    assert "/<b>gone" in page.text
    listed = (await owner.get(f"/sites/{site.id}/links")).response.text
    assert listed.index("B0CAMP0003") < listed.index("B0CAMP0001")

    await owner.press(page.path, "Remove views")
    assert ranking()[0] == (1, 0)


async def test_an_upload_may_be_larger_than_other_forms_but_not_missing(owner, site):
    large = {"file": ("views.csv", "Page,Title,Views\n" + f"/stoves/,{'a' * 1000},1\n" * 2000)}
    assert "Matched 2,000 of 2,000 rows" in (await send(owner, site, "traffic", large)).text
    assert "Choose a file" in (await send(owner, site, "traffic", None)).text


async def test_google_analytics_is_connected_and_fetched_again(owner, site, google, ranking):
    page = await send(owner, site, "traffic/ga4", {"key": ("key.json", key_file())}, property_id=PROPERTY)
    assert (EMAIL in page.text, "PRIVATE" in page.response.text) == (True, False)
    google.rows = [("campfire-blog.com", "/boots/", 7)]
    await owner.press(page.path, "Fetch again")
    assert ranking()[0] == (1, 7)


async def test_an_uploads_notes_are_shown_whole_and_stay(owner, site):
    tables = "# Pages\nPage,Views\n/stoves/,90000\nMy story,12\n/boots/,7\n" * 4
    page = await send(owner, site, "traffic", {"file": ("views.csv", tables)})
    [toast] = page.texts(".toast:not(.brief) span")
    assert len(toast) > 300
    assert toast.count("was left out: only the one at line 2 was read.") == 3
