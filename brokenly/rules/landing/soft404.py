"""Pages that say "not found" while their status says all is well."""

import re
from itertools import accumulate, islice

from brokenly.rules.html.page import HtmlPage
from brokenly.rules.html.phrases import any_of, plain, title_parts
from brokenly.rules.html.tree import visible_text
from brokenly.rules.landing.content import HEADINGS, OwnContent
from brokenly.rules.urls.urls import bare_host

_APOLOGY = any_of(
    "404, 410, error, errore, erreur, erro, fehler, fout, fel, fejl, feil, błąd, chyba, hata, virhe, eroare,"
    "ошибка, エラー, 错误, 錯誤, 오류,"
    "http, code, status, oops, ooops, oups, ops, ups, whoops, hoppla, uh oh,"
    "oeps, oh snap, oh no, hmm,"
    "sorry, we're sorry, we are sorry, so sorry, but, unfortunately, it looks like, looks like,"
    "it seems, leider, entschuldigung, es tut uns leid, désolé, désolés, nous sommes désolés, lo sentimos,"
    "vaya, spiacenti, siamo spiacenti, ci dispiace, desculpe, helaas, tyvärr, niestety, przepraszamy,"
    "üzgünüz, извините, к сожалению, 申し訳ありません, 申し訳ございません, 抱歉, 很抱歉, 对不起, 죄송합니다"
)
_POINTER = any_of(
    "the, this, that, requested, your, die, diese, der, das, dieser, dieses, angeforderte, gesuchte,"
    "gewünschte, la, le, ce, cet, cette, el, esta, este, a, o, essa, esse, il, questa, questo, de, deze, dit,"
    "esa, ese, az, η,"
    "het, den, denna, här, denne, ta, ten, takiej, bu, aradığınız, эта, этот, такая, запрашиваемая,"
    "お探しの, 指定された,"
    "ご指定の, この, 该, 此, 您访问的, 您要找的, 요청하신"
)
_PAGE = any_of(
    "page, web page, webpage, url, file, document, content, resource, post, Seite, página, pagina, sida,"
    "sidan, side, siden, strona, strony, stránka, sayfa, sivua, oldal, halaman, trang, страница, страницы,"
    "сторінку, сторінка, σελίδα, ページ, 页面, 頁面, 网页, 網頁, 페이지, الصفحة,"
    "הדף, העמוד, पेज"
)
_ITEM = any_of(
    "product, item, listing, article, Produkt, Artikel, produit, l'article, producto, artículo, produto,"
    "prodotto, articolo, produkten, produktu, ürün, товар, 商品, 产品, 상품, المنتج"
)
_MISSING = any_of(
    "not found, not be found, cannot be found, can't be found, couldn't be found, wasn't found,"
    "does not exist, doesn't exist, no longer exists, no longer available, doesn't seem to exist,"
    "has been removed, was removed, has been deleted, is missing, gone missing, is gone, isn't here,"
    "no longer here, inexistante, inexistente, non può essere trovata, não pode ser encontrada,"
    "no se puede encontrar, nie znaleziono, nebola nájdená, לא נמצא, नहीं मिला,"
    "nicht gefunden, existiert nicht, existiert leider nicht, gibt es nicht, gibt es leider nicht,"
    "nicht mehr verfügbar, introuvable, non trouvée, non trouvé, pas été trouvée, n'existe pas,"
    "n'existe plus, n'est plus disponible, no encontrada, no encontrado, no existe, no se encuentra,"
    "no se ha encontrado, no se encontró, ya no está disponible, não encontrada, não encontrado,"
    "não foi encontrada, não foi encontrado, não existe, non trovata, non trovato, non esiste,"
    "non è stata trovata, non è più disponibile, niet gevonden, niet worden gevonden, bestaat niet,"
    "hittades inte, inte hittas, finns inte, ikke fundet, ikke funnet, findes ikke, finnes ikke,"
    "nie znaleziona, nie została znaleziona, nie istnieje, nenalezena, nebyla nalezena, bulunamadı,"
    "ei löytynyt, ei löydy, nem található, nu a fost găsită, negăsită, tidak ditemukan, không tồn tại,"
    "не найдена, не найден, не найдено, не существует, не знайдено, δεν βρέθηκε, 見つかりません,"
    "見つかりませんでした, 存在しません, 未找到, 不存在, 找不到, 찾을 수 없습니다, غير موجودة, غير موجود"
)
_CANNOT_FIND = any_of(
    "can't find, cannot find, couldn't find, could not find, can't seem to find, couldn't seem to find,"
    "unable to find, didn't find, no such, no se encontró, no se ha encontrado, no encontramos,"
    "no hemos encontrado, no pudimos encontrar, no podemos encontrar, no se puede encontrar,"
    "não encontramos, impossible de trouver, impossibile trovare, nie znaleziono, không tìm thấy,"
    "no se ha podido encontrar, não foi possível encontrar, não conseguimos encontrar, non abbiamo trovato,"
    "non riusciamo a trovare, nous n'avons pas trouvé, nous ne trouvons pas, fant ikke,"
    "nie znaleźliśmy, 找不到, 未找到, ไม่พบหน้า"
)
_NOT_AVAILABLE = any_of(
    "is not available, isn't available, not available, unavailable, is unavailable, 404, nicht verfügbar,"
    "ist nicht verfügbar, ist leider nicht verfügbar, no disponible, non disponibile, indisponible"
)
_TAIL = any_of("anymore, any more, here, on this server, at this location, werden, mehr, meer, più, mais")
_OR_MOVED = r"or (?:it )?(?:has|was|may have|might have)(?: been)? (?:moved|removed|deleted)"
_STATEMENT = re.compile(
    rf"(?:{_APOLOGY} ?){{0,5}}(?:"
    rf"(?:{_POINTER} ?){{0,3}}(?:{_PAGE}|{_ITEM})(?: .{{0,50}}?|[^ a-z]{{0,12}}? ?){_MISSING}"
    rf"|(?:we |were |we are )?{_CANNOT_FIND} ?(?:{_POINTER} ?){{0,3}}(?:{_PAGE}|{_ITEM})(?: .{{0,40}})?"
    rf"|(?:{_POINTER} )?{_PAGE} {_NOT_AVAILABLE}"
    rf"|(?:we |we are )?{_CANNOT_FIND} "
    r"(?:what you(?:re| are| were) looking for|lo que (?:buscas|buscabas|estas buscando))"
    rf"|no (?:page|product) (?:was )?found"
    rf"|(?:wir konnten|konnten wir|we kunnen|we konden) {_POINTER} {_PAGE} (?:leider )?ni(?:cht|et) [fv]inden"
    rf"|nothing (?:was )?found(?: for .{{1,80}})?|whoops our bad|we looked everywhere for this page"
    rf"|(?:404 )?page not found (?:404 )?(?:at|on) .{{1,80}}|404 (?:page )?not found \d|object not found"
    rf"|not found|nicht gefunden|introuvable|no encontrado|nao encontrado|niet gevonden"
    rf"|{plain('такой страницы нет')}|{plain('존재하지 않는')} (?:{_PAGE}|{_ITEM}){plain('입니다')}"
    rf")(?: {_TAIL}| {_OR_MOVED}| {_APOLOGY}){{0,3}}"
)
_ONLY_404 = re.compile(rf"(?:{_APOLOGY} ){{0,2}}404(?: ?{_APOLOGY}| page| not found){{0,2}}")
_EXPLAINS = re.compile(
    r"\b(?:how to|what|why|fix|fixes|fixing|explained|means?|causes|ways to|t shirt|shirt|mug|poster|"
    r"beheben|bedeutet|comment|como|cosa)\b"
)
_SENTENCE_END = re.compile(r"[.!?。！]\s*")
_CANONICAL_404 = re.compile(
    r"(?:(?:https?:)?//[^/]+)?(?:/[a-zA-Z-]{2,6})?/(?:404|(?:page-?)?not-?found)(?:\.\w{3,4})?/?(?:[?#]|$)"
)
_TEMPLATE_404 = re.compile(r"error404|template-404|cms-no-?route(?:-index)?", re.IGNORECASE)
_NEXT_404 = ("NEXT_HTTP_ERROR_FALLBACK;404", "NEXT_NOT_FOUND")
_ONLY_SORRY = re.compile(rf"(?:{_APOLOGY} ?){{1,4}}")
# An empty category or search says "nothing found" and "no product found".
_NAMES_WHAT_IS_MISSING = re.compile(rf"^(?!no product|nothing).*(?:{_PAGE}|{_ITEM}|404)")
_NAMES_THE_PAGE_SOUGHT = re.compile(r"\bpage (?:that )?you\w* (?:\w+ )?(?:looking for|requested)")
_OPENING_LINES = 4
_BRIEF = 600
_LONGEST_APOLOGY = 4_000  # characters of paragraphs; a post has more


