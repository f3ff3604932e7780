"""Telling affiliate links from ordinary ones, and reading what they carry, without a request."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from brokenly.model.links import AffiliateLink, Route
from brokenly.rules.affiliate.cloaks import CLOAK_PREFIXES, may_act
from brokenly.rules.affiliate.networks import CUSTOM, NETWORKS, ORDINARY_HOSTS, PUBLIC_BODY, SHAPES
from brokenly.rules.affiliate.patterns import pattern_shape
from brokenly.rules.affiliate.shapes import ANY_HOST, HostIndex, Shape, tail_of
from brokenly.rules.amazon.urls import amazon_tag, forwarded_to, is_amazon_host, is_attribution, without_tag
from brokenly.rules.urls.parameters import (
    embedded_address,
    pairs_in,
    parameters_of,
    with_plain_ampersands,
    without_parameters,
)
from brokenly.rules.urls.urls import (
    MAX_HOST_LENGTH,
    MAX_URL_LENGTH,
    RECENT_URLS,
    after_origin,
    bare_host,
    host_of,
    origin_of,
    query_of,
)

_MOST_WRAPPERS = 8
_ORIGIN = re.compile(r"(?:https?:)?//[^/\\?#]{1,400}+(?![^/\\?#])", re.IGNORECASE)
_CREATOR_SHOP = re.compile(r"(?:/-/\w+)?/shop/(?!info\b)[^/?#]")
_QUOTED_ADDRESS = re.compile(r"=https?://[^&?]{1,2000}\?", re.IGNORECASE)
_NO_ID = re.compile(r"0|-1|true|false|yes|no|null|none|undefined|[{\[<$].*", re.IGNORECASE)
# Sites use these networks' plain parameter names to say where a visitor came from, too.
_PLAINLY_NAMED = ("rewardful", "direct")
_A_SOURCE = re.compile(
    r"(?:^|[-_])(?:header|footer|nav\w*|menu|(?:side|top)bar|home(?:page)?|logo|banner|e?mail|newsletter|rss"
    r"|feed|twitter|facebook|fb|linkedin|instagram|pinterest|reddit|whatsapp|telegram|youtube|google|github"
    r"|producthunt|social|share|copy|qr|search|browse|related|login|signup|api|embed|web|website|app|ios"
    r"|android|mobile|desktop|article|blog|recirc|widget|link|button|cta|ihub)(?:[-_]|$)",
    re.IGNORECASE,
)
_BARE_PATH = re.compile(r"(?=.*[/.-])/?[\w%][^:]*")
_CLOAK = Shape(None, ANY_HOST, Route.SHORT, path=rf"/(?:{CLOAK_PREFIXES}|link)/[^/?#]")

_BY_HOST = HostIndex((shape.on, shape) for shape in SHAPES if shape.on != ANY_HOST)
_BY_HOST_PATTERN = [shape for shape in SHAPES if shape.on == ANY_HOST and shape.host]
_ANYWHERE = [*(shape for shape in SHAPES if shape.on == ANY_HOST and not shape.host), _CLOAK]
# Two searches stand in for all the shapes that any host may carry.
_PATH_HINT = re.compile(
    "|".join(re.sub(r"\(\?P<\w+>", "(?:", shape.path) for shape in _ANYWHERE if not shape.needs),
    re.IGNORECASE,
)
_QUERY_HINT = re.compile(
    "[?&#](?:{})".format("|".join(shape.key_parameter for shape in _ANYWHERE if shape.needs))
)


class _Host(NamedTuple):
    name: str
    amazon: bool = False
    shapes: tuple[Shape, ...] = ()  # worth trying on every link
    hinted_shapes: tuple[Shape, ...] = ()  # worth trying once a hint has matched


class Classifier:
    """`patterns` are the user's own; the table's networks are tried before them, and guesses after."""

    def __init__(self, patterns: Sequence[str] = ()) -> None:
        self._patterns = patterns
        self._custom = [pattern_shape(pattern) for pattern in patterns]
        self._host_at = lru_cache(maxsize=8192)(self._describe_host)
        self._recall = lru_cache(maxsize=RECENT_URLS)(self._classify)

    def __reduce__(self) -> tuple[type["Classifier"], tuple[Sequence[str]]]:
        return Classifier, (self._patterns,)

    def classify(self, url: str) -> AffiliateLink | None:
        """None is an ordinary link."""
        return self._recall(url, _MOST_WRAPPERS) if len(url) <= MAX_URL_LENGTH else None

    def _describe_host(self, origin: str) -> _Host:
        host = host_of(_with_scheme(origin))
        if not 0 < len(host) <= MAX_HOST_LENGTH:
            return _Host("")
        shapes = [*_BY_HOST.at(host), *(shape for shape in self._custom if shape.suits_host(host))]
        amazon, anywhere = is_amazon_host(host), []
        if not (amazon or any(ORDINARY_HOSTS.at(host)) or PUBLIC_BODY.search(host)):
            shapes += [shape for shape in _BY_HOST_PATTERN if shape.suits_host(host)]
            anywhere = _ANYWHERE
        plain, hinted = (tuple(sorted(group, key=_precedence)) for group in (shapes, shapes + anywhere))
        return _Host(host, amazon, plain, hinted)

    def _classify(self, url: str, wrappers_left: int) -> AffiliateLink | None:
        if not (origin := _ORIGIN.match(url)):
            return None
        host, amazon, shapes, hinted_shapes = self._host_at(origin[0])
        tail = with_plain_ampersands(url[origin.end() :])
        if not tail.startswith("/"):
            tail = f"/{tail}"
        if _PATH_HINT.match(tail) or ("=" in tail and _QUERY_HINT.search(tail.lower())):
            shapes = hinted_shapes
        if amazon and (link := _amazon_link(url, tail)):
            return link
        for shape in shapes:
            if (fields := shape.read(host, tail)) is None or _only_looks_marked(shape, fields, tail):
                continue
            if shape.route is not Route.SHORT:
                return self._link(url, host, shape, fields, wrappers_left)
            if shape.on != ANY_HOST or (wrappers_left == _MOST_WRAPPERS and not may_act(url)):
                # A shop's page that is embedded in a network link is never guessed to be a cloak.
                return AffiliateLink(url, Route.SHORT, shape.network)
        return None

    def _link(
        self, url: str, host: str, shape: Shape, fields: Mapping[str, str], wrappers_left: int
    ) -> AffiliateLink:
        publisher = next(iter(shape.values("publisher", fields)), None)
        inner = None
        if shape.route is Route.PARAMETER:
            destination: str | None = _without_marks(url, shape, fields)
        else:
            destination = _embedded(shape, fields) if wrappers_left else None
            if destination and (inner := self._classify(destination, wrappers_left - 1)):
                destination = inner.destination
        network = NETWORKS.get(shape.network or "")
        is_central = bool(network and network.stable_publisher_id)
        # Where every merchant runs its own tracker, the same numbers recur from host to host.
        deal = ("" if is_central else host.removeprefix("www."), *shape.values("deal", fields))
        programme = None
        if destination and shape.network:
            programme = _programme(shape.network, publisher, deal, destination, inner)
        # With nothing else to name the programme, the publisher's ID may be what does.
        roles = ("sub", "publisher") if is_central and len(deal) > 1 else ("sub",)
        return AffiliateLink(
            url,
            shape.route,
            shape.network,
            publisher_id=publisher,
            sub_ids=tuple(shape.values("sub", fields)),
            destination=destination,
            programme=programme,
            deal=deal,
            without_ids=None if destination else _without_roles(url, shape, fields, roles),
            inner=inner,
            pays_per_click=any(one and one.pays_per_click for one in (network, inner)),
            is_doubtful=shape.doubtful,
        )


TABLE_ONLY = Classifier()  # for what must not change with an owner's patterns, such as a link's history


def classifier_with(patterns: Sequence[str]) -> Classifier:
    """Most owners have none, and a link that has been read once is then not read again."""
    return Classifier(patterns) if patterns else TABLE_ONLY


def marks_of(link: AffiliateLink) -> tuple[tuple[str, str], ...]:
    """The query parameters that must reach the shop. A tracker consumes its own, so it has none."""
    if link.route not in (Route.AMAZON, Route.PARAMETER) or not link.destination:
        return ()
    kept = parameters_of(link.destination)
    return tuple(
        (name, value)
        for name, value in pairs_in(query_of(with_plain_ampersands(link.url)))
        if value.strip() == link.publisher_id and name.lower() not in kept
    )[:1]


def path_meant_by(link: AffiliateLink) -> str | None:
    """The shop's path, for networks whose deep links leave the shop's host out."""
    host, tail = host_of(_with_scheme(link.url)), with_plain_ampersands(tail_of(link.url))
    for shape in SHAPES:
        if shape.network == link.network and (fields := shape.read(host, tail)) is not None:
            paths = (path for path in shape.values("to", fields) if not embedded_address(path))
            return next((f"/{path.lstrip('/')}" for path in paths if _BARE_PATH.match(path)), None)
    return None


def _only_looks_marked(shape: Shape, fields: Mapping[str, str], tail: str) -> bool:
    """On an unknown host, a mark may hold no ID, or belong to an address that a share button quotes."""
    if shape.on != ANY_HOST or shape.route is not Route.PARAMETER or shape.network == CUSTOM:
        return False
    publisher = "".join(shape.values("publisher", fields)[:1])
    return bool(
        _NO_ID.fullmatch(publisher)
        or (shape.network in _PLAINLY_NAMED and _A_SOURCE.search(publisher))
        or _QUOTED_ADDRESS.search(tail, 0, tail.lower().rfind(shape.key_parameter))
    )


def _precedence(shape: Shape) -> tuple[bool, bool, bool]:
    return shape.network is None, shape.doubtful, shape.network == CUSTOM


def _with_scheme(url: str) -> str:
    return f"https:{url}" if url.startswith("//") else url


def _amazon_link(url: str, tail: str) -> AffiliateLink | None:
    address = _with_scheme(url)
    tag = amazon_tag(address)
    if not tag and is_attribution(address):
        return AffiliateLink(url, Route.AMAZON, "amazon-attribution", destination=without_tag(address))
    if not tag and not _CREATOR_SHOP.match(tail):
        return None
    destination = without_tag(forwarded_to(address) or address)
    sub_id = parameters_of(address).get("ascsubtag")
    programme = _programme("amazon", tag, [], destination, None)
    return AffiliateLink(
        url, Route.AMAZON, "amazon", tag, (sub_id,) if sub_id else (), destination, programme
    )


def _without_marks(url: str, shape: Shape, fields: Mapping[str, str]) -> str:
    address = without_parameters(_with_scheme(url), f"{shape.marks} {shape.sub}".split())
    return address.replace(fields["<mark>"], "", 1) if "<mark>" in fields else address


def _without_roles(url: str, shape: Shape, fields: Mapping[str, str], roles: Sequence[str]) -> str:
    address = without_parameters(
        _with_scheme(url), [n for role in roles for n in getattr(shape, role).split()]
    )
    tail = after_origin(address)
    for role in roles:
        tail = tail.replace(fields.get(f"<{role}>", ""), "", 1)
    return origin_of(address) + tail


def _embedded(shape: Shape, fields: Mapping[str, str]) -> str | None:
    values = shape.values("to", fields)
    if shape.rebuild:
        values = [shape.rebuild.format(value) for value in values]
    return next(filter(None, map(embedded_address, values)), None)


def _programme(
    network: str, publisher: str | None, deal: Sequence[str], destination: str, inner: AffiliateLink | None
) -> str:
    beyond = inner.programme if inner and inner.programme else bare_host(destination)
    return "|".join((network, publisher or "", *deal, beyond))
