"""A page's buttons, and links that look like them: what each says, and whether it works."""

import re
from itertools import islice

from brokenly.rules.html.tree import Element
from brokenly.rules.landing.content import lines_in
from brokenly.rules.landing.stock_words import Says, meaning_of

_CART_NAME = re.compile(r"add.?(?:to|2).?(?:cart|bag|basket)|btn-(?:cart|buy)\b|button-cart", re.IGNORECASE)
_BESIDE_THE_CART = re.compile(r"wish|compare|qty|quantity|plus|minus|notify|close|alert", re.IGNORECASE)
_BUTTON_CLASS = re.compile(r"btn|button|add.?(?:to|2)", re.IGNORECASE)
_DISABLED_CLASS = re.compile(r"(?:^|[ _-])disabled?(?: |$)")


def is_control(element: Element) -> bool:
    if element.tag == "input":
        return element.get("type", "").lower() in ("submit", "button", "image")
    if element.tag == "a":
        return bool(_BUTTON_CLASS.search(f"{element.get('class', '')} {element.get('id', '')}"))
    return element.tag == "button" or (element.tag == "img" and _is_pictured_as_the_cart(element))


def _is_pictured_as_the_cart(control: Element) -> bool:
    return bool(_CART_NAME.search(control.get("src", "")[-60:]))


def meanings_of(control: Element) -> set[Says | None]:
    texts = [line.text for line in islice(lines_in(control), 40) if line.text]
    texts = texts or [control.get(name, "").strip() for name in ("value", "alt", "aria-label", "title")]
    return {meaning_of(text) for text in (*texts, " ".join(texts).strip())}


def is_disabled(control: Element) -> bool:
    stated = control.get("disabled") is not None or control.get("aria-disabled") == "true"
    in_group = any(group.get("disabled") is not None for group in control.iterancestors("fieldset"))
    return stated or in_group or bool(_DISABLED_CLASS.search(control.get("class", "")))


def is_named_for_the_cart(control: Element) -> bool:
    """This holds in any language."""
    form = next(control.iterancestors("form"), None)
    if form is not None and "/cart/add" in form.get("action", "") and control.get("name") == "add":
        return True
    names = (
        control.get(name, "")[:300] for name in ("id", "class", "name", "data-button-action", "data-hook")
    )
    return bool(_CART_NAME.search(" ".join(names))) or _is_pictured_as_the_cart(control)


def may_submit(control: Element) -> bool:
    """Quantity steppers and wish lists often share the cart's class."""
    names = f"{control.get('class', '')} {control.get('id', '')} {control.get('name', '')}"
    if _BESIDE_THE_CART.search(names):
        return False
    return control.get("type") != "button" and (control.tag != "a" or control.get("onclick") is not None)
