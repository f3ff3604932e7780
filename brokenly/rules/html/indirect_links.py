"""Addresses that a page keeps outside any href: in attributes, handlers, forms, data and frames."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from urllib.parse import urlencode

from brokenly.rules.html.page import HtmlPage
from brokenly.rules.html.tree import Element

_MOST_FIELDS = 200
_LONGEST_KEY = 60
_SOURCES = ("src", "data-src", "data-lazy-src", "data-orig-src", "data-ezsrc", "nitro-lazy-src")
_HANDLERS = ("onclick", "onmousedown", "formaction")
_NAMES_A_LINK = re.compile(r"ur[li]|link|href|aff|buy|outbound|redirect|goto|destination", re.IGNORECASE)
_NAMES_NO_LINK = re.compile(
    r"im(?:age|g|pression)|src|thumb|logo|icon|pixel|beacon|media|video|share|tweet|pin-|ajax|api|script|css"
    r"|permalink|canonical|base|template",
    re.IGNORECASE,
)
_GOES_TO = re.compile(
    r"""(?:open\w{0,20}\s*+\(|(?:location|\.href)\s*+=|location\.(?:assign|replace)\s*+\()"""
    r"""\s*+["'`]([^"'`]++)["'`](?!\s*+\+)""",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"""https?:(?:[^\s"'`<>\\]++|\\{1,3}+(?:/|u00[2-7][0-9a-fA-F]))++(?=\\*+["'])""")
_KEY_BACKWARDS = re.compile(r"""["']\\*+\s*+:\s*+["']?\\*+([\w-]++)""")
_ESCAPE = re.compile(r"\\++(?:u00([2-7][0-9a-fA-F]))?")
_PLACEHOLDER = re.compile(r"\{\{|\$\{|%s\b")
_TYPED_INTO = frozenset({"text", "search", "email", "date", "password"})


def indirect_links(page: HtmlPage) -> Iterator[tuple[Element, str]]:
    """Each as written, with its element. Few are links for readers: the caller must know one by its look."""
    for found in (_in_attributes(page), _in_forms(page), _in_scripts(page)):
        yield from ((element, address) for element, address in found if not _PLACEHOLDER.search(address))


def embedded_files(page: HtmlPage) -> Iterator[tuple[Element, str]]:
    """What frames and pictures load, at once or lazily."""
    for element in page.elements("iframe", "img"):
        yield from ((element, value) for name in _SOURCES if (value := element.get(name)))


def _in_attributes(page: HtmlPage) -> Iterator[tuple[Element, str]]:
    for element, name, value in page.index.attributes("@*[contains(., '/')]"):
        if name in _HANDLERS or name.startswith("data-"):
            yield from ((element, address) for address in _addresses_in(name, str(value)))
        elif name == "href" and value.startswith("javascript:"):
            yield from ((element, address) for address in _GOES_TO.findall(value))


def _addresses_in(name: str, value: str) -> list[str]:
    if name.startswith("on"):
        return list(map(_unescaped, _GOES_TO.findall(value)))
    if value.startswith(("{", "[")):
        return list(_in_data(value))
    return [value] if name == "formaction" or _is_for_a_link(name) else []


def _in_forms(page: HtmlPage) -> Iterator[tuple[Element, str]]:
    for form in page.elements("form"):
        action = form.get("action", "").strip()
        # A POST cannot be tried, but Amazon's cart takes the same fields either way.
        if not action or (form.get("method", "").lower() == "post" and "/cart/add.html" not in action):
            continue
        fields = list(islice(form.iter("input"), _MOST_FIELDS))
        kinds = [field.get("type", "text").lower() for field in fields]
        if _TYPED_INTO.isdisjoint(kinds):
            sent = [
                (field.get("name", ""), field.get("value", ""))
                for field, kind in zip(fields, kinds, strict=True)
                if kind == "hidden" and field.get("name")
            ]
            yield form, f"{action}{'&' if '?' in action else '?'}{urlencode(sent)}" if sent else action


def _in_scripts(page: HtmlPage) -> Iterator[tuple[Element, str]]:
    for script in page.index.scripts_with("http"):
        yield from ((script, address) for address in _in_data(script.text or ""))


def _in_data(text: str) -> Iterator[str]:
    """The addresses under keys such as `buyUrl`, in JSON or a script's own objects."""
    position = 0
    while (start := text.find("http", position)) >= 0:
        position = start + 4
        before = text[max(0, start - _LONGEST_KEY) : start]
        if not before.endswith(("'", '"')) or not (address := _ADDRESS.match(text, start)):
            continue
        position = address.end()
        if (key := _KEY_BACKWARDS.match(before[::-1])) and _is_for_a_link(key[1][::-1]):
            yield _unescaped(address[0])


@lru_cache(maxsize=1024)
def _is_for_a_link(name: str) -> bool:
    return bool(_NAMES_A_LINK.search(name)) and not _NAMES_NO_LINK.search(name)


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)) if escape[1] else "", text)
