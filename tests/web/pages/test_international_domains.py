import pytest

from brokenly.model.errors import InvalidInput
from brokenly.rules.urls.display import readable_host
from brokenly.service.actions import fixing
from brokenly.service.notifications import digests
from tests.support import markup
from tests.support.internet import Reply

BLOG, SHOP = "xn--bcher-kva.com", "xn--mbel-5qa.com"


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        (BLOG, "bücher.com"),
        ("shop.xn--e1afmkfd.xn--p1ai:8443", "shop.пример.рф:8443"),
        ("xn--.com", "xn--.com"),
        ("xn--a.com", "xn--a.com"),
        ("/srv/xn--bcher-kva.com/100%25", "/srv/xn--bcher-kva.com/100%25"),
    ],
)
def test_a_host_is_shown_in_its_own_alphabet(stored, shown):
    assert readable_host(stored) == shown


@pytest.fixture
def site(internet, scan):
    internet.routes[f"https://{BLOG}/"] = markup.post([markup.awin(f"https://{SHOP}/regal")], "Regale")
    internet.routes[f"https://{SHOP}/regal"] = Reply(404, markup.page("Not Found"))
    return scan("bücher.com").site


async def test_no_page_shows_punycode(owner, site):
    base = f"/sites/{site.id}"
    tails = ("", "/links", "/links?view=shop", "/audit", "/ids", "/fix", "/fix/bulk", "/pages", "/settings")
    for path in ("/", "/jobs", "/account", *(base + tail for tail in tails)):
        page = await owner.get(path)
        shown = f"{page.texts('title')} {page.text}"
        assert "bücher.com" in shown and "xn--" not in shown, path
    assert (await owner.get(f"{base}/links?view=shop")).texts("td .title") == ["möbel.com"]
    assert (await owner.get(f"{base}/links")).value("[name=shop] option:last-child") == SHOP


@pytest.mark.parametrize("typed", ["Bücher.com", BLOG])
async def test_either_spelling_confirms_a_deletion(owner, site, typed):
    page = await owner.press(f"/sites/{site.id}/settings", "Delete site", confirmation=typed)
    assert page.texts(".toast span") == ["bücher.com has been deleted."]


def test_mail_and_commands_show_none_and_data_keeps_it(db, settings, site, command):
    mail = digests.preview(db, settings, site)
    assert mail.subject.startswith("bücher.com: ")
    assert "möbel[.]com/regal" in mail.text
    assert command("site", "list").stdout.startswith("bücher.com ")
    assert f'"site":"{BLOG}"' in command("site", "report", "bücher.com", "--format", "json").stdout


def test_a_shop_can_be_moved_by_the_name_that_is_shown(site):
    assert fixing.moving(site, "möbel.com", markup.awin(f"https://{SHOP}/tisch")).shop == "möbel.com"
    with pytest.raises(InvalidInput, match="The example leads to"):
        fixing.moving(site, "möbel.com", markup.awin("https://stove-shop.com/stove"))
