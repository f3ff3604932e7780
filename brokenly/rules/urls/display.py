"""Addresses as people read them."""

from contextlib import suppress
from urllib.parse import unquote

from ada_url import idna_to_unicode

from brokenly.rules.urls import urls


def readable(url: str) -> str:
    """In its own alphabet, with no https:// or www."""
    host = urls.host_of(url)
    if "xn--" in host:
        with suppress(ValueError):
            url = url.replace(host, idna_to_unicode(host), 1)
    return unquote(url.removeprefix("https://").removeprefix("www."))


def searchable(*addresses: str) -> str:
    """One spelling for addresses, and for any part of one that is typed or pasted."""
    return " ".join(unquote(readable(address)).casefold() for address in addresses)
