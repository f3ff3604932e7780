"""Links and pages as rows of a spreadsheet."""

from collections.abc import Iterable, Iterator, Sequence

from brokenly.model.links import LinkKind
from brokenly.model.site_kinds import SiteKind
from brokenly.report.records import attempt_error, message_of
from brokenly.report.spreadsheet import to_csv
from brokenly.store.queries.link_lists import ListedLink
from brokenly.store.tables.jobs import Task

_LINK_COLUMNS = (
    "url", "status", "reason", "message", "warnings", "network", "shop", "http_status", "final_url",
    "views", "posts", "pages", "anchor_text", "since", "checked_at", "notes", "type", "product", "stock",
    "replace_with",  # for the owner to fill in, and import
)  # fmt: skip
_PAGE_COLUMNS = (
    "url", "status", "status_code", "error", "response_time_ms", "size", "final_url", "redirects",
    "retry_count", "attempts", "source_type", "source_url", "cache_status", "second_cache_status",
    "second_response_time_ms", "completed_at",
)  # fmt: skip


def links_csv(links: Iterable[ListedLink], shared: bool = False) -> Iterator[bytes]:
    return to_csv(_LINK_COLUMNS, (_link_row(listed, shared) for listed in links))


def pages_csv(tasks: Iterable[Task]) -> Iterator[bytes]:
    return to_csv(_PAGE_COLUMNS, map(_page_row, tasks))


def _link_row(listed: ListedLink, shared: bool) -> Sequence[object]:
    link = listed.link
    texts = dict.fromkeys(a.anchor_text for a in listed.appearances if a.anchor_text)
    pages = dict.fromkeys(f"{a.url}:{a.line}" if a.line else a.url for a in listed.appearances)
    earns = link.kind is LinkKind.AFFILIATE and (link.network or link.site_kind is not SiteKind.LIST)
    return (
        link.url, link.status, link.reason, message_of(link, shared), link.warnings, link.network, link.shop,
        link.http_status, link.final_url, link.views, link.posts, " ".join(pages), " | ".join(texts),
        link.conclusive_since, link.checked_at, " ".join(link.notes),
        "affiliate" if earns else "other", link.product, link.stock, "",
    )  # fmt: skip


def _page_row(task: Task) -> Sequence[object]:
    return (
        task.url, task.status, task.status_code, task.error, task.response_time, task.size, task.final_url,
        " ".join(hop["url"] for hop in task.redirects), task.retry_count,
        " | ".join(map(attempt_error, task.attempts)), task.source_type, task.source_url, task.cache_status,
        task.second_cache_status, task.second_response_time, task.completed_at,
    )  # fmt: skip
