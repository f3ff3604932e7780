"""Stores verdicts, and a row for each change that they show."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.findings import CheckResult
from brokenly.model.links import LinkKind
from brokenly.model.verdict import ChangeKind, Status, Verdict
from brokenly.rules.verdicts.changes import change_between
from brokenly.store.database import run, update_each
from brokenly.store.scanning import ledger
from brokenly.store.scanning.claims import Claim
from brokenly.store.tables.columns import now, table_of
from brokenly.store.tables.links import CHANGE, CHANGES, LINK, LINKS, AlertState, Check, tier_of

_BEFORE = (LINK.id, LINK.charge_id, LINK.status, LINK.conclusive_status, LINK.landing_key, LINK.final_url)


def save_results(claim: Claim, results: list[CheckResult]) -> None:
    with claim.write() as session:
        at, ids = now(), [result.link_id for result in results]
        before = {row.id: row for row in run(session, sa.select(*_BEFORE).where(LINK.id.in_(ids)))}
        rows = {result.link_id: _link_values(claim, result, before[result.link_id], at) for result in results}
        judged = [(r, r.verdict, before[r.link_id]) for r in results if r.verdict and not r.deferred]
        returned = ledger.give_back(session, [r.link_id for r in results if not r.verdict or r.deferred])
        update_each(session, LINKS, rows)

        checks = [_check_row(claim, result, verdict, at) for result, verdict, _ in judged]
        run(session, table_of(Check).insert(), checks)
        withdrawn = _settle_unconfirmed(session, claim, {r.link_id: v.status for r, v, _ in judged})
        changes = [_change_row(claim, *entry, withdrawn, at) for entry in judged]
        run(session, CHANGES.insert(), [change for change in changes if change])

        paid = [(verdict, row) for _, verdict, row in judged if row.charge_id]
        failing = sum(_is_newly_failing(verdict, row.conclusive_status) for verdict, row in paid)
        claim.count(session, links_checked=len(paid), links_admitted=-returned, links_newly_failing=failing)


def _is_newly_failing(verdict: Verdict, before: Status | None) -> bool:
    unanswered = verdict.http_status is None and verdict.hops[-1].requested
    changed = verdict.status.is_problem and before is not verdict.status
    return (unanswered and verdict.status is not Status.HEALTHY) or changed


def _link_values(claim: Claim, result: CheckResult, before: Any, at: datetime) -> dict[str, Any]:
    doubt = at + result.trusted_for if result.trusted_for is not None else None
    values: dict[str, Any] = {"kind": result.kind, "resolve_after": doubt}
    if result.facts:
        values |= result.facts.by_name()
    verdict = result.verdict
    if verdict is None:
        # Resolving is not this job's look at it, so it may still be admitted.
        return values | {"job_id": None} | ({} if result.kind is LinkKind.AFFILIATE else {"due_since": None})
    if result.deferred and before.status is not Status.PENDING:
        return values
    values |= {
        "status": verdict.status,
        "tier": tier_of(verdict.status),
        "reason": verdict.reason,
        "message": verdict.message,
        "http_status": verdict.http_status,
        "final_url": verdict.final_url,
        "hops": verdict.hops,
        "notes": verdict.notes,
    }
    if result.deferred:
        return values
    values |= {"checked_at": at, "checked_job_id": claim.job_id, "due_since": None, "charge_id": None}
    values["reached_destination"] = result.reached_destination
    if result.clicked:
        values["clicked_at"] = at
    if result.warnings is not None:
        values["trace_warnings"] = " ".join(sorted(result.warnings))
    if verdict.status.is_conclusive:
        values |= {
            "conclusive_status": verdict.status,
            "conclusive_at": at,
            "landing_key": result.landing_key,
        }
        if verdict.status is not before.conclusive_status:
            values["conclusive_since"] = at
    return values


def _check_row(claim: Claim, result: CheckResult, verdict: Verdict, at: datetime) -> dict[str, Any]:
    return {
        "site_id": claim.site_id,
        "link_id": result.link_id,
        "at": at,
        "status": verdict.status,
        "reason": verdict.reason,
        "http_status": verdict.http_status,
    }


def _settle_unconfirmed(session: Session, claim: Claim, statuses: dict[int, Status]) -> dict[int, bool]:
    """A conclusive second look confirms a failure or withdraws it.

    Returns the withdrawn links, each with whether its failure was a blip within this job.
    """
    conclusive = [link_id for link_id, status in statuses.items() if status.is_conclusive]
    query = sa.select(CHANGE.id, CHANGE.link_id, CHANGE.job_id)
    rows = run(
        session, query.where(CHANGE.link_id.in_(conclusive), CHANGE.telling == AlertState.UNCONFIRMED)
    ).all()
    told = {row.id: AlertState.READY if statuses[row.link_id].is_problem else AlertState.DONE for row in rows}
    update_each(session, CHANGES, {change_id: {"telling": telling} for change_id, telling in told.items()})
    withdrawn = [row for row in rows if told[row.id] is AlertState.DONE]
    if blips := [row.id for row in withdrawn if row.job_id == claim.job_id]:
        run(session, CHANGES.delete().where(CHANGE.id.in_(blips)))
    return {row.link_id: row.job_id == claim.job_id for row in withdrawn}


def _change_row(
    claim: Claim, result: CheckResult, verdict: Verdict, before: Any, withdrawn: dict[int, bool], at: datetime
) -> dict[str, Any] | None:
    kind = change_between(before.conclusive_status, verdict.status, before.landing_key, result.landing_key)
    if not kind or withdrawn.get(result.link_id):
        return None
    telling = AlertState.UNCONFIRMED if kind is ChangeKind.BROKE else AlertState.READY
    if kind is ChangeKind.CHANGED or result.link_id in withdrawn:
        telling = AlertState.DONE
    return {
        "site_id": claim.site_id,
        "link_id": result.link_id,
        "job_id": claim.job_id,
        "at": at,
        "kind": kind,
        "from_status": before.conclusive_status,
        "to_status": verdict.status,
        "reason": verdict.reason,
        "from_url": before.final_url,
        "to_url": verdict.final_url,
        "telling": telling,
    }
