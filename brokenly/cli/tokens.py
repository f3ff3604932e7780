"""`brokenly token`: the API's bearer tokens."""

from typing import Annotated

import typer

from brokenly.cli.options import AccountName
from brokenly.cli.output import say, write_text
from brokenly.cli.session import open_session, session_to_add_to
from brokenly.model.errors import InvalidInput

app = typer.Typer(help="Make, list and revoke API tokens.", no_args_is_help=True)


@app.command()
def create(
    name: Annotated[str, typer.Option("--name", metavar="TEXT", help="What the token is for.")] = "",
    email: Annotated[
        str | None, typer.Option("--user", metavar="EMAIL", help="Make it theirs, so that it ends with them.")
    ] = None,
    account: AccountName = None,
) -> None:
    """Print a new token. It cannot be shown again."""
    from brokenly.service.actions.access import user_named
    from brokenly.service.actions.tokens import create_token

    with session_to_add_to(account) as (_, db, owner):
        user = user_named(db, email) if email else None
        if user and account and user.account_id != owner.id:
            raise InvalidInput(f"{user.email} is not a user of the account {owner.name}.")
        token = create_token(db, user.account_id if user else owner.id, name, user)
    say(token)


@app.command("list")
def list_all(account: AccountName = None) -> None:
    """List the account's tokens."""
    from rich.table import Table
    from rich.text import Text

    from brokenly.service.actions.tokens import list_tokens, makers

    session = open_session(account)
    table = Table("ID", "Name", "Made (UTC)", "Last used (UTC)", "Made by", box=None, pad_edge=False)
    listed = list_tokens(session.db, session.account.id)
    made_by = makers(session.db, session.account.id, listed)
    for token in listed:
        used = f"{token.last_used_at:%Y-%m-%d %H:%M}" if token.last_used_at else "never"
        made = f"{token.created_at:%Y-%m-%d %H:%M}"
        table.add_row(str(token.id), Text(token.name), made, used, Text(made_by[token.id]))
    write_text([table if table.rows else Text("No tokens yet. Make one with: brokenly token create")])


@app.command()
def revoke(
    token_id: Annotated[int, typer.Argument(metavar="ID", help="As `brokenly token list` shows it.")],
    account: AccountName = None,
) -> None:
    """Revoke a token at once."""
    from brokenly.service.actions.tokens import revoke_token

    session = open_session(account)
    revoke_token(session.db, session.account.id, token_id)
    say(f"Revoked token {token_id}.")
