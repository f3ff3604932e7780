"""The digest: where a site stands, and what has changed since the last one."""

from dataclasses import replace
from zoneinfo import ZoneInfo

from brokenly.model.notices import Severity
from brokenly.model.site_kinds import SiteKind, Words
from brokenly.model.verdict import AuditWarning, Status, problems_in
from brokenly.report.content import Content, MailSection, Note, post, section
from brokenly.report.wording import counted
from brokenly.rules.affiliate.audit import WARNING_TEXT, warning_advice
from brokenly.store.notifications.digests import Findings
from brokenly.store.tables.links import LinkRow
from brokenly.store.tables.sites import Site

# Worth a line in a digest, but they cost no commission, so they never cause one.
_MINOR = (AuditWarning.MISSING_SPONSORED, AuditWarning.LONG_CHAIN)


def has_something_to_say(found: Findings) -> bool:
    return bool(_news(found) or _notes(found, SiteKind.WEBSITE.words))


def digest_content(site: Site, site_page: str, found: Findings, zone: str) -> Content:
    sections = [
        section("New problems", site_page, found.new, status="problems"),
        section("Still open", site_page, found.still_open, status="problems"),
        *(
            section(
                f"Commission warning: {WARNING_TEXT[code].label}",
                site_page,
                links,
                advice=warning_advice(code, *(item.links[0].link.network for item in links.items)),
                warning=code,
            )
            for code, links in found.warnings.items()
        ),
        _unmarked_posts(site_page, found),
        replace(section("Fixed", site_page, found.fixed, _how_fixed), rest=f"{site_page}/fixed"),
        section("Could not verify", site_page, found.unverified, status="unverified"),
        section("Problems in other links", site_page, found.ordinary, kind="other", status="problems"),
    ]
    notes = _notes(found, site.kind.words)
    headline = ", ".join(_news(found)[:3]) or (
        notes[0].title[0].lower() + notes[0].title[1:] if notes else _all_quiet(found, site.kind.words)
    )
    listed = [part for part in sections if part.total]
    return Content(
        site.name, site_page, headline, _summary(site, found, zone), notes, listed, site.kind.words
    )


def _news(found: Findings) -> list[str]:
    """What makes the digest worth sending, the most urgent first."""
    warnings = sum(links.total for code, links in found.warnings.items() if code not in _MINOR)
    new, still_open, unverified = found.new.total, found.still_open.total, found.unverified.total
    # A few links that robots cannot see are ordinary. Being blind to most of a site is not.
    blind = found.failing_when_last_seen or unverified * 2 > sum(found.counts.values())
    parts = [
        (found.last_scan and found.last_scan.error, "the last scan failed"),
        (new, counted(new, "new problem")),
        (still_open, f"{f'{still_open:,}' if new else counted(still_open, 'problem')} still open"),
        (found.fixed.total, f"{counted(found.fixed.total, 'link')} fixed"),
        (warnings, counted(warnings, "commission warning")),
        (found.ordinary.total, f"{counted(found.ordinary.total, 'problem')} in other links"),
        (blind, f"{counted(unverified, 'link')} could not be verified"),
    ]
    return [words for holds, words in parts if holds]


def _all_quiet(found: Findings, words: Words) -> str:
    if not found.last_scan:
        return "not scanned yet"
    if found.coverage_gap:
        return f"no problems in the part of the {words.site} that was read"
    if found.unverified.total:
        return f"no problems found, {counted(found.unverified.total, 'link')} could not be verified"
    return "no problems to report"


def _notes(found: Findings, words: Words) -> list[Note]:
    notes = []
    if scan := found.last_scan:
        if scan.error:
            stale = "Until one succeeds, this may be out of date."
            notes.append(Note("The last scan failed", stale, cause=scan.error))
        repeated: dict[str, list[str]] = {}
        for notice in scan.noticed:
            if notice.code.severity is Severity.TROUBLE:
                repeated.setdefault(notice.code.heading, []).append(notice.message)
        notes += [Note(title, cause=" ".join(messages)) for title, messages in repeated.items()]
    if found.coverage_gap and not (scan and scan.error):
        title = f"Only part of the {words.site} was read"
        notes.append(Note(title, f"{found.coverage_gap} It may have more problems."))
    if found.carried_over:
        waiting = (
            f"{counted(found.carried_over, 'link')} could not be checked yet, and will go first next time."
        )
        notes.append(Note("Links carried over", waiting))
    return notes


def _how_fixed(link: LinkRow) -> str:
    return "It works again." if link.posts else "It was removed, or replaced by a link that works."


def _unmarked_posts(site_page: str, found: Findings) -> MailSection:
    code = AuditWarning.MISSING_SPONSORED
    label, advice = WARNING_TEXT[code]
    posts = [
        post(each.url, "every page" if each.everywhere else each.title, counted(each.matches, "link"))
        for each in found.unmarked_posts
    ]
    rest = f"{site_page}/links?view=post&warning={code}"
    return MailSection(
        f"Places with links {label.lower()}", found.unmarked_total, rest, posts=posts, advice=advice
    )


def _summary(site: Site, found: Findings, zone: str) -> str:
    counts = found.counts
    summary = (
        f"{counted(sum(counts.values()), site.kind.words.link)} tracked, {counts[Status.HEALTHY]:,} healthy"
    )
    if problems := problems_in(counts):
        muted = f" ({found.muted_problems:,} ignored or snoozed)" if found.muted_problems else ""
        summary += f", {counted(problems, 'problem')}{muted}"
    if counts[Status.PENDING]:
        summary += f", {counts[Status.PENDING]:,} not checked yet"
    if not site.last_scan_at:
        return summary + "."
    at = site.last_scan_at.astimezone(ZoneInfo(zone))
    return f"{summary}. Last scanned on {at.day} {at:%B %Y at %H:%M %Z}."
