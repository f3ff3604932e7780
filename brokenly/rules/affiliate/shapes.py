"""One form that a network's links take, and an index of things by host."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from brokenly.model.links import Route
from brokenly.rules.urls.parameters import decoded, parameters_in
from brokenly.rules.urls.urls import after_origin

ANY_HOST = "*"
_COUNTRY = re.compile(r"\.(?:com|(?:com?\.)?[a-z]{2})$")
T = TypeVar("T")


@dataclass(frozen=True)
class Shape:
    """A `links` entry of networks.toml. docs/networks.md explains each key."""

    network: str | None
    on: str
    route: Route = Route.TRACKER
    host: str = ""
    path: str = ""
    needs: str = ""
    unless: str = ""
    publisher: str = ""
    deal: str = ""
    sub: str = ""
    to: str = ""
    rebuild: str = ""
    marks: str = ""
    own: bool = False
    doubtful: bool = False

    @cached_property
    def _required(self) -> Mapping[str, re.Pattern[str]]:
        """Each needed parameter, and what its value must be."""
        parts = (need.partition("=") for need in self.needs.split())
        return {name: re.compile(value or ".+", re.IGNORECASE) for name, _, value in parts}

    @cached_property
    def key_parameter(self) -> str:
        """The first needed name with its "=", which most links can be refused for lacking."""
        return re.split("[= ]", self.needs)[0] + "=" if self.needs else ""

    @cached_property
    def _host(self) -> re.Pattern[str]:
        return re.compile(self.host or ".*")

    @cached_property
    def _path(self) -> re.Pattern[str]:
        return re.compile(self.path, re.IGNORECASE)

    def suits_host(self, host: str) -> bool:
        return self._host.fullmatch(host) is not None

    def read(self, host: str, tail: str) -> dict[str, str] | None:
        """The link's parameters and the patterns' named groups, or None if it has another shape."""
        if self.key_parameter and self.key_parameter not in tail.lower():
            return None
        if not (in_path := self._path.match(tail)) or not (in_host := self._host.fullmatch(host)):
            return None
        address, _, fragment = tail.partition("#")
        fields = parameters_in(fragment) | parameters_in(address.partition("?")[2])
        if not all(value.fullmatch(fields.get(name, "")) for name, value in self._required.items()):
            return None
        if any(name in fields for name in self.unless.split()):
            return None
        for name, value in (in_host.groupdict() | in_path.groupdict()).items():
            if value:
                # A destination in the path is commonly raw, and then its escapes are its own.
                fields[f"<{name}>"] = value if name == "to" else decoded(value)
        return fields

    def values(self, role: str, fields: Mapping[str, str]) -> list[str]:
        """For "publisher", "deal", "sub" or "to": the group of that name, then the listed parameters."""
        return [fields[name] for name in (f"<{role}>", *getattr(self, role).split()) if name in fields]


def tail_of(url: str) -> str:
    """The path, query and fragment, always starting with a slash."""
    tail = after_origin(url)
    return tail if tail.startswith("/") else f"/{tail}"


class HostIndex(Generic[T]):
    """`shop.com` also covers its subdomains, and `shop.*` the same name in every country."""

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self._entries: dict[str, list[T]] = {}
        for hosts, entry in entries:
            for host in hosts.split():
                self._entries.setdefault(host, []).append(entry)

    def at(self, host: str) -> Iterator[T]:
        """Entries for the most exact name come first."""
        for name in dict.fromkeys((host, _COUNTRY.sub(".*", host))):
            while "." in name:
                yield from self._entries.get(name, ())
                name = name.partition(".")[2]