def _says_missing(text: str) -> bool:
    parts = title_parts(text)
    label, colon, rest = text.partition(":")
    if colon:  # "Shop: Page not found", but not "Page not found: a history of the dead link"
        parts += [plain(rest), plain(label)] if len(rest.split()) <= 3 else [plain(rest)]
    parts += map(plain, _SENTENCE_END.split(text)[:2])
    statements = [part for part in parts if _STATEMENT.fullmatch(part) or _ONLY_404.fullmatch(part)]
    return bool(statements) and not _EXPLAINS.search(plain(text).replace(statements[0], ""))


def declares_404(page: HtmlPage) -> bool:
    """Whether the page's own metadata gives it away."""
    return bool(_CANONICAL_404.match(page.canonical)) or page.meta("prerender-status-code") in ("404", "410")


def _has_404_template(page: HtmlPage) -> bool:
    """WordPress, Shopify and Magento name the template in the body's class, whatever its words."""
    return any(map(_TEMPLATE_404.fullmatch, page.body_names.split()))


def _has_streamed_404(page: HtmlPage) -> bool:
    """Next.js has sent its 200 before it learns that the page is missing."""
    return any(template.get("data-dgst") in _NEXT_404 for template in page.elements("template"))


def is_soft_404(own: OwnContent, product: str = "") -> bool:
    """For a shop's page. `product` is the name in its data, which may itself read like an error."""
    page = own.page
    if declares_404(page) or _has_404_template(page) or _has_streamed_404(page):
        return True
    if _says_missing(product):
        return False
    headings = page.headings("h1", 3)  # the first is often the shop's logo
    brief = page.says_less_than(_BRIEF)
    if brief or not headings:
        headings += page.headings("h2", 3)
    if brief and len(page.text) < 200:
        headings += [page.text, *page.headings("p", 2)]
    return any(map(_says_missing, (page.title, *headings))) or _opens_with_apology(own)


