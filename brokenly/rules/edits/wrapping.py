"""Making an affiliate link for a shop's page from another link of the same programme."""

import re
from collections.abc import Collection, Iterator, Sequence
from urllib.parse import quote

from brokenly.model.links import AffiliateLink, Route
from brokenly.rules.affiliate.classifier import Classifier
from brokenly.rules.affiliate.networks import SHAPES
from brokenly.rules.affiliate.shapes import ANY_HOST, HostIndex, Shape, tail_of
from brokenly.rules.amazon.urls import without_tag
from brokenly.rules.edits.spelling import link_key
from brokenly.rules.urls.parameters import (
    decoded,
    embedded_address,
    parameters_of,
    with_plain_ampersands,
    without_parameters,
)
from brokenly.rules.urls.urls import host_of, origin_of, query_of

# In other networks, a link that names no page may be a product's or a banner's, and ignore one that is added.
_TAKES_ANY_PAGE = frozenset({"awin", "impact", "walmart", "cj"})
# What a link made from a product feed says of its old product.
_OF_THE_OLD_PRODUCT = frozenset({"prodsku", "intsrc"})
# Networks that keep the sub-ID in the path: what it stands before, and how it is written.
_SUB_ID_IN_PATH = {
    "cj": (r"(?<=/type/dlg/)|(?<=/type/am/)", "sid/{}/"),
    "partnerize": ("(?=destination:)", "pubref:{}/"),
    "tradedoubler": (r"(?=url\()", "epi({})"),
}


def with_parameters(url: str, pairs: Sequence[str]) -> str:
    """Each of the `name=value` pairs takes the place of any with its name."""
    names = {_name(pair) for pair in pairs}
    address, mark, fragment = url.partition("#")
    address, _, query = address.partition("?")
    query = "&".join([*(pair for pair in query.split("&") if pair and _name(pair) not in names), *pairs])
    return address + (f"?{query}" if query else "") + mark + fragment


def amazon_link(page: str, tag: str, sub_ids: Sequence[str] = ()) -> str:
    labels = [f"ascsubtag={quote(sub_id, safe='%')}" for sub_id in sub_ids[:1]]
    return with_parameters(without_tag(page), [f"tag={quote(tag)}", *labels])


def wrapped(link: AffiliateLink, page: str, classifier: Classifier) -> str | None:
    """`link`, leading to `page` instead. None if its network gives no way, or the result reads otherwise."""
    if link.route is Route.AMAZON:
        return amazon_link(page, link.publisher_id, link.sub_ids) if link.publisher_id else None
    inside = wrapped(link.inner, page, classifier) if link.inner else page
    if inside is None or link.route is Route.SHORT:
        return None
    shape = _shape_of(link)
    if link.route is Route.PARAMETER:
        url: str | None = _marked(link, shape, page)
    else:
        url = _redirected(link, shape, inside) if shape else None
    made = classifier.classify(url) if url else None
    if not made or _programme(made) != _programme(link):
        return None
    names_it_otherwise = link.route is Route.PARAMETER or link.inner or (shape and shape.rebuild)
    leads_there = names_it_otherwise or not made.destination or link_key(made.destination) == link_key(page)
    return url if leads_there else None


def with_sub_ids(link: AffiliateLink, sub_ids: Sequence[str]) -> str:
    """With these in place of its own, as far as its network has room for them."""
    url, values = with_plain_ampersands(link.url), [quote(sub_id, safe="%") for sub_id in sub_ids]
    shape = _shape_of(link)
    if shape and "<sub>" in shape.path and link.network in _SUB_ID_IN_PATH:
        place, form = _SUB_ID_IN_PATH[link.network]
        url = re.sub(re.escape(form).replace(r"\{\}", "[^/)]*"), "", url, count=1) if link.sub_ids else url
        return re.sub(place, form.format(values[0]), url, count=1) if values else url
    names = ["ascsubtag"] if link.route is Route.AMAZON else shape.sub.split() if shape else []
    # Before the destination, which in some networks is all the rest of the address.
    address, _, query = without_parameters(url, names).partition("?")
    labels = [f"{name}={value}" for name, value in zip(names, values, strict=False)]
    if not query:
        return with_parameters(address, labels)
    pairs = query.split("&")
    last = shape.to.split() if shape else []
    index = next((index for index, pair in enumerate(pairs) if _name(pair) in last), None)
    if index is None:
        return with_parameters(f"{address}?{query}", labels)
    return f"{address}?" + "&".join([*pairs[:index], *labels, *pairs[index:]])


