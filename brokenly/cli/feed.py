"""`brokenly feed`."""

import os
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument

from brokenly.cli import options as o
from brokenly.cli.inputs import ask_secret
from brokenly.cli.output import say, write_bytes, write_lines
from brokenly.cli.session import Session, open_session
from brokenly.model.errors import InvalidInput

if TYPE_CHECKING:
    from brokenly.service.actions.feeds import FeedSummary
    from brokenly.store.tables.feeds import Feed

app = typer.Typer(help="Shops' product feeds, which tell stock behind a bot wall.", no_args_is_help=True)


@app.command()
def add(
    source: Annotated[
        str, Argument(metavar="URL_OR_FILE", help="Or -, to be asked for the address without showing it.")
    ],
    output: o.OutputFormat = o.Format.TEXT,
    account: o.AccountName = None,
) -> None:
    """Add a shop's feed, or Awin's list of feeds. Adding one again renews it."""
    from brokenly.service.actions import feeds

    settings, db, owner = session = open_session(account)
    if source == "-" or "://" in source:
        address = ask_secret("The feed's address") if source == "-" else source
        feed = feeds.add_address(db, settings, owner.id, address, by_operator=True)
    else:
        feed = _add_file(session, source)
    added = []
    for one in chain([feed], feeds.fetch_listed(db, settings, feed)):
        added.append(feeds.summary_of(db, one))
        if output is o.Format.TEXT:
            _print(added[-1:], output)
    if output is not o.Format.TEXT:
        _print(added, output)


@app.command("list")
def list_feeds(output: o.OutputFormat = o.Format.TEXT, account: o.AccountName = None) -> None:
    """List the feeds, without their addresses."""
    from brokenly.service.actions import feeds

    _, db, owner = open_session(account)
    if (known := feeds.list_feeds(db, owner.id)) or output is not o.Format.TEXT:
        _print(known, output)
    else:
        say("No feeds yet. Add one with: brokenly feed add URL_OR_FILE")


@app.command()
def remove(
    name: Annotated[str, Argument(metavar="FEED", help="Its number or name, as listed.")],
    account: o.AccountName = None,
) -> None:
    """Forget a feed, its address and its products."""
    from brokenly.service.actions import feeds
    from brokenly.store.feeds.feeds import feeds_of

    _, db, owner = open_session(account)
    known = feeds_of(db, owner.id)
    names = (name.lower(), "" if "://" in name else Path(name).name.lower())
    named = [f for f in known if str(f.id) == name] or [f for f in known if f.name.lower() in names]
    if len(named) != 1:  # what was typed is not repeated, as it may be the address
        which = "Several feeds have" if named else "No feed has"
        raise InvalidInput(f"{which} that name. Give a number from: brokenly feed list")
    feeds.remove(db, named[0])
    write_lines([f"Removed {named[0].name}."])


def _add_file(session: Session, typed: str) -> "Feed":
    from brokenly.service.actions import feeds

    path = Path(os.path.expanduser(typed))  # noqa: PTH111  # Path's own raises for an unknown user
    try:
        with path.open("rb") as file:
            if not file.seekable():
                raise InvalidInput("A feed cannot be read from a pipe. Save it as a file first.")
            modified_at = datetime.fromtimestamp(path.stat().st_mtime, UTC)
            return feeds.add_file(
                session.db, session.settings, session.account.id, path.name, file, modified_at
            )
    except OSError as error:  # it may be an address that lacks its https://, so it is not repeated
        advice = "Give a file's path, or an address that starts with https://."
        raise InvalidInput(f"Cannot read the file: {error.strerror}. {advice}") from None


def _print(summaries: list["FeedSummary"], output: o.Format) -> None:
    from brokenly.report.tabular import records_as

    if output is o.Format.TEXT:
        write_lines(f"{one.id}. {one.name}: {one.message} {one.error or ''}".rstrip() for one in summaries)
    else:
        write_bytes(records_as(output, [one._asdict() for one in summaries]))
