"""Which jobs run next, and which step aside. Scans and quick jobs each have places of their own."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from brokenly.model.jobs import JobKind

PATIENCE = timedelta(seconds=5)  # time for a worker with a free place to take the job
TURN = timedelta(minutes=10)
LONGEST_TURN = timedelta(hours=3)  # so that jobs which swap places still get somewhere


@dataclass(frozen=True, slots=True)
class Unfinished:
    id: int
    account_id: int
    site_id: int
    kind: JobKind
    started: bool
    crawled: bool
    held: bool  # by a live process
    waiting_since: datetime


def line_of(jobs: Sequence[Unfinished]) -> list[tuple[int, Unfinished]]:
    """Each free site's next job in turn, with how many of its account's jobs run or come before it."""
    by_site: dict[int, list[Unfinished]] = defaultdict(list)
    for job in jobs:
        by_site[job.site_id].append(job)
    nexts = [_next_of(its) for its in by_site.values() if not any(job.held for job in its)]
    ahead = Counter((job.account_id, job.kind.is_quick) for job in jobs if job.held)
    line = []
    for job in sorted(nexts, key=lambda job: (job.waiting_since, job.id)):
        line.append((ahead[job.account_id, job.kind.is_quick], job))
        ahead[job.account_id, job.kind.is_quick] += 1
    return sorted(line, key=lambda entry: entry[0])


def stepping_aside(
    jobs: Sequence[Unfinished], running_since: Mapping[int, datetime], places: int, now: datetime
) -> set[int]:
    """Those of one process's jobs that should stop for now, and resume later."""
    ours = [job for job in jobs if job.id in running_since]
    aside = {job.id for job in ours if any(may_interrupt(other, job) for other in jobs)}
    line = [job for _, job in line_of(jobs) if job.id not in running_since]
    for quick in (False, True):
        holding = [job for job in ours if job.kind.is_quick is quick and job.id not in aside]
        waiting = [job for job in line if job.kind.is_quick is quick]
        just_made_room = any(job.started and now - job.waiting_since < PATIENCE for job in waiting)
        if len(holding) < places or just_made_room:
            continue
        running = (job for job in jobs if job.held or job.id in running_since)
        shares = Counter(job.account_id for job in running if job.kind.is_quick is quick)
        first = next((job for job in waiting if now - job.waiting_since >= PATIENCE), None)
        owing = [job for job in holding if first and _owes(job, first, shares, now - running_since[job.id])]
        if owing:
            aside.add(max(owing, key=lambda job: (shares[job.account_id], running_since[job.id])).id)
    return aside


def _next_of(of_one_site: list[Unfinished]) -> Unfinished:
    first = min(of_one_site, key=lambda job: (not job.started, job.id))
    urgent = [job for job in of_one_site if may_interrupt(job, first)]
    return min(urgent, key=lambda job: (not job.started, job.id), default=first)


def may_interrupt(job: Unfinished, scan: Unfinished) -> bool:
    """What reads or writes posts waits for a crawl to end, since that may yet store an older reading."""
    if job.site_id != scan.site_id or scan.kind.is_quick or not job.kind.is_quick:
        return False
    crawling = scan.kind is JobKind.SCAN and (scan.started or scan.held) and not scan.crawled
    return job.started or not crawling or job.kind in (JobKind.RECHECK, JobKind.PREVIEW_EDITS)


def _owes(holder: Unfinished, waiter: Unfinished, shares: Counter[int], held_for: timedelta) -> bool:
    theirs, ours = shares[waiter.account_id], shares[holder.account_id]
    if not theirs and ours > 1:
        return True
    may_ask = not theirs or holder.account_id == waiter.account_id
    return may_ask and held_for >= (LONGEST_TURN if waiter.started else TURN)
