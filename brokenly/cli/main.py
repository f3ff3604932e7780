"""The `brokenly` command."""

import gc
import os
import sys
from pkgutil import resolve_name
from typing import Annotated, Any

import typer

from brokenly import __version__
from brokenly.model.errors import BrokenlyError

# Where in this package each command is: a function, or a group of commands.
_COMMANDS = {
    "scan": "scan:scan",
    "check": "links:check",
    "classify": "links:classify",
    "recheck": "recheck:recheck",
    "rescan": "recheck:rescan",
    "mute": "recheck:mute",
    "suggest": "suggest:suggest",
    "demo": "demo:demo",
    "serve": "serve:serve",
    "worker": "serve:worker",
    "migrate": "serve:migrate",
    "backup": "backups:backup",
    "restore": "backups:restore",
    "digest": "digest:digest",
    "site": "sites:app",
    "fix": "fix:app",
    "wordpress": "wordpress:app",
    "traffic": "traffic:app",
    "feed": "feed:app",
    "amazon": "amazon:app",
    "youtube": "youtube:app",
    "plan": "plans:app",
    "account": "accounts:app",
    "user": "users:app",
    "token": "tokens:app",
}


def command_line(first_word: str = "") -> typer.Typer:
    """With only the command that was typed, since loading the others would slow it."""
    app = typer.Typer(
        callback=_options,
        help="Find the affiliate links on your site that lose money.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name in [first_word] if first_word in _COMMANDS else _COMMANDS:
        command = resolve_name(f"brokenly.cli.{_COMMANDS[name]}")
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"brokenly {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version and exit.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    pass


def _worded(error: BrokenlyError, command: Any, typed: list[str]) -> str:
    """On one line, with a field called by its option. An argument needs no name."""
    from brokenly.report.wording import field_and_fault

    field, fault = field_and_fault(error)
    for word in typed:
        command = getattr(command, "commands", {}).get(word, command)
    flags = [one.opts[0] for one in command.params if one.name == field and one.opts[0].startswith("-")]
    if field:
        fault = f"{flags[0]}: {fault}" if flags else fault[:1].upper() + fault[1:]
    return " ".join(fault.split())


def main() -> None:
    gc.set_threshold(500_000)  # the default spends a tenth of start-up looking for cycles
    # A thread gives up the interpreter at each row or packet it reads, and waits this long to get it back.
    sys.setswitchinterval(0.0005)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # or it searches every installed package
    # httpx has no other way to skip loading its own command line, with Rich and Pygments, at each start.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    app = command_line(*sys.argv[1:2])
    try:
        app(prog_name="brokenly")
    except BrokenlyError as error:
        print(f"brokenly: {_worded(error, typer.main.get_command(app), sys.argv[1:])}", file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()  # or Python takes every library apart before it exits
