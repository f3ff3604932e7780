"""A folder of posts whose Amazon links the `internet` fixture answers."""

import pytest

from tests.support import markup


class PostsFolder:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True)

    def __str__(self):
        return str(self.root)

    def write(self, files):
        for name, content in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return (self.root / name).read_bytes()


SOUND, OTHER, DEAD = (markup.amazon_link(number) for number in (1, 2, 9))


@pytest.fixture
def folder(tmp_path, internet):
    internet.routes |= {markup.amazon_page(number): markup.amazon() for number in (1, 2)}
    return PostsFolder(tmp_path / "blog" / "content")
