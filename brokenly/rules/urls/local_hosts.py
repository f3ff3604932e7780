"""Which hosts are on the public internet, as far as their spelling shows."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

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


def is_private_address(host: str) -> bool:
    try:
        return not is_public(ip_address(host.strip("[]")))
    except ValueError:
        return False


def is_local_name(host: str) -> bool:
    return not host.startswith("[") and ("." not in host or host.endswith(_LOCAL_SUFFIXES))
