"""`brokenly user`: who may sign in to the web."""

import sys
from typing import Annotated

import typer

from brokenly.cli.options import AccountName
from brokenly.cli.output import say
from brokenly.cli.session import open_session, session_to_add_to

app = typer.Typer(help="Manage who may sign in to the web.", no_args_is_help=True)

Email = Annotated[str, typer.Argument(metavar="EMAIL")]
FromStdin = Annotated[bool, typer.Option("--password-stdin", help="Read the password from standard input.")]


@app.command()
def add(email: Email, account: AccountName = None, password_stdin: FromStdin = False) -> None:
    """Add a user to an account."""
    from brokenly.service.actions.access import add_user

    with session_to_add_to(account) as session:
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
def invite(email: Email, account: AccountName = None) -> None:
    """Print a one-time link at which a new user chooses their password."""
    from brokenly.service.actions import users

    with session_to_add_to(account) as session:
        invited = users.invite(session.db, session.account.id, email)
    say(session.settings.link_to(invited.path))


@app.command()
def remove(
    email: Email,
    keep_mail: Annotated[
        bool, typer.Option("--keep-mail", help="Leave them among sites' recipients.")
    ] = False,
) -> None:
    """Remove a user, with their API tokens, invitations and mail. The account and its sites stay."""
    from brokenly.service.actions import users
    from brokenly.service.actions.access import user_named

    db = open_session().db
    user = user_named(db, email)
    ended = users.remove(db, user, keep_mail=keep_mail)
    say(f"Removed {user.email}.")
    for token in ended.tokens:
        say(f"Revoked the token “{token.name}”, which they {'made' if token.user_id else 'may have made'}.")
    for _, site in ended.subscriptions:
        say(f"Stopped their mail about {site.name}.")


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
