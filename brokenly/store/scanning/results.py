"""Stores verdicts, and a row for each change that they show."""

from dataclasses import asdict
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.findings import CheckResult
from brokenly.model.links import LinkKind
from brokenly.model.verdict import AlertState, ChangeKind, Status, Verdict
from brokenly.rules.urls.display import searchable
from brokenly.rules.verdicts.changes import Consequence, Untold, consequence_of
from brokenly.store.database import run, update_each
from brokenly.store.scanning import ledger
from brokenly.store.scanning.claims import Claim
from brokenly.store.scanning.standing import show_on_links
from brokenly.store.tables.columns import now
from brokenly.store.tables.links import LINK, LINKS
from brokenly.store.tables.mail import TOLD, TOLD_ROWS
from brokenly.store.tables.targets import CHANGE, CHANGES, CHECKS, TARGET, TARGETS

_BEFORE = sa.select(
    *(TARGET.id, TARGET.charge_id, TARGET.checked_job_id, TARGET.status, TARGET.conclusive_status),
    *(TARGET.failing_since, TARGET.landing_key, TARGET.final_url),
)


def save_results(claim: Claim, results: list[CheckResult]) -> None:
    with claim.write() as session:
        at, ids = now(), [result.link.target_id for result in results]
        before = {row.id: row for row in run(session, _BEFORE.where(TARGET.id.in_(ids)))}
        unchecked = [result.link.target_id for result in results if not result.verdict or result.deferred]
        returned = ledger.give_back(session, unchecked)
        _save_what_links_are(session, results, at)
        rows = {
            target_id: _target_values(claim, result, before[target_id], at)
            for target_id, result in zip(ids, results, strict=True)
        }
        judged = [(result, result.verdict) for result in results if result.verdict and not result.deferred]
        run(session, CHECKS.insert(), [_check_row(claim, result, verdict, at) for result, verdict in judged])
        for target_id, values in _save_changes(session, claim, judged, before, at).items():
            rows[target_id] |= values
        update_each(session, TARGETS, {target_id: values for target_id, values in rows.items() if values})
        show_on_links(session, ids)
        paid = sum(bool(before[result.link.target_id].charge_id) for result, _ in judged)
        claim.count(session, links_checked=paid, links_admitted=-returned)


def _save_what_links_are(session: Session, results: list[CheckResult], at: datetime) -> None:
    """A plain link's facts are its own and were stored with it, but for a shop that only a click shows."""
    rows: dict[int, dict[str, Any]] = {}
    for result in results:
        facts = result.facts
        if result.was_resolved:
            doubt = at + result.trusted_for if result.trusted_for is not None else None
            resolved: dict[str, Any] = {"kind": result.kind, "resolve_after": doubt}
            if facts and facts.destination:
                resolved["searchable"] = searchable(result.link.url, facts.destination)
            rows[result.link.target_id] = resolved | (facts.by_name() if facts else {})
        elif facts and facts.shop and not facts.destination:
            rows[result.link.target_id] = {"shop": facts.shop}
    update_each(session, LINKS, rows, LINK.target_id)


def _target_values(claim: Claim, result: CheckResult, before: Any, at: datetime) -> dict[str, Any]:
    verdict = result.verdict
    if verdict is None:
        # Resolving is not this job's look at it, so a check may still be reserved.
        values: dict[str, Any] = {"job_id": None} if before.charge_id else {}
        return values | ({} if result.kind is LinkKind.AFFILIATE else {"due_since": None})
    if result.deferred and before.status is not Status.PENDING:
        return {}
    values = {
        "status": verdict.status,
        "reason": verdict.reason,
        "message": verdict.message,
        "stock": verdict.stock,
        "stock_unstated": verdict.stock_unstated,
        "http_status": verdict.http_status,
        "final_url": verdict.final_url,
        "hops": verdict.hops,
        "notes": verdict.notes,
    }
    if result.deferred:
        return values
    values |= {"checked_at": at, "checked_job_id": claim.job_id, "due_since": None, "charge_id": None}
    values["variant_url"] = result.variant_url
    # Of a standing problem this says on which side it lies, which a look that saw nothing cannot change.
    if result.reached_destination or verdict.status.is_conclusive or not before.failing_since:
        values["reached_destination"] = result.reached_destination
    if result.clicked:
        values["clicked_at"] = at
    if result.product:
        values["product"] = result.product
    if result.identity:
        values |= asdict(result.identity)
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
    if verdict.status is Status.HEALTHY:
        values |= {"failing_since": None, "worked_in_job": claim.job_id}
    return values


def _check_row(claim: Claim, result: CheckResult, verdict: Verdict, at: datetime) -> dict[str, Any]:
    about = {"site_id": claim.site_id, "target_id": result.link.target_id, "at": at}
    return about | {"status": verdict.status, "reason": verdict.reason, "http_status": verdict.http_status}


def _save_changes(
    session: Session,
    claim: Claim,
    judged: list[tuple[CheckResult, Verdict]],
    before: dict[int, Any],
    at: datetime,
) -> dict[int, dict[str, Any]]:
    """Gives what to set on the targets whose problem begins."""
    query = sa.select(CHANGE.id, CHANGE.target_id, CHANGE.job_id, CHANGE.alert_state)
    query = query.where(CHANGE.kind == ChangeKind.BROKE, CHANGE.alert_state != AlertState.DONE)
    breaks = {row.target_id: row for row in run(session, query.where(CHANGE.target_id.in_(list(before))))}
    outcomes: dict[int, Consequence] = {}
    changes = []
    for result, verdict in judged:
        was, pending = before[result.link.target_id], breaks.get(result.link.target_id)
        moved = bool(was.landing_key and result.landing_key and was.landing_key != result.landing_key)
        untold = pending and Untold(pending.alert_state, in_this_job=pending.job_id == claim.job_id)
        outcome = outcomes[was.id] = consequence_of(was.conclusive_status, verdict, moved, untold)
        if outcome.change:
            changes.append(
                {"site_id": claim.site_id, "target_id": was.id, "job_id": claim.job_id, "at": at}
                | {"kind": outcome.change, "alert_state": outcome.state, "reason": verdict.reason}
                | {"from_status": was.conclusive_status, "to_status": verdict.status}
                | {"from_url": was.final_url, "to_url": verdict.final_url}
            )
    run(session, CHANGES.insert(), changes)
    states = {
        breaks[key].id: {"alert_state": to} for key, one in outcomes.items() if (to := one.untold_becomes)
    }
    update_each(session, CHANGES, states)
    if blips := [breaks[key].id for key, outcome in outcomes.items() if outcome.was_a_blip]:
        run(session, CHANGES.delete().where(CHANGE.id.in_(blips)))
    if broken := [key for key, outcome in outcomes.items() if outcome.change is ChangeKind.BROKE]:
        run(session, TOLD_ROWS.delete().where(TOLD.target_id.in_(broken)))
    return {target_id: {"failing_since": at, "broke_in_job": claim.job_id} for target_id in broken}
