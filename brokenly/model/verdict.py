"""The closed set of verdicts, and the warnings that stand beside them."""

from dataclasses import dataclass
from enum import StrEnum

from brokenly.model.trace import Hop


class Status(StrEnum):
    """In the order that reports list them."""

    BROKEN = "broken"
    UNAVAILABLE = "unavailable"
    HOMEPAGE = "homepage"
    SEARCH = "search"
    OUT_OF_STOCK = "out_of_stock"
    BLOCKED = "blocked"
    COULD_NOT_VERIFY = "could_not_verify"
    PENDING = "pending"
    HEALTHY = "healthy"

    @property
    def label(self) -> str:
        return _LABELS[self]

    @property
    def is_problem(self) -> bool:
        return self in PROBLEMS

    @property
    def tier(self) -> int:
        """Problems sort first, then the unverified, the unchecked and the healthy."""
        return 0 if self.is_problem else {Status.PENDING: 2, Status.HEALTHY: 3}.get(self, 1)

    @property
    def is_conclusive(self) -> bool:
        return self is Status.HEALTHY or self in PROBLEMS


PROBLEMS = (Status.BROKEN, Status.UNAVAILABLE, Status.HOMEPAGE, Status.SEARCH, Status.OUT_OF_STOCK)
UNVERIFIED = (Status.BLOCKED, Status.COULD_NOT_VERIFY)
_LABELS = {
    Status.BROKEN: "Broken",
    Status.UNAVAILABLE: "Unavailable",
    Status.HOMEPAGE: "Redirects to Homepage",
    Status.SEARCH: "Redirects to Search",
    Status.OUT_OF_STOCK: "Out of Stock",
    Status.BLOCKED: "Blocked",
    Status.COULD_NOT_VERIFY: "Could Not Verify",
    Status.PENDING: "Not checked yet",
    Status.HEALTHY: "Healthy",
}


def problems_in(counts: dict[str, int]) -> int:
    """Of links counted by status."""
    return sum(counts.get(status, 0) for status in PROBLEMS)


class Availability(StrEnum):
    """Whether the product can be bought, as far as the latest check could tell."""

    IN_STOCK = "in_stock"
    OUT_OF_STOCK = "out_of_stock"
    UNKNOWN = "unknown"


_AVAILABILITY_BY_REASON = {
    **dict.fromkeys(("in_stock", "api_in_stock", "feed_in_stock"), Availability.IN_STOCK),
    **dict.fromkeys(
        ("out_of_stock", "api_out_of_stock", "feed_out_of_stock", "discontinued"), Availability.OUT_OF_STOCK
    ),
}


@dataclass(frozen=True, slots=True)
class Verdict:
    status: Status
    reason: str  # a stable code
    message: str  # what is wrong and what to do
    hops: tuple[Hop, ...] = ()
    http_status: int | None = None
    final_url: str | None = None
    notes: tuple[str, ...] = ()  # sentences worth knowing that do not change the status
    stock_unstated: bool = False  # a product's page works, but does not show that it can be bought

    @property
    def stock(self) -> Availability:
        return _AVAILABILITY_BY_REASON.get(self.reason, Availability.UNKNOWN)


class AuditWarning(StrEnum):
    """A link that may work and still pay nobody, or cost the publisher otherwise."""

    MISSING_TAG = "missing_tag"
    FOREIGN_TAG = "foreign_tag"
    WRONG_STORE_TAG = "wrong_store_tag"
    TAG_DROPPED = "tag_dropped"
    DIFFERENT_PRODUCT = "different_product"
    RETIRED_NETWORK = "retired_network"
    MISSING_SPONSORED = "missing_sponsored"
    LONG_CHAIN = "long_chain"


class ChangeKind(StrEnum):
    BROKE = "broke"  # from healthy, or from never checked, to a problem
    CHANGED = "changed"  # from one problem to another
    RECOVERED = "recovered"
    MOVED = "moved"  # still healthy, on a different page
    FIXED = "fixed"  # a problem was removed, or replaced by a link that works
    REPLACED = "replaced"  # by a link that has a problem too


class AlertState(StrEnum):
    UNCONFIRMED = "unconfirmed"  # a new failure, which waits for a second look
    READY = "ready"
    DONE = "done"  # told, or not to be told
