"""Links, pages and verdicts as plain records: the shapes that the JSON report and the API share."""

from datetime import UTC, datetime, timedelta
from typing import Any

from brokenly.model.trace import Failure
from brokenly.model.verdict import Status
from brokenly.report.wording import duration
from brokenly.rules.verdicts.reasons import REASONS, advice_for
from brokenly.store.queries.link_lists import ListedLink
from brokenly.store.tables.jobs import Task
from brokenly.store.tables.links import Link

Record = dict[str, Any]


def message_of(link: Link) -> str:
    return link.message or REASONS[link.reason].sentence


def is_snoozed(link: Link) -> bool:
    return link.snoozed_until is not None and link.snoozed_until > datetime.now(UTC)


def last_known(link: Link) -> Status | None:
    """The last conclusive status, when the latest look could not tell."""
    return None if link.status.is_conclusive else link.conclusive_status


def failing_for(link: Link) -> str | None:
    """How long a problem has been known, once that is over an hour. It may have begun earlier."""
    since = link.conclusive_since
    if link.status.is_problem and since and datetime.now(UTC) - since > timedelta(hours=1):
        return duration((datetime.now(UTC) - since).total_seconds())
    return None


def link_record(listed: ListedLink) -> Record:
    link = listed.link
    return {
        "id": link.id,
        "url": link.url,
        "network": link.network,
        "shop": link.shop,
        "publisher_id": link.publisher_id,
        "destination": link.destination,
        "status": link.status,
        "reason": link.reason,
        "message": message_of(link),
        "notes": link.notes,
        "warnings": link.warnings.split(),
        "http_status": link.http_status,
        "final_url": link.final_url,
        "hops": link.hops,
        "checked_at": link.checked_at,
        "last_conclusive_status": link.conclusive_status,
        "last_conclusive_at": link.conclusive_at,
        "since": link.conclusive_since,
        "ignored": link.ignored,
        "snoozed_until": link.snoozed_until if is_snoozed(link) else None,
        "views": link.views,
        "pages": listed.pages,
        "placements": [
            {"page": a.url, "text": a.anchor_text, "rel": a.rel, "section": a.section, "hidden": a.hidden}
            for a in listed.appearances
        ],
    }


def task_record(task: Task) -> Record:
    return {
        "id": task.id,
        "url": task.url,
        "status": task.status,
        "status_code": task.status_code,
        "error_code": task.error_code,
        "error": task.error,
        "response_time": task.response_time,
        "size": task.size,
        "final_url": task.final_url,
        "redirects": task.redirects,
        "retry_count": task.retry_count,
        "attempts": [attempt | {"error": attempt_error(attempt)} for attempt in task.attempts],
        "source_type": task.source_type,
        "source_url": task.source_url,
        "cache_status": task.cache_status,
        "second_cache_status": task.second_cache_status,
        "second_response_time": task.second_response_time,
        "completed_at": task.completed_at,
    }


def attempt_error(attempt: Record) -> str:
    failure = attempt["failure"]
    return advice_for(Failure(failure)) if failure else f"HTTP {attempt['status']}"
