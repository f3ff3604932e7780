"""What a job did not cover, or what its owner should know."""

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import Self


class Severity(Enum):
    INFO = auto()  # worth knowing
    PARTIAL = auto()  # some of the site was not read, so finding no problem is no all-clear
    TROUBLE = auto()  # checks are suffering, which is reason enough for a digest


_AMAZON = "Trouble checking Amazon links"


class NoticeCode(StrEnum):
    """Codes are stable: programs rely on them, and stored jobs hold them."""

    severity: Severity
    heading: str  # what it means in short, unless it is only worth knowing

    def __new__(cls, code: str, severity: Severity = Severity.INFO, heading: str = "") -> Self:
        member = str.__new__(cls, code)
        member._value_, member.severity, member.heading = code, severity, heading
        return member

    # Reading the site
    NO_SITEMAP = "no_sitemap"
    OTHER_SITES = "other_sites"
    ROBOTS_TRUNCATED = "robots_truncated"
    CRAWL_DELAY = "crawl_delay"
    SECRET_HEADERS = "secret_headers"
    SOFT_404_SITE = "soft_404_site"
    SPIDER_TRAP = "spider_trap"
    PAGES_COMPLETED = "pages_completed"
    PAGES_SKIPPED = "pages_skipped"
    PAGES_FAILED = "pages_failed"
    SEEMS_GONE = "seems_gone"  # the job failed over losses that the owner may confirm
    PAGES_UNLISTED = "pages_unlisted", Severity.PARTIAL, "The {site} no longer lists many of its {pages}."
    SOME_PATHS = "some_paths", Severity.PARTIAL, "Only part of the {site} was asked for."
    SITEMAP_INCOMPLETE = "sitemap_incomplete", Severity.PARTIAL, "The sitemap could not be read in full."
    MAX_PAGES = "max_pages", Severity.PARTIAL, "The scan stopped at its limit of {pages}."
    PAGE_TRUNCATED = "page_truncated", Severity.PARTIAL, "Some {pages} were read only in part."
    VIDEOS_CAPPED = "videos_capped", Severity.PARTIAL, "YouTube lists only the newest 20,000 videos."
    VIDEOS_UNLISTED = "videos_unlisted", Severity.PARTIAL, "YouTube did not list every video."
    ROWS_UNREAD = "rows_unread"
    HIDDEN_LINKS = "hidden_links"
    LINKS_OUT_OF_FOLDER = "links_out_of_folder"
    READERS_LINKS = "readers_links"
    TRAFFIC_STALE = "traffic_stale"

    # Checking its links
    UNRESOLVED = "unresolved"
    FEED_STALE = "feed_stale"
    CARRIED_OVER = "carried_over"
    BACKED_OFF = "backed_off", Severity.TROUBLE, "A host refused checks"
    MASS_FAILURE = "mass_failure", Severity.TROUBLE, "These results may be wrong"

    # Looking for replacements
    SHOPS_NOT_SEARCHED = "shops_not_searched"
    AMAZON_NOT_SEARCHED = "amazon_not_searched"

    # Amazon's API
    AMAZON_SETUP = "amazon_api_setup", Severity.TROUBLE, _AMAZON
    AMAZON_CREDENTIAL = "amazon_api_credential", Severity.TROUBLE, _AMAZON
    AMAZON_NOT_ELIGIBLE = "amazon_api_not_eligible", Severity.TROUBLE, _AMAZON
    AMAZON_DENIED = "amazon_api_denied", Severity.TROUBLE, _AMAZON
    AMAZON_NO_TAG = "amazon_api_no_tag", Severity.TROUBLE, _AMAZON
    AMAZON_TAG = "amazon_api_tag", Severity.TROUBLE, _AMAZON
    AMAZON_THROTTLED = "amazon_api_throttled"
    AMAZON_OUTAGE = "amazon_api_outage"
    AMAZON_UNREADABLE = "amazon_api_unreadable"
    AMAZON_INACCESSIBLE = "amazon_api_inaccessible"
    AMAZON_NO_STOCK = "amazon_api_no_stock"
    AMAZON_NONE_FOUND = "amazon_api_none_found"
    AMAZON_MISSING = "amazon_api_missing"


@dataclass(frozen=True, slots=True)
class Notice:
    code: NoticeCode
    message: str


@dataclass(slots=True)
class Notices:
    """A job's notices. Many of one kind are cut to a few, and counted."""

    MAX_OF_A_KIND = 10
    _kinds: dict[NoticeCode, dict[str, None]] = field(default_factory=dict)

    def add(self, code: NoticeCode, message: str) -> None:
        self._kinds.setdefault(code, {})[message] = None

    def all(self) -> list[Notice]:
        notices = []
        for code, messages in self._kinds.items():
            notices += [Notice(code, message) for message in list(messages)[: self.MAX_OF_A_KIND]]
            if (more := len(messages) - self.MAX_OF_A_KIND) > 0:
                notices.append(Notice(code, f"And {more:,} more like that."))
        return notices
