"""What a row says of stock. Words that are not known here say nothing."""

import re
from functools import lru_cache

_WORDS = {
    True: "y yes true instock available limitedavailability limitedstock lowstock onlineonly preorder "
    "presale backorder ja oui si auflager lieferbar sofortlieferbar verfügbar enstock disponible "
    "disponibile opvoorraad ilager",
    False: "n no false outofstock soldout notinstock unavailable notavailable discontinued nein non "
    "ausverkauft nichtauflager nichtlieferbar nichtverfügbar épuisé rupturedestock indisponible agotado "
    "esaurito uitverkocht nietopvoorraad",
}
_MEANINGS = {word: meaning for meaning, words in _WORDS.items() for word in words.split()}
_COUNT = re.compile(r"-?[0-9]{1,12}(?:[.,][0-9]+)?")


@lru_cache(maxsize=4096)
def in_stock(words: str, flag: str = "", quantity: str = "", for_sale: str = "") -> bool | None:
    """None where the row is silent, or contradicts itself."""
    said = {_says(words), _says(flag)} - {None} if words or flag else {_says(quantity)}
    if said == {True} and _says(for_sale) is not False:
        return True
    return False if said == {False} else None


def _says(text: str) -> bool | None:
    if _COUNT.fullmatch(text):
        return float(text.replace(",", ".")) > 0
    return _MEANINGS.get(re.sub(r"^https?://schema.org/|[\W_]", "", text.lower()))