def _opens_with_apology(own: OwnContent) -> bool:
    """Further down, or beside real content, the words are about a widget, a filter or a search."""
    lines = (line for line in own.lines() if line.text and line.element.tag not in ("a", "button"))
    named = _NAMES_WHAT_IS_MISSING
    for element, text, _ in islice(lines, _OPENING_LINES):
        whole = visible_text(element, limit=300) if element.tag in ("p", *HEADINGS) else text
        if _says_missing(whole) and named.search(plain(whole)):
            rest = (len(line.text) for line in lines if not own.is_in_card(line.element))
            return all(prose < _BRIEF for prose in accumulate(rest))
        if element is own.heading and not (_ONLY_SORRY.fullmatch(plain(whole)) or _is_shop_name(whole, own)):
            named = _NAMES_THE_PAGE_SOUGHT  # the heading is either real, or a joke
    return False


def _is_shop_name(heading: str, own: OwnContent) -> bool:
    return plain(heading).replace(" ", "") in plain(bare_host(own.url)).replace(" ", "")


def is_missing_post(page: HtmlPage) -> bool:
    """For the publisher's own page, where a post may be about such errors and be named after one."""
    if declares_404(page) or _has_404_template(page):
        return True
    if not (_says_missing(page.title) or _says_missing(page.heading)):
        return False
    paragraphs = (p for p in page.elements("p") if next(p.iterancestors("p"), None) is None)
    prose = visible_text(*paragraphs, limit=_LONGEST_APOLOGY)
    return len(prose) < _LONGEST_APOLOGY and not page.meta("article:published_time")
