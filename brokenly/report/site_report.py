"""What is known of a site after a job. Every format renders this."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from brokenly.model.jobs import TaskStatus
from brokenly.model.links import LinkKind
from brokenly.model.notices import Notice, NoticeCode
from brokenly.model.verdict import AuditWarning, Status, problems_in
from brokenly.store.database import Database
from brokenly.store.queries import link_lists, tasks
from brokenly.store.queries.link_lists import LinkFilter, ListedLink
from brokenly.store.queries.places import PlaceLinks, by_place
from brokenly.store.scanning import ledger
from brokenly.store.tables.jobs import Job, Task
from brokenly.store.tables.sites import Site

ORDINARY = LinkFilter(LinkKind.OTHER)


@dataclass(frozen=True, slots=True)
class SiteReport:
    """Links and pages are read as they are rendered, so that a large site takes little memory."""

    db: Database
    site: Site
    job: Job
    counts: dict[str, int]
    other_counts: dict[str, int] | None  # None unless ordinary links are checked
    warnings: dict[AuditWarning, int]

    @classmethod
    def of(cls, db: Database, site: Site, job: Job) -> Self:
        others = link_lists.counts(db, site.id, LinkKind.OTHER) if job.scan_options.all_links else None
        return cls(
            db, site, job, link_lists.counts(db, site.id), others, link_lists.warning_counts(db, site.id)
        )

    @property
    def has_problems(self) -> bool:
        return bool(problems_in(self.counts) or problems_in(self.other_counts or {}))

    @property
    def coverage_gap(self) -> str | None:
        return self.job.coverage_gap(self.site.kind.words)

    @property
    def carried_over(self) -> int:
        return ledger.carried_over(self.db, self.site.id)

    @property
    def notices(self) -> list[Notice]:
        """Less any on carry-over that later jobs have made untrue."""
        is_stale = self.job.carried_over != self.carried_over
        return [one for one in self.job.noticed if not (is_stale and one.code is NoticeCode.CARRIED_OVER)]

    def links(self, wanted: LinkFilter | None = None) -> Iterator[ListedLink]:
        return link_lists.each_link(self.db, self.site.id, wanted or LinkFilter())

    def links_of_both_kinds(self, statuses: tuple[Status, ...] = ()) -> Iterator[ListedLink]:
        """The affiliate ones, and then the ordinary ones if they are checked."""
        yield from self.links(LinkFilter(statuses=statuses))
        if self.other_counts:
            yield from self.links(LinkFilter(LinkKind.OTHER, statuses))

    def places_with(self, warning: AuditWarning, most: int) -> list[PlaceLinks]:
        return by_place(self.db, self.site.id, LinkFilter(warnings=(warning,)), 0, most)[0]

    def pages(self) -> Iterator[Task]:
        """Those that were asked for."""
        return (
            task for task in tasks.each_task(self.db, self.job.id) if task.status is not TaskStatus.SKIPPED
        )
