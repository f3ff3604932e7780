"""A real WordPress on loopback. Each test process starts its own, and each test gets it as new."""

import os
import subprocess
from contextlib import contextmanager
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import pytest

from tests.support import markup

SCRIPT = Path(__file__).parents[2] / "scripts" / "start-wordpress"


def script(action, folder=""):
    environment = os.environ | {"WP_DIR": str(folder)}
    return subprocess.check_output([SCRIPT, action], env=environment, text=True, timeout=300)


def paragraphs(links):
    """A post's content, from {anchor text: address}."""
    return markup.PROSE + "".join(f'<p><a href="{escape(url)}">{text}</a></p>' for text, url in links.items())


class WordPress:
    def __init__(self, folder, credentials):
        self.folder, self.url = folder, credentials["WP_URL"]
        self.user, self.password = credentials["WP_USER"], credentials["WP_PASSWORD"]
        self.app_password = credentials["WP_APP_PASSWORD"]

    def rest(self, method, path, **fields):
        """As the administrator. `path` is under /wp/v2."""
        answer = httpx.request(
            method,
            f"{self.url}/",
            params={"rest_route": f"/wp/v2{path}", "context": "edit"},
            json=fields or None,
            auth=(self.user, self.app_password),
            timeout=60,
            trust_env=False,
        )
        assert answer.is_success, answer.text
        return answer.json()

    def php(self, code):
        """Runs code inside WordPress, for what REST cannot do, and gives what it prints."""
        program = f"<?php require 'wp-load.php'; {code}"
        return subprocess.check_output(
            ["php"], input=program, cwd=self.folder / "site", text=True, timeout=60
        )

    def publish(self, title, content, **fields):
        return self.rest("POST", "/posts", title=title, content=content, status="publish", **fields)

    def text_of(self, post, route="posts"):
        return self.rest("GET", f"/{route}/{post['id']}")["content"]["raw"]

    def revisions_of(self, post):
        return len(self.rest("GET", f"/posts/{post['id']}/revisions"))

    def add_user(self, role):
        """Named after the role. Gives the user's id and application password."""
        user = self.rest(
            "POST", "/users", username=role, email=f"{role}@example.com", password="x" * 20, roles=[role]
        )
        made = self.rest("POST", f"/users/{user['id']}/application-passwords", name="tests")
        return user["id"], made["password"]

    def replace_link(self, post, old, new):
        content = self.rest("GET", f"/posts/{post['id']}")["content"]["raw"]
        assert escape(old) in content
        self.rest("POST", f"/posts/{post['id']}", content=content.replace(escape(old), escape(new)))

    def add_menu(self, links):
        """The theme's main menu, from {label: address}. Gives its items."""
        menu = self.rest("POST", "/menus", name="Main", locations=["primary"])
        return [
            self.rest("POST", "/menu-items", menus=menu["id"], title=t, url=url) for t, url in links.items()
        ]

    def show_whole_posts_in_lists(self):
        self.php("set_theme_mod('display_excerpt_or_full_post', 'full');")

    def maintenance(self):
        """As during an update."""
        return self._with_file(".maintenance", "$upgrading = time();")

    def plugin(self, code):
        """Runs on every request, until the block ends."""
        return self._with_file("wp-content/mu-plugins/plugin.php", code)

    @contextmanager
    def _with_file(self, name, code):
        file = self.folder / "site" / name
        file.parent.mkdir(exist_ok=True)
        file.write_text(f"<?php {code}")
        try:
            yield
        finally:
            file.unlink()


@contextmanager
def running_wordpress():
    with TemporaryDirectory(prefix="wordpress-") as folder:  # pytest's own are too long for a socket
        try:
            credentials = dict(line.split("=", 1) for line in script("start", folder).splitlines())
            yield WordPress(Path(folder), credentials)
        finally:
            script("stop", folder)


@pytest.fixture(scope="session")
def wordpress_server():
    if missing := script("missing").split():
        pytest.skip(f"install these Debian packages: {' '.join(missing)}")
    with running_wordpress() as server:
        yield server


@pytest.fixture
def wordpress(wordpress_server):
    yield wordpress_server
    script("reset", wordpress_server.folder)
