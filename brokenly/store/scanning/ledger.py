"""The quota ledger. One transaction locks the account, admits links and charges for them."""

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
from brokenly.store.scanning.link_queue import DUE_COLUMNS, IS_TRACKED, as_due, scope_of
from brokenly.store.tables.accounts import CHARGE, CHARGES, Account, Charge
from brokenly.store.tables.columns import now
from brokenly.store.tables.jobs import JOB, Job
from brokenly.store.tables.links import LINK, LINKS
from brokenly.store.tables.sites import SITE, Site

_WAITING = (LINK.charge_id.is_(None), LINK.due_since.is_not(None), IS_TRACKED)
_LONGEST_WAITING = (LINK.due_since, sa.func.coalesce(LINK.checked_job_id, 0), LINK.views.desc(), LINK.id)
_ENDLESS = 2**62


def reserve_checks(claim: Claim, ordinary_too: bool) -> list[DueLink]:
    """Charges for as many of the job's waiting links as the plan and the job's own cap allow."""
    with claim.write() as session:
        account, job = lock_account(session, claim.account_id), session.get_one(Job, claim.job_id)
        started, _ = _present_cycle(account)
        room = _room(session, account, job, started)
        if (cap := job.scan_options.max_checks) is not None:
            room = min(cap - job.links_admitted, cap if room is None else room)
        if room is not None and room <= 0:
            return []
        query = sa.select(*DUE_COLUMNS).where(*_left_to(job))
        query = query if ordinary_too else query.where(LINK.kind == LinkKind.AFFILIATE)
        query = query.order_by(LINK.kind != LinkKind.AFFILIATE, *_LONGEST_WAITING).limit(room)
        admitted = [as_due(row) for row in run(session, query)]
        if admitted:
            charge = _charge_for(session, job, started)
            charge.checks += len(admitted)
            job.links_admitted += len(admitted)
            for ids in in_chunks([link.id for link in admitted]):
                run(
                    session, LINKS.update().where(LINK.id.in_(ids)).values(job_id=job.id, charge_id=charge.id)
                )
        return admitted


def paid_for(claim: Claim) -> list[DueLink]:
    """What an earlier attempt at the job was charged for and did not finish."""
    query = sa.select(*DUE_COLUMNS).where(LINK.site_id == claim.site_id, LINK.charge_id.is_not(None))
    with claim.db.read() as session:
        return [as_due(row) for row in run(session, query.order_by(*_LONGEST_WAITING))]


def release(session: Session, site_id: int) -> int:
    """Gives back all that the site's running job has not used. The job may admit those links again."""
    unchecked = (LINK.site_id == site_id, LINK.charge_id.is_not(None))
    run(session, LINKS.update().where(*unchecked).values(job_id=None))
    return give_back(session, list(session.scalars(sa.select(LINK.id).where(*unchecked))))


def give_back(session: Session, link_ids: Sequence[int]) -> int:
    """Returns these links' unused checks to the cycles that paid for them, and counts them."""
    unused: Counter[int] = Counter()
    for ids in in_chunks(link_ids):
        paid = (LINK.id.in_(ids), LINK.charge_id.is_not(None))
        unused.update(session.scalars(sa.select(LINK.charge_id).where(*paid)))
        run(session, LINKS.update().where(*paid).values(charge_id=None))
    for charge_id, checks in unused.items():
        run(session, CHARGES.update().where(CHARGE.id == charge_id).values(returned=CHARGE.returned + checks))
    return unused.total()


def carry_over(claim: Claim) -> tuple[int, bool]:
    """Notes how many links still wait. Gives how many a limit held back, and whether that was the plan."""
    with claim.write() as session:
        job = session.get_one(Job, claim.job_id)
        job.carried_over = session.scalar(sa.select(sa.func.count()).where(*scope_of(job), *_WAITING)) or 0
        unadmitted = session.scalar(sa.select(sa.func.count()).where(*_left_to(job))) or 0
        cap = job.scan_options.max_checks
        by_plan = unadmitted > 0 and (cap is None or job.links_admitted < cap)
        any_waiting = sa.select(sa.exists().where(LINK.site_id == job.site_id, *_WAITING))
        # A quick job sees only a few of the site's links, and others may still be waiting.
        if by_plan or not job.kind.is_quick or not session.scalar(any_waiting):
            session.get_one(Site, job.site_id).awaits_quota = by_plan
        return unadmitted, by_plan


def waiting_links(db: Database, site_id: int) -> int:
    """Those that are due and not yet paid for. The job's own count goes stale as later cycles turn."""
    with db.read() as session:
        return session.scalar(sa.select(sa.func.count()).where(LINK.site_id == site_id, *_WAITING)) or 0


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
        held_back = sa.select(SITE.id).where(SITE.account_id == account_id, SITE.awaits_quota)
        carried = sa.select(sa.func.count()).where(LINK.site_id.in_(held_back), *_WAITING)
        pages = sa.select(sa.func.sum(JOB.completed_tasks + JOB.failed_tasks))
        pages = pages.where(JOB.account_id == account_id, JOB.started_at >= started)
        used = sum(_spent(session, account_id, started).values())
        return Usage(
            account.plan, used, session.scalar(carried) or 0, session.scalar(pages) or 0, started, resets
        )


def recent_charges(db: Database, account_id: int, limit: int = 50) -> list[Charge]:
    query = select(Charge).where(Charge.account_id == account_id).order_by(col(Charge.at).desc())
    with db.read() as session:
        return list(session.exec(query.limit(limit)))


def _present_cycle(account: Account) -> tuple[datetime, datetime]:
    return cycle_of(now(), account.plan_period, account.plan_zone)


def _left_to(job: Job) -> list[Any]:
    return [*scope_of(job), *_WAITING, LINK.job_id.is_distinct_from(job.id)]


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
    carried = sa.func.sum(sa.case((LINK.due_since < started, 1), else_=0))
    query = sa.select(LINK.site_id, carried, sa.func.count(), sa.func.min(LINK.due_since))
    query = query.where(LINK.site_id.in_(sites), *_WAITING).group_by(LINK.site_id)
    if asking:
        query = query.where(LINK.job_id.is_distinct_from(asking.id))
    shares: Counter[int] = Counter()
    for tier in (LINK.kind == LinkKind.AFFILIATE, LINK.kind != LinkKind.AFFILIATE):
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
