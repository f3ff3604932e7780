"""The quota ledger. One transaction locks the account, picks targets and charges for them."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session, col, select

from brokenly.model.findings import DueLink
from brokenly.model.jobs import ACTIVE, JobStatus
from brokenly.model.links import LinkKind
from brokenly.model.plans import Usage
from brokenly.rules.calendar import cycle_of
from brokenly.rules.quota import SiteQueue, share_out
from brokenly.store.accounts.accounts import lock_account
from brokenly.store.database import Database, in_chunks, run
from brokenly.store.scanning.claims import Claim
from brokenly.store.scanning.link_queue import IS_TRACKED, has_link, scope_of, spellings_to_check
from brokenly.store.tables.accounts import CHARGE, CHARGES, Account, Charge
from brokenly.store.tables.columns import now
from brokenly.store.tables.jobs import JOB, Job
from brokenly.store.tables.links import LINK, LINKS_WITH_TARGETS
from brokenly.store.tables.sites import SITE, Site
from brokenly.store.tables.targets import REPLACEMENT, TARGET, TARGETS

_WAITING = (TARGET.charge_id.is_(None), TARGET.due_since.is_not(None))
_EARNS = has_link(LINK.kind == LinkKind.AFFILIATE)
_VIEWS = sa.select(sa.func.sum(LINK.views)).where(LINK.target_id == TARGET.id).scalar_subquery()
_LONGEST_WAITING = (TARGET.due_since, sa.func.coalesce(TARGET.checked_job_id, 0), _VIEWS.desc(), TARGET.id)
_ENDLESS = 2**62


def reserve_checks(claim: Claim, ordinary_too: bool) -> list[DueLink]:
    """Charges for as many of the job's waiting targets as the plan and the job's own cap allow."""
    with claim.write() as session:
        account, job = lock_account(session, claim.account_id), session.get_one(Job, claim.job_id)
        started, _ = _present_cycle(account)
        room = _room(session, account, job, started)
        if (cap := job.scan_options.max_checks) is not None:
            room = min(cap - job.links_admitted, cap if room is None else room)
        if room is not None and room <= 0:
            return []
        query = sa.select(TARGET.id).where(*_left_to(job))
        # While pages are read, a replacement may yet turn out to be the old link under a new label.
        if not (job.crawled or job.batch_id):
            replaces = (REPLACEMENT.successor_id == TARGET.id, REPLACEMENT.job_id == job.id)
            query = query.where(~sa.exists().where(*replaces))
        query = query.order_by(~_EARNS) if ordinary_too else query.where(_EARNS)
        reserved = list(session.scalars(query.order_by(*_LONGEST_WAITING).limit(room)))
        if reserved:
            charge = _charge_for(session, job, started)
            charge.checks += len(reserved)
            job.links_admitted += len(reserved)
            for ids in in_chunks(reserved):
                run(
                    session,
                    TARGETS.update().where(TARGET.id.in_(ids)).values(job_id=job.id, charge_id=charge.id),
                )
        return spellings_to_check(session, job, reserved)


def paid_for(claim: Claim) -> list[DueLink]:
    """What an earlier attempt at the job was charged for and did not finish."""
    query = sa.select(TARGET.id).where(TARGET.site_id == claim.site_id, TARGET.charge_id.is_not(None))
    with claim.db.read() as session:
        target_ids = list(session.scalars(query.order_by(*_LONGEST_WAITING)))
        return spellings_to_check(session, session.get_one(Job, claim.job_id), target_ids)


def release(session: Session, site_id: int) -> int:
    """Gives back all that the site's running job has not used. The job may reserve those checks again."""
    unchecked = (TARGET.site_id == site_id, TARGET.charge_id.is_not(None))
    run(session, TARGETS.update().where(*unchecked).values(job_id=None))
    return give_back(session, list(session.scalars(sa.select(TARGET.id).where(*unchecked))))


def give_back(session: Session, target_ids: Sequence[int]) -> int:
    """Returns these targets' unused checks to the cycles that paid for them, and counts them."""
    unused: Counter[int] = Counter()
    for ids in in_chunks(target_ids):
        paid = (TARGET.id.in_(ids), TARGET.charge_id.is_not(None))
        unused.update(session.scalars(sa.select(TARGET.charge_id).where(*paid)))
        run(session, TARGETS.update().where(*paid).values(charge_id=None))
    for charge_id, checks in unused.items():
        run(session, CHARGES.update().where(CHARGE.id == charge_id).values(returned=CHARGE.returned + checks))
    return unused.total()


def carry_over(claim: Claim) -> tuple[int, bool]:
    """Notes how many links still wait. Gives how many a limit held back, and whether that was the plan."""
    with claim.write() as session:
        job = session.get_one(Job, claim.job_id)
        job.carried_over = _waiting_links(session, *scope_of(job))
        held_back = _waiting_links(session, *scope_of(job), TARGET.job_id.is_distinct_from(job.id))
        cap = job.scan_options.max_checks
        by_plan = held_back > 0 and (cap is None or job.links_admitted < cap)
        # A quick job sees only a few of the site's links, and others may still be waiting.
        if by_plan or not job.kind.is_quick or not _waiting_links(session, TARGET.site_id == job.site_id):
            session.get_one(Site, job.site_id).awaits_quota = by_plan
        return held_back, by_plan


def carried_over(db: Database, site_id: int) -> int:
    with db.read() as session:
        return _carried_over(session, SITE.id == site_id)


