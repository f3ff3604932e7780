"""Targets: what links point at. Verdict, history, muting, queue and charge are theirs."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlmodel import Field

from brokenly.model.verdict import AlertState, Availability, ChangeKind, Status
from brokenly.store.tables.columns import (
    BIG,
    NEVER_REUSE_IDS,
    Stored,
    choice,
    json,
    key,
    owner,
    stamp,
    table_of,
    text,
)


class Target(Stored, table=True):
    __table_args__ = (
        sa.UniqueConstraint("site_id", "key_hash"),
        sa.Index("target_queue", "site_id", "charge_id", "due_since"),
        sa.Index("target_checked", "site_id", "checked_at"),
        NEVER_REUSE_IDS,
    )

    id: int = key()
    site_id: int = owner("site", index=False)
    key_hash: int = Field(sa_type=BIG)
    retired_at: datetime | None = None  # when the last of its links left the site

    due_since: datetime | None = None  # when it began to wait for a check
    job_id: int | None = None  # the last job to reserve a check for it
    charge_id: int | None = None  # set while it is paid for and not yet checked
    checked_job_id: int | None = None
    clicked_at: datetime | None = None

    status: Status = choice(Status, default=Status.PENDING)
    reason: str = "not_checked"
    http_status: int | None = None
    checked_at: datetime | None = None
    conclusive_status: Status | None = choice(Status, default=None, nullable=True)
    conclusive_since: datetime | None = None
    conclusive_at: datetime | None = None
    reached_destination: bool = False

    # A problem lasts from a break to its fix, whatever its status turns into meanwhile.
    failing_since: datetime | None = None
    broke_in_job: int = 0
    worked_in_job: int = 0

    ignored: bool = False
    snoozed_until: datetime | None = None

    trace_warnings: str = ""  # codes, separated by spaces
    product: str = text(default="")  # its name, from the last good page
    gtin: str = text(default="")  # these four likewise
    brand: str = text(default="")
    sku: str = text(default="")
    mpn: str = text(default="")
    stock: Availability = choice(Availability, default=Availability.UNKNOWN)
    stock_unstated: bool = False
    variant_url: str | None = text(default=None)  # one that is in stock, while its own is not
    final_url: str | None = text(default=None)
    landing_key: str | None = text(default=None)
    message: str = text(default="")
    notes: list[str] = json(list)
    hops: list[dict[str, Any]] = json(list)


class Replacement(Stored, table=True):
    """A page lost a target that was not known to work. Kept until it is clear whether that was a fix.

    With no successor it was removed. As its own successor it went out of sight, and may still be there.
    """

    id: int = key(big=True)
    site_id: int = owner("site")
    job_id: int
    target_id: int = owner("target")
    successor_id: int | None = owner("target", default=None)


class Check(Stored, table=True):
    __tablename__ = "link_check"
    __table_args__ = (sa.Index(None, "site_id", "at"),)

    id: int = key(big=True)
    site_id: int = owner("site", index=False)
    target_id: int = owner("target")
    at: datetime = stamp()
    status: Status = choice(Status)
    reason: str
    http_status: int | None = None


class Change(Stored, table=True):
    __table_args__ = (sa.Index(None, "site_id", "at"), sa.Index(None, "alert_state", "site_id"))

    id: int = key()
    site_id: int = owner("site", index=False)
    target_id: int = owner("target")
    job_id: int
    at: datetime = stamp()
    kind: ChangeKind = choice(ChangeKind)
    from_status: Status | None = choice(Status, default=None, nullable=True)
    to_status: Status = choice(Status)
    reason: str
    from_url: str | None = text(default=None)
    to_url: str | None = text(default=None)  # where it lands, or the link that replaced it
    alert_state: AlertState = choice(AlertState)


TARGETS, REPLACEMENTS = table_of(Target), table_of(Replacement)
CHECKS, CHANGES = table_of(Check), table_of(Change)
TARGET, REPLACEMENT, CHECK, CHANGE = TARGETS.c, REPLACEMENTS.c, CHECKS.c, CHANGES.c
OUT_OF_SIGHT = REPLACEMENT.successor_id.is_not_distinct_from(REPLACEMENT.target_id)
