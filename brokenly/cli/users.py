"""`brokenly user`: who may sign in to the web."""

import sys
from typing import Annotated

import typer

from brokenly.cli.options import AccountName
from brokenly.cli.output import say
from brokenly.cli.session import open_session

app = typer.Typer(help="Manage who may sign in to the web.", no_args_is_help=True)

Email = Annotated[str, typer.Argument(metavar="EMAIL")]
FromStdin = Annotated[bool, typer.Option("--password-stdin", help="Read the password from standard input.")]


@app.command()
def add(email: Email, account: AccountName = None, password_stdin: FromStdin = False) -> None:
    """Add a user to an account."""
    from brokenly.service.actions.access import add_user

    session = open_session(account, may_add=True)
    user = add_user(session.db, session.account.id, email, _read_password(password_stdin))
    say(f"Added {user.email} to the account {session.account.name}.")


@app.command("list")
def list_(
    account: Annotated[str | None, typer.Option(metavar="NAME", help="[default: every account]")] = None,
) -> None:
    """List users and their accounts."""
    from brokenly.store.accounts.access import list_users

    session = open_session(account)
    for user, owner in list_users(session.db):
        if account is None or owner.id == session.account.id:
            say(f"{user.email}\t{owner.name}")


@app.command()
def remove(email: Email) -> None:
    """Remove a user, who is signed out at once. The account and its sites stay."""
    from brokenly.service.actions.access import user_named
    from brokenly.store.accounts.access import remove_user

    db = open_session().db
    user = user_named(db, email)
    remove_user(db, user.id)
    say(f"Removed {user.email}.")


@app.command()
def password(email: Email, password_stdin: FromStdin = False) -> None:
    """Set a user's password, and sign them out everywhere."""
    from brokenly.service.actions.access import set_password, user_named

    db = open_session().db
    user = user_named(db, email)
    set_password(db, user, _read_password(password_stdin))
    say(f"Changed the password of {user.email}.")


def _read_password(from_stdin: bool) -> str:
    if from_stdin or not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True))
