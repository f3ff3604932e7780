"""What shops write on a cart button and beside it. A phrase counts only as the whole of a label."""

import re
from enum import Enum, auto
from functools import lru_cache

from brokenly.rules.html.phrases import any_of, plain

_LONGEST = 140
_PRICE_AT_END = re.compile(r" (?:for )?(?:[$€£¥] ?\d[\d.,]*|\d[\d.,]* ?€)$")


class Says(Enum):
    ADD_TO_CART = auto()
    BUY = auto()  # articles and plans' pages say this too
    ANOTHER_WAY = auto()  # what is refused may be only one date, tier, seller or country
    ORDER_AHEAD = auto()
    IN_STOCK = auto()
    SOLD_OUT = auto()
    UNAVAILABLE = auto()  # may be said of anything: a size, a shop's branch, a combination not yet chosen
    NOT_NOW = auto()  # enough to doubt data that says in stock, but not to raise an alarm
    NOTIFY_ME = auto()
    CHOOSE = auto()
    OTHER_PRODUCTS = auto()
    LISTING_ENDED = auto()


_ADD = any_of(
    "add, ajouter, j'ajoute, añadir, añade, agregar, agrega, adicionar, aggiungi, lägg, lägg till, læg, legg,"
    "tilføj, dodaj, přidat, vložit, pridať, vložiť, adaugă, lisää, добавить, положить, додати, добави,"
    "προσθήκη, toevoegen, voeg toe, plaats, leg, tambah, masukkan, thêm, afegir"
)
_INTO = any_of(
    "to, to my, to your, in, in den, in die, zum, au, à mon, dans le, al, a la, a mi, ao, no, à, a, na, nel,"
    "i, til, do, în, u, v, в, до, у, στο, aan, in het, in mijn, in de, ke, vào"
)
_CART = "(?:shopping )?" + any_of(
    "cart, bag, basket, trolley, tote, Warenkorb, Einkaufswagen, Einkaufstasche, panier, carrito, carro,"
    "cesta, bolsa, carrinho, sacola, cesto, carrello, varukorg, varukorgen, kundvagn, kundvagnen, kurv,"
    "kurven, indkøbskurv, handlekurv, handlekurven, koszyka, košíku, košíka, coș, košaricu, košarico, korpu,"
    "корзину, кошика, кошик, количката, καλάθι, winkelwagen, winkelmand, winkelmandje, mandje, keranjang,"
    "giỏ, giỏ hàng"
)
_CART_PHRASE = any_of(
    "lisää ostoskoriin, lisää koriin, ostoskoriin, kosárba, kosárba teszem, sepete ekle, į krepšelį,"
    "lisa korvi, pievienot grozam, カートに入れる, カートに追加, カートに追加する, カートへ入れる,"
    "かごに追加, 買い物かごに入れる, 加入购物车, 加入購物車, 添加到购物车, 放入購物車, 장바구니,"
    "장바구니 담기, 장바구니에 담기, أضف إلى السلة, إضافة إلى السلة, أضف للسلة, הוסף לסל, הוספה לסל,"
    "افزودن به سبد خرید, หยิบใส่ตะกร้า, เพิ่มลงตะกร้า"
)
_BUY = any_of(
    "buy, buy now, buy it now, order now, purchase, kaufen, jetzt kaufen, sofort kaufen, acheter,"
    "acheter maintenant, commander, comprar, comprar ahora, comprar agora, acquista, acquista ora,"
    "compra ora, kopen, nu kopen, bestellen, bestel nu, köp, køb, kjøp, osta, kup teraz, kupuję, koupit,"
    "kúpiť, cumpără, satın al, hemen al, купить, купити, beli sekarang, mua ngay, 購入する, 立即购买,"
    "立即購買, 구매하기, 바로구매"
)
_BOOK = any_of(
    "book, book now, book online, reserve, reserve now, enroll, enrol, enroll now, enrol now, get it now,"
    "get tickets, buy tickets, buy used, start my subscription, start your subscription, subscribe & save,"
    "subscribe and save, add for shipping, ship it, go to shop, go to store, check availability,"
    "see availability, change dates, select dates, try other dates, try different dates, buchen,"
    "jetzt buchen, zum Shop, réserver, reservar, reservar ahora, prenota, prenota ora, boeken, boek nu"
)
_SELECT = any_of(
    "Größe wählen, Größe auswählen, bitte Größe wählen, Farbe wählen, Variante wählen, choisir une taille,"
    "choisissez une taille, choisissez votre taille, sélectionnez une taille, sélectionner une taille,"
    "elige una talla, elige tu talla, selecciona una talla, seleccionar talla, seleziona una taglia,"
    "seleziona la taglia, scegli la taglia, selecione um tamanho, escolha o tamanho, kies een maat,"
    "kies je maat, välj storlek, vælg størrelse, velg størrelse, wybierz rozmiar"
)
_AHEAD = any_of(
    "pre order, preorder, pre ordered, back order, backorder, backordered, back ordered, made to order,"
    "special order, vorbestellen, vorbestellung, vorbestellbar, nachbestellung, précommande, précommander,"
    "pré commande, sur commande, preventa, bajo pedido, pré venda, sob encomenda, preordina, preordine,"
    "förbeställ, forudbestil, przedsprzedaż, předobjednat, precomandă, ön sipariş, предзаказ, под заказ,"
    "予約注文, 予約する, 预订, 預購"
)
_OVER = any_of(
    "closed, ended, full, sold out, unavailable, not available, suspended, cancelled, canceled, beendet,"
    "ausverkauft, terminée, épuisée, cerrada, agotada, encerrada, esgotada"
)
_NOT = any_of("no, not, cannot, can't, don't, nicht, keine")
_TAKEN = any_of("accept, accepting, take, taking, offer, allow, available, eligible, be, for, to, on, a")
# A line may name such orders only to turn them down, or to explain them.
_NOT_AHEAD = rf"(?:.* )?(?:{_NOT} (?:{_TAKEN} ){{0,3}}{_AHEAD}|{_AHEAD} (?:faqs?|policy|terms|no$))\b"
_IN_STOCK = any_of(
    "in stock, instock, low stock, left in stock, ready to ship, auf Lager, vorrätig, sofort lieferbar,"
    "sofort verfügbar, lagernd, en stock, en existencia, hay existencias, em estoque, em stock,"
    "disponibilità immediata, op voorraad, i lager, finns i lager, på lager, varastossa, w magazynie,"
    "na stanie, skladem, skladom, na sklade, în stoc, raktáron, készleten, stokta, stokta var, в наличии,"
    "есть в наличии, в наявності, є в наявності, в наличност, σε απόθεμα, άμεσα διαθέσιμο, còn hàng,"
    "在庫あり, 有货, 現貨, 现货, 재고 있음, متوفر, במלאי"
)
_SOLD_OUT = any_of(
    "sold out, soldout, out of stock, outofstock, not in stock, no longer available, no longer in stock,"
    "discontinued, ausverkauft, nicht auf Lager, nicht vorrätig, nicht lieferbar, nicht mehr verfügbar,"
    "nicht mehr lieferbar, vergriffen, épuisé, épuisée, rupture de stock, en rupture de stock, en rupture,"
    "stock épuisé, hors stock, n'est plus en stock, n'est plus disponible, agotado, agotada, sin stock,"
    "sin existencias, fuera de stock, esgotado, esgotada, fora de estoque, sem estoque, sem stock, esaurito,"
    "esaurita, uitverkocht, niet op voorraad, niet meer leverbaar, niet leverbaar, slutsåld, slut i lager,"
    "ej i lager, tillfälligt slut, udsolgt, utsolgt, ikke på lager, tomt på lager, loppuunmyyty,"
    "varasto loppu, ei varastossa, wyprzedane, wyprzedany, brak w magazynie, brak na stanie, brak towaru,"
    "vyprodáno, není skladem, vypredané, nie je na sklade, stoc epuizat, epuizat, elfogyott, nincs raktáron,"
    "nincs készleten, tükendi, stokta yok, нет в наличии, распродано, немає в наявності, изчерпан,"
    "εξαντλήθηκε, εξαντλημένο, rasprodano, nema na zalihi, ni na zalogi, išparduota, stok habis, hết hàng,"
    "สินค้าหมด, 売り切れ, 在庫切れ, 在庫なし, 完売, 品切れ, 售罄, 已售罄, 已售完, 售完, 缺货, 缺貨, 无货,"
    "품절, 일시품절, نفدت الكمية, غير متوفر في المخزون, אזל מהמלאי, אזל המלאי, ناموجود"
)
_UNAVAILABLE = any_of(
    "unavailable, not available, nicht verfügbar, indisponible, non disponible, no disponible,"
    "no está disponible, indisponível, não disponível, non disponibile, niet beschikbaar, inte tillgänglig,"
    "niedostępny, nedostupné, indisponibil, недоступен, μη διαθέσιμο, غير متوفر"
)
_NOT_NOW = any_of("coming soon, deal ended, sale ended, sold, demnächst verfügbar, bientôt disponible")
_SORRY = any_of("sorry, we're sorry, oops, unfortunately, leider, désolé, lo sentimos, ops, helaas")
_LABEL = any_of(
    "availability, stock, stock status, status, Verfügbarkeit, disponibilité, disponibilidad,"
    "disponibilidade, disponibilità, beschikbaarheid, dostępność, dostupnost, disponibilitate, наличие,"
    "stok durumu"
)
_SUBJECT = (
    f"(?:{any_of('this, the, dieser, dieses, der, ce, cet, este, esse, questo, dit, ten')} )?"
    + any_of(
        "item, product, Artikel, Produkt, produit, article, producto, artículo, produto, prodotto, товар,"
        "товара"
    )
    + f"(?: {any_of('is, has, has been, ist, est, está, è, jest')})?"
)
_FOR_NOW = any_of(
    "currently, temporarily, now, right now, at the moment, at this time, online, derzeit, zurzeit, zur Zeit,"
    "momentan, aktuell, leider, vorübergehend, actuellement, temporairement, momentanément, actualmente,"
    "temporalmente, temporariamente, no momento, attualmente, momentaneamente, al momento, tijdelijk,"
    "momenteel, midlertidig, chwilowo, obecnie, momentálně, временно"
)
_NOTIFY = (
    r"(?:(?:notify|e ?mail|alert|text|tell) me|get notified)"
    r"(?: (?:when|once|if) .{0,25}(?:available|stock|back))"
    r"|notify me|notify when (?:available|in stock)|join (?:the )?wait ?list|"
) + any_of(
    "benachrichtigen wenn verfügbar, benachrichtige mich, prévenez moi, me prévenir, m'avertir, avísame,"
    "avise me, avise me quando chegar, avvisami, powiadom o dostępności, сообщить о поступлении,"
    "再入荷お知らせ"
)
_AMOUNT = r"(?: (?:[a-z]{0,3} ?\d[\d ]*[a-zł]{0,3}|now|today))?"
_START = rf"(?:{_SORRY} )?(?:{_LABEL} )?"
_AFTERWORD = rf"(?: {_FOR_NOW})?(?: and unavailable| (?:{_NOTIFY}))?"
_MEANINGS = {
    Says.ADD_TO_CART: rf"(?:\d[\d ]*)?(?:(?:{_ADD} (?:{_INTO} )?|{_INTO} ){_CART}(?: legen| hinzufugen)?"
    rf"|{_CART_PHRASE}){_AMOUNT}",
    Says.BUY: _BUY,
    Says.ANOTHER_WAY: rf"{_BOOK}|.{{0,40}}(?:not |un)available in your (?:country|region)",
    Says.SOLD_OUT: rf"{_START}(?:{_SUBJECT} )?(?:{_FOR_NOW} ){{0,2}}{_SOLD_OUT}{_AFTERWORD}"
    rf"|{plain('この商品は')}(?:{plain('現在')})?{_SOLD_OUT}{plain('です')}"
    rf"|{_START}(?:{_SUBJECT} (?:{_FOR_NOW} )?|{_FOR_NOW} ){_UNAVAILABLE}{_AFTERWORD}",
    Says.UNAVAILABLE: rf"{_START}{_UNAVAILABLE}(?: {_FOR_NOW})?",
    Says.NOT_NOW: rf"{_NOT_NOW}|{_START}this \w+ is no longer available(?: to book)?"
    rf"|{_AHEAD}s? (?:(?:is|are|has|have) )?(?:{_FOR_NOW} )?{_OVER}|{_UNAVAILABLE} (?:for|to|on) {_AHEAD}",
    Says.IN_STOCK: rf"{_START}(?:only )?(?:[1-9]\d* (?:items? )?)?(?:{_SUBJECT} )?{_IN_STOCK}"
    r"(?: (?:and )?(?:ready to ship|ships .{0,30})| now| online)?",
    Says.NOTIFY_ME: _NOTIFY,
    Says.ORDER_AHEAD: rf"(?!{_NOT_AHEAD})(?:.* )?{_AHEAD}(?: .*)?",
    Says.CHOOSE: r"(?:please )?(?:select|choose|pick|make)"
    rf" (?:an? |your )?(?:size|colou?r|option|style|selection).*|{_SELECT}",
    Says.LISTING_ENDED: r"this listing (?:was ended|has ended|sold on).*|bidding (?:has )?ended on .*"
    r"|dieses angebot wurde .*beendet.*|sorry this item and shop are currently unavailable",
    Says.OTHER_PRODUCTS: any_of(
        "related, similar, you may also, you might also, you may like, you might like, customers also,"
        "customers who, recommended, we recommend, recently viewed, frequently bought, pairs well,"
        "pair it with, complete the, goes well, more from, shop similar, ähnliche, Kunden kauften,"
        "das könnte, vous aimerez, produits similaires, productos relacionados, también te,"
        "produtos relacionados, prodotti correlati, potrebbe piacerti, gerelateerde, podobne, похожие,"
        "関連商品"
    )
    + "(?: .*)?",
}


@lru_cache(maxsize=1)
def _pattern() -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<{says.name}>{words})" for says, words in _MEANINGS.items()))


def meaning_of(label: str) -> Says | None:
    return _meaning(label) if 1 < len(label) <= _LONGEST else None


@lru_cache(maxsize=4096)
def _meaning(label: str) -> Says | None:
    if label.endswith("?"):  # "Out of stock?" heads a piece of advice
        return None
    if price := _PRICE_AT_END.search(label):
        label = label[: price.start()]
        if plain(label) == "add":  # the product, or an extra
            return Says.ANOTHER_WAY
    found = _pattern().fullmatch(plain(label))
    if found and found.lastgroup:
        return Says[found.lastgroup]
    first, *more = re.split(r"[.!] ", label, maxsplit=1)
    return Says.SOLD_OUT if more and _meaning(first) is Says.SOLD_OUT else None
