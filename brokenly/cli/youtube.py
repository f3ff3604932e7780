"""`brokenly youtube`: an account's key for YouTube's Data API."""

import typer

from brokenly.cli.inputs import ask_secret
from brokenly.cli.options import AccountName
from brokenly.cli.output import say
from brokenly.cli.session import Session, open_session
from brokenly.rules.youtube.key import STEPS

app = typer.Typer(help="Save the API key that YouTube channels are read with.", no_args_is_help=True)


@app.command()
def connect(account: AccountName = None) -> None:
    """Save a key, encrypted. It is asked for without being shown, or read from standard input."""
    from brokenly.service.actions import youtube

    session = open_session(account)
    youtube.connect(session.db, session.settings, session.account.id, ask_secret("API key"))
    say("Saved the key. The next scan uses it, and says so if YouTube refuses it.")


@app.command()
def status(account: AccountName = None) -> None:
    """Say which key the account's scans use."""
    show_connection(open_session(account))


@app.command()
def disconnect(account: AccountName = None) -> None:
    """Delete the account's saved key."""
    from brokenly.service.actions import youtube

    session = open_session(account)
    youtube.disconnect(session.db, session.account.id)
    show_connection(session)


def show_connection(session: Session) -> None:
    from brokenly.service.actions import amazon, youtube

    connection = youtube.connection(session.db, session.settings, session.account.id)
    say(connection.summary)
    if connection.source is amazon.CredentialSource.NONE:
        for number, step in enumerate(STEPS, 1):
            say(f"  {number}. {step}")
