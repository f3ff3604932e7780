"""The parts that digests and alerts are made of, and their rendering as HTML and text."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlencode

from brokenly.model.verdict import Status
from brokenly.report.records import failing_for, last_known, message_of
from brokenly.report.wording import counted, printable
from brokenly.rules.affiliate.networks import network_name
from brokenly.store.queries.link_lists import Appearance, ListedLink
from brokenly.store.queries.problems import Item, Listing
from brokenly.store.tables.links import Link

if TYPE_CHECKING:
    import jinja2

POSTS_SHOWN = 3


class Email(NamedTuple):
    subject: str
    text: str
    html: str


class ShownPost(NamedTuple):
    url: str
    title: str
    note: str


class ShownLink(NamedTuple):
    url: str  # only ever text: mail scanners follow links, and each would be an affiliate click
    page: str  # its page in Brokenly
    posts: list[ShownPost]
    more_posts: int


@dataclass(frozen=True, slots=True)
class Entry:
    label: str
    tone: str  # bad, unsure or good
    heading: str
    message: str
    links: list[ShownLink]
    more_links: int
    rest: str  # where all of its links are


@dataclass(frozen=True, slots=True)
class MailSection:
    title: str
    total: int
    rest: str  # where the whole list is
    entries: list[Entry] = field(default_factory=list)
    posts: list[ShownPost] = field(default_factory=list)
    advice: str = ""

    @property
    def more(self) -> int:
        return self.total - len(self.entries) - len(self.posts)


class Note(NamedTuple):
    title: str
    text: str


@dataclass(frozen=True, slots=True)
class Content:
    domain: str
    site_page: str
    headline: str
    summary: str = ""
    notes: list[Note] = field(default_factory=list)
    sections: list[MailSection] = field(default_factory=list)

    def email(self, unsubscribe_url: str | None = None) -> Email:
        values = {"content": self, "unsubscribe_url": unsubscribe_url}
        text, html = (
            _templates().get_template(f"mail/email.{kind}").render(values) for kind in ("txt", "html")
        )
        return Email(printable(f"{self.domain}: {self.headline}"), text, html)


def what_is_wrong(link: Link) -> str:
    known = last_known(link)
    return message_of(link) + (f" Last known: {known.label}." if known else "")


def section(
    title: str,
    site_page: str,
    listing: Listing,
    describe: Callable[[Link], str] = what_is_wrong,
    advice: str = "",
    **filters: str,
) -> MailSection:
    """With `advice`, which holds for all its links, they are listed with no status or message."""
    rest = f"{site_page}/links?{urlencode(filters | {'muted': 'no'})}"
    entries = [_entry(item, site_page, rest, None if advice else describe) for item in listing.items]
    return MailSection(title, listing.total, rest, entries, advice=advice)


def post(url: str, title: str, *notes: str) -> ShownPost:
    return ShownPost(url, _short(title or url, 100), ", ".join(filter(None, notes)))


def _entry(item: Item, site_page: str, rest: str, describe: Callable[[Link], str] | None) -> Entry:
    link = item.links[0].link
    shown = [_shown(listed, site_page, POSTS_SHOWN if item.size == 1 else 1) for listed in item.links]
    if not describe:
        return Entry("", "unsure", "", "", shown, 0, rest)
    label = link.status.label
    if lasted := failing_for(link):
        label += f" for at least {lasted}"
    tone = "bad" if link.status.is_problem else "good" if link.status is Status.HEALTHY else "unsure"
    heading = link.shop or ""
    if item.size > 1:
        route = f" to {link.shop}" if link.shop else ""
        route += f" through {network_name(link.network)}" if link.network else ""
        heading = f"{counted(item.size, 'link')}{route}, on {counted(item.posts, 'post')}"
        rest += "&" + urlencode({"shop": link.shop} if link.shop else {"network": link.network or ""})
    return Entry(label, tone, heading, describe(link), shown, item.size - len(shown), rest)


def _shown(listed: ListedLink, site_page: str, most: int) -> ShownLink:
    first: dict[int, Appearance] = {}
    for appearance in listed.appearances:
        first.setdefault(appearance.page_id, appearance)
    posts = [
        post(
            a.url,
            a.title,
            a.anchor_text and f"“{_short(a.anchor_text, 60)}”",
            counted(a.views, "view") if a.views else "",
        )
        for a in list(first.values())[:most]
    ]
    page = f"{site_page}/links/{listed.link.id}"
    return ShownLink(_short(listed.link.url, 500), page, posts, len(first) - len(posts))


def _short(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


@cache
def _templates() -> "jinja2.Environment":
    from brokenly.report.templating import environment

    return environment()
