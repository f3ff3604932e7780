"""The parts that digests and alerts are made of, and their rendering as HTML and text."""

import quopri
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlencode

from brokenly.model.site_kinds import SiteKind, Words
from brokenly.model.verdict import Status
from brokenly.report.records import as_published, failing_for, last_known, leads_to, message_of, name_of
from brokenly.report.wording import counted, printable
from brokenly.rules.affiliate.networks import network_name
from brokenly.rules.urls.display import readable_host
from brokenly.rules.urls.urls import is_web
from brokenly.rules.verdicts.reasons import for_a_guest
from brokenly.store.queries.link_lists import ListedLink
from brokenly.store.queries.problems import Item, Listing
from brokenly.store.tables.links import LinkRow

if TYPE_CHECKING:
    import jinja2

POSTS_SHOWN = 3
LARGEST_MAIL = 95_000  # bytes as sent, headers aside. Gmail clips a mail at 102 kB


class Email(NamedTuple):
    subject: str
    text: str
    html: str

    @property
    def size(self) -> int:
        return sum(
            len(quopri.encodestring(part.replace("\n", "\r\n").encode())) for part in (self.text, self.html)
        )


class ShownPost(NamedTuple):
    url: str  # or the name and line of a file or list
    title: str
    note: str
    edit_url: str | None = None

    @property
    def is_page(self) -> bool:
        return is_web(self.url)


class ShownLink(NamedTuple):
    name: str
    address: str  # only ever text: mail scanners follow links, and each would be an affiliate click
    destination: str
    page: str  # its page in Brokenly
    everywhere: bool
    posts: list[ShownPost]
    more_posts: int


@dataclass(frozen=True, slots=True)
class Entry:
    label: str
    tone: str  # bad, unsure or good
    heading: str
    message: str
    links: list[ShownLink]
    size: int  # links, shown or not
    rest: str  # where all of its links are

    @property
    def more_links(self) -> int:
        return self.size - len(self.links)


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
        return self.total - sum(entry.size for entry in self.entries) - len(self.posts)

    def shortened(self) -> "MailSection":
        return replace(self, entries=self.entries[: len(self.entries) * 3 // 4], posts=self.posts[:-1])


class Note(NamedTuple):
    title: str
    effect: str = ""
    cause: str = ""  # an error or a notice, written for whoever runs Brokenly

    @property
    def text(self) -> str:
        return f"{self.cause} {self.effect}".strip() or "Whoever added you to these mails can see why."


@dataclass(frozen=True, slots=True)
class Content:
    domain: str
    site_page: str
    headline: str
    summary: str = ""
    notes: list[Note] = field(default_factory=list)
    sections: list[MailSection] = field(default_factory=list)
    words: Words = SiteKind.WEBSITE.words

    def for_a_guest(self, name: str) -> "Content":
        """As a share page has it, with no error, notice or advice on running Brokenly."""
        sections = [
            replace(part, entries=[replace(one, message=for_a_guest(one.message)) for one in part.entries])
            for part in self.sections
        ]
        notes = [note._replace(cause="") for note in self.notes]
        return replace(self, domain=name, notes=notes, sections=sections)

    def email(self, unsubscribe_url: str | None = None) -> Email:
        """Lists are cut until it fits, the longest first."""
        values = {"content": self, "unsubscribe_url": unsubscribe_url}
        text, html = (
            _templates().get_template(f"mail/email.{kind}").render(values) for kind in ("txt", "html")
        )
        email = Email(printable(f"{self.domain}: {self.headline}"), text, html)
        longest = max(self.sections, key=lambda part: len(part.entries) + len(part.posts), default=None)
        if email.size <= LARGEST_MAIL or not longest or not (longest.entries or longest.posts):
            return email
        sections = [part.shortened() if part is longest else part for part in self.sections]
        return replace(self, sections=sections).email(unsubscribe_url)


def what_is_wrong(link: LinkRow) -> str:
    known = last_known(link)
    return message_of(link) + (f" Last known: {known.label}." if known else "")


def section(
    title: str,
    site_page: str,
    listing: Listing,
    describe: Callable[[LinkRow], str] = what_is_wrong,
    advice: str = "",
    **filters: str,
) -> MailSection:
    """With `advice`, which holds for all its links, they are listed with no status or message."""
    rest = f"{site_page}/links?{urlencode(filters | {'muted': 'no'})}"
    entries = [_entry(item, site_page, rest, None if advice else describe) for item in listing.items]
    return MailSection(title, listing.total, rest, entries, advice=advice)


def post(url: str, title: str, *notes: str, edit_url: str | None = None) -> ShownPost:
    shown = title if title and is_web(url) else url
    return ShownPost(url, _short(shown, 100), ", ".join(filter(None, notes)), edit_url)


def _entry(item: Item, site_page: str, rest: str, describe: Callable[[LinkRow], str] | None) -> Entry:
    link = item.links[0].link
    shown = [_shown(listed, site_page, POSTS_SHOWN if item.size == 1 else 1) for listed in item.links]
    if not describe:
        return Entry(label="", tone="unsure", heading="", message="", links=shown, size=item.size, rest=rest)
    label = link.status.label
    if lasted := failing_for(link):
        label += f" for at least {lasted}"
    tone = "bad" if link.status.is_problem else "good" if link.status is Status.HEALTHY else "unsure"
    if not link.posts:
        label, tone = "Fixed", "good"
    heading = ""
    if item.size > 1:
        route = f" to {readable_host(link.shop)}" if link.shop else ""
        route += f" through {network_name(link.network)}" if link.network else ""
        words = link.site_kind.words
        heading = f"{counted(item.size, 'link')}{route}, {words.on} {counted(item.posts, words.post)}"
        rest += "&" + urlencode({"shop": link.shop} if link.shop else {"network": link.network or ""})
    return Entry(
        label=label,
        tone=tone,
        heading=heading,
        message=describe(link),
        links=shown,
        size=item.size,
        rest=rest,
    )


def _shown(listed: ListedLink, site_page: str, most: int) -> ShownLink:
    link, posts = listed.link, listed.places_to_edit
    return ShownLink(
        name=_short(name_of(link, listed.anchor_text), 100),
        address=_short(as_published(link), 90),
        destination=_short(leads_to(link), 90),
        page=f"{site_page}/targets/{link.target_id}",
        everywhere=link.everywhere and bool(link.posts),
        posts=[
            post(
                link.site_kind.words.at(a.url, a.line),
                a.title,
                a.anchor_text and f"“{_short(a.anchor_text, 60)}”",
                counted(a.views, "view") if a.views else "",
                edit_url=a.edit_url if link.site_kind is SiteKind.YOUTUBE else None,
            )
            for a in posts[:most]
        ],
        more_posts=max(0, len(posts) - most),
    )


def _short(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


@cache
def _templates() -> "jinja2.Environment":
    from brokenly.report.templating import environment

    return environment()
