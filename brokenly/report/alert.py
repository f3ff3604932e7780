"""One alert, as a mail, as a webhook's JSON and as a Slack message."""

from html import escape
from typing import NamedTuple

from brokenly.model.site_kinds import Words
from brokenly.report.content import Content, Entry, Note, section
from brokenly.report.records import Record, message_of
from brokenly.report.wording import counted, printable
from brokenly.rules.urls.canonical import without_tracking
from brokenly.rules.urls.display import readable
from brokenly.store.notifications.alerts import News
from brokenly.store.queries.link_lists import ListedLink
from brokenly.store.queries.problems import Listing
from brokenly.store.tables.jobs import Job
from brokenly.store.tables.links import LinkRow
from brokenly.store.tables.sites import Site

SLACK_ENTRIES = 5
PAGES_IN_A_RECORD = 20


class Alert(NamedTuple):
    content: Content
    event: Record  # for the webhook


def changes_alert(site: Site, site_page: str, news: News) -> Alert:
    def move(link: LinkRow) -> str:
        return "It led to {} and now leads to {}".format(
            *(
                readable(without_tracking(url or ""))
                for url in (news.moved_from.get(link.target_id), link.final_url)
            )
        )

    sections = [
        section("New problems", site_page, news.broke, status="problems"),
        section("Now on a different page", site_page, news.moved, move),
        section("Working again", site_page, news.recovered, lambda _: "", status="healthy", sort="newest"),
        section("Problems in other links", site_page, news.ordinary, kind="other", status="problems"),
    ]
    parts = [
        (news.broke, counted(news.broke.total, "new problem")),
        (news.moved, f"{counted(news.moved.total, 'link')} moved"),
        (news.recovered, f"{counted(news.recovered.total, 'link')} working again"),
        (news.ordinary, f"{counted(news.ordinary.total, 'problem')} in other links"),
    ]
    headline = ", ".join(words for listing, words in parts if listing.total)
    content = Content(
        site.name,
        site_page,
        headline,
        sections=[part for part in sections if part.total],
        words=site.kind.words,
    )
    lists = {
        "broke": news.broke,
        "recovered": news.recovered,
        "moved": news.moved,
        "other_broke": news.ordinary,
    }
    details = {name: _records(listing, site_page, news) for name, listing in lists.items()}
    return Alert(content, _event("links.changed", site, content) | details)


def failing_scans_alert(site: Site, site_page: str, failed: list[Job]) -> Alert:
    last = failed[-1]
    note = Note(f"The last {len(failed):,} scans failed", cause=last.error or "")
    summary = "Its links are not being checked until a scan succeeds."
    content = Content(site.name, site_page, "scans keep failing", summary, [note], words=site.kind.words)
    details = {"job_id": last.id, "failures": len(failed), "error": last.error}
    return Alert(content, _event("scan.failing", site, content) | details)


def test_alert(site: Site, site_page: str) -> Alert:
    content = Content(
        site.name, site_page, "this is a test, and alerts will arrive here", words=site.kind.words
    )
    return Alert(content, _event("test", site, content))


def slack_message(content: Content) -> Record:
    lines = [f"*{_slack_link(content.site_page, content.domain)}: {_slack(content.headline)}*"]
    lines += [_slack(f"{note.title}. {note.text}") for note in content.notes]
    for part in content.sections:
        shown = part.entries[:SLACK_ENTRIES]
        lines += [f"\n*{part.title}*", *(_slack_entry(entry, content.words) for entry in shown)]
        if more := part.total - sum(entry.size for entry in shown):
            lines.append(_slack_link(part.rest, f"And {more:,} more"))
    # To unfurl a link, Slack would request it.
    return {"text": "\n".join(lines), "unfurl_links": False, "unfurl_media": False}


def _event(name: str, site: Site, content: Content) -> Record:
    about = {"id": site.id, "domain": site.domain, "kind": site.kind, "status_page": content.site_page}
    return {"event": name, "site": about, "summary": content.headline}


def _records(listing: Listing, site_page: str, news: News) -> Record:
    items = [
        {"count": item.size, "links": [_record(listed, site_page, news) for listed in item.links]}
        for item in listing.items
    ]
    return {"total": listing.causes, "links": listing.total, "items": items}


def _record(listed: ListedLink, site_page: str, news: News) -> Record:
    link = listed.link
    return {
        "id": link.id,
        "url": link.url,
        "product": link.product or None,
        "stock": link.stock,
        "status": link.status,
        "reason": link.reason,
        "message": message_of(link),
        "final_url": link.final_url,
        "moved_from": news.moved_from.get(link.target_id),
        "views": link.views,
        "pages": listed.pages[:PAGES_IN_A_RECORD],
        "details": f"{site_page}/targets/{link.target_id}",
    }


def _slack_entry(entry: Entry, words: Words) -> str:
    link = entry.links[0]
    where = "".join(
        f" {words.on} {_slack_link(post.url, post.title) if post.is_page else _slack(post.title)}"
        for post in link.posts[:1]
        if len(entry.links) == 1
    )
    name = _slack_link(link.page, entry.heading or link.name)
    return f"• {entry.label}: {name}{f' {words.everywhere}' if link.everywhere else where}"


def _slack_link(url: str, label: str) -> str:
    return f"<{_slack(url).replace('|', '%7C')}|{_slack(label)}>"


def _slack(text: str) -> str:
    return escape(printable(text), quote=False)
