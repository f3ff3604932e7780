import json

import pytest

from brokenly.model.errors import BrokenlyError
from brokenly.store import sites
from brokenly.store.notifications.subscribers import list_recipients
from tests.support import markup
from tests.support.internet import SITE
from tests.support.scanning import stock_shelf


def test_a_plan_is_set_by_preset_or_by_numbers(say):
    assert "Unlimited" in say("plan show")
    assert "Starter: 500 checks a week" in say("plan set STARTER")
    say("plan set --checks 40 --per day --time-zone asia/tokyo")

    shown = json.loads(say("plan show --format json"))
    assert (shown["limit"], shown["remaining"], shown["period"]) == (40, 40, "day")
    assert "T15:00:00" in shown["resets_at"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("plan set gold", "no plan named"),
        ("plan set --checks 5", "both --checks N and --per"),
        ("plan show --account nobody", "no account named"),
        ("site add blog.com --every hourly", "--every takes"),
        ("site add blog.com --notify not-an-address", "not-an-address"),
        ("site add blog.com --concurrency 500", "concurrency"),
        ("site share blog.com", "not one of this account's sites"),
        ("worker", "PostgreSQL"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(say, db, account, line, cause):
    with pytest.raises(BrokenlyError, match=cause):
        say(line)
    assert sites.list_sites(db, account.id) == ([], 0)
    assert "Unlimited" in say("plan show")


def test_a_site_is_added_changed_shared_and_removed(say, db, account):
    assert "scanned weekly" in say("site add WWW.Blog.com --notify owner@example.com --exclude /tag/")
    assert "every 6 hours" in say("site set blog.com --every 6h --clicks none")
    assert "paused" in say("site set blog.com --pause")
    site = sites.site_at(db, account.id, "blog.com")
    assert (site.options, site.next_scan_at) == ({"exclude": ["/tag/"], "clicks": "none"}, None)
    assert [recipient.address for recipient in list_recipients(db, site.id)] == ["owner@example.com"]

    token = say("site share blog.com").strip().rpartition("/share/")[2]
    assert sites.shared_site(db, token).id == site.id
    say("site share blog.com --revoke")
    assert sites.site_at(db, account.id, "blog.com").share_token is None

    say("site remove blog.com", input="n\n")
    assert "blog.com" in say("site list")
    say("site remove blog.com --yes")
    assert "No sites yet" in say("site list")


def test_a_new_account_is_made_by_its_first_user_or_token(say):
    added = say("user add owner@example.com --account Studio", input="a piped password\n")
    token = say("token create --account agency")

    assert "to the account studio" in added and len(token.split()) == 1
    assert all(name in say("account list") for name in ("studio", "agency"))


def test_accounts_keep_their_sites_and_plans_apart(say):
    say("account add Client")
    say("site add blog.com --account client")
    say("plan set growth --account client")

    assert json.loads(say("site list --format json")) == []
    assert "Unlimited" in say("plan show")
    assert "Growth" in say("account list")


def test_a_recheck_changes_the_verdict_and_muting_does_not(say, scan, command, internet):
    (link,) = stock_shelf(internet, 1)
    scan()
    internet.routes[markup.amazon_page(0)] = markup.amazon(markup.SOLD_OUT)

    rechecked = command("recheck", SITE, link)
    say(f"mute {SITE} {link} --days 7")

    assert (rechecked.returncode, "Out of Stock" in rechecked.stdout) == (1, True)
    (reported,) = json.loads(say(f"site report {SITE} --format json"))["links"]
    assert (reported["status"], bool(reported["snoozed_until"])) == ("out_of_stock", True)


def test_a_site_that_was_added_for_page_views_is_not_kept_if_they_fail(command, tmp_path):
    (views := tmp_path / "views.csv").write_text("Page,Views\n/tents/,900\n")
    assert command("traffic", "import", "youtube.com/@campfire", str(views)).returncode == 2
    assert "campfire" not in command("site", "list").stdout
