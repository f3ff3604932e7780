"""A report for the terminal: problems first, each with its posts, then what was not covered."""

from collections.abc import Iterable
from itertools import islice

from rich.text import Text

from brokenly.model.links import LinkKind
from brokenly.model.site_kinds import SiteKind
from brokenly.model.verdict import PROBLEMS, UNVERIFIED, AuditWarning, Status, problems_in
from brokenly.report.records import failing_for, last_known, message_of, slip_in
from brokenly.report.site_report import SiteReport
from brokenly.report.verdict_text import Lines, badge, indented, plain, standing, warnings_text
from brokenly.report.wording import counted
from brokenly.rules.affiliate.audit import WARNING_TEXT, warning_advice
from brokenly.store.queries.link_lists import LinkFilter, ListedLink
from brokenly.store.queries.overview import unverified_in

PROBLEMS_SHOWN = 200
OTHERS_SHOWN = 10
POSTS_SHOWN = 5


def report_text(report: SiteReport) -> Lines:
    problems = problems_in(report.counts)
    yield from _section("Problems", report, LinkFilter(statuses=PROBLEMS), problems, PROBLEMS_SHOWN)
    yield from _warnings(report)
    unverified = unverified_in(report.counts)
    yield from _section("Not verified", report, LinkFilter(statuses=UNVERIFIED), unverified, OTHERS_SHOWN)
    if report.other_counts:
        wanted, failing = LinkFilter(LinkKind.OTHER, PROBLEMS), problems_in(report.other_counts)
        yield from _section("Problems in other links", report, wanted, failing, PROBLEMS_SHOWN)
    if report.notices:
        yield Text("\nNot covered, and worth knowing", "bold")
        yield from (indented(plain(notice.message)) for notice in report.notices)
    yield from _summary(report)


def _section(title: str, report: SiteReport, wanted: LinkFilter, total: int, shown: int) -> Lines:
    if total:
        yield Text(f"\n{title} ({total:,})", "bold")
        for listed in islice(report.links(wanted), shown):
            yield from _link(listed)
        yield from _more(total - shown)


def links_text(links: Iterable[ListedLink]) -> Lines:
    """Each with its warnings, which a whole report gathers under its audit."""
    for listed in links:
        yield from _link(listed)
        yield from warnings_text(listed.link.warnings.split(), listed.link.network)


def _link(listed: ListedLink) -> Lines:
    link = listed.link
    name = plain(link.product or listed.anchor_text, "bold")
    yield Text.assemble("\n", standing(link.status, link.stock_unstated), "  ", name)
    yield plain(f"  {link.url}")
    sentences = [message_of(link), *link.notes]
    if lasted := failing_for(link):
        sentences.append(f"{link.status.label} for at least {lasted}.")
    if known := last_known(link):
        sentences.append(f"Last known: {known.label}.")
    yield indented(plain(" ".join(sentences)))
    yield from _posts(listed)


def _posts(listed: ListedLink) -> Lines:
    posts, kind = listed.places_to_edit, listed.link.site_kind
    words = kind.words
    if listed.link.everywhere:
        yield Text(f"  {words.everywhere}, in {words.frame}", "dim")
    for post in posts[:POSTS_SHOWN]:
        text = f"  “{post.anchor_text}”" if post.anchor_text else ""
        views = f"  {counted(post.views, 'view')}" if post.views else ""
        is_video = kind is SiteKind.YOUTUBE
        where = plain((is_video and post.title) or words.at(post.url, post.line), "cyan")
        yield Text.assemble((f"  {words.on} ", "dim"), where, plain(text + views, "dim"))
        if is_video:
            yield plain(f"    {post.edit_url}", "dim")
    if len(posts) > POSTS_SHOWN:
        yield Text(f"  and {counted(len(posts) - POSTS_SHOWN, f'more {words.spot}')}", "dim")


def _warnings(report: SiteReport) -> Lines:
    if report.warnings:
        yield Text("\nCommission audit", "bold")
    for warning, number in report.warnings.items():
        label = WARNING_TEXT[warning].label
        by_post = warning is AuditWarning.MISSING_SPONSORED
        yield Text.assemble(
            (f"\n! {label}", "yellow"), f"  {counted(number, 'place' if by_post else 'link')}"
        )
        shown = [] if by_post else list(islice(report.links(LinkFilter(warnings=(warning,))), OTHERS_SHOWN))
        yield indented(Text(warning_advice(warning, *(listed.link.network for listed in shown))))
        for listed in shown:
            yield plain(f"  {listed.link.url}")
            if slip := slip_in(listed.link):
                yield indented(plain(slip))
            yield from _posts(listed)
        if by_post:
            yield from _places(report, warning)
        yield from _more(number - OTHERS_SHOWN)


def _places(report: SiteReport, warning: AuditWarning) -> Lines:
    words = report.site.kind.words
    for place in report.places_with(warning, OTHERS_SHOWN):
        if place.everywhere:
            where = Text(f"{words.everywhere}, in {words.frame}", "dim")
        else:
            where = Text.assemble((f"{words.on} ", "dim"), plain(place.url, "cyan"))
        yield Text.assemble("  ", where, (f"  {counted(place.matches, 'link')}", "dim"))


def _summary(report: SiteReport) -> Lines:
    job, words = report.job, report.site.kind.words
    crawled = counted(job.completed_tasks + job.failed_tasks, words.page)
    found = counted(sum(report.counts.values()), words.link)
    tail = f": {crawled} {words.crawled}, {found}, {counted(job.links_checked, 'check')}"
    yield Text.assemble("\n", plain(report.site.name, "bold"), tail)
    if gap := report.coverage_gap:
        yield plain(f"! This may not be all. {job.error or gap}", "yellow")
    if any(report.counts.values()):
        yield _tally(report.counts)
    if report.other_counts and any(report.other_counts.values()):
        yield Text.assemble("Other links: ", _tally(report.other_counts))
    if job.cache_hit_ratio is not None and job.scan_options.warm_cache:
        yield Text(f"CDN cache: {job.cache_hit_ratio:.0%} of pages were in it already")


def _tally(counts: dict[str, int]) -> Text:
    return Text("   ").join(badge(status, f"{counts[status]:,} ") for status in Status if counts[status])


def _more(hidden: int) -> Lines:
    if hidden > 0:
        yield Text(f"\n  And {hidden:,} more. --format csv lists them all.", "dim")
