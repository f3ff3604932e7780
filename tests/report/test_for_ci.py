import re

import pytest
from lxml import etree
from typer.testing import CliRunner

from brokenly.cli.main import command_line
from tests.support import markup
from tests.support.folders import DEAD, OTHER, SOUND
from tests.support.internet import SITE, Reply


def printed(*line):
    done = CliRunner().invoke(command_line(), list(map(str, line)), catch_exceptions=False)
    return done.exit_code, done.stdout_bytes


def annotations(output, level):
    return re.findall(rf"^::{level} (.*?)::(.*)$", output.decode(), re.MULTILINE)


@pytest.mark.parametrize("root_is", ["repository", "workspace", "working folder"])
def test_each_line_is_annotated_by_its_path_from_the_root(scan, folder, monkeypatch, root_is):
    folder.write({"a.md": f"[a]({SOUND})\r\n\r\n[b]({DEAD}) [c]({DEAD})\r\n{DEAD}"})
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)
    monkeypatch.chdir(folder.root.parent if root_is == "working folder" else folder.root)
    if root_is == "repository":
        folder.write({"../.git": "gitdir: elsewhere"})
    elif root_is == "workspace":
        monkeypatch.setenv("GITHUB_WORKSPACE", str(folder.root.parent))
    status, output = printed("scan", folder, "--host-delay", 0, "--format", "github")
    errors = annotations(output, "error")
    assert [where for where, _ in errors] == [f"file=content/a.md,line={n},title=Unavailable" for n in (3, 4)]
    assert (status, errors[0][1].split()[0]) == (1, DEAD)
    assert printed("site", "report", folder, "--format", "github") == (1, output)


def test_a_name_or_an_address_cannot_start_a_command_or_spoil_the_xml(scan, folder):
    name = "a,b: 100%\n::stop-commands::<x>&\x1b\uffff.md"
    folder.write({"../.git": "", name: f"[a]({DEAD}&x=%0A::warning)"})
    scan(str(folder))
    _, output = printed("site", "report", folder, "--format", "github")
    [(where, message)] = annotations(output, "error")
    assert where.startswith("file=content/a%2Cb%3A 100%25%0A%3A%3Astop-commands%3A%3A<x>")
    assert message.startswith(f"{DEAD}&x=%250A::warning ")
    assert [line.split()[0] for line in output.splitlines()] == [b"::notice", b"::error"]
    [case] = etree.fromstring(printed("site", "report", folder, "--format", "junit")[1]).iter("testcase")
    assert "<x>&" in case.get("file")


def test_junit_passes_only_what_is_known_to_be_healthy(scan, folder, internet):
    internet.routes[markup.amazon_page(2)] = Reply(403)
    folder.write({"../.git": "", "a.md": f"{SOUND}\n{OTHER}\n{DEAD}", "b.md": bytes(9)})
    scan(str(folder))
    status, output = printed("site", "report", folder, "--format", "junit")
    [suite] = etree.fromstring(output)
    cases = {case.get("line"): [child.tag for child in case] for case in suite.iter("testcase")}
    assert cases == {"1": [], "2": ["skipped"], "3": ["failure"], None: ["skipped"]}
    assert (status, *map(suite.get, ("tests", "failures", "skipped"))) == (1, "4", "1", "2")
    assert suite.find("testcase/failure").text.startswith("content/a.md:3\n")
    assert "b.md" in suite.findtext("system-out")


def test_a_website_has_pages_in_the_place_of_lines(scan, internet):
    internet.publish({"/post/": [DEAD]})
    scan()
    [(where, message)] = annotations(printed("site", "report", SITE, "--format", "github")[1], "error")
    assert (where, message.split()[-1]) == ("title=Unavailable", f"{SITE}/post/")
    [failure] = etree.fromstring(printed("site", "report", SITE, "--format", "junit")[1]).iter("failure")
    assert failure.text.startswith(f"{SITE}/post/\n")
