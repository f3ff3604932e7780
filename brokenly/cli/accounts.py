"""`brokenly account`."""

from typer import Typer

from brokenly.cli.output import say
from brokenly.cli.session import open_session

app = Typer(help="Accounts, each with its own sites, users and plan.", no_args_is_help=True)


@app.command("add")
def add_account(name: str) -> None:
    """Make an account. Other commands act on it when given --account NAME."""
    from brokenly.store.accounts.accounts import add_account

    say(f"Added the account {add_account(open_session().db, name).name}.")


@app.command("list")
def list_accounts() -> None:
    """List the accounts and their plans."""
    from brokenly.store.accounts.accounts import list_accounts

    for account in list_accounts(open_session().db):
        say(f"{account.name:24}  {account.plan}")
