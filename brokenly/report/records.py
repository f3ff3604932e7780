"""Links, pages and verdicts as plain records: the shapes that the JSON report and the API share."""

from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import unquote

from brokenly.model.links import LinkKind
from brokenly.model.trace import Failure
from brokenly.model.verdict import AuditWarning, Status
from brokenly.report.wording import duration
from brokenly.rules.affiliate.slips import hides_its_id
from brokenly.rules.urls import urls
from brokenly.rules.urls.display import readable
from brokenly.rules.urls.mistyped import corrected
from brokenly.rules.verdicts.reasons import REASONS, advice_for, for_a_cloak, for_a_guest
from brokenly.store.queries.link_lists import ListedLink
from brokenly.store.tables.jobs import Task
from brokenly.store.tables.links import LinkRow

Record = dict[str, Any]

_SHORT = 45  # characters


def message_of(link: LinkRow, shared: bool = False) -> str:
    if not link.posts:
        return f"This link is no longer {link.site_kind.words.on} the {link.site_kind.words.site}."
    message = link.message or REASONS[link.reason].sentence
    if shared:
        message = for_a_guest(message)
    if is_cloak(link) and link.status.is_problem:
        message = for_a_cloak(message, bool(link.network))
    return f"{message} {slip}" if (slip := slip_in(link)) else message


def slip_in(link: LinkRow) -> str:
    """What a slip of the keyboard, or of an editor, has done to its ID."""
    if link.meant_id:
        return f"Its ID {link.publisher_id} is nearly your {link.meant_id}: a typing slip?"
    if AuditWarning.MISSING_TAG in link.warnings and hides_its_id(link.url):
        return "A doubled &amp; hides its ID from the shop: write &amp; once where you have &amp;amp;."
    return ""


def is_cloak(link: LinkRow) -> bool:
    return link.on_own_site and link.kind is LinkKind.AFFILIATE


def name_of(link: LinkRow, anchor_text: str) -> str:
    """What its owner would call it. A link that has left the site has only the words kept for searching."""
    last_words = "" if link.posts else max(link.anchor_texts.split("\n"), key=len).capitalize()
    return link.product or anchor_text or last_words or as_published(link)


def as_published(link: LinkRow) -> str:
    """A cloak or short link whole. Of a network's long link only the host, as its destination says more."""
    if is_cloak(link):
        return unquote(urls.after_origin(link.url))
    if corrected(link.url):
        return link.url
    address = readable(link.url)
    is_long = link.destination and len(address) > _SHORT
    return f"{readable(urls.origin_of(link.url))}/…" if is_long else address


def leads_to(link: LinkRow) -> str:
    """Its destination, where the address as published does not show it."""
    destination = readable(link.destination or "")
    return "" if as_published(link).startswith(destination) else destination


def is_snoozed(link: LinkRow) -> bool:
    return link.snoozed_until is not None and link.snoozed_until > datetime.now(UTC)


def last_known(link: LinkRow) -> Status | None:
    """The last conclusive status, when the latest look could not tell."""
    return None if link.status.is_conclusive else link.conclusive_status


def failing_for(link: LinkRow) -> str | None:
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
        "corrected_url": corrected(link.url),
        "product": link.product or None,
        "stock": link.stock,
        "network": link.network,
        "shop": link.shop,
        "publisher_id": link.publisher_id,
        "meant_id": link.meant_id,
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
        "everywhere": link.everywhere,
        "pages": listed.pages,
        "placements": [
            {
                "page": a.url,
                "title": a.title,
                "line": a.line,
                "edit_url": a.edit_url,
                "place": a.place,
                "text": a.anchor_text,
                "rel": a.rel,
                "section": a.section,
                "hidden": a.hidden,
            }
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
