"""Keeps requests for other people's URLs away from private addresses."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from brokenly.rules.urls import urls

_LOCAL_SUFFIXES = (".localhost", ".local", ".localdomain", ".internal", ".intranet", ".lan", ".home.arpa")
_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        carried = IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
        if carried := carried or address.ipv4_mapped or address.sixtofour:
            return is_public(carried)
        return address in _GLOBAL_UNICAST and address.is_global
    return address.is_global and not address.is_multicast


def _endpoint(host: str, port: int | None) -> tuple[str, int | None]:
    # A typed host stands for both of its usual ports, since http may redirect to https.
    return host.rstrip(".").removeprefix("www."), None if port in (80, 443) else port


class Guard:
    def __init__(self, typed: Iterable[str] = (), allow_private: bool = False) -> None:
        """`typed` holds the URLs that the operator gave on the command line, whose hosts are exempt."""
        self._allow_private = allow_private
        self._exempt = {_endpoint(urls.host_of(url), urls.port_of(url)) for url in typed}

    def exempts(self, host: str, port: int | None) -> bool:
        return self._allow_private or _endpoint(host, port) in self._exempt

    def refuses(self, url: str, proxied: bool) -> bool:
        """Judges what no resolver of ours will see: literal addresses, and names handed to a proxy."""
        host = urls.host_of(url)
        if self.exempts(host, urls.port_of(url)):
            return False
        try:
            return not is_public(ip_address(host.strip("[]")))
        except ValueError:
            return proxied and ("." not in host or host.endswith(_LOCAL_SUFFIXES))
