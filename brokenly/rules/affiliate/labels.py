"""Parameters that label a click, and those that choose where it leads."""

import re

from brokenly.rules.urls.parameter_names import SEARCH_KEYS, SHOP_PAGE_KEYS

_SUB_ID = re.compile(
    r"(?:aff_?|asc)?sub_?(?:id|tag)_?\d?|(?:aff_?)?sub\d|aff_?(?:sub|track)|click_?(?:ref|id)\d?|sharedid|xcust"
)
# On a shop these may name a product. After a cloak's slug or a short link's code they only label the click.
_LABEL = re.compile(
    r"[stu]id|[su]\d|sub|src|source|ref|referr?er|from|via|track(?:ing)?(?:_?id)?|campaign|chan(?:nel)?|label"
    r"|pos(?:ition)?|placement|loc(?:ation)?|post(?:_?id)?|custom_?id|epi\d?|session(?:_?id)?|ts|time(?:stamp)?"
    r"|nonce|rand(?:om)?|cb|_|s|t|xid|click|visit(?:or)?(?:_?id)?|ctc|fobs|pubref|cuid|aff_?click_?id"
)
_CHOICE = re.compile(r"var|size|colou?r|style|attribute|prod|item|sku|^pid$")


def is_label(name: str, after_code: bool) -> bool:
    return bool(_SUB_ID.fullmatch(name) or (after_code and _LABEL.fullmatch(name)))


def is_choice(name: str) -> bool:
    return name in SHOP_PAGE_KEYS or name in SEARCH_KEYS or bool(_CHOICE.search(name))