def checks_used(db: Database, site: Site) -> int:
    """In the present cycle."""
    with db.read() as session:
        started, _ = _present_cycle(session.get_one(Account, site.account_id))
        return _spent(session, site.account_id, started).get(site.id, 0)


def sites_with_room(db: Database) -> list[Site]:
    """The idle sites whose carried-over links the plan now has room for."""
    busy = sa.select(JOB.site_id).where(JOB.status.in_(ACTIVE))
    query = select(Site).where(col(Site.awaits_quota), ~col(Site.paused), col(Site.id).not_in(busy))
    with db.read() as session:
        sites = list(session.exec(query))
        shares: dict[int, int] = {}
        for account_id in {site.account_id for site in sites}:
            account = session.get_one(Account, account_id)
            started, _ = _present_cycle(account)
            shares |= _shares(session, account, started)
        return [site for site in sites if shares.get(site.id)]


def usage(db: Database, account_id: int) -> Usage:
    with db.read() as session:
        account = session.get_one(Account, account_id)
        started, resets = _present_cycle(account)
        pages = sa.select(sa.func.sum(JOB.completed_tasks + JOB.failed_tasks))
        pages = pages.where(JOB.account_id == account_id, JOB.started_at >= started)
        used = sum(_spent(session, account_id, started).values())
        return Usage(
            plan=account.plan,
            used=used,
            carried_over=_carried_over(session, SITE.account_id == account_id),
            pages_crawled=session.scalar(pages) or 0,
            started_at=started,
            resets_at=resets,
        )


def recent_charges(db: Database, account_id: int, limit: int = 50) -> list[Charge]:
    query = select(Charge).where(Charge.account_id == account_id).order_by(col(Charge.at).desc())
    with db.read() as session:
        return list(session.exec(query.limit(limit)))


def _present_cycle(account: Account) -> tuple[datetime, datetime]:
    return cycle_of(now(), account.plan_period, account.plan_zone)


def _waiting_links(session: Session, *which: Any) -> int:
    query = sa.select(sa.func.count()).select_from(LINKS_WITH_TARGETS).where(*which, *_WAITING, IS_TRACKED)
    return session.scalar(query) or 0


def _carried_over(session: Session, which_sites: Any) -> int:
    """Links that an earlier job left waiting. A job's own count goes stale as later ones check them."""
    running = (JOB.site_id == TARGET.site_id, JOB.status == JobStatus.RUNNING)
    of_running_job = sa.exists().where(*running, JOB.started_at <= TARGET.due_since)
    return _waiting_links(session, TARGET.site_id.in_(sa.select(SITE.id).where(which_sites)), ~of_running_job)


def _left_to(job: Job) -> list[Any]:
    untried = TARGET.job_id.is_distinct_from(job.id)
    return [TARGET.site_id == job.site_id, *_WAITING, untried, has_link(*scope_of(job))]


def _room(session: Session, account: Account, job: Job, started: datetime) -> int | None:
    if account.plan_checks is None:
        return None
    if job.kind.is_quick:
        # Someone is waiting for these few, so they do not queue behind carried-over links.
        return account.plan_checks - sum(_spent(session, account.id, started).values())
    return _shares(session, account, started, job).get(job.site_id, 0)


def _shares(
    session: Session, account: Account, started: datetime, asking: Job | None = None
) -> dict[int, int]:
    """Divides what is left among the sites that will come for it, affiliate links before the others."""
    spent = _spent(session, account.id, started)
    left = _ENDLESS if account.plan_checks is None else account.plan_checks - sum(spent.values())
    if left <= 0:
        return {}
    scanning = sa.select(JOB.site_id).where(JOB.status == JobStatus.RUNNING)
    wanting = (SITE.awaits_quota & ~SITE.paused) | SITE.id.in_(scanning)
    sites = sa.select(SITE.id).where(SITE.account_id == account.id, wanting)
    carried = sa.func.sum(sa.case((TARGET.due_since < started, 1), else_=0))
    query = sa.select(TARGET.site_id, carried, sa.func.count(), sa.func.min(TARGET.due_since))
    query = query.where(TARGET.site_id.in_(sites), *_WAITING).group_by(TARGET.site_id)
    if asking:
        query = query.where(TARGET.job_id.is_distinct_from(asking.id))
    shares: Counter[int] = Counter()
    for tier in (_EARNS, has_link() & ~_EARNS):
        queues = [
            SiteQueue(site_id, old, waiting - old, spent.get(site_id, 0) + shares[site_id], since)
            for site_id, old, waiting, since in run(session, query.where(tier))
        ]
        shares.update(share_out(left - shares.total(), queues))
    return shares


def _spent(session: Session, account_id: int, started: datetime) -> dict[int | None, int]:
    query = sa.select(CHARGE.site_id, sa.func.sum(CHARGE.checks - CHARGE.returned))
    query = query.where(CHARGE.account_id == account_id, CHARGE.at >= started).group_by(CHARGE.site_id)
    return {site_id: int(checks) for site_id, checks in run(session, query)}


def _charge_for(session: Session, job: Job, started: datetime) -> Charge:
    charge = session.exec(select(Charge).where(Charge.job_id == job.id, Charge.at >= started)).first()
    if not charge:
        domain = session.get_one(Site, job.site_id).domain
        charge = Charge(account_id=job.account_id, site_id=job.site_id, job_id=job.id, domain=domain)
        session.add(charge)
        session.flush()
    return charge
