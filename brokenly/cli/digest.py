"""`brokenly digest`."""

from typing import Annotated

from typer import Argument, Option

from brokenly.cli import options as o
from brokenly.cli.output import say, write_bytes
from brokenly.cli.session import open_session, run_async
from brokenly.model.errors import InvalidInput, NotFound


def digest(
    site: Annotated[str | None, Argument(metavar="[SITE]", help="[default: all the account's sites]")] = None,
    preview: Annotated[bool, Option("--preview", help="Print the digest, and send nothing.")] = False,
    html: Annotated[bool, Option("--html", help="Preview the HTML instead of the text.")] = False,
    send: Annotated[bool, Option("--send", help="Mail it to the site's recipients now.")] = False,
    account: o.AccountName = None,
) -> None:
    """Show the digest, or send it now.

    Exits with 2 if a mail could not be sent. It then stays queued, and is tried again.
    """
    if send == (preview or html):
        raise InvalidInput("Give either --preview (with or without --html) or --send.")
    import logging

    from brokenly.service.actions.sites import site_named
    from brokenly.service.notifications import digests, outbox
    from brokenly.store.sites import list_sites

    settings, db, owner = open_session(account)
    sites = [site_named(db, owner.id, site)] if site else list_sites(db, owner.id)[0]
    if not sites:
        raise NotFound("The account has no sites yet. Add one with: brokenly site add SITE")
    if send:
        outbox.logger.setLevel(logging.ERROR)  # the error below says the same
        for message in run_async(digests.send_now(db, settings, sites)):
            say(f"Sent to {message.target}: {message.subject}")
        return
    for email in (digests.preview(db, settings, each) for each in sites):
        write_bytes([(email.html if html else f"Subject: {email.subject}\n\n{email.text}").encode(), b"\n"])
