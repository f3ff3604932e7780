"""Amazon's product pages. Element ids tell the states apart in every language; words come second."""

import re

from brokenly.model.trace import Landing, Stock
from brokenly.rules.html.page import HtmlPage
from brokenly.rules.html.phrases import any_of, plain
from brokenly.rules.html.tree import visible_text

BUTTONS = frozenset({"add-to-cart-button", "buy-now-button", "one-click-button"})
_OTHER_SELLERS = frozenset({"unqualifiedBuyBox", "buybox-see-all-buying-choices"})
DECIDING = BUTTONS | _OTHER_SELLERS | {"outOfStock", "partialStateBuybox"}
_WEAK_OFFERS = frozenset({"fod-cx-box", "add-to-cart-button-ubb"})

_IDS = "[id]::attr(id)"
_AVAILABILITY, _SOLD_OUT_BOX = "#availability ::text", "#outOfStock ::text"
_AVAILABILITY_CODE = "#availability :is(script, style)::text"
_PRODUCT_TITLE = "#productTitle::text"
_PLACE_LINES = tuple(f"#glow-ingress-{name} ::text" for name in ("line1", "line2", "single-line"))
_ASIN = "input#ASIN::attr(value)"  # the canonical link often names a sibling
SELECTORS = (_IDS, _ASIN, _AVAILABILITY, _AVAILABILITY_CODE, _SOLD_OUT_BOX, _PRODUCT_TITLE)
_PARENT = re.compile(rb"parent_?(?:ASIN|[aA]sin)(?:&quot;|value|[^A-Za-z0-9]){1,12}([A-Z0-9]{10})")
_DEPENDS_ON_PLACE = (Stock.CANNOT_SHIP, Stock.NO_FEATURED_OFFER)
_MOST_COPIES = 5
_STORE_FIRST = re.compile(r"Amazon(?:\.[a-z.]+)? ?[:：|] ?(.+?)(?: ?: [^:]{1,40})?")  # then the department
_STORE_LAST = re.compile(r" ?[:：|-] ?(?:Amazon\.[a-z]|Buy Online at Best).*")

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


def _first_text(page: HtmlPage, name: str) -> str:
    copies = page.tree.xpath("/descendant::*/@id[. = $name]/..", name=name)[:_MOST_COPIES]
    return next(filter(None, (plain(visible_text(copy.root, limit=400)) for copy in copies)), "")


def _stock(page: HtmlPage, ids: set[str]) -> Stock | None:
    texts = [text.strip()[:400] for text in (*page.select(_AVAILABILITY), *page.select(_SOLD_OUT_BOX))]
    anywhere = plain(f"{' '.join(texts)} {''.join(texts)}")  # a tag may part two words, or split one

    def says(words: re.Pattern[str], *boxes: str) -> bool:
        """Whether a visitor reads them there. The tree is built only if the words are present at all."""
        shown = (_first_text(page, box) for box in boxes)
        return bool(words.search(anywhere) and words.search(" ".join(shown)))

    if says(_CANNOT_SHIP, "availability", "outOfStock"):
        return Stock.CANNOT_SHIP
    if "outOfStock" in ids:
        return Stock.CANNOT_SHIP if "fod-cx-box" in ids else Stock.OUT_OF_STOCK
    buyable = not BUTTONS.isdisjoint(ids)
    if "unqualifiedBuyBox" in ids or (not buyable and ids & (_OTHER_SELLERS | _WEAK_OFFERS)):
        return Stock.NO_FEATURED_OFFER
    if "partialStateBuybox" in ids:
        return Stock.CHOOSE_VARIANT
    if says(_UNAVAILABLE, "availability"):  # a back-order keeps its button
        return Stock.OUT_OF_STOCK
    if buyable:
        return Stock.IN_STOCK
    if says(_ELSEWHERE, "availability"):
        return Stock.NO_FEATURED_OFFER
    return (
        Stock.IN_STOCK
        if page.tree.xpath("//*[@name = 'submit.preorder' or @id = 'submit.preorder']")
        else None
    )


def _ships_to(page: HtmlPage) -> str | None:
    first, second, only = (
        " ".join(" ".join(dict.fromkeys(line)).split()).strip("\u200c\u200e⌵ ")[:100]
        for line in page.select_each(*_PLACE_LINES)
    )
    # Either "Deliver to" above the place, or "Delivering to Leeds LS1" above "Update location".
    place = second or only
    if _ASKS_FOR_PLACE.search(plain(place)):
        guess = _DELIVERING_TO.fullmatch(first)
        return guess[1] if guess else None
    return _DELIVERING_TO.sub(r"\1", place).removesuffix("にお届け") or None


def _name(page: HtmlPage) -> str:
    """Most layouts put the product's title far below the buy box, where the download has stopped."""
    if stated := next(filter(None, map(str.strip, page.select(_PRODUCT_TITLE))), None):
        return stated
    framed = _STORE_FIRST.fullmatch(page.title)
    return framed[1] if framed else _STORE_LAST.sub("", page.title)


def _asin(page: HtmlPage, url: str) -> str | None:
    """None where the link is to a family of sizes, whose page rightly shows one of them."""
    shown = next((asin for asin in page.select(_ASIN) if re.fullmatch("[A-Z0-9]{10}", asin)), None)
    if shown and shown not in url.upper():
        parents = (found[1].decode() for found in _PARENT.finditer(page.markup))
        return None if any(parent in url.upper() for parent in parents) else shown
    return shown


def read_product(page: HtmlPage, url: str, complete: bool) -> Landing | None:
    """None if the page has no product frame."""
    ids = set(page.select(_IDS))
    framed = "productTitle" in ids or ("addToCart" in ids and ("title" in ids or not complete))
    if not framed and DECIDING.isdisjoint(ids):
        return None
    stock = _stock(page, ids)
    return Landing(
        title=page.title,
        product=_name(page),
        shows_product=True,
        amazon_product=True,
        asin=_asin(page, url),
        stock=stock,
        ships_to=_ships_to(page) if stock in _DEPENDS_ON_PLACE else None,
        unreadable=stock is None and not complete,
    )


def seems_another_product(page: HtmlPage, url: str) -> bool:
    shown = _asin(page, url)
    return shown is not None and shown not in url.upper()


def has_buy_box(page: HtmlPage) -> bool:
    return not DECIDING.isdisjoint(page.select(_IDS))


def states_availability(page: HtmlPage) -> bool:
    return any(map(str.strip, set(page.select(_AVAILABILITY)) - set(page.select(_AVAILABILITY_CODE))))


def has_search_results(page: HtmlPage) -> bool:
    return bool(page.select("[data-component-type=s-search-result]::attr(data-component-type)"))


def is_dog_404(page: HtmlPage) -> bool:
    """The dogs and the support address are on the 503 page too; only these links are not."""
    return page.says_less_than(2_000) and bool(page.code_among(("ref=cs_404",)))
