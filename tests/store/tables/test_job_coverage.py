import pytest

from brokenly.model.jobs import JobStatus
from brokenly.model.notices import NoticeCode, Severity
from brokenly.store.tables.jobs import Job


def job(status=JobStatus.COMPLETED, **values):
    return Job(account_id=1, site_id=1, url="https://camp.example/", status=status, **values)


@pytest.mark.parametrize(
    ("ended", "gap"),
    [
        (job(completed_tasks=8, failed_tasks=1, skipped_tasks=1), None),
        (job(completed_tasks=1, failed_tasks=9, unread_tasks=9), "9 of 10 pages could not be read."),
        (job(JobStatus.CANCELLED), "The scan was stopped early."),
        (job(JobStatus.FAILED), "The scan failed."),
        (job(JobStatus.RUNNING), "The scan has not finished."),
    ],
)
def test_what_a_job_did_not_cover(ended, gap):
    assert ended.coverage_gap() == gap


@pytest.mark.parametrize("code", NoticeCode)
def test_a_notice_makes_a_job_partial_if_its_severity_says_so(code):
    assert bool(job(notices=[{"code": code, "message": ""}]).coverage_gap()) == (
        code.severity is Severity.PARTIAL
    )
