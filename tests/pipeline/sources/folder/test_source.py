import os
import shutil

import pytest
from sqlmodel import select

from brokenly.model.verdict import ChangeKind
from brokenly.pipeline.sources.folder import disk, source
from brokenly.service.actions.jobs import take_scan
from brokenly.store.scanning import audits, crawl_tally, held_pages
from brokenly.store.tables.links import Placement
from brokenly.store.tables.targets import Change
from tests.support import markup
from tests.support.folders import DEAD, OTHER, SOUND

POSTS = {f"posts/{n}.md": f"Post {n}: [Kettle]({SOUND})" for n in range(4)}


def fixes(db):
    with db.read() as session:
        return len(session.exec(select(Change).where(Change.kind == ChangeKind.FIXED)).all())


def refuse(monkeypatch, name):
    """Tests may run as root, whom no permission stops."""
    real = os.open

    def refusing(path, *arguments, **keywords):
        if os.path.normpath(path).endswith(name):
            raise PermissionError(13, "Permission denied")
        return real(path, *arguments, **keywords)

    monkeypatch.setattr(os, "open", refusing)


@pytest.mark.both_databases
def test_each_link_has_its_file_and_line_and_an_edit_or_a_deletion_is_a_fix(scan, db, folder):
    other_dead = DEAD.replace("9", "8")
    folder.write(
        POSTS | {"tags/a.MD": f"# A\n\n[Pan]({DEAD})", "b.html": f'\n<a href="{other_dead}">Pot</a>'}
    )
    first = scan(str(folder))
    assert first.statuses == {DEAD: "unavailable", other_dead: "unavailable", SOUND: "healthy"}
    assert first.links[DEAD]["pages"] == ["tags/a.MD"]
    assert (first.links[DEAD]["warnings"], first.links[other_dead]["warnings"]) == ([], ["missing_sponsored"])
    with db.read() as session:
        assert session.exec(select(Placement.line).where(Placement.anchor_text == "Pan")).all() == [3]

    folder.write({"tags/a.MD": f"[Pan]({OTHER})"})
    (folder.root / "b.html").unlink()
    second = scan(str(folder))
    assert (second.statuses, second.notices, fixes(db)) == ({OTHER: "healthy", SOUND: "healthy"}, {}, 2)


def test_only_a_changed_file_is_parsed_again_and_yet_every_link_is_checked(scan, folder, monkeypatch):
    folder.write(POSTS)
    scan(str(folder))
    parsed, links_of = [], source.links_of
    monkeypatch.setattr(source, "links_of", lambda text, *more: parsed.append(text) or links_of(text, *more))
    was = (folder.root / "posts/0.md").stat()
    folder.write({"posts/0.md": f"Post 0: [Kettle]({OTHER})"})
    os.utime(folder.root / "posts/0.md", ns=(was.st_atime_ns, was.st_mtime_ns))
    assert scan(str(folder)).job.links_checked == 2
    assert parsed == [f"Post 0: [Kettle]({OTHER})"]


@pytest.mark.parametrize("in_repository", [True, False])
def test_what_is_left_out(scan, folder, tmp_path, in_repository):
    left_out = (".git-blame/a.md", "a/node_modules/b.md", "drafts/a.md", "posts/x.md", "a.txt", "old/a.md")
    folder.write(dict.fromkeys((*left_out, "../../outside/a.md"), DEAD))
    folder.write(
        {"../.gitignore": "/content/drafts/\n.*\n!.git-blame", "posts/.gitignore": "*.md\r\n!keep.md\r\n"}
    )
    folder.write({"posts/keep.md": SOUND, ".ignore": "keep.md"})
    if in_repository:
        folder.write({"../.git/HEAD": "", "../../.gitignore": "*"})
    (folder.root / "shared").symlink_to(tmp_path / "outside")
    (folder.root / "link.md").symlink_to(tmp_path / "outside/a.md")
    (folder.root / "loop").symlink_to(folder.root)
    os.mkfifo(folder.root / "pipe.md")
    scanned = scan(str(folder), exclude=["/old/"])
    assert list(scanned.pages) == ["posts/keep.md"]
    assert "link.md and 1 more" in scanned.notices["links_out_of_folder"]


def test_a_folder_that_git_ignores_is_read_if_it_is_the_one_named(scan, folder):
    folder.write(POSTS | {"../.git/HEAD": "", "../.gitignore": "content/"})
    assert len(scan(str(folder)).pages) == 4


@pytest.mark.parametrize(
    ("mishap", "words"),
    [
        (lambda root, _: shutil.rmtree(root), "No such file"),
        (lambda root, _: shutil.rmtree(root / "posts"), "--confirm-gone"),
        (lambda root, _: (root / ".gitignore").write_text("*"), "--confirm-gone"),
        (lambda root, _: [(root / f"posts/{n}.md").unlink() for n in range(4)], "--confirm-gone"),
        (lambda root, _: [file.write_text("") for file in root.rglob("*.md")], "--confirm-gone"),
        (lambda _, patch: refuse(patch, "content"), "Permission denied"),
        (lambda _, patch: refuse(patch, "posts"), "Permission denied"),
        (lambda _, patch: refuse(patch, ".md"), "Permission denied"),
    ],
)
def test_a_folder_that_is_missing_emptied_or_unreadable_retires_nothing(
    scan, db, folder, monkeypatch, mishap, words
):
    folder.write(POSTS | {"posts/0.md": DEAD, "posts/index.md": "Hello"})
    before = scan(str(folder)).statuses
    mishap(folder.root, monkeypatch)
    after = scan(str(folder))
    assert words in after.job.error
    assert (after.statuses, fixes(db)) == (before, 0)


