"""The affiliate networks, as networks.toml describes them."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from brokenly.model.links import Route
from brokenly.rules.affiliate.shapes import HostIndex, Shape, tail_of
from brokenly.rules.urls.urls import RECENT_URLS, bare_host, path_of

CUSTOM = "custom"
_ANY_CODE = r"/[^/?#]"
_HOMEPAGE = re.compile(r"/(?:[a-z]{2}(?:[-_][a-z]{2})?/?)?(?:(?:index|default|home)\.\w+)?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Network:
    key: str
    name: str
    retired: str | None = None  # how it closed or moved, and what to do: shown as the warning's advice
    click_ids: tuple[str, ...] = ()  # the parameters that it adds on landing, in lower case
    stable_publisher_id: bool = True  # False: one publisher has another ID in each programme or shop
    pays_per_click: bool = False  # so a check's click would be billed to the shop


def _shapes(key: str | None, entry: Mapping[str, Any]) -> Iterator[Shape]:
    for link in entry.get("links", ()):
        route = Route(link.get("route", Route.PARAMETER if "marks" in link else Route.TRACKER))
        yield Shape(**{"network": key, "on": entry.get("hosts", ""), **link, "route": route})
    if "short" in entry:
        yield Shape(key, entry["short"], Route.SHORT, path=_ANY_CODE)


_TABLE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_UNNAMED = _TABLE.pop("unnamed")

NETWORKS: Mapping[str, Network] = {
    key: Network(
        key,
        entry["name"],
        entry.get("retired"),
        tuple(entry.get("click_ids", "").split()),
        entry.get("stable_publisher_id", True),
        entry.get("pays_per_click", False),
    )
    for key, entry in _TABLE.items()
}
CLICK_IDS = frozenset(name for network in NETWORKS.values() for name in network.click_ids)
SHAPES = (
    *(shape for key, entry in _TABLE.items() for shape in _shapes(key, entry)),
    *_shapes(None, _UNNAMED),
)
ORDINARY_HOSTS = HostIndex([(_UNNAMED["ordinary"], True)])
SHORT_HOSTS = HostIndex((entry.get("short", ""), True) for entry in (*_TABLE.values(), _UNNAMED))
PUBLIC_BODY = re.compile(r"\.(?:gov|edu|mil|(?:gov|gouv|gob|edu|ac)\.[a-z]{2})$")

_OWN_HOSTS = HostIndex(
    (f"{entry.get('hosts', '')} {entry.get('hops', '')}", key) for key, entry in _TABLE.items()
)
_HOMES = {host: key for key, entry in _TABLE.items() for host in entry.get("homes", "").split()}
_OWN_SHAPES = [shape for shape in SHAPES if shape.own]


def network_name(key: str | None) -> str:
    if key is None:
        return "Unknown network"
    return NETWORKS[key].name if key in NETWORKS else key


@lru_cache(maxsize=RECENT_URLS)
def network_at(url: str) -> Network | None:
    """The redirect network whose own page `url` is. No visitor is meant to end on one."""
    host, path = bare_host(url), path_of(url)
    for key in _OWN_HOSTS.at(host):
        return None if _lists(key, "open_pages", path) else NETWORKS[key]
    if (home := _HOMES.get(host)) and (_HOMEPAGE.fullmatch(path) or _lists(home, "closed_pages", path)):
        return NETWORKS[home]
    tail = tail_of(url)
    for shape in _OWN_SHAPES:
        if shape.network and shape.read(host, tail) is not None:
            return NETWORKS[shape.network]
    return None


def _lists(key: str, pages: str, path: str) -> bool:
    return path.lower().startswith(tuple(_TABLE[key].get(pages, "").split()))
