"""Amazon's product pages. Element ids tell the states apart in every language; words come second."""

import re

from brokenly.model.trace import Landing, Stock
from brokenly.rules.html.page_source import PageSource
from brokenly.rules.html.phrases import any_of, plain

_FORM = b'id="addToCart"'
_PRE_ORDER = b"submit.preorder"
_BEFORE_FORM = 24_000  # the Kindle button and the no-featured-offer notice come just before it
_AFTER_ANSWER = 8_000
_AFTER_REFUSAL = 32_000
_AVAILABILITY_REACH = 320_000  # some layouts state availability this far below the buy box
_MOST_MARKERS = 100
_MOST_COPIES = 5
_MOST_READINGS = 30

_BUTTONS = frozenset({"add-to-cart-button", "buy-now-button", "one-click-button"})
_OTHER_SELLERS = frozenset({"unqualifiedBuyBox", "buybox-see-all-buying-choices"})
_DECIDING = _BUTTONS | _OTHER_SELLERS | {"outOfStock", "partialStateBuybox"}
_WEAK_OFFERS = frozenset({"fod-cx-box", "add-to-cart-button-ubb"})
_BUY_BOX = _DECIDING | _WEAK_OFFERS | {"availability"}
_IDS = _BUY_BOX | {"addToCart", "title", "productTitle"}
_MARKER = re.compile(rb"""id=["']?(%b)["'\s>]""" % "|".join(sorted(_IDS)).encode())

_CANNOT_SHIP = re.compile(
    any_of(
        "cannot be shipped to, can't be shipped to, cannot be dispatched to, cannot be delivered to,"
        "does not ship to, different delivery location, selected delivery location,"
        "anderen Lieferort, gewählten Lieferort, nicht an die ausgewählte, ne peut pas être expédié,"
        "ne peut pas être livré, autre lieu de livraison, no se puede enviar, no puede enviarse,"
        "no puede ser enviado, não pode ser enviado, non può essere spedito, non può essere consegnato,"
        "kan niet worden verzonden, kan niet naar, kan inte skickas, kan inte levereras, nie można wysłać,"
        "nie może zostać wysłany, gönderilemiyor, gönderilemez, 発送できません, 配送できません,"
        "お届けできません, 无法配送, لا يمكن شحن"
    )
)
_UNAVAILABLE = re.compile(
    any_of(
        "currently unavailable, out of stock, derzeit nicht verfügbar, nicht auf Lager,"
        "actuellement indisponible, rupture de stock, no disponible, agotado, sin stock, indisponível,"
        "não disponível, fora de estoque, non disponibile, niet op voorraad, niet verkrijgbaar,"
        "niet beschikbaar, inte tillgänglig, slut i lager, niedostępny, mevcut değil, stokta yok,"
        "在庫切れ, お取り扱いできません, 目前无货, غير متوفر"
    )
)
_ELSEWHERE = re.compile(any_of("available from these sellers, erhältlich bei diesen Anbietern"))
_ASKS_FOR_PLACE = re.compile(
    any_of(
        "location, address, ubicación, dirección, Standort, adresse, emplacement, indirizzo, posizione,"
        "endereço, atualizar, locatie, adres, uppdatera, lokalizację, konum, 更新, 選択, تحديث"
    )
)
_DELIVERING_TO = re.compile(
    r"(?:Deliver(?:ing)? to|Liefer(?:ung|n) (?:an|nach)|Livraison à|(?:Entrega|Enviar|Enviando)"
    r" (?:en|em|a|para)|A entrega será feita em|(?:In c|C)onsegna a|Bezorgen in|お届け先:?) (.+)"
)

Tags = dict[str, list[re.Match[bytes]]]


def _marked(page: PageSource, start: int, end: int, wanted: frozenset[str] = _BUY_BOX) -> Tags:
    """The real elements with a telling id."""
    tags: Tags = {}
    for count, marker in enumerate(_MARKER.finditer(page.body, start, end)):
        if count == _MOST_MARKERS:
            break
        at, name = marker.start(), marker[1].decode()
        if name not in wanted or (name in _BUTTONS and not _BUTTONS.isdisjoint(tags)):
            continue
        if page.body[at - 1 : at] in b" \t\r\n\"'" and (tag := page.tag_around(at)):
            tags.setdefault(name, []).append(tag)
    return tags


def _first_text(page: PageSource, tags: Tags, name: str) -> str:
    return next(
        filter(None, (plain(page.text_of(tag)[:400]) for tag in tags.get(name, [])[:_MOST_COPIES])), ""
    )


