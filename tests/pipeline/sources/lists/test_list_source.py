import pytest

from brokenly.model.errors import Conflict, InvalidInput
from brokenly.service.actions import lists
from brokenly.service.actions.jobs import take_scan
from brokenly.store.queries import fixes
from tests.support import markup
from tests.support.internet import redirect

AMAZON, PLAIN, DEAD = markup.amazon_link(1), "https://trail-shop.com/", "https://trail-shop.com/p/old-tent"
SHORT, UNSUBSCRIBE = "https://bit.ly/3abcDEF", "https://letters.com/unsubscribe?u=7"
ROWS = f"Product;Link\nStove;{AMAZON}\nShop;{PLAIN}\nTent;{DEAD}\nShort;{SHORT}\nBye;{UNSUBSCRIBE}\n"


@pytest.fixture
def file(tmp_path, internet):
    internet.routes |= {markup.amazon_page(1): markup.amazon(), SHORT: redirect(PLAIN)}
    (path := tmp_path / "links.csv").write_text(ROWS)
    return path


def test_every_link_is_checked_at_each_scan_but_none_that_acts(scan, file, internet):
    for _ in range(2):
        done = scan(str(file))
        healthy = dict.fromkeys((AMAZON, PLAIN, SHORT), "healthy")
        assert done.statuses == {DEAD: "broken", UNSUBSCRIBE: "could_not_verify", **healthy}
    [placement] = done.links[DEAD]["placements"]
    assert (placement["page"], placement["line"], placement["text"]) == ("links.csv", 4, "Tent")
    assert (internet.asked("unsubscribe"), done.report["summary"]["warnings"]) == ([], {})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no link"),
        (None, "No such file"),
        (b"\0\1\2\0\0\0", "not a CSV"),
        (b"PK\3\4 cut", "damaged"),
        (b"<html><body>Please sign in</body></html>", "no link"),
    ],
)
def test_a_missing_or_unreadable_list_retires_nothing(scan, file, content, cause):
    before = scan(str(file))
    file.unlink() if content is None else file.write_bytes(content)
    after = scan(str(file))
    assert cause in after.job.error
    assert after.statuses == before.statuses


def test_an_emptied_list_is_believed(scan, file):
    scan(str(file))
    file.write_text("Product;Link\n")
    done = scan(str(file))
    assert (done.job.error, done.links) == (None, {})


@pytest.mark.both_databases
def test_a_newer_upload_replaces_the_list_and_shows_fixes(scan, file, db, account, internet):
    site, job = lists.add_list(db, account.id, "Spring letter", ROWS.encode())
    assert scan.run(job).statuses[DEAD] == "broken"
    with pytest.raises(InvalidInput, match="no link"):
        lists.replace_list(db, site, b"Oops")
    with pytest.raises(Conflict, match="already"):
        lists.add_list(db, account.id, "Spring letter", ROWS.encode())
    internet.routes[new := "https://trail-shop.com/p/new-tent"] = markup.page("New tent")
    assert scan.run(lists.replace_list(db, site, f"Tent: {new}".encode())).statuses == {new: "healthy"}
    [fix], _ = fixes.list_fixes(db, site.id, 0, 9)
    assert (fix.link.url, fix.replaced_by) == (DEAD, new)
    assert scan("list:Spring letter").site.id == site.id


def test_an_empty_file_need_be_confirmed_only_once(scan, file, db, account):
    scan(str(file))
    file.write_text("")
    assert scan.run(take_scan(db, account.id, str(file), {}, confirm_gone=True)[1]).job.error is None
    assert scan(str(file)).job.error is None
