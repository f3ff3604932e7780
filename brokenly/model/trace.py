"""What happened when a link was followed. A network failure is a value here, never an exception."""

from dataclasses import dataclass
from enum import StrEnum


class Failure(StrEnum):
    """Why a request or a chain ended without a final answer."""

    NO_SUCH_HOST = "no_such_host"
    DNS = "dns_error"  # the resolver failed; the name may well exist
    REFUSED = "connection_refused"
    RESET = "connection_reset"
    TIMEOUT = "timeout"
    CERTIFICATE_EXPIRED = "certificate_expired"
    CERTIFICATE_WRONG_HOST = "certificate_wrong_host"
    CERTIFICATE_SELF_SIGNED = "certificate_self_signed"
    CERTIFICATE_UNVERIFIED = "certificate_unverified"  # often a missing intermediate, which browsers fetch
    TLS = "tls_error"
    PROXY = "proxy_error"
    LOCAL = "local_error"
    PRIVATE_ADDRESS = "private_address"
    BAD_RESPONSE = "bad_response"
    BAD_URL = "bad_url"
    BAD_REDIRECT = "bad_redirect"
    APP_LINK = "app_link"
    REDIRECT_LOOP = "redirect_loop"
    TOO_MANY_HOPS = "too_many_hops"
    NOT_FOLLOWED = "not_followed"  # the next hop would be an affiliate click, and clicks are off
    MAY_ACT = "may_act"  # the next hop could sign in, sign out or fill a cart on the publisher's site
    BACKED_OFF = "backed_off"  # the host keeps refusing us, so it was not asked again

    @property
    def words(self) -> str:
        return self.replace("_", " ")

    @property
    def is_transient(self) -> bool:
        """Whether asking again may well succeed."""
        return self in _TRANSIENT


_TRANSIENT = {Failure.DNS, Failure.REFUSED, Failure.RESET, Failure.TIMEOUT, Failure.PROXY, Failure.LOCAL}


class Via(StrEnum):
    """How a hop's URL was come by."""

    LINK = "link"
    REDIRECT = "redirect"
    REFRESH = "refresh"
    SCRIPT = "script"
    EMBEDDED = "embedded"  # read out of the previous URL, which was not requested, to spare a click


@dataclass(frozen=True, slots=True)
class Hop:
    url: str
    via: Via = Via.LINK
    status: int | None = None  # None: no answer, or not requested
    milliseconds: int = 0
    requested: bool = True
    set_cookie: bool = False


class Stock(StrEnum):
    IN_STOCK = "in_stock"
    OUT_OF_STOCK = "out_of_stock"
    DISCONTINUED = "discontinued"
    NO_FEATURED_OFFER = "no_featured_offer"
    CANNOT_SHIP = "cannot_ship"
    CHOOSE_VARIANT = "choose_variant"  # the page states no stock until a size is picked


class Gate(StrEnum):
    SIGN_IN = "sign_in"
    CONSENT = "consent"


@dataclass(frozen=True, slots=True)
class Forward:
    """A page's request that the browser go elsewhere."""

    target: str  # as written, possibly relative
    via: Via


MADE_UP_MARK = "brokenly-missing-"  # in an address that is asked for because it cannot exist
UNKNOWN_FORWARD = Forward("", Via.SCRIPT)  # the page may send a browser on, and we cannot tell where


class Fullness(StrEnum):
    """How much a page has to show."""

    SHELL = "shell"  # next to nothing, until a script runs
    THIN = "thin"  # menus and a footer, with little of its own
    FULL = "full"


@dataclass(frozen=True, slots=True)
class Likeness:
    """Enough of a page to tell whether another is the same answer."""

    title: int
    words: frozenset[int]


@dataclass(frozen=True, slots=True)
class ProductIdentity:
    """What another shop would know the product by."""

    gtin: str = ""  # its barcode
    brand: str = ""
    sku: str = ""
    mpn: str = ""


@dataclass(frozen=True, slots=True)
class Landing:
    """What a response says about itself."""

    title: str = ""
    excerpt: str = ""  # the start of a small page's visible text
    product: str = ""  # the name of the product that a good page is about
    identity: ProductIdentity = ProductIdentity()
    shows_product: bool = False  # it has some sign of a product of its own
    listing: bool = False  # it lists products, and has none of its own
    fullness: Fullness | None = None  # measured only on a page that tells nothing else
    likeness: Likeness | None = None  # likewise
    wall: str | None = None  # the vendor of a bot wall or robot check
    gate: Gate | None = None
    bars_country: bool = False  # the checker's
    is_shut: bool = False  # to readers too, for maintenance or behind the shop's password
    parked: bool = False
    not_found: bool = False
    offer_ended: bool = False
    search_results: bool = False
    amazon_product: bool = False  # it has Amazon's product frame
    asin: str | None = None  # of the product that Amazon really shows
    stock: Stock | None = None
    variant_in_stock: str | None = None  # the address of another variant, when the linked one is sold out
    ships_to: str | None = None  # where Amazon takes the checker to be, if that bears on its stock
    forward: Forward | None = None
    unreadable: bool = False  # empty, undecodable, or cut before anything decisive

    @property
    def is_brief(self) -> bool:
        """It has little besides its menus."""
        return self.fullness in (Fullness.SHELL, Fullness.THIN) and not self.shows_product


@dataclass(frozen=True, slots=True)
class Trace:
    hops: tuple[Hop, ...]  # never empty; the first is the link as published
    failure: Failure | None = None  # of the last hop
    landing: Landing | None = None  # of the last hop
    sent_by_wordpress: bool = False  # WordPress itself, and no plug-in, made the last redirect

    @property
    def last(self) -> Hop:
        return self.hops[-1]


class Settled(StrEnum):
    """What Amazon's API has said of a product. The values are reason codes."""

    IN_STOCK = "api_in_stock"
    NO_FEATURED_OFFER = "no_featured_offer"
    OUT_OF_STOCK = "api_out_of_stock"
    REMOVED = "api_removed"


@dataclass(frozen=True, slots=True, kw_only=True)
class SettledTrace(Trace):
    """A chain that ends at a product whose verdict is had from elsewhere than its page."""

    settled: str  # a reason code
    borrowed: bool = False  # from a check for another site; otherwise the API has spoken
