"""Keeps requests for other people's URLs away from private addresses."""

from collections.abc import Iterable
from functools import lru_cache

from brokenly.rules.urls import urls
from brokenly.rules.urls.local_hosts import is_local_name, is_private_address


def _endpoint(host: str, port: int | None) -> tuple[str, int | None]:
    # A typed host stands for both of its usual ports, since http may redirect to https.
    return host.rstrip(".").removeprefix("www."), None if port in (80, 443) else port


class Guard:
    def __init__(self, typed: Iterable[str] = (), allow_private: bool = False) -> None:
        """`typed` holds the URLs that the operator gave on the command line, whose hosts are exempt."""
        self._allow_private = allow_private
        self._exempt = {_endpoint(urls.host_of(url), urls.port_of(url)) for url in typed}
        self._refuses = lru_cache(maxsize=8192)(self._refuses_origin)

    def exempts(self, host: str, port: int | None) -> bool:
        return self._allow_private or _endpoint(host, port) in self._exempt

    def refuses(self, url: str, proxied: bool) -> bool:
        """Judges what no resolver of ours will see: literal addresses, and names handed to a proxy."""
        return self._refuses(urls.origin_of(url), proxied)

    def _refuses_origin(self, origin: str, proxied: bool) -> bool:
        host = urls.host_of(origin)
        if self.exempts(host, urls.port_of(origin)):
            return False
        return is_private_address(host) or (proxied and is_local_name(host))
