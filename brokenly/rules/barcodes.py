"""UPC, EAN and GTIN-14. Shops and feeds put all sorts in this field, so its check digit must fit."""

import re


def barcode(written: str) -> str:
    """One spelling for all three. Empty if it is none, as the stand-ins of many feeds are not."""
    digits = re.sub(r"[\s-]", "", written).lstrip("0")
    if not re.fullmatch(r"[0-9]{7,14}", digits) or len(set(digits)) == 1:
        return ""
    total = sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(reversed(digits)))
    return "" if total % 10 else digits.zfill(14)
