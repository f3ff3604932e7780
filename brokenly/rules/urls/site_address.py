"""A site's address, as people type or paste it."""

import re
import unicodedata
from dataclasses import dataclass

from brokenly.model.errors import InvalidInput
from brokenly.model.site_kinds import SiteKind
from brokenly.rules.urls import urls
from brokenly.rules.urls.channel_address import channel_at, is_youtube

MAX_SITE_LENGTH = 2_000
LIST_PREFIX = "list:"  # before the name of a list that was uploaded
_LONGEST_LIST_NAME = 100
# Quotes and brackets, and the invisible marks that come along with pasted text.
_WRAPPING = " \"'`<>“”„‘’«»\ufeff\u200b\u200e\u200f\u202a\u202c\u2060"
_WEB_SCHEME = re.compile(r"(https?)(?::[/\\]*|//)", re.IGNORECASE)
_OTHER_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*)://|([a-z]+):(?![0-9]|$)", re.IGNORECASE)
_HOST = re.compile(r"\[.+\]|(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}")


@dataclass(frozen=True, slots=True)
class SiteAddress:
    domain: str  # the site's identity: no "www.", and a port only if it is not the scheme's own
    url: str
    kind: SiteKind = SiteKind.WEBSITE


def is_path(typed: str) -> bool:
    """By its first character alone, so that a domain never turns into a folder of the same name."""
    return typed.startswith((".", "/", "~")) and not typed.startswith("//")


def list_named(typed: str) -> SiteAddress:
    name = " ".join(typed.strip().removeprefix(LIST_PREFIX).split())
    if not 0 < len(name) <= _LONGEST_LIST_NAME or not name.isprintable():
        raise InvalidInput(f"Give the list a name of 1 to {_LONGEST_LIST_NAME} characters.", field="name")
    return SiteAddress(LIST_PREFIX + name, LIST_PREFIX + name, SiteKind.LIST)


def parse_site(typed: str) -> SiteAddress:
    """A website, a channel or a list that was uploaded."""
    if typed.strip().startswith(LIST_PREFIX):
        return list_named(typed)
    if is_path(typed.strip()):
        raise _refusal("is a path, and only the command line can name files on the server")
    address = _web_address(_unwrapped(typed))
    if not is_youtube(address.url):
        return address
    channel = channel_at(address.url)
    return SiteAddress(channel.domain, channel.url, SiteKind.YOUTUBE)


def _web_address(text: str) -> SiteAddress:
    given = _WEB_SCHEME.match(text)
    scheme, rest = (given[1].lower(), text[given.end() :]) if given else ("https", text.removeprefix("//"))
    if other := _OTHER_SCHEME.match(rest):
        if "@" in rest and not other[1]:
            raise _refusal("holds an e-mail address, or a user name and password")
        raise _refusal("has two schemes" if given else f"starts with {other[0]}, not http:// or https://")
    authority = re.split(r"[/\\?#]", rest, maxsplit=1)[0]
    if "@" in authority:
        raise _refusal("holds an e-mail address, or a user name and password")
    if not authority:
        raise _refusal("has no domain name")

    url = urls.requestable(f"{scheme}://{rest}") or ""
    host = urls.host_of(url)
    if not _HOST.fullmatch(host) or len(host) > urls.MAX_HOST_LENGTH:
        raise _refusal(f"has no valid domain name or port in {authority!r}")
    # The URL standard would read "2024" as the address 0.0.7.232.
    lone = not host.startswith("[") and ("." not in host or authority.partition(":")[0].isdigit())
    if lone and host != "localhost":
        fault = f"is the lone word {authority!r}, with no ending such as .com"
        raise _refusal(fault, f", or ./{authority} for a folder")
    port = "" if (number := urls.port_of(url)) is None else f":{number}"
    bare = host.removeprefix("www.") if host.count(".") > 1 else host
    return SiteAddress(bare + port, f"{scheme}://{host}{port}{urls.after_origin(url)}")


def _unwrapped(typed: str) -> str:
    if len(typed) > MAX_SITE_LENGTH:
        raise _refusal(f"is longer than {MAX_SITE_LENGTH:,} characters")
    text = typed.strip().strip(_WRAPPING).strip()
    if not text:
        raise _refusal("is empty")
    if any(character.isspace() for character in text):
        raise _refusal("has a space or line break inside")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
        raise _refusal("has a control character inside")
    return text


def _refusal(fault: str, otherwise: str = "") -> InvalidInput:
    return InvalidInput(
        f"The site's address {fault}. Give one such as myblog.com{otherwise}.", field="domain"
    )
