"""Lists, reads and replaces the files in a folder, and follows no symbolic link in it."""

import errno
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import rignore

from brokenly.rules.files.text import syntax_of

MAX_FILE_BYTES = 10 * 2**20
_NEVER_READ = ["!.*", "!node_modules"]  # whatever a .gitignore takes back in
_A_FOLDER = os.O_RDONLY | os.O_DIRECTORY


@dataclass(slots=True)
class FolderListing:
    """Each name is a path inside the folder."""

    files: list[str] = field(default_factory=list)
    unreadable: dict[str, OSError] = field(default_factory=dict)  # folders
    leading_out: list[str] = field(default_factory=list)  # symbolic links
    misnamed: int = 0


def listing_of(root: Path) -> FolderListing:
    """Raises OSError if the folder itself cannot be read."""
    _check_readable(root)
    # In a repository, git reads no .gitignore above its root. Elsewhere, they are all there is to go by.
    in_repository = any(os.path.lexists(folder / ".git") for folder in (root, *root.parents))
    walk = rignore.walk(root, read_ignore_files=False, require_git=in_repository, overrides=_NEVER_READ)
    listing, name, prefix = FolderListing(), "", len(os.fspath(root).rstrip("/")) + 1
    while True:
        try:
            if not (path := next(walk, None)):
                return listing
            name = os.fspath(path)[prefix:]
            _enter(listing, root, path, name)
        except ValueError:  # all that the walk says of a name that is not UTF-8
            listing.misnamed += 1
        except FileNotFoundError:
            continue
        except OSError as error:  # the walk's own follows the folder that it is about
            listing.unreadable.setdefault(name, error)


def _enter(listing: FolderListing, root: Path, path: Path, name: str) -> None:
    mode = path.lstat().st_mode
    if stat.S_ISDIR(mode):
        _check_readable(path)
    elif stat.S_ISREG(mode) and syntax_of(name):
        listing.files.append(name)
    elif stat.S_ISLNK(mode) and not Path(os.path.realpath(path)).is_relative_to(root):
        listing.leading_out += [name] if syntax_of(name) or path.is_dir() else []


def exists(root: Path, name: str) -> bool:
    """Raises OSError if that cannot be told."""
    try:
        os.lstat(root / name)
    except (FileNotFoundError, NotADirectoryError):
        return False
    return True


def read_file(root: Path, name: str) -> bytes:
    with _folder_of(root, name) as (folder, file), _opened(folder, file) as descriptor:
        return _content(descriptor)


def is_writable(root: Path, name: str) -> bool:
    """Replacing asks only the folder's leave, but a file that is marked read-only is meant to stay."""
    with _folder_of(root, name) as (folder, file):
        is_marked = not os.stat(file, dir_fd=folder, follow_symlinks=False).st_mode & 0o222
        return not is_marked and all(os.access(one, os.W_OK, dir_fd=folder) for one in (file, "."))


def replace_file(root: Path, name: str, old: bytes, new: bytes) -> None:
    """At every moment the file is whole, old or new."""
    with _folder_of(root, name) as (folder, file):
        draft = f".brokenly-{secrets.token_hex(8)}"
        descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=folder)
        try:
            with os.fdopen(descriptor, "wb") as written, _opened(folder, file) as original:
                written.write(new)
                written.flush()
                _copy_permissions(original, descriptor)
                os.fsync(descriptor)
            with _opened(folder, file) as original:
                if _content(original) != old:
                    raise OSError(errno.EBUSY, "Someone saved it at the same moment")
            os.replace(draft, file, src_dir_fd=folder, dst_dir_fd=folder)
        except BaseException:
            os.unlink(draft, dir_fd=folder)
            raise
        with suppress(OSError):  # it is saved, and some file systems cannot do this
            os.fsync(folder)


def _check_readable(folder: Path) -> None:
    os.close(os.open(f"{folder}/.", _A_FOLDER))  # the dot needs leave to enter, as well as to list


@contextmanager
def _folder_of(root: Path, name: str) -> Iterator[tuple[int, str]]:
    """Goes down a step at a time, so that no folder on the way can be swapped for a link."""
    *steps, file = parts = name.split("/")
    if not {"", ".", ".."}.isdisjoint(parts) or "\0" in name:
        raise OSError(errno.EINVAL, "It is not inside the folder")
    with ExitStack() as opened:
        opened.callback(os.close, folder := os.open(root, _A_FOLDER))
        for step in steps:
            opened.callback(os.close, folder := os.open(step, _A_FOLDER | os.O_NOFOLLOW, dir_fd=folder))
        yield folder, file


@contextmanager
def _opened(folder: int, file: str) -> Iterator[int]:
    try:
        descriptor = os.open(file, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise OSError(errno.ELOOP, "It is a symbolic link, which Brokenly does not follow") from None
        raise
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _content(descriptor: int) -> bytes:
    status = os.fstat(descriptor)
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "It is not a file")
    if status.st_size > MAX_FILE_BYTES:
        raise OSError(errno.EFBIG, f"It is larger than {MAX_FILE_BYTES >> 20} MB")
    with open(descriptor, "rb", buffering=0, closefd=False) as file:
        return file.read()


def _copy_permissions(original: int, copy: int) -> None:
    status = os.fstat(original)
    for owner in ((-1, status.st_gid), (status.st_uid, -1)):
        with suppress(PermissionError):  # only root may give a file away
            os.fchown(copy, *owner)
    if hasattr(os, "listxattr"):  # where Linux keeps access lists
        with suppress(OSError):
            for attribute in os.listxattr(original):
                os.setxattr(copy, attribute, os.getxattr(original, attribute))
    os.fchmod(copy, stat.S_IMODE(status.st_mode))
