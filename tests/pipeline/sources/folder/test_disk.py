import os
import stat

import pytest

from brokenly.pipeline.sources.folder import disk


@pytest.fixture
def root(tmp_path):
    for name in ("site/posts", "outside"):
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "a.md").write_bytes(b"old")
    return tmp_path / "site"


def test_a_replaced_file_keeps_its_permissions_and_leaves_no_draft(root):
    (root / "posts/a.md").chmod(0o640)
    disk.replace_file(root, "posts/a.md", b"old", b"new")
    [file] = (root / "posts").iterdir()
    assert (file.read_bytes(), stat.S_IMODE(file.stat().st_mode)) == (b"new", 0o640)


@pytest.mark.parametrize("name", ["../outside/a.md", "link.md", "shared/a.md", "/a.md"])
def test_nothing_outside_is_read_or_written(root, name):
    outside = root.parent / "outside"
    (root / "link.md").symlink_to(outside / "a.md")
    (root / "shared").symlink_to(outside)
    with pytest.raises(OSError, match=r"link|inside|directory"):
        disk.read_file(root, name)
    with pytest.raises(OSError, match=r"link|inside|directory"):
        disk.replace_file(root, name, b"old", b"new")
    assert [file.read_bytes() for file in outside.iterdir()] == [b"old"]


@pytest.mark.parametrize("mishap", ["full disk", "another save"])
def test_a_write_that_cannot_finish_changes_nothing(root, monkeypatch, mishap):
    def syncing(_):
        if mishap == "full disk":
            raise OSError(28, "No space left on device")
        (root / "posts/a.md").write_bytes(b"theirs")

    monkeypatch.setattr(os, "fsync", syncing)
    with pytest.raises(OSError, match=r"No space|same moment"):
        disk.replace_file(root, "posts/a.md", b"old", b"new")
    kept = b"old" if mishap == "full disk" else b"theirs"
    assert [file.read_bytes() for file in (root / "posts").iterdir()] == [kept]
