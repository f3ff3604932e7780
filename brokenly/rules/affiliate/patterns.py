"""The domains, paths and parameters that users name as their own affiliate links."""

import re
from dataclasses import dataclass
from fnmatch import translate
from urllib.parse import unquote

from brokenly.model.errors import InvalidInput
from brokenly.model.links import Route
from brokenly.rules.affiliate.networks import CUSTOM
from brokenly.rules.affiliate.shapes import ANY_HOST, Shape
from brokenly.rules.urls.urls import host_of, requestable

MAX_PATTERN_LENGTH = 500
_SCHEME = re.compile(r"^(?:https?:|\*:)?//", re.IGNORECASE)
_PARTS = re.compile(r"([^/?]*)([^?]*)(?:\?(.*))?")
_HOST = re.compile(r"[a-z0-9_*-]+(?:\.[a-z0-9_*-]+)+")
_PARAMETER = re.compile(r"[\w.\[\]-]+")
_EXAMPLES = "Write it like partner.shop.com, shop.com/aff/, /deal/ or shop.com?ref="


@dataclass(frozen=True, slots=True)
class _Pattern:
    host: str
    path: str
    parameters: dict[str, str]  # an empty value stands for any

    def __str__(self) -> str:
        query = "&".join(f"{name}={value}" for name, value in self.parameters.items())
        return self.host + self.path + (f"?{query}" if query else "")


def check_pattern(text: str) -> str:
    """The pattern in its normal form."""
    return str(_parse(text))


def pattern_shape(text: str) -> Shape:
    pattern = _parse(text)
    names = " ".join(pattern.parameters)
    return Shape(
        CUSTOM,
        ANY_HOST,
        Route.PARAMETER if names else Route.TRACKER,
        host=rf"(?:.*\.)?{translate(pattern.host)}" if pattern.host else "",
        path=_path_expression(pattern.path, needs_slug=not pattern.host and not names),
        needs=" ".join(
            f"{name}={_wildcards(value, '.')}$" if value else name
            for name, value in pattern.parameters.items()
        ),
        publisher=names,
        marks=names,
    )


def _wildcards(text: str, anything: str) -> str:
    """Each star but the last commits to its first match, so that many stars cannot backtrack."""
    first, *rest = map(re.escape, text.split("*"))
    middle = "".join(f"(?>{anything}*?{part})" for part in rest[:-1])
    return first + middle + "".join(f"{anything}*{part}" for part in rest[-1:])


def _path_expression(path: str, needs_slug: bool) -> str:
    if not path:
        return ""
    # Pages write other alphabets both escaped and not.
    stem = path.removesuffix("/")
    spellings = "|".join(_wildcards(text, "[^?#]") for text in dict.fromkeys((stem, unquote(stem))))
    # On every host, /deal/ itself is a list of deals and not one of them.
    return f"(?:{spellings})" + ("/[^#]" if needs_slug and path.endswith("/") else "(?:[/?#]|$)")


def _parse(text: str) -> _Pattern:
    typed = text.strip().strip("\"'<>")

    def refuse(cause: str) -> InvalidInput:
        return InvalidInput(f"The link pattern {typed[:80]!r} {cause}. {_EXAMPLES}", "patterns")

    if len(typed) > MAX_PATTERN_LENGTH:
        raise refuse(f"is longer than {MAX_PATTERN_LENGTH} characters")
    parts = _PARTS.fullmatch(_SCHEME.sub("", typed).partition("#")[0])
    if parts is None or re.search(r"\s", typed):
        raise refuse("has a space in it; give one pattern at a time")
    host = ""
    if parts[1].strip("*"):
        host = host_of(f"https://{parts[1]}").removeprefix("*.").removeprefix("www.")
        if "@" in parts[1] or not _HOST.fullmatch(host) or not host.strip("*."):
            raise refuse("starts with neither a domain nor a slash")
    path = (requestable(f"https://host{parts[2]}") or "").removeprefix("https://host")
    pairs = (part.partition("=") for part in (parts[3] or "").split("&") if part)
    parameters = {name.lower(): value if value.strip("*") else "" for name, _, value in pairs}
    if not all(map(_PARAMETER.fullmatch, parameters)):
        raise refuse("has a parameter with no proper name")
    pattern = _Pattern(host, path if path.strip("/*") else "", parameters)
    if not str(pattern):
        raise refuse("would match every link" if typed else "is empty")
    return pattern
