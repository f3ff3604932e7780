"""The command that says what to link to instead."""

import sys
from typing import Annotated

from typer import Argument

from brokenly.cli import options as o
from brokenly.cli.output import say, write_json, write_lines
from brokenly.cli.session import open_site

_AT_ONCE = 2000


def suggest(
    name: o.SiteName,
    url: Annotated[
        str | None, Argument(metavar="[LINK]", help="Only this one, as the scan lists it.")
    ] = None,
    output: o.TextOrJson = o.PlainFormat.TEXT,
    allow_private: o.AllowPrivate = False,
    account: o.AccountName = None,
) -> None:
    """Find replacements for the links that have a problem. Nothing is clicked or changed."""
    from brokenly.cli.foreground import exit_if_stopped, run_here
    from brokenly.report.suggestions import suggestions_lines, suggestions_record
    from brokenly.report.wording import counted, printable
    from brokenly.service.actions import suggestions
    from brokenly.store.queries.links import link_at
    from brokenly.store.scanning import jobs

    session, site = open_site(name, account)
    db = session.db
    link = link_at(db, site.id, url.strip()).link if url else None
    wanted = suggestions.suggesting_job(db, site, link)
    wanted.allow_private = allow_private
    job = run_here(session, site, jobs.take_job(db, wanted))
    exit_if_stopped(job)
    for notice in job.noticed:
        print(f"brokenly: {printable(notice.message)}", file=sys.stderr)

    found = suggestions.for_links(db, site, [link]) if link else []
    while not link and (part := suggestions.for_problems(db, site, len(found), _AT_ONCE)[0]):
        found += part
    if output is o.PlainFormat.JSON:
        write_json([suggestions_record(*one) for one in found])
    elif not found:
        say("No link has a known problem, apart from any that you muted.")
    else:
        write_lines(line for one in found for line in suggestions_lines(*one))
        helped = sum(bool(one.suggestions) for one in found)
        advice = "Take one with `brokenly fix`, or on the Fix tab." if helped else "A shop's feed may help."
        say(f"Suggestions for {helped:,} of {counted(len(found), 'problem')}. {advice}")
