"""A report as GitHub's workflow commands, which a pull request shows on the lines that they name."""

from collections.abc import Iterator

from brokenly.model.notices import Severity
from brokenly.model.verdict import PROBLEMS, UNVERIFIED, AuditWarning, Status
from brokenly.report.records import message_of, slip_in
from brokenly.report.repository import Repository, pages_of
from brokenly.report.site_report import SiteReport
from brokenly.report.wording import counted, printable
from brokenly.rules.affiliate.audit import WARNING_TEXT, warning_advice
from brokenly.store.queries.link_lists import LinkFilter, ListedLink


def report_github(report: SiteReport) -> Iterator[bytes]:
    """GitHub shows only a step's first ten of each level, so what matters most comes first."""
    repository = Repository(report.site)

    def about(listed: ListedLink, level: str, title: str, advice: str) -> Iterator[bytes]:
        message, lines = f"{listed.link.url} {advice}", repository.lines_of(listed)
        yield from (_command(level, message, file=file, line=line, title=title) for file, line in lines)
        if not lines:
            yield _command(
                level, f"{message} {report.site.kind.words.on.capitalize()} {pages_of(listed)}", title=title
            )

    yield _command("notice", _summary(report), title="Brokenly")
    for listed in report.links_of_both_kinds(PROBLEMS):
        yield from about(listed, "error", listed.link.status.label, message_of(listed.link))
    if gap := report.coverage_gap:
        yield _command("warning", report.job.error or gap, title="This may not be all")
    for notice in report.notices:
        level = "notice" if notice.code.severity is Severity.INFO else "warning"
        yield _command(level, notice.message, title="Brokenly")
    # That one is about an anchor, and the link's other lines may be as they should.
    for warning in (one for one in report.warnings if one is not AuditWarning.MISSING_SPONSORED):
        for listed in report.links(LinkFilter(warnings=(warning,))):
            advice = slip_in(listed.link) or warning_advice(warning, listed.link.network)
            yield from about(listed, "warning", WARNING_TEXT[warning].label, advice)
    for listed in report.links_of_both_kinds(UNVERIFIED):
        yield from about(listed, "notice", listed.link.status.label, message_of(listed.link))


def _summary(report: SiteReport) -> str:
    counts = report.counts
    tally = ", ".join(f"{counts[status]:,} {status.label}" for status in Status if counts[status])
    return counted(sum(counts.values()), report.site.kind.words.link) + (f": {tally}." if tally else ".")


def _command(level: str, message: str, **properties: object) -> bytes:
    written = (
        f"{name}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
    )
    return f"::{level} {','.join(written)}::{_escaped(message)}\n".encode(errors="replace")


def _escaped(text: str) -> str:
    """A line break would let a site's text start a command of its own."""
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))
