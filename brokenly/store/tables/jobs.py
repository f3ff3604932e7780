"""Jobs, and a task for each URL that they crawl."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlmodel import Field

from brokenly.model.jobs import Fate, FoundBy, JobKind, JobStatus, TaskStatus
from brokenly.model.notices import Notice, NoticeCode, Severity
from brokenly.model.options import ScanOptions
from brokenly.model.site_kinds import SiteKind, Words
from brokenly.store.tables.columns import (
    BIG,
    NEVER_REUSE_IDS,
    Stored,
    choice,
    json,
    key,
    now,
    owner,
    postgres_where,
    stamp,
    table_of,
    text,
)

_RUNNING = "status = 'running'"


class Job(Stored, table=True):
    __table_args__ = (
        sa.Index(
            "one_running_job",
            "site_id",
            unique=True,
            sqlite_where=sa.text(_RUNNING),
            info=postgres_where(_RUNNING),
        ),
        NEVER_REUSE_IDS,
    )

    id: int = key()
    account_id: int = owner("account")
    site_id: int = owner("site")
    kind: JobKind = choice(JobKind, default=JobKind.SCAN)
    status: JobStatus = choice(JobStatus, default=JobStatus.CREATED, index=True)
    url: str = text()  # where a scan starts, the post to rescan, or the link to recheck
    options: dict[str, Any] = json(dict)
    allow_private: bool = False
    confirm_gone: bool = False  # the owner says that what seems lost is really gone
    batch_id: int | None = None  # the edits that it previews, applies or undoes

    attempt: int = 0  # fences writes: only the latest claim may make them
    runner: str | None = None  # the machine and process that hold it
    held_until: datetime | None = None  # each of its writes puts this off
    takeovers: int = 0  # how often it was resumed without having been handed back
    created_at: datetime = stamp()
    started_at: datetime | None = None
    finished_at: datetime | None = None
    checks_end_at: datetime | None = None  # a forecast, for the links that are known so far
    believed: bool = False  # its crawl was judged sound, so what it held back may be stored
    crawled: bool = False
    error: str | None = text(default=None)
    notices: list[dict[str, str]] = json(list)

    total_tasks: int = 0
    completed_tasks: int = 0
    failed_tasks: int = 0
    skipped_tasks: int = 0
    unread_tasks: int = 0  # of the failed and skipped, those that may hide links
    timed_tasks: int = 0
    total_response_time: int = Field(default=0, sa_type=BIG)
    total_bytes: int = Field(default=0, sa_type=BIG)
    cache_hits: int = 0
    cache_answers: int = 0
    links_found: int = 0
    links_admitted: int = 0  # charged and not given back
    links_checked: int = 0
    carried_over: int = 0

    @property
    def scan_options(self) -> ScanOptions:
        return ScanOptions.model_validate(self.options)

    @property
    def noticed(self) -> list[Notice]:
        return [Notice(NoticeCode(notice["code"]), notice["message"]) for notice in self.notices]

    @property
    def finished_tasks(self) -> int:
        return self.completed_tasks + self.failed_tasks + self.skipped_tasks

    def coverage_gap(self, words: Words = SiteKind.WEBSITE.words) -> str | None:
        """Why finding no problem would be no all-clear, in one short sentence."""
        if self.status.is_active:
            return "The scan has not finished."
        if self.status is JobStatus.CANCELLED:
            return "The scan was stopped early."
        if self.unread_tasks:
            pages = words.page if self.finished_tasks == 1 else words.pages
            return f"{self.unread_tasks:,} of {self.finished_tasks:,} {pages} could not be read."
        if self.status is JobStatus.FAILED:
            return "The scan failed."
        if self.failed_tasks and not self.completed_tasks:
            return f"No {words.page} could be read."
        partial = (notice.code for notice in self.noticed if notice.code.severity is Severity.PARTIAL)
        return next((code.heading.format(site=words.site, pages=words.pages) for code in partial), None)

    @property
    def can_confirm_gone(self) -> bool:
        """Whether it failed over pages that seem gone, which a scan with `confirm_gone` would accept."""
        return self.status is JobStatus.FAILED and any(n.code is NoticeCode.SEEMS_GONE for n in self.noticed)

    @property
    def percentage(self) -> float:
        if self.status is JobStatus.COMPLETED:
            return 100.0
        work = self.total_tasks + max(self.links_found, self.links_admitted)
        return min(99.0, round(100 * (self.finished_tasks + self.links_checked) / work, 1)) if work else 0.0

    @property
    def seconds_left(self) -> int | None:
        """None until it can be told. While pages are still being read, it may turn out to be more."""
        if self.status is not JobStatus.RUNNING or not self.runner or not self.started_at:
            return None
        at, guesses = now(), []
        if self.checks_end_at:
            guesses.append(self.checks_end_at - at)
        # A resumed job's start says nothing of its rate.
        if not self.crawled and self.finished_tasks and self.attempt == 1:
            guesses.append((at - self.started_at) * (self.total_tasks / self.finished_tasks - 1))
        return max(0, round(max(guesses).total_seconds())) if guesses else None

    @property
    def is_crawling(self) -> bool:
        return self.kind is JobKind.SCAN and self.status.is_active and not self.crawled

    @property
    def avg_response_time(self) -> int | None:
        return round(self.total_response_time / self.timed_tasks) if self.timed_tasks else None

    @property
    def cache_hit_ratio(self) -> float | None:
        return round(self.cache_hits / self.cache_answers, 4) if self.cache_answers else None


class Task(Stored, table=True):
    __table_args__ = (sa.Index(None, "job_id", "status"),)

    id: int = key(big=True)
    job_id: int = owner("job", index=False)
    url: str = text()
    source_type: FoundBy = choice(FoundBy)
    source_url: str | None = text(default=None)
    status: TaskStatus = choice(TaskStatus)
    status_code: int | None = None
    error_code: str | None = None
    error: str | None = text(default=None)
    response_time: int | None = None
    size: int = 0
    final_url: str | None = text(default=None)  # set only if it redirected
    redirects: list[dict[str, Any]] = json(list)
    attempts: list[dict[str, Any]] = json(list)
    retry_count: int = 0
    cache_status: str | None = text(default=None)
    second_cache_status: str | None = text(default=None)
    second_response_time: int | None = None
    completed_at: datetime = stamp()


class HeldPage(Stored, table=True):
    """What a known page stands to lose, kept aside until its job's crawl has been judged."""

    __tablename__ = "held_page"

    id: int = key(big=True)
    job_id: int = owner("job")
    page_id: int = owner("page")
    url: str = text()  # of its task
    fate: Fate = choice(Fate)
    cause: str = text(default="")
    outline: bytes | None = None
    content: bytes | None = None  # deflated JSON


class HostTurn(Stored, table=True):
    """When a host may next be asked, by any process."""

    __tablename__ = "host_turn"

    host: str = Field(primary_key=True)
    next_at: float = Field(sa_type=sa.Double)  # seconds since 1970


JOBS, TASKS, HELD_PAGES = table_of(Job), table_of(Task), table_of(HeldPage)
JOB, TASK, HELD = JOBS.c, TASKS.c, HELD_PAGES.c
