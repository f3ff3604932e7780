"""The pages that a job crawled."""

from datetime import datetime
from typing import Any

from pydantic import ConfigDict, Field

from brokenly.model.jobs import FoundBy, TaskStatus
from brokenly.model.trace import Hop
from brokenly.report.as_csv import pages_csv
from brokenly.report.records import task_record
from brokenly.store.queries import tasks
from brokenly.store.queries.tasks import TaskView
from brokenly.store.tables.jobs import Job
from brokenly.web.api.endpoint import Caller, Download, Endpoints
from brokenly.web.api.shapes import Data, Paged, Paging, Query

endpoints = Endpoints("Jobs")


class TaskData(Data):
    model_config = ConfigDict(extra="allow")  # whatever else the JSON report has

    id: int
    url: str
    status: TaskStatus
    status_code: int | None
    error_code: str | None
    error: str | None
    response_time: int | None = Field(description="Milliseconds.")
    size: int
    final_url: str | None
    redirects: list[Hop]
    retry_count: int
    attempts: list[dict[str, Any]]
    source_type: FoundBy
    source_url: str | None
    cache_status: str | None
    second_cache_status: str | None
    second_response_time: int | None
    completed_at: datetime


class TaskList(Paged):
    tasks: list[TaskData]


class TaskFilter(Query):
    status: TaskView | None = None


class TaskQuery(Paging, TaskFilter):
    pass


@endpoints.add("GET", "/jobs/{job_id}/tasks")
def list_tasks(caller: Caller, job: Job, query: TaskQuery) -> TaskList:
    """List the pages that a job crawled."""
    page, total = tasks.list_tasks(caller.db, job.id, query.status, query.offset, query.limit)
    return TaskList(tasks=[TaskData(**task_record(task)) for task in page], **query.of(total))


@endpoints.add("GET", "/jobs/{job_id}/tasks/export")
def export_tasks(caller: Caller, job: Job, query: TaskFilter) -> Download:
    """Download a job's pages as CSV."""
    return Download(f"job-{job.id}-pages.csv", pages_csv(tasks.each_task(caller.db, job.id, query.status)))
