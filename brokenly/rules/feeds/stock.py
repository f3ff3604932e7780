"""What a row says of stock. Words that are not known here say nothing."""

import re
from functools import lru_cache

from brokenly.rules.landing.stock_words import Says, meaning_of

_WORDS = {
    True: "y yes true instock available limitedavailability limitedstock lowstock onlineonly preorder "
    "availableonbackorder availableforpreorder onbackorder madetoorder "
    "presale backorder ja oui si auflager lieferbar sofortlieferbar verfügbar enstock disponible "
    "disponibile opvoorraad ilager",
    False: "n no false oos outofstock soldout notinstock unavailable notavailable discontinued nein non "
    "ausverkauft nichtauflager nichtlieferbar nichtverfügbar épuisé rupturedestock indisponible agotado "
    "esaurito uitverkocht nietopvoorraad",
}
_MEANINGS = {word: meaning for meaning, words in _WORDS.items() for word in words.split()}
_AS_ON_A_PAGE: dict[Says | None, bool] = {
    Says.IN_STOCK: True,
    **dict.fromkeys((Says.SOLD_OUT, Says.UNAVAILABLE, Says.NOT_NOW), False),
}
_COUNT = re.compile(r"-?[0-9]{1,12}(?:[.,][0-9]+)?")


@lru_cache(maxsize=4096)
def in_stock(words: str, flag: str = "", quantity: str = "", for_sale: str = "") -> bool | None:
    """None where the row is silent, or contradicts itself."""
    said = (
        {says_in_stock(words), says_in_stock(flag)} - {None} if words or flag else {says_in_stock(quantity)}
    )
    if said == {True} and says_in_stock(for_sale) is not False:
        return True
    return False if said == {False} else None


def says_in_stock(text: str) -> bool | None:
    if _COUNT.fullmatch(text):
        return float(text.replace(",", ".")) > 0
    if (code := re.sub(r"^https?://schema.org/|[\W_]", "", text.lower())) in _MEANINGS:
        return _MEANINGS[code]
    return _AS_ON_A_PAGE.get(meaning_of(text))
