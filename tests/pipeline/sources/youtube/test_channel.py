from datetime import UTC, datetime, timedelta

import pytest

from brokenly.model.errors import Conflict
from brokenly.service.actions import links, sites
from brokenly.store import channels
from brokenly.store.accounts.accounts import add_account
from brokenly.store.queries import fixes
from brokenly.store.scanning import jobs
from tests.support import markup
from tests.support.internet import Reply
from tests.support.youtube import API, CHANNEL, CHANNEL_ID, KEY, refusal, video_id, watch

GOOD, DEAD, OTHER_DEAD = map(markup.amazon_link, (1, 2, 3))


@pytest.fixture(autouse=True)
def channel(youtube, internet):
    internet.routes[markup.amazon_page(1)] = markup.amazon()
    for number in range(120):
        own = {7: f"Tent 👉{DEAD}.", 8: f"The stove ({OTHER_DEAD})"}.get(number, "")
        youtube.upload(number, f"A trip.\r\n{own}\r\n\r\nMy camera:\r\n{GOOD}\r\n", views=number * 100)


@pytest.mark.both_databases
def test_problems_are_ranked_by_views_and_a_repeated_block_is_one_place(scan, youtube):
    done = scan(CHANNEL)
    assert list(done.statuses.items()) == [
        (OTHER_DEAD, "unavailable"),
        (DEAD, "unavailable"),
        (GOOD, "healthy"),
    ]
    assert [(link["everywhere"], link["warnings"]) for link in done.links.values()] == [
        (False, []),
        (False, []),
        (True, []),
    ]
    [placement] = done.links[DEAD]["placements"]
    assert (placement["page"], placement["text"], done.links[DEAD]["views"]) == (watch(7), "Tent", 700)
    assert placement["edit_url"] == f"https://studio.youtube.com/video/{video_id(7)}/edit"
    assert (youtube.units, done.job.coverage_gap()) == (7, None)


def test_an_emptied_description_and_a_deleted_video_are_fixes(scan, youtube, db):
    scan(CHANNEL)
    youtube.upload(7, "")
    del youtube.videos[video_id(8)]
    youtube.upload(9, GOOD, views=5)
    done = scan(CHANNEL)
    assert (done.statuses, done.job.coverage_gap()) == ({GOOD: "healthy"}, None)
    assert fixes.list_fixes(db, done.site.id, 0, 9)[1] == 2
    assert done.links[GOOD]["views"] == sum(range(120)) * 100 - 700 - 800 - 895


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"quota": 7}, "quota for today is spent"),
        ({"quota": 9}, "quota for today is spent"),
        ({"quota": 13}, "quota for today is spent"),
        ({"lists_only": 50}, "listed only 50 of the channel's 120"),
        ({"lists_only": 0}, "listed only 0"),
        ({"videos": {}}, "confirm it"),
        (refusal(400, "keyInvalid"), "not valid"),
        (refusal(400, "badRequest", f"No such key as {KEY}"), "Check the API key"),
        (Reply(200, "<html>Sign in to the hotel's network</html>"), "could not be read"),
        (Reply(200, "{}"), "could not be read"),
        (Reply(reset=True), "could not be reached"),
    ],
)
def test_a_failure_is_named_and_retires_nothing(scan, youtube, internet, db, fault, cause):
    before = scan(CHANNEL)
    youtube.upload(119, "")
    if isinstance(fault, Reply):
        internet.routes[API + "videos"] = fault
    else:
        vars(youtube).update(fault)
    after = scan(CHANNEL)
    assert cause in after.job.error
    assert KEY not in after.job.error + str(after.report)
    assert after.statuses == before.statuses
    assert len(after.links[GOOD]["pages"]) == 120


def test_the_cap_is_told_and_known_videos_beyond_it_are_still_read(scan, youtube, monkeypatch):
    scan(CHANNEL)
    youtube.lists_only = 100
    monkeypatch.setattr("brokenly.rules.youtube.listing._NEAR_THE_CAP", 100)
    done = scan(CHANNEL)
    assert "newest 20,000" in done.notices["videos_capped"]
    assert (done.job.error, len(done.pages), len(done.links)) == (None, 120, 3)


def test_every_address_of_a_channel_is_one_site(scan, db, account):
    addresses = [f"youtu.be/{video_id(3)}?si=x", "https://m.youtube.com/@CampFire/videos", watch(9)]
    addresses += [f"youtube.com/channel/{CHANNEL_ID}", "youtube.com/user/oldcampfire"]
    added = [sites.add_site(db, account.id, address)[0] for address in addresses]
    assert {(site.id, site.domain) for site in added} == {(added[0].id, CHANNEL)}
    with pytest.raises(Conflict, match="no public video"):
        sites.add_site(db, account.id, watch(999))
    assert "no channel at youtube.com/@nobody" in scan("youtube.com/@nobody").job.error


def test_a_rescan_reads_one_video(scan, youtube, db):
    site = scan(CHANNEL).site
    youtube.upload(7, f"Tent 👉{GOOD}")
    done = scan.run(jobs.take_job(db, links.rescan_job(db, site, f"youtu.be/{video_id(7)}")))
    assert (youtube.units, list(done.links)) == (8, [OTHER_DEAD, GOOD])


@pytest.mark.both_databases
def test_what_came_from_youtube_goes_after_30_days_and_a_scan_brings_it_back(scan, db):
    first = scan(CHANNEL)

    def after(days):
        channels.delete_stale(db, datetime.now(UTC) + timedelta(days=days))
        link = scan.run(first.job).links[DEAD]
        return link["status"], link["views"], link["placements"][0]["title"], link["placements"][0]["text"]

    assert after(29) == ("unavailable", 700, "Trip 7", "Tent")
    assert after(30) == ("unavailable", 0, "", "")
    assert scan(CHANNEL).links[DEAD]["views"] == 700


def test_the_command_line_says_how_to_get_a_key_and_keeps_it_secret(command, monkeypatch, db):
    monkeypatch.delenv("BROKENLY_YOUTUBE_KEY")
    refused = command("scan", CHANNEL)
    assert refused.returncode == 2
    assert all(words in refused.stderr for words in ("1. Open", "2. Under", "3. Save"))
    assert command("youtube", "connect", stdin=f"{KEY}\n").returncode == 0
    done = command("scan", CHANNEL, "--host-delay", 0)
    assert (done.returncode, done.stderr) == (1, "")
    assert f"https://studio.youtube.com/video/{video_id(7)}/edit" in done.stdout
    assert "120 videos read" in done.stdout
    assert "post" not in done.stdout


def test_the_operators_key_serves_no_other_account(scan, db, youtube):
    add_account(db, "client")
    assert "only the default account" in scan(CHANNEL, account="client").job.error
    assert youtube.units == 0
