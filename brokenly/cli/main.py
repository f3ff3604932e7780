"""The `brokenly` command."""

import gc
import sys
from typing import Annotated

import typer

from brokenly import __version__
from brokenly.cli import links, scan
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
    gc.set_threshold(50_000)  # the default spends a tenth of start-up looking for cycles
    try:
        app(prog_name="brokenly")
    except BrokenlyError as error:
        print(f"brokenly: {' '.join(str(error).split())}", file=sys.stderr)
        sys.exit(2)
