"""What the pipeline hands to the store, and the store to the pipeline."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from brokenly.model.links import Anchor, LinkKind
from brokenly.model.trace import ProductIdentity
from brokenly.model.verdict import AuditWarning, Verdict


@dataclass(frozen=True, slots=True)
class LinkFacts:
    """Whose link it is and where it is meant to go."""

    network: str | None = None
    destination: str | None = None
    shop: str | None = None
    programme: str | None = None
    id_scope: str | None = None
    publisher_id: str | None = None

    def by_name(self) -> dict[str, str | None]:
        return {name: getattr(self, name) for name in self.__match_args__}


@dataclass(frozen=True, slots=True)
class FoundLink:
    anchor: Anchor
    looks: LinkKind  # judged from the anchor alone, before any request
    facts: LinkFacts
    checkable: bool = False  # as an ordinary link, should it not be an affiliate one


@dataclass(frozen=True, slots=True)
class DueLink:
    """The one spelling by which a target is looked at."""

    id: int
    url: str
    kind: LinkKind
    target_id: int = 0
    sponsored: bool = False
    proven: bool = False  # it has led to an affiliate link before
    checkable: bool = False
    clicked_at: datetime | None = None
    skip_network: bool = False  # the network has just been seen to work, so only the shop is in doubt
    must_click: bool = False  # its problem lay before the shop, so no other link can vouch for it
    was_like_missing: bool = False  # last time, it showed its site's page for addresses that do not exist
    showed_product: bool = False  # it has ended on a page that gave a product's codes
    broke_at: str | None = None  # where it ended when its standing problem began
    urgency: float = 0  # on each host, the most urgent is checked first


@dataclass(frozen=True, slots=True)
class CheckResult:
    link: DueLink
    kind: LinkKind
    verdict: Verdict | None = None  # None: it was only resolved, which costs no check
    facts: LinkFacts | None = None
    was_resolved: bool = False  # its kind and facts were hidden, so they hold for all of its spellings
    landing_key: str | None = None
    product: str = ""
    identity: ProductIdentity | None = None  # None: this look did not show it
    variant_url: str | None = None  # of one that is in stock, while its own is not
    warnings: frozenset[AuditWarning] | None = None  # None: this look could not tell
    clicked: bool = False
    reached_destination: bool = False
    deferred: bool = False  # not asked, since its host keeps refusing us
    trusted_for: timedelta | None = None  # how long "not an affiliate link" holds
