"""What came of one request."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING

from brokenly.model.jobs import Attempt
from brokenly.model.trace import Failure, Landing

if TYPE_CHECKING:
    from brokenly.rules.crawling.post import Post
    from brokenly.rules.html.page import HtmlPage

LONGEST_WAIT = 60
_REDIRECTS = (301, 302, 303, 307, 308)


@dataclass(slots=True)
class Answer:
    url: str
    status: int | None = None
    failure: Failure | None = None
    headers: dict[str, str] = field(default_factory=dict)  # lower-case names; bytes as Latin-1
    cookies: list[str] = field(default_factory=list)
    body: bytes = b""  # unless its reading keeps none
    size: int = 0  # of the body, inflated
    complete: bool = False
    landing: Landing | None = None
    page: "HtmlPage | None" = None  # one of the site's own, parsed, so that finding its links parses nothing
    post: "Post | None" = None
    milliseconds: int = 0
    attempts: tuple[Attempt, ...] = ()  # the tries that went wrong
    retries: int = 0

    @property
    def ok(self) -> bool:
        return not self.failure and self.status is not None and 200 <= self.status < 300

    @property
    def redirects(self) -> bool:
        return self.status in _REDIRECTS and "location" in self.headers

    @property
    def is_packed(self) -> bool:
        return self.headers.get("content-encoding", "").lower() in ("gzip", "x-gzip", "deflate")

    @property
    def is_transient(self) -> bool:
        if self.failure or self.status is None:
            return self.failure is not None and self.failure.is_transient
        walled = self.landing and self.landing.wall
        return not walled and (self.status in (408, 425, 429) or 500 <= self.status < 600)

    @property
    def is_put_off(self) -> bool:
        """The server asks for a longer wait than a job allows."""
        return self.is_transient and self.retry_after > LONGEST_WAIT

    @property
    def retry_after(self) -> float:
        value = self.headers.get("retry-after", "").strip()
        try:
            if value.isdecimal():
                return float(value)
            due = parsedate_to_datetime(value)  # the asctime form names no zone, and means UTC
            return max(0, (due.replace(tzinfo=due.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
        except (ValueError, TypeError, OverflowError):
            return 0
