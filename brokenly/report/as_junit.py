"""A report as JUnit XML, which most CI services can show."""

import re
from collections import Counter
from collections.abc import Iterator

from lxml import etree

from brokenly.model.verdict import Status
from brokenly.report.records import message_of
from brokenly.report.repository import Repository, pages_of
from brokenly.report.site_report import SiteReport
from brokenly.report.wording import printable
from brokenly.store.queries.link_lists import ListedLink

_NOT_IN_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")


def report_junit(report: SiteReport) -> Iterator[bytes]:
    """A case for each line of a file, or each link of a site. What is not known is skipped, never passed."""
    counts, cases = Counter[str](), []
    for case in _cases(report):
        counts.update(child.tag for child in case)
        cases.append(etree.tostring(case, encoding="utf-8") + b"\n")
    totals = {"tests": len(cases), "failures": counts["failure"], "errors": 0, "skipped": counts["skipped"]}
    yield b'<?xml version="1.0" encoding="UTF-8"?>\n'
    for tag, name in (("testsuites", "Brokenly"), ("testsuite", report.site.domain)):
        empty = etree.tostring(_element(tag, name=name, **totals), encoding="utf-8")
        yield empty.removesuffix(b"/>") + b">\n"
    yield from cases
    if report.notices:
        notices = _element("system-out")
        notices.text = "\n".join(_safe(notice.message) for notice in report.notices)
        yield etree.tostring(notices, encoding="utf-8") + b"\n"
    yield b"</testsuite>\n</testsuites>\n"


def _cases(report: SiteReport) -> Iterator[etree._Element]:
    repository, domain = Repository(report.site), report.site.domain
    for listed in report.links_of_both_kinds():
        url, lines = listed.link.url, repository.lines_of(listed)
        for file, line in lines:
            case = _element("testcase", classname=file, name=f"{url} (line {line})", file=file, line=line)
            yield _with_verdict(case, listed, f"{file}:{line}")
        if not lines:
            yield _with_verdict(_element("testcase", classname=domain, name=url), listed, pages_of(listed))
    if gap := report.coverage_gap:
        case = _element("testcase", classname=domain, name="Everything was read")
        case.append(_element("skipped", message=report.job.error or gap))
        yield case


def _with_verdict(case: etree._Element, listed: ListedLink, where: str) -> etree._Element:
    link = listed.link
    message = f"{link.status.label}: {message_of(link)}"
    if link.status.is_problem:
        case.append(failure := _element("failure", type=link.status, message=message))
        failure.text = "\n".join(map(_safe, (where, link.url, message, *link.notes)))
    elif link.status is not Status.HEALTHY:
        case.append(_element("skipped", message=message))
    return case


def _element(tag: str, **attributes: object) -> etree._Element:
    return etree.Element(tag, {name: _safe(str(value)) for name, value in attributes.items()})


def _safe(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", printable(text))
