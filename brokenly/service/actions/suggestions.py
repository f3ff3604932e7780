"""Asking for replacements, and reading those that were found."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from brokenly.model.errors import Conflict
from brokenly.model.jobs import JobKind
from brokenly.model.links import LinkKind
from brokenly.model.suggestions import Suggestion
from brokenly.rules.affiliate.classifier import classifier_with
from brokenly.rules.suggestions.earning import ProgrammeLinks
from brokenly.service.actions.jobs import follow_up
from brokenly.store.database import Database
from brokenly.store.queries.to_fix import problems_to_fix
from brokenly.store.scanning import jobs
from brokenly.store.suggesting.suggestions import suggestions_for
from brokenly.store.tables.jobs import Job
from brokenly.store.tables.links import LinkRow
from brokenly.store.tables.sites import Site


class Suggested(NamedTuple):
    link: LinkRow
    suggestions: list[Suggestion]


def suggesting_job(db: Database, site: Site, link: LinkRow | None = None) -> Job:
    """Not yet stored."""
    if not jobs.last_scan(db, site.id):
        raise Conflict(f"{site.name} has not been scanned, so no problem is known. Scan it first.")
    if link and not link.status.is_problem:
        raise Conflict(f"The link has no known problem. Its status is: {link.status.label}.")
    return follow_up(db, site, JobKind.SUGGEST, link.url if link else None)


def start_suggesting(db: Database, site: Site, link: LinkRow | None = None) -> Job:
    return jobs.create_job(db, suggesting_job(db, site, link))[0]


def for_problems(db: Database, site: Site, offset: int, limit: int) -> tuple[list[Suggested], int]:
    """In the order of the Fix tab, and how many problems there are."""
    problems, total = problems_to_fix(db, site.id, LinkKind.AFFILIATE, None, offset, limit)
    return for_links(db, site, [problem.link for problem in problems]), total


def for_links(db: Database, site: Site, links: list[LinkRow]) -> list[Suggested]:
    found = suggestions_for(db, site.id, [link.target_id for link in links if link.status.is_problem])
    respelt = respeller(site)
    return [
        Suggested(
            link, [replace(one, url=respelt(one.url, link.url)) for one in found.get(link.target_id, ())]
        )
        for link in links
    ]


def respeller(site: Site) -> Callable[[str, str], str]:
    """From a suggestion and one spelling of the old link, what should stand in that one's place."""
    return ProgrammeLinks(site.own_ids, classifier_with(site.scan_options.patterns)).for_spelling
