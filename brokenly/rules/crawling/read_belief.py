"""Whether a read is believed: a post loses links only if it was read whole and is still itself."""

from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass
from datetime import timedelta
from enum import Enum
from typing import Self

from brokenly.model.documents import FormerPage, Outline

NEXT_TO_NOTHING = 100  # characters of text
A_PARAGRAPH = 300
A_SHORT_POST = 1000
_A_MENU = 4  # links; fewer may only turn the page
DOUBTS_LAST = timedelta(days=7)
_READS_OF_A_SHORT_POST = 3
_READS_OF_A_RENAMED_POST = 5


class Doubt(Enum):
    """Why a read is not taken for the post, in words for its owner."""

    CUT = "It was cut off before its end. Look in the server's error log, and clear the site's cache."
    SIGN_IN = "It asks for a password in place of the post. Let Brokenly through by a secret header."
    ALIKE = "It shows the same page as others do: a maintenance page, a firewall's check or an error."
    BARE = "It shows an error text or an empty page in place of the post. Look in the server's error log."
    STRANGER = "It shows a page from outside the site, such as a maintenance page or a firewall's check."
    EMPTIED = "Its text is gone, and little stands in its place."
    DETOUR = "It leads to another page, such as a sign-in or a holding page, and not to the post."


@dataclass(frozen=True, slots=True, kw_only=True)
class Commonplace:
    """What a site's pages share, and so says nothing of any one of them."""

    theme: frozenset[int] = frozenset()  # passages and links that were on most pages
    arrivals: frozenset[int] = frozenset()  # those that have come to several changed pages at once
    titles: frozenset[str] = frozenset()  # that several changed pages have taken

    @classmethod
    def among(cls, stored: Iterable[Outline], changes: Iterable[tuple[FormerPage, Outline]]) -> Self:
        """Samples will do for both."""
        passages, links, arrivals = Counter[int](), Counter[int](), Counter[int]()
        titles, pages = Counter[str](), 0
        for outline in stored:
            pages += 1
            passages.update(outline.passages.keys())
            links.update(outline.links)
        for was, now in changes:
            arrivals.update(_marks(now) - (_marks(was.outline) if was.outline else set()))
            titles[now.title] += now.title != was.title
        theme = [key for key, count in passages.items() if count >= max(2, 0.7 * pages)]
        # A sidebar is often on posts alone, which may be few among a site's pages.
        theme += [key for key, count in links.items() if count >= max(2, 0.25 * pages)]
        return cls(
            theme=frozenset(theme),
            arrivals=frozenset(key for key, count in arrivals.items() if count > 1),
            titles=frozenset(title for title, count in titles.items() if count > 1),
        )


def loses_nothing(was: FormerPage, now: Outline) -> bool:
    """Whether a read may be stored at once, whatever the rest of the crawl turns out to be."""
    old = was.outline
    return (
        old is not None
        and now.title == old.title
        and now.links >= old.links
        and now.closed >= old.closed
        and _in_frame(old, now)
        and now.size >= 0.9 * old.size
        and _weight(old, now.passages) >= 0.8 * _weight(old)
    )


def judge_read(was: FormerPage, now: Outline, common: Commonplace) -> Doubt | None:
    """None if the read is believed."""
    if now.exact:
        return None
    old = was.outline
    lost_links = len(now.links) < (len(old.links) if old else was.placements)
    shrank = old is not None and now.size < 0.9 * old.size
    unclosed = not now.closed and (old is None or old.closed)
    broke_off = (now.cut or unclosed) and (lost_links or shrank)
    if not broke_off and (_is_itself(old, now, common) if old else _may_be_itself(was, now, common)):
        return None
    if now.cut or (broke_off and now.title and was.title.startswith(now.title)):
        return Doubt.CUT
    if now.asks_password and not (old and old.asks_password):
        return Doubt.SIGN_IN
    if was.title and not now.title:
        return Doubt.BARE
    if now.title in common.titles or 2 * _weight(now, common.arrivals) > _weight(now, but=common.theme):
        return Doubt.ALIKE
    if old and not _in_frame(old, now):
        return Doubt.STRANGER
    return Doubt.EMPTIED if _weight(now, but=common.theme) else Doubt.BARE


def continues(first: Outline, later: Outline) -> bool:
    """Whether a post's later page looks whole and its own, and not like an error or a holding page."""
    if later.cut or later.closed < first.closed:
        return False
    has_substance = later.size >= NEXT_TO_NOTHING and (len(first.frame) < _A_MENU or _in_frame(first, later))
    is_locked = later.asks_password and not first.asks_password
    return bool(later.links) or (not is_locked and (later.title == first.title or has_substance))


