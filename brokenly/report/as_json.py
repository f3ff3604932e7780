"""A report as one JSON document, written piece by piece."""

from collections.abc import Iterable, Iterator

import orjson

from brokenly.report.records import Record, link_record, task_record
from brokenly.report.site_report import ORDINARY, SiteReport, problems_in


def report_json(report: SiteReport) -> Iterator[bytes]:
    yield orjson.dumps({"site": report.site.domain, "summary": _summary(report)}).removesuffix(b"}")
    yield from _member("pages", (task_record(t) | {"http_status": t.status_code} for t in report.pages()))
    yield from _member("links", map(link_record, report.links()))
    if report.other_counts is not None:
        yield from _member("other_links", map(link_record, report.links(ORDINARY)))
    yield b"}\n"


def _member(name: str, records: Iterable[Record]) -> Iterator[bytes]:
    yield f',\n"{name}":['.encode()
    for place, record in enumerate(records):
        yield (b",\n" if place else b"\n") + orjson.dumps(record)
    yield b"]"


def _summary(report: SiteReport) -> Record:
    job = report.job
    return {
        "status": job.status,
        "started_at": job.started_at,
        "finished_at": job.finished_at,
        "pages_crawled": job.completed_tasks + job.failed_tasks,
        "pages_failed": job.failed_tasks,
        "pages_skipped": job.skipped_tasks,
        "avg_response_time": job.avg_response_time,
        "cache_hit_ratio": job.cache_hit_ratio,
        "links": sum(report.counts.values()),
        "links_checked": job.links_checked,
        "carried_over": job.carried_over,
        "problems": problems_in(report.counts),
        "by_status": report.counts,
        "warnings": {warning.value: number for warning, number in report.warnings.items()},
        **({} if report.other_counts is None else {"other_links_by_status": report.other_counts}),
        "notices": job.notices,
    }
