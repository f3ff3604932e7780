"""`brokenly site`."""

from contextlib import nullcontext
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from brokenly.cli import options as o
from brokenly.cli.output import say, warn, write_bytes
from brokenly.cli.secret_headers import headers
from brokenly.cli.session import open_session, open_site, session_to_add_to
from brokenly.cli.youtube import show_connection
from brokenly.model.errors import InvalidInput, ScanFailed
from brokenly.model.schedule import DigestFrequency, Interval
from brokenly.model.site_kinds import SiteKind

if TYPE_CHECKING:
    from brokenly.store.tables.mail import Recipient

app = typer.Typer(help="The sites that are watched.", no_args_is_help=True)
_INTERVALS: dict[str, Interval | None] = {interval.value: interval for interval in Interval}
_INTERVALS |= {"daily": Interval.EVERY_24_HOURS, "never": None}


@app.command("add", help="Watch a site. Its first scan starts once `brokenly serve` or a worker runs.")
@app.command("set", help="Change a site's schedule, recipients or scan options.")
def add_or_set(
    context: typer.Context,
    name: o.SiteName,
    every: Annotated[str | None, Option(metavar="|".join(_INTERVALS), help="[default: weekly]")] = None,
    paused: Annotated[bool | None, Option("--pause/--resume", help="Stop scanning, or go on.")] = None,
    notify: Annotated[
        list[str] | None, Option(metavar="ADDRESS", help="Mail this address. Repeatable.")
    ] = None,
    digest: Annotated[
        DigestFrequency | None, Option(help="For the addresses given. A new one has weekly.")
    ] = None,
    alerts: Annotated[bool | None, Option(help="For the addresses given. A new one has them.")] = None,
    time_zone: Annotated[str | None, Option(metavar="ZONE", help="For the addresses given.")] = None,
    use_sitemap: o.UseSitemap = None,
    find_links: o.FindLinks = None,
    max_pages: o.MaxPages = None,
    concurrency: o.Concurrency = None,
    include: o.Include = None,
    exclude: o.Exclude = None,
    patterns: o.Patterns = None,
    clicks: o.ClickMode = None,
    max_checks: o.MaxChecks = None,
    per_host: o.PerHost = None,
    host_delay: o.HostDelay = None,
    connections: o.Connections = None,
    timeout: o.Timeout = None,
    all_links: o.AllLinks = None,
    sections: o.Sections = None,
    crawl_error_pages: o.CrawlErrorPages = None,
    warm_cache: o.WarmCache = None,
    reset: Annotated[
        list[str] | None,
        Option(metavar="OPTION", help="Put a scan option, such as max-checks, back to its default."),
    ] = None,
    account: o.AccountName = None,
) -> None:
    changes = o.given_options(locals())
    changes = o.defaults_of(reset or (), context) | changes
    from brokenly.rules.calendar import check_zone
    from brokenly.rules.options import site_options
    from brokenly.service.actions import sites, subscribers

    # Everything is checked before anything is stored.
    if every and every.lower() not in _INTERVALS:
        raise InvalidInput(f"--every takes one of: {', '.join(_INTERVALS)}.")
    if not notify and (digest or time_zone or alerts is not None):
        raise InvalidInput("--digest, --alerts and --time-zone are a recipient's: add --notify ADDRESS.")
    site_options({}, changes)
    addresses = [subscribers.check_address(address) for address in notify or ()]
    zone = check_zone(time_zone) if time_zone else None

    adding = context.info_name == "add"
    with session_to_add_to(account) if adding else nullcontext(open_session(account)) as session:
        settings, db, owner = session
        site = (sites.watch_site if adding else sites.site_named)(db, owner.id, name)
    site = sites.set_options(db, site, changes, by_operator=True)
    recipients = [subscribers.save_choices(db, site, address, zone, digest, alerts) for address in addresses]
    kept = site.interval or (sites.DEFAULT_INTERVAL if adding else None)
    interval = _INTERVALS[every.lower()] if every else kept
    site = sites.set_schedule(db, site, interval, site.paused if paused is None else paused, by_operator=True)
    if adding:
        sites.scan_at_next_tick(db, site)
    say(f"{site.name}: {sites.schedule_of(site)}.")
    for recipient in recipients:
        say(_subscription_of(recipient))
    if recipients and site.paused:
        say("Nothing is sent while the site is paused.")
    if recipients and not settings.smtp_url:
        say("No mail server is set here. Mail is sent only if the service has BROKENLY_SMTP_URL.")
    if adding and site.kind is SiteKind.YOUTUBE:
        show_connection(session)


def _subscription_of(recipient: "Recipient") -> str:
    if not recipient.subscribed:
        return f"{recipient.address} is unsubscribed, and gets nothing until you give --alerts or --digest."
    wanted = ["alerts"] if recipient.alerts else []
    if recipient.digest is not DigestFrequency.OFF:
        wanted.append(f"a {recipient.digest} digest")
    return f"{recipient.address} is subscribed to {' and '.join(wanted)}."


