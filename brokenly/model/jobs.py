"""Jobs, and the pages that they crawl."""

from dataclasses import dataclass
from enum import StrEnum

from brokenly.model.trace import Failure, Hop


class Clicks(StrEnum):
    SAMPLED = "sampled"
    ALL = "all"
    NONE = "none"


class JobKind(StrEnum):
    SCAN = "scan"
    CARRY_OVER = "carry_over"  # checks what the quota left waiting, with no crawl
    RECHECK = "recheck"  # one link
    RESCAN_POST = "rescan_post"  # one page and its links
    PREVIEW_EDITS = "preview_edits"
    APPLY_EDITS = "apply_edits"
    UNDO_EDITS = "undo_edits"
    SUGGEST = "suggest"  # looks for replacements, and checks no link

    @property
    def is_quick(self) -> bool:
        """Small, and someone is waiting for it."""
        return self not in (JobKind.SCAN, JobKind.CARRY_OVER)


class JobStatus(StrEnum):
    CREATED = "created"
    RUNNING = "running"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"

    @property
    def is_active(self) -> bool:
        return self in ACTIVE


ACTIVE = (JobStatus.CREATED, JobStatus.RUNNING)


class TaskStatus(StrEnum):
    COMPLETED = "completed"
    FAILED = "failed"
    SKIPPED = "skipped"


class Fate(StrEnum):
    """What a crawl made of a page that was known before it."""

    CHANGED = "changed"  # it lost something, and has yet to be judged
    DIVERTED = "diverted"  # it leads elsewhere, perhaps only for now, and has yet to be judged
    EDITED = "edited"  # it changed or moved, and is still itself
    DOUBTED = "doubted"  # what came does not seem to be the page
    FAILED = "failed"  # nothing came that could be read
    VANISHED = "vanished"  # it is missing, or has given way to something else
    DROPPED = "dropped"  # the owner left it out, or it goes on under another spelling


class FoundBy(StrEnum):
    SITEMAP = "sitemap"
    LINK = "link"
    LISTING = "listing"  # of a folder's files or a channel's videos


@dataclass(frozen=True, slots=True)
class FoundPage:
    url: str
    source_type: FoundBy
    source_url: str | None = None


@dataclass(frozen=True, slots=True)
class Attempt:
    """One try at a request that went wrong."""

    status: int | None
    failure: Failure | None
    milliseconds: int


@dataclass(slots=True)
class PageOutcome:
    """How the request for one page went."""

    status: TaskStatus
    status_code: int | None = None
    error_code: str | None = None
    error: str | None = None  # with advice
    response_time: int | None = None  # milliseconds
    size: int = 0  # bytes, inflated
    redirects: tuple[Hop, ...] = ()
    attempts: tuple[Attempt, ...] = ()
    retry_count: int = 0
    cache_status: str | None = None
    second_cache_status: str | None = None
    second_response_time: int | None = None
