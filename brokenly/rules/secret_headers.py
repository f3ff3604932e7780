"""The headers that take Brokenly through a site's own firewall: which are valid, and who may see them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from brokenly.model.errors import InvalidInput
from brokenly.rules.urls.local_hosts import is_local_name, is_private_address
from brokenly.rules.urls.urls import endpoint_of, host_of

MAX_HEADERS, MAX_NAME_LENGTH, MAX_VALUE_LENGTH = 10, 100, 4_000
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]*")
_VALUE = re.compile(r"[ -~]+")
# These frame the request, choose the answer's form, speak to a proxy, or say who is asking.
_RESERVED = re.compile(
    r"host|connection|keep-alive|upgrade|te|trailer|transfer-encoding|expect|range|accept(?:-encoding)?"
    r"|user-agent|(?:content|proxy|if)-.*",
    re.IGNORECASE,
)
_PASTED_ALONG = " \t\u00a0\ufeff\u200b"


@dataclass(frozen=True, slots=True)
class SecretHeaders:
    values: Mapping[str, str] = field(default_factory=dict, repr=False)
    site_url: str = ""
    typed_by_operator: bool = False

    def for_request(self, url: str) -> Mapping[str, str]:
        """Only the host that the owner named counts, with or without www: no answer can add another."""
        if not self.values or endpoint_of(url) != endpoint_of(self.site_url):
            return {}
        return self.values if may_carry_secrets(url, self.typed_by_operator) else {}


NO_SECRET_HEADERS = SecretHeaders()


def may_carry_secrets(url: str, typed_by_operator: bool) -> bool:
    """Over HTTPS, or to a local site that was typed on the command line."""
    host = host_of(url)
    is_local = is_private_address(host) or is_local_name(host) or host.endswith(".test")
    return url.startswith("https:") or (is_local and typed_by_operator)


def headers_in(text: str) -> list[tuple[str, str]]:
    """One `Name: value` on each line."""
    lines = filter(None, (line.strip(_PASTED_ALONG) for line in text.splitlines()))
    return [(name, value) for name, _, value in (line.partition(":") for line in lines)]


def checked_headers(typed: Iterable[tuple[str, str]]) -> dict[str, str]:
    """A refusal names a header by its place, since a secret may have been typed as a name."""
    headers: dict[str, str] = {}
    for place, pair in enumerate(typed, 1):
        if place > MAX_HEADERS:
            raise InvalidInput(f"A site can have {MAX_HEADERS} secret headers at most.", "headers")
        name, value = (part.strip(_PASTED_ALONG) for part in pair)
        if fault := _fault(name, value, headers):
            raise InvalidInput(f"Header {place} {fault}.", "headers")
        headers[name] = value
    if not headers:
        raise InvalidInput("Give at least one header, as Name: value.", "headers")
    return headers


def _fault(name: str, value: str, earlier: Iterable[str]) -> str | None:
    if not name or not value:
        return "needs a name and a value, as in X-Brokenly-Key: a-long-secret"
    if len(name) > MAX_NAME_LENGTH or not _NAME.fullmatch(name):
        return f"needs a name of up to {MAX_NAME_LENGTH} letters, digits and hyphens, with no space or quote"
    if _RESERVED.fullmatch(name):
        return f"is {name}, which Brokenly sets itself. Choose another name, such as X-Brokenly-Key"
    if name.lower() in map(str.lower, earlier):
        return "has the same name as an earlier one"
    if len(value) > MAX_VALUE_LENGTH:
        return f"has a value of more than {MAX_VALUE_LENGTH:,} characters"
    if not _VALUE.fullmatch(value):
        return "has a line break, an accent, a curly quote or another character that a header cannot hold"
    return None


def with_secrets(headers: Mapping[str, str], secrets: Mapping[str, str]) -> dict[str, str]:
    """What a request sets for itself wins, except that cookies add up."""
    merged, spelt = dict(headers), {name.lower(): name for name in headers}
    for name, value in secrets.items():
        if name.lower() not in spelt:
            merged[name] = value
        elif name.lower() == "cookie":
            merged[spelt["cookie"]] += f"; {value}"
    return merged