def _stock(page: PageSource, tags: Tags) -> Stock | None:
    stated = _first_text(page, tags, "availability")
    if _CANNOT_SHIP.search(f"{stated} {_first_text(page, tags, 'outOfStock')}"):
        return Stock.CANNOT_SHIP
    if "outOfStock" in tags:
        return Stock.CANNOT_SHIP if "fod-cx-box" in tags else Stock.OUT_OF_STOCK
    buyable = not _BUTTONS.isdisjoint(tags)
    if "unqualifiedBuyBox" in tags or (not buyable and tags.keys() & (_OTHER_SELLERS | _WEAK_OFFERS)):
        return Stock.NO_FEATURED_OFFER
    if "partialStateBuybox" in tags:
        return Stock.CHOOSE_VARIANT
    if _UNAVAILABLE.search(stated):  # a back-order keeps its button
        return Stock.OUT_OF_STOCK
    if buyable:
        return Stock.IN_STOCK
    return Stock.NO_FEATURED_OFFER if _ELSEWHERE.search(stated) else None


def _ships_to(page: PageSource, before: int) -> str | None:
    first = page.body.find(b"glow-ingress-", 0, before)
    if first < 0:
        return None

    def line(name: bytes) -> str:
        at = page.body.find(b'id="glow-ingress-' + name, max(0, first - 4), first + 8_000)
        tag = page.tag_around(at) if at >= 0 else None
        return page.text_of(tag).strip("\u200c\u200e ")[:100] if tag else ""

    # Either "Deliver to" above the place, or "Delivering to Leeds LS1" above "Update location".
    place = line(b"line2") or line(b"single-line")
    if _ASKS_FOR_PLACE.search(plain(place)):
        guess = _DELIVERING_TO.fullmatch(line(b"line1"))
        return guess[1] if guess else None
    return _DELIVERING_TO.sub(r"\1", place) or None


def read_product(page: PageSource, complete: bool) -> Landing | None:
    """None if the page has no product frame."""
    form = page.body.find(_FORM)
    tags = _marked(page, max(0, form - _BEFORE_FORM), len(page.body)) if form >= 0 else {}
    if _DECIDING.isdisjoint(tags):
        tags = _marked(page, 0, len(page.body), _IDS)
    framed = "productTitle" in tags or ("addToCart" in tags and ("title" in tags or not complete))
    if not framed and _DECIDING.isdisjoint(tags):
        return None
    stock = _stock(page, tags) or (Stock.IN_STOCK if any(page.tags_with(_PRE_ORDER)) else None)
    return Landing(
        title=page.title,
        amazon_product=True,
        stock=stock,
        ships_to=_ships_to(page, form if form >= 0 else len(page.body)),
        unreadable=stock is None and not complete,
    )


def has_search_results(page: PageSource) -> bool:
    return any(b"data-component-type" in tag[0] for tag in page.tags_with(b"s-search-result"))


def is_dog_404(page: PageSource) -> bool:
    """The dogs and the support address are on the 503 page too; only these links are not."""
    return page.is_small and b"ref=cs_404" in page.top


class BuyBoxWatch:
    """Tells when a growing page holds the whole buy box."""

    def __init__(self) -> None:
        self._scanned = 0
        self._readings = 0
        self._in_form = False
        self._answer_at: int | None = None
        self._margin = _AFTER_ANSWER
        self._stated = False

    def has_enough(self, body: bytearray) -> bool:
        if not self._in_form:
            form = body.find(_FORM, max(0, self._scanned - len(_FORM)))
            self._in_form = form >= 0
            self._scanned = max(0, form - _BEFORE_FORM) if self._in_form else len(body)
        # Elements near the end may be incomplete, so they wait for the next piece.
        end = len(body) - _AFTER_ANSWER
        if self._in_form and end > self._scanned:
            if self._readings < _MOST_READINGS and _MARKER.search(body, self._scanned, end + 100):
                self._readings += 1
                self._note(PageSource(bytes(body)), end)
            self._scanned = end
        if self._answer_at is None:
            return False
        past = len(body) - self._answer_at
        return past >= (self._margin if self._stated else _AVAILABILITY_REACH)

    def _note(self, page: PageSource, end: int) -> None:
        tags = _marked(page, self._scanned, end + 100)
        self._stated = self._stated or bool(_first_text(page, tags, "availability"))
        deciding = tags.keys() & _DECIDING
        if deciding and self._answer_at is None:
            self._answer_at = min(tags[name][0].start() for name in deciding)
        if deciding - _BUTTONS:
            self._margin = _AFTER_REFUSAL
