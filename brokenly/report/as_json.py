"""A report or a list of links as one JSON document, written piece by piece."""

from collections.abc import Iterable, Iterator

import orjson

from brokenly.model.verdict import problems_in
from brokenly.report.records import Record, link_record, task_record
from brokenly.report.site_report import ORDINARY, SiteReport
from brokenly.store.queries.link_lists import ListedLink

_PIECE_BYTES = 65_536


def report_json(report: SiteReport) -> Iterator[bytes]:
    yield orjson.dumps(
        {"site": report.site.domain, "kind": report.site.kind, "summary": _summary(report)}
    ).removesuffix(b"}")
    yield from _member("pages", (task_record(t) | {"http_status": t.status_code} for t in report.pages()))
    yield from _member("links", map(link_record, report.links()))
    if report.other_counts is not None:
        yield from _member("other_links", map(link_record, report.links(ORDINARY)))
    yield b"}\n"


def links_json(domain: str, links: Iterable[ListedLink]) -> Iterator[bytes]:
    yield b'{"site":%b,"links":' % orjson.dumps(domain)
    yield from _array(map(link_record, links))
    yield b"}\n"


def _member(name: str, records: Iterable[Record]) -> Iterator[bytes]:
    yield f',\n"{name}":'.encode()
    yield from _array(records)


def _array(records: Iterable[Record]) -> Iterator[bytes]:
    """In large pieces, since each one costs a download a trip to another thread."""
    piece = bytearray(b"[")
    for place, record in enumerate(records):
        piece += (b",\n" if place else b"\n") + orjson.dumps(record)
        if len(piece) > _PIECE_BYTES:
            yield bytes(piece)
            piece.clear()
    yield bytes(piece) + b"]"


def _summary(report: SiteReport) -> Record:
    job = report.job
    return {
        "status": job.status,
        "coverage_gap": report.coverage_gap,
        "started_at": job.started_at,
        "finished_at": job.finished_at,
        "pages_crawled": job.completed_tasks + job.failed_tasks,
        "pages_failed": job.failed_tasks,
        "pages_skipped": job.skipped_tasks,
        "avg_response_time": job.avg_response_time,
        "cache_hit_ratio": job.cache_hit_ratio,
        "links": sum(report.counts.values()),
        "links_checked": job.links_checked,
        "carried_over": report.carried_over,
        "problems": problems_in(report.counts),
        "by_status": report.counts,
        "warnings": {warning.value: number for warning, number in report.warnings.items()},
        **({} if report.other_counts is None else {"other_links_by_status": report.other_counts}),
        "notices": report.notices,
    }
