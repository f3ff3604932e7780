"""Commands for working through a site's problems: recheck a link, rescan a post, mute a link."""

from typing import Annotated

import typer
from typer import Argument, Option

from brokenly.cli import options as o
from brokenly.cli.output import say
from brokenly.cli.session import open_site

Link = Annotated[str, Argument(metavar="LINK", help="As the scan lists it.")]


def recheck(
    name: o.SiteName, url: Link, output: o.OutputFormat = o.Format.TEXT, account: o.AccountName = None
) -> None:
    """Check one of a site's links again, now."""
    from brokenly.cli.foreground import run_quick
    from brokenly.cli.printing import print_links
    from brokenly.service.actions import links
    from brokenly.store.queries.links import link_at

    session, site = open_site(name, account)
    link = link_at(session.db, site.id, url.strip()).link
    run_quick(session, site, links.recheck_job(session.db, site, link))
    raise typer.Exit(print_links([link_at(session.db, site.id, link.url)], output))


def rescan(
    name: o.SiteName,
    post: Annotated[str, Argument(metavar="POST", help="Its URL or path, or a video's address.")],
    output: o.OutputFormat = o.Format.TEXT,
    account: o.AccountName = None,
) -> None:
    """Read one post, video or file again and check its links, to confirm a fix."""
    from brokenly.cli.foreground import run_quick
    from brokenly.cli.printing import print_links
    from brokenly.service.actions import links
    from brokenly.store.queries.links import links_read_by

    session, site = open_site(name, account)
    job = run_quick(session, site, links.rescan_job(session.db, site, post))
    raise typer.Exit(print_links(links_read_by(session.db, site.id, job.id), output))


def mute(
    name: o.SiteName,
    url: Link,
    days: Annotated[int | None, Option(metavar="N", help="Snooze it for N days, not for good.")] = None,
    undo: Annotated[bool, Option("--undo", help="Hear of it again.")] = False,
    account: o.AccountName = None,
) -> None:
    """Leave a link out of alerts and digests. It is still checked."""
    from brokenly.service.actions import links
    from brokenly.store.queries.links import link_at

    session, site = open_site(name, account)
    link = link_at(session.db, site.id, url.strip()).link
    if undo:
        links.unmute(session.db, link)
    elif days is None:
        links.ignore(session.db, link)
    else:
        links.snooze(session.db, link, days)
    say("No longer muted." if undo else "Ignored." if days is None else "Snoozed.")
