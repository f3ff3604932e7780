"""`brokenly wordpress`: a site's connection to its WordPress."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from brokenly.cli import options as o
from brokenly.cli.inputs import ask_secret
from brokenly.cli.options import PlainFormat, TextOrJson
from brokenly.cli.output import warn, write_json, write_lines
from brokenly.cli.session import open_session, open_site

if TYPE_CHECKING:
    from brokenly.service.actions.wordpress import WordPressConnection
    from brokenly.store.tables.sites import Site

app = typer.Typer(help="Connect a site's WordPress, so that its links can be fixed.", no_args_is_help=True)


@app.command()
def connect(
    name: o.SiteName,
    user: Annotated[str, typer.Option("--user", metavar="NAME", help="Your WordPress user name or email.")],
    output: TextOrJson = PlainFormat.TEXT,
    account: o.AccountName = None,
) -> None:
    """Test an application password, and save it encrypted.

    Make one in WordPress under Users, Profile. It is asked for without being shown.
    In a script, pass it on standard input.
    """
    from brokenly.service.actions import wordpress
    from brokenly.service.actions.sites import site_on_trial

    settings, db, owner = open_session(account)
    password = ask_secret("Application password")
    with site_on_trial(db, owner.id, name, by_operator=True) as (site, _):
        connection = wordpress.connect(db, settings, site, user, password)
    _show(site, connection, output)


@app.command()
def status(name: o.SiteName, output: TextOrJson = PlainFormat.TEXT, account: o.AccountName = None) -> None:
    """Say whether the site is connected, and test the password. Exits with 1 if it has stopped working."""
    from brokenly.service.actions import wordpress

    session, site = open_site(name, account)
    connection = wordpress.test(session.db, session.settings, site)
    _show(site, connection, output)
    raise typer.Exit(int(bool(connection and connection.problem)))


@app.command()
def disconnect(
    name: o.SiteName, output: TextOrJson = PlainFormat.TEXT, account: o.AccountName = None
) -> None:
    """Delete the saved password."""
    from brokenly.service.actions import wordpress

    session, site = open_site(name, account)
    if problem := wordpress.disconnect(session.db, session.settings, site):
        warn(problem)
    _show(site, None, output)


def _show(site: "Site", connection: "WordPressConnection | None", output: PlainFormat) -> None:
    if output is PlainFormat.JSON:
        write_json({"connected": connection is not None, **(asdict(connection) if connection else {})})
    elif not connection:
        how = f"brokenly wordpress connect {site.domain} --user NAME"
        write_lines([f"{site.name} is not connected to WordPress. Connect it with: {how}"])
    elif connection.problem:
        write_lines([f"{site.name}'s connection to WordPress does not work. {connection.problem}"])
    else:
        write_lines([f"Connected to {connection.address} as {connection.user}.", *connection.limits])
