"""Prints what is stored, in the format asked for. It loads nothing that makes requests."""

from brokenly.cli.options import Format, ReportFormat
from brokenly.cli.output import write_bytes, write_text
from brokenly.report.as_csv import links_csv
from brokenly.report.as_github import report_github
from brokenly.report.as_json import report_json
from brokenly.report.records import link_record
from brokenly.report.site_report import SiteReport
from brokenly.report.tabular import records_as
from brokenly.store.queries.link_lists import ListedLink


def print_report(report: SiteReport, output: ReportFormat) -> None:
    if output is ReportFormat.JSON:
        write_bytes(report_json(report))
    elif output is ReportFormat.CSV:
        write_bytes(links_csv(report.links_of_both_kinds()))
    elif output is ReportFormat.JUNIT:
        from brokenly.report.as_junit import report_junit

        write_bytes(report_junit(report))
    elif output is ReportFormat.GITHUB:
        write_bytes(report_github(report))
    else:
        from brokenly.report.as_text import report_text

        write_text(report_text(report))


def print_links(links: list[ListedLink], output: Format) -> int:
    """Returns the exit status."""
    if output is Format.JSON:
        write_bytes(records_as(output, [link_record(listed) for listed in links]))
    elif output is Format.CSV:
        write_bytes(links_csv(links))
    else:
        from brokenly.report.as_text import links_text

        write_text(links_text(links) if links else ["It has no affiliate links."])
    return int(any(listed.link.status.is_problem for listed in links))
