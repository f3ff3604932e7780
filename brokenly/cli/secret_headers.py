"""`brokenly site headers`."""

import sys
from typing import Annotated

import typer

from brokenly.cli.inputs import piped_text
from brokenly.cli.options import AccountName, SiteName
from brokenly.cli.output import say
from brokenly.cli.session import open_site
from brokenly.model.errors import InvalidInput


def headers(
    name: SiteName,
    replace: Annotated[bool, typer.Option("--set", help="Enter headers, in the place of any saved.")] = False,
    clear: Annotated[bool, typer.Option("--clear", help="Delete the saved headers.")] = False,
    account: AccountName = None,
) -> None:
    """List or set the secret headers that take Brokenly through the site's own firewall.

    With --set, values are asked for without being shown. In a script, pass one
    "Name: value" a line on standard input. They are stored encrypted, and sent only to the site, over HTTPS.
    """
    from brokenly.rules.secret_headers import headers_in
    from brokenly.service.actions import secret_headers

    if replace and clear:
        raise InvalidInput("Give either --set or --clear.")
    (settings, db, _), site = open_site(name, account)
    if replace:
        typed = _ask() if sys.stdin.isatty() else headers_in(piped_text())
        secret_headers.set_headers(db, settings, site, typed)
    elif clear:
        secret_headers.clear_headers(db, site)
    saved = secret_headers.saved_headers(db, settings, site)
    if saved.names:
        say(f"Secret headers of {site.name}: {', '.join(saved.names)}.")
    if saved.problem:
        say(saved.problem)
    if not saved.saved_at:
        say(f"{site.name} has no secret headers. Add some with: brokenly site headers {site.domain} --set")


def _ask() -> list[tuple[str, str]]:
    typed = []
    while name := typer.prompt("Header's name (Enter to finish)", default="", show_default=False):
        typed.append((name, typer.prompt("Its value", hide_input=True)))
    return typed