def _programme(link: AffiliateLink) -> tuple[object, ...]:
    # A shop's own programme covers its subdomains, which the deal would tell apart.
    return link.network, link.publisher_id, link.sub_ids, link.route is Route.TRACKER and link.deal


def _name(pair: str) -> str:
    return pair.partition("=")[0].lower()


def _shape_of(link: AffiliateLink) -> Shape | None:
    host, tail = host_of(link.url), with_plain_ampersands(tail_of(link.url))
    shapes = (shape for shape in SHAPES if shape.network == link.network and shape.route is link.route)
    here = (shape for shape in shapes if shape.on == ANY_HOST or any(HostIndex([(shape.on, True)]).at(host)))
    return next((shape for shape in here if shape.read(host, tail) is not None), None)


def _marked(link: AffiliateLink, shape: Shape | None, page: str) -> str:
    """The marks are whatever the link has and its destination lacks."""
    url, plain = with_plain_ampersands(link.url), parameters_of(link.destination or "")
    needed = {_name(need) for need in shape.needs.split()} if shape else set()
    written = f"{query_of(url)}&{url.partition('#')[2]}"
    pairs = [pair for pair in re.split("[&;]", written) if pair.partition("=")[2]]
    names = (
        set(f"{shape.marks} {shape.sub}".split()) | needed if shape else set(map(_name, pairs)) - set(plain)
    )
    in_path = ((shape and shape.read(host_of(url), tail_of(url))) or {}).get("<mark>")
    if in_path:
        path, rest = re.split(r"(?=[?#]|$)", page, maxsplit=1)
        slash = "/" if f"{in_path}/" in url else ""
        page = path.removesuffix("/") + in_path + slash + rest
    return with_parameters(without_parameters(page, names), [pair for pair in pairs if _name(pair) in names])


def _redirected(link: AffiliateLink, shape: Shape, page: str) -> str | None:
    url = with_plain_ampersands(link.url)
    origin, tail = origin_of(url), tail_of(url)
    in_path = re.match(shape.path, tail, re.IGNORECASE)
    if in_path and in_path.groupdict().get("to"):
        value = _in_path(in_path["to"], shape, page)
        return value and origin + tail[: in_path.start("to")] + value + tail[in_path.end("to") :]
    address, _, query = url.partition("#")[0].partition("?")
    names = shape.to.split()
    pairs = [
        pair for pair in _pairs(query, names, _own_names(shape)) if _name(pair) not in _OF_THE_OLD_PRODUCT
    ]
    named = [index for index, pair in enumerate(pairs) if _name(pair) in names]
    if not named:
        takes_one = names and link.network in _TAKES_ANY_PAGE
        return with_parameters(url, [f"{names[0]}={quote(page, safe='')}"]) if takes_one else None
    for index in named:
        name, _, old = pairs[index].partition("=")
        is_path = old and not embedded_address(decoded(old))
        if is_path and link.destination:
            continue
        new = tail_of(page)[0 if old.lower().startswith(("/", "%2f")) else 1 :] if is_path else page
        # Rakuten's oldest form, for one, is escaped twice.
        new = quote(new, safe="") if re.match("https?%253a", old, re.IGNORECASE) else new
        pairs[index] = f"{name}={quote(new, safe='')}"
    return f"{address}?{'&'.join(pairs)}"


def _own_names(shape: Shape) -> set[str]:
    needed = map(_name, shape.needs.split())
    return {*needed, *f"{shape.publisher} {shape.deal} {shape.sub} {shape.to}".split()}


def _pairs(query: str, destinations: Collection[str], own: Collection[str]) -> Iterator[str]:
    """Without the old page's own parameters, which follow a destination that was never escaped."""
    in_destination = False
    for pair in query.split("&"):
        if pair and (not in_destination or _name(pair) in own):
            yield pair
        in_destination |= _name(pair) in destinations and "?" in pair


def _in_path(old: str, shape: Shape, page: str) -> str | None:
    if shape.rebuild:
        code = re.search(rf"(?<!\d)\d{{{len(old)}}}(?!\d)", page)
        return code[0] if code else None
    return page if re.match("https?://", old, re.IGNORECASE) else quote(page, safe="")
