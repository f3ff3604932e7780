"""Looks up names: never a private address, and "no such name" only from a resolver that works."""

import socket
from ipaddress import ip_address

from aiohttp import ThreadedResolver
from aiohttp.abc import ResolveResult

from brokenly.net.http.guard import Guard
from brokenly.rules.urls.local_hosts import is_public

_DENIALS = {socket.EAI_NONAME, socket.EAI_NODATA}
_NEVER_REGISTERED = (".invalid", ".test", ".example")
_ALWAYS_REGISTERED = "example.com"


class PrivateAddress(OSError):
    pass


class NoSuchName(OSError):
    pass


class GuardedResolver(ThreadedResolver):
    """The connection is made to what this returns, so a name cannot change after it is checked."""

    def __init__(self, guard: Guard) -> None:
        super().__init__()
        self._guard = guard
        self._known_name = _ALWAYS_REGISTERED

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        try:
            found = await super().resolve(host, port, family)
        except UnicodeError as error:  # an empty or overlong label
            raise NoSuchName(host) from error
        except socket.gaierror as error:
            if error.errno in _DENIALS and (host.endswith(_NEVER_REGISTERED) or await self._works(family)):
                raise NoSuchName(host) from error
            raise
        public = [entry for entry in found if is_public(ip_address(entry["host"]))]
        if public:
            self._known_name = host
        if self._guard.exempts(host, port):
            return found
        if not public:
            raise PrivateAddress(f"{host} has only private addresses")
        return public

    async def _works(self, family: socket.AddressFamily) -> bool:
        """A machine that is offline may deny every name."""
        try:
            return bool(await super().resolve(self._known_name, 0, family))
        except OSError:
            return False
