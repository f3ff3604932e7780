"""What analytics tools call their columns, in the languages that they export in."""

import re
from functools import lru_cache


def _words(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{alternatives})\b")


_CLICKS = _words(
    "clicks|klicks|clics|clic|cliques|klikken|aantal klikken|klick|klikk?|kliknięcia|kliknutí|tıklamalar"
    "|клики|クリック数|클릭수|点击次数|點擊"
)
# The best measure of a page's readers first.
_MEASURES = (
    _words(
        "(?:screen)?(?:page)?views|(?:seiten)?aufrufe|seitenansichten|vues|vistas|visualizaciones"
        "|visualizzazioni|visualizações|exibições|(?:pagina)?weergaven|(?:sid)?visningar|(?:side)?visninger"
        "|wyświetlenia|odsłony|zobrazení|katselukerrat|görüntüleme|просмотры|перегляди|表示回数|조회수"
        "|浏览次数|瀏覽"
    ),
    _CLICKS,
    _words(
        "sessions|visits|hits|traffic|sitzungen|besuche|visites|sesiones|visitas|sessioni|sessões|sessies"
    ),
    _words("visitors|users|nutzer|besucher|utilisateurs|visiteurs|usuarios|usuários|utenti|gebruikers"),
)
_DERIVED = re.compile(
    r"%|\b(?:per|pro|par|por|je|avg|average|rate|unique|new|engaged|change|difference|duration|time"
    r"|affiliate|outbound|ad)\b"
)
_NOT_READERS = _words(
    "impressions|ctr|position|rank|revenue|earnings|price|rpm|rate|time|date|year|id|words|status|depth"
)
_TOTAL = re.compile(r"^\(|total|sum|gesamt|somme|razem|итого|合計|^$")
_HOST = re.compile(r"host ?name|host|domain|nom d'hôte|nombre de host|nome host|nome do host|hostnaam")
_NOT_THE_PAGE = _words("referrer|referer|source|previous|next|image|link|canonical|exit|landing|entry")


def plain(heading: str) -> str:
    return " ".join(heading.casefold().replace("_", " ").split())


@lru_cache(maxsize=1024)
def views_rank(heading: str) -> int | None:
    """0 for page views, more for their stand-ins, None for any other column."""
    name = plain(heading[:200])
    if _DERIVED.search(name):
        return None
    return next((rank for rank, measure in enumerate(_MEASURES) if measure.search(name)), None)


def is_clicks(heading: str) -> bool:
    return views_rank(heading) == _MEASURES.index(_CLICKS)


def counts_something_else(heading: str) -> bool:
    return bool(_NOT_READERS.search(plain(heading)) or _DERIVED.search(plain(heading)))


def is_total(label: str) -> bool:
    """Also a remainder, such as "(not set)"."""
    return _TOTAL.search(label.casefold()) is not None


def is_host(heading: str) -> bool:
    return _HOST.fullmatch(plain(heading)) is not None


def names_another_page(heading: str) -> bool:
    return _NOT_THE_PAGE.search(plain(heading)) is not None