def test_the_owner_can_confirm_that_all_is_gone(scan, db, account, folder):
    folder.write(POSTS)
    scan(str(folder))
    shutil.rmtree(folder.root / "posts")
    confirmed = scan.run(take_scan(db, account.id, str(folder), {}, confirm_gone=True)[1])
    assert (confirmed.job.error, confirmed.statuses) == (None, {})


@pytest.mark.parametrize("mishap", ["folder", "file", "garbled", "huge"])
def test_one_part_that_cannot_be_read_keeps_its_links_and_is_named(scan, folder, monkeypatch, mishap):
    folder.write(POSTS | {"shop/a.md": DEAD})
    scan(str(folder))
    if mishap in ("folder", "file"):
        refuse(monkeypatch, "shop" if mishap == "folder" else "a.md")
    else:
        folder.write({"shop/a.md": bytes(9) if mishap == "garbled" else b" " * (disk.MAX_FILE_BYTES + 1)})
    after = scan(str(folder))
    assert (after.job.error, after.statuses[DEAD]) == (None, "unavailable")
    assert "shop" in after.notices["pages_failed"]
    assert after.report["summary"]["coverage_gap"]


def test_moving_or_ignoring_files_mends_nothing(scan, db, folder):
    folder.write(POSTS | {"a.md": DEAD})
    scan(str(folder))
    (folder.root / "posts").rename(folder.root / "blog")
    folder.write({".gitignore": "a.md"})
    after = scan(str(folder))
    assert (after.job.error, list(after.links), fixes(db)) == (None, [SOUND], 0)
    assert after.links[SOUND]["pages"] == [f"blog/{n}.md" for n in range(4)]


@pytest.mark.parametrize("options", [{"max_pages": 1}, {"include": ["/posts/"]}])
def test_a_scan_of_a_part_retires_nothing(scan, folder, options):
    folder.write(POSTS | {"z.md": DEAD})
    scan(str(folder))
    assert DEAD in scan(str(folder), **options).links


def test_a_name_that_is_not_utf_8_is_told_of(scan, folder):
    folder.write(POSTS | {"caf\udce9.md": DEAD})
    assert "not UTF-8" in scan(str(folder)).notices["pages_skipped"]


@pytest.mark.both_databases
@pytest.mark.parametrize("scan_between", [True, False])
@pytest.mark.parametrize("in_its_place", ["Nothing", f"[Pan]({OTHER})"])
def test_ignoring_the_last_post_with_a_problem_is_no_fix(scan, db, folder, in_its_place, scan_between):
    folder.write(POSTS | dict.fromkeys(("a.md", "b.md"), f"[Pan]({DEAD})"))
    scan(str(folder))
    folder.write({"a.md": in_its_place})
    if scan_between:
        scan(str(folder))
    folder.write({".gitignore": "b.md"})
    for _ in range(2):
        assert DEAD not in scan(str(folder)).links and not fixes(db)


def test_a_problem_is_fixed_in_a_file_that_was_renamed_earlier(scan, db, folder):
    folder.write(POSTS | {"a.md": f"[Pan]({DEAD})"})
    scan(str(folder))
    (folder.root / "a.md").rename(folder.root / "b.md")
    scan(str(folder))
    folder.write({"b.md": "Nothing"})
    scan(str(folder))
    assert fixes(db) == 1


@pytest.mark.parametrize(("then", "fixed"), [({".gitignore": "a.md"}, 0), ({"a.md": "Nothing"}, 1)])
def test_an_unproven_replacement_is_a_fix_if_removed_but_not_if_ignored(
    scan, db, folder, internet, then, fixed
):
    internet.routes[markup.amazon_page(2)] = markup.AMAZON_ROBOT_CHECK
    for files in (POSTS | {"a.md": f"[Pan]({DEAD})"}, {"a.md": f"[Pan]({OTHER})"}, then, {}):
        folder.write(files)
        scan(str(folder))
    assert fixes(db) == fixed


@pytest.mark.both_databases
def test_a_link_that_comes_back_shows_nothing_of_its_old_check(scan, folder):
    for text in (f"[Pan]({OTHER})", "Nothing"):
        folder.write(POSTS | {"a.md": text})
        scan(str(folder))
    folder.write({"a.md": f"[Pan]({OTHER})"})
    link = scan(str(folder), max_checks=0).links[OTHER]
    assert (link["status"], link["stock"], link["http_status"]) == ("pending", "unknown", None)


def test_a_scan_that_finds_no_change_reads_no_outline_and_learns_ids_once(scan, folder, monkeypatch):
    folder.write(POSTS)
    scan(str(folder))
    calls = []
    for module, name in ((held_pages, "OUTLINE"), (crawl_tally, "former_page")):
        monkeypatch.setattr(module, name, None)
    monkeypatch.setattr(
        audits, "learn_ids", lambda claim, real=audits.learn_ids: calls.append(1) or real(claim)
    )
    assert (scan(str(folder)).job.error, len(calls)) == (None, 1)