@app.command("list")
def list_sites(output: o.OutputFormat = o.Format.TEXT, account: o.AccountName = None) -> None:
    """List the sites, with their problems and schedules."""
    from brokenly.model.verdict import Status, problems_in
    from brokenly.report.tabular import records_as
    from brokenly.report.wording import counted
    from brokenly.service.actions.sites import schedule_of
    from brokenly.store import sites
    from brokenly.store.queries.overview import coverage_gaps, unverified_in

    _, db, owner = open_session(account)
    found, _ = sites.list_sites(db, owner.id)
    gaps = coverage_gaps(db, [site.id for site in found])
    columns = ("id", "domain", "interval", "paused", "last_scan_at", "next_scan_at")
    records: list[dict[str, Any]] = [
        {name: getattr(site, name) for name in columns}
        | {
            "links": sum(site.counts.values()),
            "problems": problems_in(site.counts),
            "coverage_gap": gaps.get(site.id),
            "kind": site.kind,
            "not_verified": unverified_in(site.counts),
            "not_checked_yet": site.counts.get(Status.PENDING, 0),
        }
        for site in found
    ]
    if output is not o.Format.TEXT:
        write_bytes(records_as(output, records))
        return
    for site, record in zip(found, records, strict=True):
        state = f"{counted(record['problems'], 'problem')} in {counted(record['links'], 'link')}"
        for unknown in ("not_verified", "not_checked_yet"):
            state += f", {record[unknown]:,} {unknown.replace('_', ' ')}" if record[unknown] else ""
        say(f"{site.name:32}  {state if site.last_scan_at else 'not scanned yet':30}  {schedule_of(site)}")
        if site.id in gaps:
            say(f"  {gaps[site.id]}")
    if not found:
        say("No sites yet. Add one with: brokenly site add myblog.com")


@app.command()
def report(
    name: o.SiteName, output: o.AnyReportFormat = o.ReportFormat.TEXT, account: o.AccountName = None
) -> None:
    """Print what is known of a site, without scanning it.

    Exits with 1 if a link has a problem, and otherwise with 2 if no scan has ever finished.
    """
    from brokenly.cli.printing import print_report
    from brokenly.report.site_report import SiteReport
    from brokenly.store.scanning.jobs import last_scan

    session, site = open_site(name, account)
    if not (job := last_scan(session.db, site.id, ended=True)):
        raise InvalidInput(f"{site.name} has not been scanned yet.")
    known = SiteReport.of(session.db, site, job)
    print_report(known, output)
    if not (site.last_scan_at or known.has_problems):
        raise ScanFailed(f"No scan of {site.name} has finished. {job.error or known.coverage_gap}")
    raise typer.Exit(int(known.has_problems))


@app.command()
def share(
    name: o.SiteName,
    revoke: Annotated[bool, Option("--revoke", help="Make the link stop working.")] = False,
    account: o.AccountName = None,
) -> None:
    """Print the address of a read-only status page, for a client."""
    from brokenly.service.actions import sites
    from brokenly.service.addresses import share_path

    session, site = open_site(name, account)
    if revoke:
        sites.unshare(session.db, site)
        say(f"{site.name} is no longer shared.")
    else:
        say(session.settings.link_to(share_path(sites.share(session.db, site))))


@app.command()
def ids(
    name: o.SiteName,
    scope: Annotated[str | None, typer.Argument(help="A store or network, as listed.")] = None,
    own: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="With none, it is learnt again.")
    ] = None,
    account: o.AccountName = None,
) -> None:
    """List the publisher IDs that a site uses, or say which are yours."""
    from brokenly.report.wording import counted, printable
    from brokenly.service.actions.own_ids import set_own_ids
    from brokenly.store.scanning import audits

    session, site = open_site(name, account)
    if scope:
        site = set_own_ids(session.db, site, {scope: own or None})
    for use in sorted(audits.id_uses(session.db, site.id), key=lambda use: (use.scope, -use.links)):
        is_own = use.publisher_id.lower() in map(str.lower, site.own_ids.get(use.scope, ()))
        line = f"{use.scope:24}  {use.publisher_id:24}  {counted(use.links, 'link'):12}"
        say(printable(f"{line}  {'yours' if is_own else 'not yours'}"))


app.command()(headers)


@app.command()
def remove(
    name: o.SiteName,
    yes: Annotated[bool, Option("--yes", help="Do not ask.")] = False,
    account: o.AccountName = None,
) -> None:
    """Delete a site, with its links and history."""
    from brokenly.service.actions.sites import delete_site

    session, site = open_site(name, account)
    if not yes:
        typer.confirm(f"Delete {site.name} and all of its history?", abort=True)
    if problem := delete_site(session.db, session.settings, site):
        warn(problem)
    say(f"Deleted {site.name}.")
