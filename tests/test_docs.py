"""The manual fails here when it goes stale."""

import re
import shlex
from pathlib import Path

import pytest
import typer

from brokenly.cli.main import command_line
from brokenly.settings import PREFIX, Settings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
USAGE = re.compile(r"(?:^|`|: |-m )(?:brokenly|scripts/run) ([a-z][^`\n|#<>)]*)", re.MULTILINE)
COMMANDS = typer.main.get_command(command_line())


def leaves(command, path=()):
    for name, inner in getattr(command, "commands", {}).items():
        yield from leaves(inner, (*path, name)) if hasattr(inner, "commands") else [(*path, name)]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "Procfile"], ids=lambda page: page.name)
def test_the_commands_and_options_that_a_page_shows_exist(page):
    for usage in USAGE.findall(page.read_text()):
        words, command = shlex.split(usage.rstrip("\\")), COMMANDS
        while words and hasattr(command, "commands") and not words[0].startswith("-"):
            assert words[0] in command.commands, usage
            command = command.commands[words.pop(0)]
        known = {
            "--help",
            *(name for option in command.params for name in option.opts + option.secondary_opts),
        }
        assert {word.strip("[]") for word in words if word.lstrip("[").startswith("--")} <= known, usage


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), f"{name}#{anchor}"


def test_every_command_setting_and_page_is_listed():
    reference = (ROOT / "docs/commands.md").read_text()
    settings = [PREFIX + name.upper() for name in Settings.model_fields if name != "database_url"]
    wanted = [*(f"brokenly {' '.join(path)}" for path in leaves(COMMANDS)), *settings]
    assert [name for name in wanted if name not in reference] == []
    assert [page.name for page in PAGES[1:] if page.name not in PAGES[0].read_text()] == []
