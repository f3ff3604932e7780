import json

import pytest

from brokenly.model.errors import BrokenlyError
from brokenly.store import sites
from brokenly.store.notifications.subscribers import list_recipients, unsubscribe
from tests.support import markup
from tests.support.internet import SITE, Reply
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
        ("site add blog.com --digest off", "add --notify"),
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


@pytest.mark.both_databases
def test_a_recipient_changes_only_in_what_is_given(say, db, account):
    def after(options):
        say(f"site set blog.com --notify ann@example.com {options}")
        [ann] = list_recipients(db, site.id)
        return ann.digest, ann.time_zone, ann.alerts, bool(ann.next_digest_at)

    say("site add blog.com")
    site = sites.site_at(db, account.id, "blog.com")
    assert after("") == ("weekly", "UTC", True, True)
    assert after("--digest daily") == ("daily", "UTC", True, True)
    assert after("--time-zone Asia/Tokyo") == ("daily", "Asia/Tokyo", True, True)
    unsubscribe(db, list_recipients(db, site.id)[0].token)
    assert after("") == ("off", "Asia/Tokyo", False, False)
    assert after("--alerts") == ("off", "Asia/Tokyo", True, False)


def test_no_mail_is_promised_that_will_not_be_sent(say, monkeypatch):
    line = "site add blog.com --notify ann@example.com"
    assert "No mail server is set" in say(line)
    monkeypatch.setenv("BROKENLY_SMTP_URL", "smtp://127.0.0.1")
    assert say(line).endswith("ann@example.com is subscribed to alerts and a weekly digest.\n")
    assert say(f"{line} --digest off").endswith("is subscribed to alerts.\n")
    assert "gets nothing" in say(f"{line} --no-alerts")
    assert "Nothing is sent while" in say(f"{line} --alerts --pause")


@pytest.mark.both_databases
@pytest.mark.parametrize(
    "line",
    [
        "user add ann@example.com",
        "user invite nobody",
        f"token create --name {'a' * 101}",
        "token create --user nobody@example.com",
        "site add ftp://blog.com",
    ],
    ids=lambda line: line[:20],
)
def test_a_command_that_fails_leaves_no_new_account(say, line):
    say("account add old")
    for name in ("studio", "old"):
        with pytest.raises(BrokenlyError):
            say(f"{line} --account {name}", input="short\n")
    listed = say("account list")
    assert "old" in listed and "studio" not in listed


def test_the_report_of_a_site_that_was_never_read_is_no_success(command, scan, internet):
    internet.routes |= {f"{SITE}{path}": Reply(500) for path in ("/", "/sitemap.xml")}
    scan()
    done = command("site", "report", SITE, "--format", "json")
    assert (done.returncode, json.loads(done.stdout)["summary"]["status"]) == (2, "failed")
    assert "No scan of" in done.stderr


def test_page_views_for_a_folder_are_refused_for_the_true_reason(command, folder, tmp_path):
    (views := tmp_path / "views.csv").write_text("Page,Views\n/tents/,900\n")
    assert "cannot be used on a folder" in command("traffic", "import", folder, views).stderr
    assert "No sites yet" in command("site", "list").stdout
