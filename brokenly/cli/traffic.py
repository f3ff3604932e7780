"""`brokenly traffic`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from brokenly.cli import options as o
from brokenly.cli.inputs import read_file
from brokenly.cli.output import say, write_bytes, write_lines
from brokenly.cli.session import open_session, open_site
from brokenly.model.errors import InvalidInput

if TYPE_CHECKING:
    from brokenly.service.actions.traffic import Imported

app = typer.Typer(help="Page views, which put the costliest problem on top.", no_args_is_help=True)
Column = Annotated[
    str | None, Option(metavar="COLUMN", help="Its heading or number, if the file is unclear.")
]


@app.command("import")
def import_file(
    name: o.SiteName,
    file: Annotated[Path, Argument(metavar="FILE", help="CSV, the zip that holds it, or xlsx.")],
    page_column: Column = None,
    views_column: Column = None,
    output: o.OutputFormat = o.Format.TEXT,
    account: o.AccountName = None,
) -> None:
    """Take page views from Google Analytics, Search Console, Plausible or a spreadsheet."""
    from brokenly.rules.traffic.columns import NamedColumns
    from brokenly.rules.traffic.files import MAX_FILE_BYTES
    from brokenly.rules.urls.site_address import is_path
    from brokenly.service.actions import traffic
    from brokenly.service.actions.sites import site_on_trial

    content = read_file(file, MAX_FILE_BYTES)
    _, db, owner = open_session(account)
    try:
        # A new site is added, so that views can order its first scan. They lift no host's guard.
        with site_on_trial(db, owner.id, name, by_operator=is_path(name)) as (site, is_new):
            imported = traffic.import_file(db, site, content, NamedColumns(page_column, views_column))
    except InvalidInput as error:
        if error.field in ("page_column", "views_column"):
            raise InvalidInput(f"{error} Use --{error.field.replace('_', '-')}.") from None
        raise
    if is_new:
        imported.notes.append(f"{site.name} is new here, and has been added with no schedule.")
    _print(imported, output)


@app.command()
def ga4(
    name: o.SiteName,
    property_id: Annotated[str | None, Option("--property", metavar="ID", help="A number.")] = None,
    key: Annotated[Path | None, Option(metavar="FILE", help="A service account's JSON key.")] = None,
    output: o.OutputFormat = o.Format.TEXT,
    account: o.AccountName = None,
) -> None:
    """Connect Google Analytics 4. With no options, fetch its views again."""
    from brokenly.rules.traffic.ga4 import MAX_KEY_BYTES
    from brokenly.service.actions import traffic

    if (property_id is None) != (key is None):
        raise InvalidInput("Give both --property and --key to connect, or neither to fetch again.")
    (settings, db, _), site = open_site(name, account)
    if key:
        _print(
            traffic.connect_ga4(db, settings, site, property_id or "", read_file(key, MAX_KEY_BYTES)), output
        )
    else:
        _print(traffic.refresh_ga4(db, settings, site), output)


@app.command()
def show(name: o.SiteName, output: o.OutputFormat = o.Format.TEXT, account: o.AccountName = None) -> None:
    """Show where the views came from, and how many rows match."""
    from brokenly.service.actions.traffic import Imported
    from brokenly.store.traffic import summary

    session, site = open_site(name, account)
    _print(Imported(summary(session.db, site.id), []), output)


@app.command()
def clear(name: o.SiteName, account: o.AccountName = None) -> None:
    """Forget the views, and the key to Google Analytics."""
    from brokenly.service.actions import traffic

    session, site = open_site(name, account)
    traffic.clear(session.db, site)
    say(f"{site.name} has no page views now. Problems are ranked by how many posts hold them.")


def _print(imported: "Imported", output: o.Format) -> None:
    from dataclasses import asdict

    from brokenly.report.tabular import records_as

    summary = imported.summary
    if output is o.Format.JSON:
        write_bytes(records_as(output, asdict(summary) | {"notes": imported.notes}))
        return
    if output is o.Format.CSV:
        write_bytes(records_as(output, [asdict(viewed) for viewed in summary.most_viewed]))
        return
    lines = [imported.message]
    if summary.source:
        lines.append(f"Source: {summary.source}, read on {summary.imported_at:%Y-%m-%d}.")
    unmatched = "Not among the crawled pages" if summary.pages else "Most viewed"
    for title, listed in (("Most viewed", summary.most_viewed), (unmatched, summary.unmatched)):
        if listed:
            lines += ["", f"{title}:", *(f"{viewed.views:>12,}  {viewed.page}" for viewed in listed)]
    write_lines(lines)
