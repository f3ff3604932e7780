"""Schedules. A site has one at most, so a scheduler's id is its site's."""

from datetime import datetime
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field

from brokenly.model.errors import Conflict, InvalidInput
from brokenly.model.options import ScanOptions
from brokenly.model.schedule import Interval
from brokenly.rules.urls.site_address import parse_site
from brokenly.service.actions.sites import add_site, set_options, set_schedule
from brokenly.store import sites
from brokenly.store.tables.sites import Site
from brokenly.web.api.endpoint import Caller, Endpoints
from brokenly.web.api.shapes import Deleted, Paged, Paging
from brokenly.web.api.site_bodies import WithDomain, WithOptions

endpoints = Endpoints("Schedulers")
Hours = Literal[6, 12, 24, 48, 168, 720]
_INTERVALS = {interval.hours: interval for interval in Interval}


class SchedulerData(ScanOptions):
    """The job options stand both beside the other fields and under `options`, as they may be sent."""

    model_config = ConfigDict(extra="ignore")

    id: int
    domain: str
    organisation_id: int
    schedule_interval_hours: Hours
    is_enabled: bool
    next_run_at: datetime | None
    last_run_at: datetime | None
    options: ScanOptions

    @classmethod
    def of(cls, site: Site) -> Self:
        derived = {
            "organisation_id": site.account_id,
            "schedule_interval_hours": site.interval and site.interval.hours,
            "is_enabled": not site.paused,
            "next_run_at": site.next_scan_at,
            "last_run_at": site.last_scan_at,
        }
        return cls.model_validate(site.model_dump() | site.options | derived)


class SchedulerList(Paged):
    schedulers: list[SchedulerData]


class _WithLooseOptions(WithOptions, ScanOptions):
    def _given(self) -> dict[str, Any]:
        loose = self.model_dump(include=set(ScanOptions.model_fields), exclude_unset=True)
        nested = super()._given()
        if unsure := sorted(name for name in loose.keys() & nested if loose[name] != nested[name]):
            raise InvalidInput("it has another value under options. Give it once.", unsure[0])
        return loose | nested


class NewScheduler(WithDomain, _WithLooseOptions):
    schedule_interval_hours: Hours = Field(description="168 is weekly, and 720 monthly.")
    is_enabled: bool = True


class SchedulerChange(_WithLooseOptions):
    domain: str | None = Field(None, description="If given, it must be the scheduler's own.")
    schedule_interval_hours: Hours | None = None
    is_enabled: bool | None = None


@endpoints.add("POST", "/schedulers", status=201)
def create_scheduler(caller: Caller, body: NewScheduler) -> SchedulerData:
    """Scan a site on a schedule.

    A new site is added. The options become the site's own.
    """
    options = body.given_site_options()
    site, _ = add_site(caller.db, caller.account_id, body.domain)
    if site.interval:
        raise Conflict(f"domain: {site.name} already has scheduler {site.id}. Change that one instead.")
    site = set_options(caller.db, site, options)
    interval = _INTERVALS[body.schedule_interval_hours]
    return SchedulerData.of(set_schedule(caller.db, site, interval, paused=not body.is_enabled))


@endpoints.add("GET", "/schedulers")
def list_schedulers(caller: Caller, query: Paging) -> SchedulerList:
    """List schedulers, by domain."""
    page, total = sites.list_sites(caller.db, caller.account_id, query.offset, query.limit, scheduled=True)
    return SchedulerList(schedulers=[SchedulerData.of(site) for site in page], **query.of(total))


@endpoints.add("GET", "/schedulers/{scheduler_id}")
def get_scheduler(scheduler: Site) -> SchedulerData:
    """Read a scheduler."""
    return SchedulerData.of(scheduler)


@endpoints.add("PATCH", "/schedulers/{scheduler_id}")
def change_scheduler(caller: Caller, scheduler: Site, body: SchedulerChange) -> SchedulerData:
    """Change a scheduler. Whatever is left out stays."""
    if body.domain is not None and parse_site(body.domain).domain != scheduler.domain:
        raise InvalidInput(f"this scheduler is for {scheduler.name}, and cannot move.", "domain")
    hours = body.schedule_interval_hours
    interval = _INTERVALS[hours] if hours else scheduler.interval
    paused = scheduler.paused if body.is_enabled is None else not body.is_enabled
    site = set_options(caller.db, scheduler, body.given_site_options())
    return SchedulerData.of(set_schedule(caller.db, site, interval, paused))


@endpoints.add("PUT", "/schedulers/{scheduler_id}")
def put_scheduler(caller: Caller, scheduler: Site, body: SchedulerChange) -> SchedulerData:
    """The same as PATCH."""
    return change_scheduler(caller, scheduler, body)


@endpoints.add("DELETE", "/schedulers/{scheduler_id}")
def delete_scheduler(caller: Caller, scheduler: Site) -> Deleted:
    """Delete a schedule. The site, its options and its results stay."""
    set_schedule(caller.db, scheduler, None)
    return Deleted(id=scheduler.id)