def is_renamed(was: Outline, new: Outline) -> bool:
    """Whether a page that has just appeared is one that has just gone, under another address."""
    own = _weight(was)
    keeps_text = own >= A_PARAGRAPH and _weight(was, new.passages) >= 0.8 * max(own, _weight(new))
    return keeps_text or (bool(was.title) and was.title == new.title)


def has_outlasted(doubt: Doubt, was: FormerPage, now: Outline | None, reads: int, age: timedelta) -> bool:
    """Whether a page has been like this for so long that it is no outage. `reads` counts this one."""
    if now and (now.cut or (was.title and not now.title)):
        return False
    if now and doubt is Doubt.EMPTIED:
        enough = _READS_OF_A_SHORT_POST if now.title == was.title else _READS_OF_A_RENAMED_POST
        if reads >= enough:
            return True
    return age >= DOUBTS_LAST


def _is_itself(old: Outline, now: Outline, common: Commonplace) -> bool:
    same_title, in_frame = now.title == old.title, _in_frame(old, now)
    if (old.post_links & now.post_links) - common.theme:
        return True
    if now.asks_password and not old.asks_password and old.post_links - now.post_links:
        return False
    # One page stands in for several, whatever text it shares with them.
    if old.post_links - now.post_links and now.title in common.titles and now.title not in old.title:
        return False
    if _keeps_text(old, now, common):
        return True
    if same_title and old.post_links and now.post_links >= old.post_links:
        return True
    if not (same_title or in_frame):
        return False
    # It was rewritten, if what it now has is its own.
    new_links = now.post_links - old.links - common.theme
    if new_links - common.arrivals:
        return True
    if new_links and now.title not in common.titles and 2 * now.size >= old.size:
        return True
    if now.breadth > old.breadth:  # the post's own part is empty or gone, and what shows is around it
        return False
    # A homepage and a category take the same new excerpts, which are then no sign of a notice.
    if same_title and now.links >= old.links and 2 * now.size >= old.size:
        return True
    lost = old.size - _share(old, now.passages)
    if (
        old.title not in now.title
        and now.title not in common.titles
        and now.size - _share(now, common.theme) >= 0.9 * lost >= NEXT_TO_NOTHING
    ):
        return True
    not_its_own = {key for key in now.passages if key in common.theme or key in common.arrivals}
    gained = now.size - _share(now, not_its_own | old.passages.keys())
    return gained >= min(max(lost / 2, NEXT_TO_NOTHING), A_PARAGRAPH if same_title else A_SHORT_POST)


def _keeps_text(old: Outline, now: Outline, common: Commonplace) -> bool:
    own = _weight(old, but=common.theme)
    if own >= NEXT_TO_NOTHING:
        return 4 * _weight(old, now.passages, but=common.theme) >= own
    if old.size >= NEXT_TO_NOTHING:  # all that it says, other pages say too
        lost = old.size - _share(old, now.passages)
        return lost < min(A_PARAGRAPH, old.size / 2)
    # It never had text to lose.
    if not _in_frame(old, now) or now.title in common.titles:
        return False
    return now.title == old.title or (bool(now.title) and now.links >= old.links)


def _may_be_itself(was: FormerPage, now: Outline, common: Commonplace) -> bool:
    """For a page of which only the title and the number of links were kept."""
    same_title, lost_links = now.title == was.title, len(now.links) < was.placements
    if not lost_links and (same_title or (now.title and now.title not in common.titles)):
        return True
    if now.post_links - common.arrivals:
        return True
    own = now.size - _share(now, common.arrivals)
    if same_title:
        return own >= A_PARAGRAPH or (now.size >= 2 * A_PARAGRAPH and not now.asks_password)
    return now.title not in common.titles and not now.asks_password and now.size >= 2 * A_PARAGRAPH


def _in_frame(old: Outline, now: Outline) -> bool:
    return not old.frame or not old.frame.isdisjoint(now.frame)


def _marks(outline: Outline) -> set[int]:
    return outline.passages.keys() | outline.links


def _weight(outline: Outline, among: Container[int] | None = None, but: frozenset[int] = frozenset()) -> int:
    passages = outline.passages.items()
    return sum(size for key, size in passages if (among is None or key in among) and key not in but)


def _share(outline: Outline, among: Container[int]) -> float:
    """How many characters of the whole text these passages stand for."""
    return outline.size * _weight(outline, among) / (_weight(outline) or 1)
