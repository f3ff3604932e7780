"""Addresses as people read them."""

import re
from urllib.parse import unquote

from ada_url import idna_to_unicode

from brokenly.rules.urls import urls

_ENCODED_LABEL = re.compile(r"(?<![^.])xn--[a-z0-9-]+")


def readable_host(name: str) -> str:
    """In its own alphabet. A port or a path may follow it."""
    host, slash, path = name.partition("/")
    return _ENCODED_LABEL.sub(lambda label: idna_to_unicode(label[0]), host) + slash + path


def readable(url: str) -> str:
    """In its own alphabet, with no https:// or www."""
    host = urls.host_of(url)
    if "xn--" in host:
        url = url.replace(host, readable_host(host), 1)
    return unquote(url.removeprefix("https://").removeprefix("www."))


def searchable(*addresses: str) -> str:
    """One spelling for addresses, and for any part of one that is typed or pasted."""
    return " ".join(unquote(readable(address)).casefold() for address in addresses)
