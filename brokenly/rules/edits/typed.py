"""Addresses and IDs as people type and paste them."""

import re

from brokenly.model.errors import InvalidInput
from brokenly.rules.edits.spelling import inert
from brokenly.rules.urls.mistyped import corrected
from brokenly.rules.urls.parameters import embedded_address, with_plain_ampersands
from brokenly.rules.urls.urls import MAX_URL_LENGTH, host_of, origin_of, requestable

_PADDING = " \t\r\n\u00a0\u200b\u200e\u200f\u202a\u202c\ufeff\"'<>“”‘’"
_ID = re.compile(r"[A-Za-z0-9][\w.*/~-]{0,99}", re.ASCII)


def checked_address(typed: str, field: str = "new_url") -> str:
    text = with_plain_ampersands(typed.strip(_PADDING))
    text = corrected(text) or text

    def refuse(fault: str) -> InvalidInput:
        return InvalidInput(f"{text[:80]!r} {fault}", field)

    if not text:
        raise InvalidInput("Give the new address.", field)
    if len(text) > MAX_URL_LENGTH:
        raise refuse(f"is longer than {MAX_URL_LENGTH:,} characters.")
    if re.search(r"\s", text):
        raise refuse("has a space in it. Give one web address.")
    address = embedded_address(text)
    if not address or not requestable(address) or host_of(address) in ("http", "https"):
        raise refuse("is not a web address. Write it like https://shop.com/product.")
    if "@" in origin_of(address):
        raise refuse("has a user name or password in it, which readers would see.")
    origin = origin_of(address)
    return origin + inert(address.removeprefix(origin))


def checked_id(typed: str) -> str:
    text = typed.strip(_PADDING)
    if not _ID.fullmatch(text):
        raise InvalidInput(
            f"{text[:80]!r} is not a publisher ID. Give only the ID, such as myblog-20.", "new_id"
        )
    return text
