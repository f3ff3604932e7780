"""The `brokenly` command."""

import gc
import os
import sys
from typing import Annotated

import typer

from brokenly import __version__
from brokenly.cli import (
    accounts,
    amazon,
    backups,
    demo,
    digest,
    feed,
    fix,
    links,
    plans,
    recheck,
    scan,
    serve,
    sites,
    suggest,
    tokens,
    traffic,
    users,
    wordpress,
    youtube,
)
from brokenly.model.errors import BrokenlyError

app = typer.Typer(
    help="Find the affiliate links on your site that lose money.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command()(scan.scan)
app.command()(links.check)
app.command()(links.classify)
app.command()(recheck.recheck)
app.command()(recheck.rescan)
app.command()(recheck.mute)
app.command()(suggest.suggest)
app.command()(demo.demo)
app.command()(serve.serve)
app.command()(serve.worker)
app.command()(serve.migrate)
app.command()(backups.backup)
app.command()(backups.restore)
app.command()(digest.digest)
app.add_typer(sites.app, name="site")
app.add_typer(fix.app, name="fix")
app.add_typer(wordpress.app, name="wordpress")
app.add_typer(traffic.app, name="traffic")
app.add_typer(feed.app, name="feed")
app.add_typer(amazon.app, name="amazon")
app.add_typer(youtube.app, name="youtube")
app.add_typer(plans.app, name="plan")
app.add_typer(accounts.app, name="account")
app.add_typer(users.app, name="user")
app.add_typer(tokens.app, name="token")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"brokenly {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version and exit.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    pass


def main() -> None:
    gc.set_threshold(500_000)  # the default spends a tenth of start-up looking for cycles
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # or it searches every installed package
    # httpx has no other way to skip loading its own command line, with Rich and Pygments, at each start.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    try:
        app(prog_name="brokenly")
    except BrokenlyError as error:
        print(f"brokenly: {' '.join(str(error).split())}", file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()  # or Python takes every library apart before it exits
