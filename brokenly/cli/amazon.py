"""`brokenly amazon`: an account's credentials for Amazon's Creators API."""

import sys
from typing import Annotated

import typer

from brokenly.cli.inputs import piped_text
from brokenly.cli.options import AccountName
from brokenly.cli.output import say
from brokenly.cli.session import Session, open_session
from brokenly.rules.amazon.credentials import DEFAULT_VERSION, AmazonRegion

app = typer.Typer(help="Connect Amazon's Creators API, which robot checks do not stop.", no_args_is_help=True)


@app.command()
def connect(
    credential_id: Annotated[
        str | None, typer.Option("--id", metavar="ID", help="The credential's ID. Asked for if left out.")
    ] = None,
    version: Annotated[
        str | None,
        typer.Option(
            "--version",
            metavar="VERSION",
            help="3.1 (Americas, the default), 3.2 (Europe) or 3.3 (Far East).",
        ),
    ] = None,
    account: AccountName = None,
) -> None:
    """Try a credential and save it, encrypted. An account can have one for each region.

    The secret is asked for without being shown. In a script, pass it on standard input,
    after a line with the ID unless --id gives that.
    """
    from brokenly.service.actions import amazon

    session = open_session(account)
    if sys.stdin.isatty():
        credential_id = credential_id or typer.prompt("Credential ID")
        secret = typer.prompt("Credential secret", hide_input=True)
        version = version or typer.prompt("Credential version", default=DEFAULT_VERSION)
    else:
        secret = piped_text().strip()
        if not credential_id:
            credential_id, _, secret = secret.partition("\n")
    typed = (credential_id or "", secret, version or "")
    say(amazon.connect(session.db, session.settings, session.account.id, *typed))


@app.command()
def status(account: AccountName = None) -> None:
    """Say which credentials the account's scans use, and what Amazon last made of them."""
    _show(open_session(account))


@app.command()
def disconnect(
    region: Annotated[
        AmazonRegion | None,
        typer.Option("--region", case_sensitive=False, help="Only this region's credential."),
    ] = None,
    account: AccountName = None,
) -> None:
    """Delete the account's saved credentials."""
    from brokenly.service.actions import amazon

    session = open_session(account)
    amazon.disconnect(session.db, session.account.id, region)
    _show(session)


def _show(session: Session) -> None:
    from brokenly.service.actions import amazon

    connection = amazon.connection(session.db, session.settings, session.account.id)
    say(connection.summary)
    for saved in connection.credentials:
        version = f"version {saved.version}" if saved.version else "unreadable"
        say(f"  {saved.region} ({saved.region.label}): {version}, saved {saved.saved_at:%Y-%m-%d %H:%M} UTC")
    for region, outcome in connection.outcomes.items():
        say(f"  {region} was last tried {outcome.at:%Y-%m-%d %H:%M} UTC: {outcome.message}")
    if connection.source is amazon.CredentialSource.NONE:
        say("Connect it with: brokenly amazon connect")
