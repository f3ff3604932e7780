"""`brokenly scan`."""

from typing import Annotated

from typer import Option

from brokenly.cli import options as o
from brokenly.cli.session import open_session


def scan(
    site: o.SiteName,
    output: o.AnyReportFormat = o.ReportFormat.TEXT,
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
    confirm_gone: Annotated[
        bool, Option("--confirm-gone", help="Accept that the pages which seem gone or emptied really are.")
    ] = False,
    allow_private: o.AllowPrivate = False,
    account: o.AccountName = None,
) -> None:
    """Crawl a site and check its affiliate links.

    Exits with 0 if no link has a problem, 1 if some do, and 2 if the site could not be scanned.
    """
    overrides = o.given_options(locals())
    from brokenly.cli.foreground import run_and_report
    from brokenly.service.actions.jobs import take_scan

    session = open_session(account)
    run_and_report(
        session,
        *take_scan(session.db, session.account.id, site, overrides, allow_private, confirm_gone),
        output,
    )
