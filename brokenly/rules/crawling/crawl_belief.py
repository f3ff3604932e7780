"""Whether a crawl is believed: a site seldom loses most of its posts at once, and often seems to."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from brokenly.model.documents import Outline
from brokenly.model.jobs import Fate
from brokenly.rules.crawling.read_belief import A_PARAGRAPH, NEXT_TO_NOTHING

_A_FEW = 3
_MANY = 10
_LIKENESSES = 1000


@dataclass(frozen=True, slots=True, kw_only=True)
class Trouble:
    """Pages that came to nothing in the same way."""

    fate: Fate  # failed, doubted or vanished
    cause: str
    example: str
    pages: int
    posts: int = 0  # those of them that held affiliate links


@dataclass(frozen=True, slots=True, kw_only=True)
class CrawlTally:
    asked: int  # addresses
    read: int  # pages that were read and believed
    known: int = 0  # pages from earlier scans that this one should have found
    known_posts: int = 0  # those of them that held affiliate links
    losses: Sequence[Trouble] = ()  # among the known pages
    errors: Sequence[Trouble] = ()  # among the addresses
    walled: int = 0  # addresses that met a robot check or a sign-in
    blank: int = 0  # new pages that look alike and have nothing on them
    catch_all: int = 0  # addresses that gave the same full page as one that does not exist
    found_links: bool = False  # on new pages


@dataclass(frozen=True, slots=True)
class Disbelief:
    message: str
    can_confirm: bool = False  # the owner's word that the pages are gone would settle it


def judge_crawl(tally: CrawlTally, confirmed: bool = False) -> Disbelief | None:
    """None if the crawl is believed."""
    if not tally.asked:
        return Disbelief("No page is left to crawl. Check the paths that are included and excluded.")
    failures = [loss for loss in tally.losses if loss.fate is Fate.FAILED]
    losses = failures if confirmed else tally.losses
    if _is_most(losses, tally):
        worst, lost = max(losses, key=lambda loss: loss.pages), sum(loss.pages for loss in losses)
        how = "could not be read" if worst.fate is not Fate.VANISHED else "seem to be gone"
        what = f"{lost:,} of {tally.known:,} known pages {how}" if tally.read else "No page could be read"
        message = f"{what}, so every link was kept. {worst.example}: {worst.cause}"
        return Disbelief(message, can_confirm=not _is_most(failures, tally))
    if confirmed and len(failures) < len(tally.losses):
        return None
    return _judge_new_pages(tally) if not (tally.known and tally.read) else None


def are_many_unlisted(unlisted: int, known: int) -> bool:
    """Whether so many known pages went unmentioned that the list is at fault, more likely than not."""
    return (unlisted > 1 and 2 * unlisted > known) or (unlisted >= _MANY and _MANY * unlisted >= known)


def is_blank(page: Outline) -> bool:
    """A wall may be wordy, but leads nowhere."""
    return not page.exact and (page.size < 2 * A_PARAGRAPH or not (page.frame or page.links))


def count_blank(outlines: Iterable[Outline], answers_anything: bool) -> int:
    """The size of the largest group of pages that look alike and have nothing on them.

    One short page is a small site, unless it is bare or made-up addresses get a page too.
    """
    least = 2 * A_PARAGRAPH if answers_anything else NEXT_TO_NOTHING
    groups: Counter[tuple[str, frozenset[int]]] = Counter()
    short = 0
    for page in outlines:
        if is_blank(page):
            likeness = (page.title, page.links.union(page.passages))
            if likeness in groups or len(groups) < _LIKENESSES:
                groups[likeness] += 1
            short += page.asks_password or (page.size < least and not page.links)
    largest = max(groups.values(), default=0)
    return largest if largest > 1 else min(short, 1)


def _is_most(losses: Sequence[Trouble], tally: CrawlTally) -> bool:
    if not losses:
        return False
    if not tally.read:
        return True
    posts = sum(loss.posts for loss in losses)
    if posts >= _A_FEW and 2 * posts > tally.known_posts:
        return True
    # Tag pages and the like are often removed wholesale, and take no link with them.
    pages = sum(
        loss.posts if loss.fate is Fate.VANISHED and tally.known_posts else loss.pages for loss in losses
    )
    return pages > 1 and 2 * pages > tally.known


def _judge_new_pages(tally: CrawlTally) -> Disbelief | None:
    worst = max(tally.errors, key=lambda error: error.pages, default=None)
    cause = f" {worst.example}: {worst.cause}" if worst else ""
    if not tally.read and not tally.catch_all:
        return Disbelief(f"No page could be read.{cause}")
    unread = sum(error.pages for error in tally.errors if error.fate is Fate.FAILED)
    if 2 * (tally.walled if tally.found_links else unread) > tally.asked:
        return Disbelief(f"{unread:,} of {tally.asked:,} pages could not be read.{cause}")
    if not tally.found_links and 2 * tally.blank > tally.read:
        return Disbelief(
            "The site shows one page with next to nothing on it, wherever Brokenly looks. It may be a "
            "maintenance page, a firewall's check, a sign-in, or a site that is drawn by scripts."
        )
    return None
