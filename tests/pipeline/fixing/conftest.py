"""Edits go to a real WordPress. Only the shops are played."""

import json

import pytest
from typer.testing import CliRunner

from brokenly.cli.main import command_line
from brokenly.model.errors import BrokenlyError
from tests.support import markup
from tests.support.internet import Reply

DEAD, NEW, OTHER, ALSO_DEAD = map(markup.amazon_link, range(4))


class Blog:
    """The command line, run in this process for speed."""

    def __init__(self, wordpress):
        self.wordpress = wordpress

    def run(self, *arguments, stdin=None):
        """Gives the exit status and what was printed."""
        result = CliRunner().invoke(command_line(), list(map(str, arguments)), input=stdin)
        if isinstance(result.exception, BrokenlyError):
            return 2, result.stdout + str(result.exception)
        if result.exception and not isinstance(result.exception, SystemExit):
            raise result.exception
        return result.exit_code, result.stdout

    def connect(self, user=None, password=None):
        wordpress = self.wordpress
        user, password = user or wordpress.user, password or wordpress.app_password
        return self.run("wordpress", "connect", wordpress.url, "--user", user, stdin=f"{password}\n")

    def scan(self):
        status, printed = self.run("scan", self.wordpress.url)
        assert status in (0, 1), printed

    def fix(self, command, *arguments, status=0):
        done, printed = self.run("fix", command, self.wordpress.url, *arguments, "--format", "json")
        assert done == status, printed
        return printed if status == 2 else json.loads(printed)

    def statuses(self):
        _, report = self.run("site", "report", self.wordpress.url, "--format", "json")
        return {link["url"]: link["status"] for link in json.loads(report)["links"]}


def states(batch):
    return {place["title"]: place["state"] for place in batch["places"]}


def place_named(batch, title):
    [place] = [place for place in batch["places"] if place["title"] == title]
    return place


@pytest.fixture
def unconnected(db, internet, wordpress, monkeypatch):
    monkeypatch.setenv("BROKENLY_SECRET_KEY", "a key for the tests alone")
    gone = Reply(404, markup.page("Page Not Found"))
    internet.routes |= {markup.amazon_page(n): markup.amazon() if n in (1, 2) else gone for n in range(4)}
    blog = Blog(wordpress)
    assert blog.run("site", "add", wordpress.url, "--host-delay", 0)[0] == 0
    return blog


@pytest.fixture
def blog(unconnected):
    status, printed = unconnected.connect()
    assert status == 0, printed
    return unconnected
