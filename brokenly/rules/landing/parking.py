"""Domains that have lapsed, and now show adverts or a for-sale sign."""

import re

from brokenly.rules.html.page import LONGEST_TEXT, HtmlPage
from brokenly.rules.urls.urls import host_of, path_of, registered_domain

_PARKING_CODE = (
    "data-adblockkey",
    "adsense/domains/caf.js",
    "parkingcrew.net",
    "sedoparking.com",
    "wsimg.com/parking-lander",
    "window.lander_system",
    "window.park =",
    "window.park=",
    "bodiscdn.com",
    "parklogic.com",
    "parkingpage.namecheap.com",
    "cdn-fileserver.com/",
    "above.com/marketplace",
)
_LANDER = re.compile(rb"""location(?:\.href\s*=|\s*=|\.replace\()\s*["']/lander["'?]""", re.IGNORECASE)
_MARKET_PATHS = {
    "dan.com": "/buy-domain/",
    "sedo.com": "/search/details",
    "afternic.com": "/forsale/",
    "godaddy.com": "/forsale/",
    "hugedomains.com": "/domain_profile",
    "buydomains.com": "/lander/",
    "atom.com": "/name/",
}
_NAME = r"[a-z0-9-]{1,63}\.[a-z.]{2,12}"
_FOR_SALE = re.compile(
    rf"\b(?:(?:this|the) domain(?: name)?(?: {_NAME})?|this website|{_NAME}) (?:is|may be|might be) "
    r"(?:for sale|available for (?:sale|purchase)|parked)"
    r"|\b(?:buy|purchase) this domain\b|this (?:web ?page|site) is parked|parked free, courtesy of"
    r"|(?:this|your) domain(?: name| registration)? (?:has|is) expired"
    r"|^(?:parked domain|domain parked|domain for sale(?! \w))"
    r"|this domain (?:was|has been) recently registered"
    r"|domain (?:steht zum verkauf|kaufen\W|ist zu verkaufen|kann gekauft werden)"
    r"|domaine est (?:à vendre|en vente)|dominio (?:está|puede estar) (?:en|a la) venta"
    r"|dominio è in vendita|domínio está à venda|domein(?:naam)? (?:is|staat) te koop"
    r"|domena (?:jest )?na sprzedaż|домен прода[её]тся"
)
# What a host shows once the site that it held has gone.
_PLACEHOLDER = re.compile(
    r"(?:this )?account (?:has been )?suspended|website expired|.{0,60} - website expired|welcome to nginx"
    r"|apache2 \w+ default page: it works|iis windows server|web server's default page"
    r"|(?:sorry, )?this (?:store|shop) is (?:currently )?unavailable"
)
_ONLY_A_NAME = re.compile(rf"(?:(?:www\.)?{_NAME}(?:\W.*)?)?")


def is_parked(page: HtmlPage, url: str) -> bool:
    market = _MARKET_PATHS.get(registered_domain(host_of(url)))
    if market and path_of(url).startswith(market):
        return True
    title = page.title.lower()
    if page.tree.xpath("/html/@data-adblockkey"):
        return True
    gone = _FOR_SALE.search(title) or _PLACEHOLDER.fullmatch(title.rstrip(".!"))
    if gone and page.says_less_than(LONGEST_TEXT) and not page.meta("article:published_time"):
        return True
    if page.says_less_than(3_000) and page.code_among(_PARKING_CODE):
        return True
    if not page.text and _LANDER.search(page.markup):
        return True
    longest = 2_000 if _ONLY_A_NAME.fullmatch(title) else 400
    return page.says_less_than(longest) and _FOR_SALE.search(page.text.lower()) is not None
