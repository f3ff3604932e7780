from tests.support.feeds import ADDRESS, KEY, WALL, awin, link, page, table
from tests.support.internet import Reply
from tests.support.visitor import Page


async def test_status_names_a_walled_shop_once_until_its_feed_is_added(owner, internet, scan):
    internet.publish({"/tents/": [link("tent"), link("pan")]})
    internet.routes |= {page("tent"): WALL, page("pan"): WALL, ADDRESS: awin(tent=1, pan=0)}
    status = f"/sites/{scan().site.id}"
    assert (await owner.get(status)).texts("#walled li") == [
        "walled-shop.com keeps blocking the checker, which leaves 2 links unverified."
    ]
    added = await owner.press("/account", "Add feed", url=f" {ADDRESS} ")
    assert "2 products of walled-shop.com" in added.text and KEY not in added.response.text
    scan()
    assert (await owner.get(status)).texts("#walled") == []
    assert "No feeds yet" in (await owner.press("/account", "Remove", within="#feeds")).text


async def test_a_refusal_does_not_repeat_the_address(owner, internet):
    internet.routes[ADDRESS] = Reply(403)
    refused = await owner.press("/account", "Add feed", url=ADDRESS)
    assert (refused.status, "refused the address" in refused.text) == (400, True)
    assert KEY not in refused.response.text


async def test_a_file_is_uploaded_and_never_named_by_its_path(owner, tmp_path):
    (file := tmp_path / "feed.csv").write_bytes(awin(tent=1))
    assert "whole address" in (await owner.press("/account", "Add feed", url=str(file))).text
    csrf = (await owner.get("/account")).value("[name=csrf]")
    sent = {"file": ("<b>feed.csv", file.read_bytes())}
    uploaded = Page(await owner.client.post("/account/feeds/upload", data={"csrf": csrf}, files=sent))
    assert uploaded.texts("#feeds .title") == ["<b>feed.csv"]


async def test_a_listed_feed_can_be_removed_unless_its_list_would_bring_it_back(owner, internet):
    headings = ("Advertiser ID", "Advertiser Name", "Membership Status", "Feed ID", "Last Imported", "URL")
    address = f"https://productdata.awin.com/datafeed/list/apikey/{KEY}"
    internet.routes[address] = table([headings, (8, "Alp", "active", 1, "", ADDRESS)])
    await owner.press("/account", "Add feed", url=address)
    csrf = (await owner.get("/account")).value("[name=csrf]")
    sent = {"file": ("list.csv", table([headings, (9, "Lumen", "active", 2, "", f"{ADDRESS}2")]))}
    shown = Page(await owner.client.post("/account/feeds/upload", data={"csrf": csrf}, files=sent))
    rows = {row.split()[0]: row.endswith("Remove") for row in shown.texts("#feeds li")}
    assert (rows["Alp"], rows["Lumen"]) == (False, True)
