"""Pages that only say that a deal, a course or the whole business is over."""

import re

from brokenly.rules.html.page import HtmlPage
from brokenly.rules.html.phrases import any_of, plain, title_parts

_SORRY = any_of("sorry, we're sorry, oops, unfortunately, leider, désolé, lo sentimos, spiacenti, helaas")
_THIS = any_of("this, that, the, dieses, diese, dieser, cette, ce, esta, este, questa, deze")
_OFFER = any_of(
    "offer, special offer, deal, promotion, promo, campaign, Angebot, Aktion, offre, oferta, promoción,"
    "promoção, offerta, promozione, aanbieding, actie"
)
_IS_OVER = any_of(
    "expired, ended, has expired, has ended, has now ended, has now expired, is expired, is over,"
    "is no longer available, is no longer valid, is no longer active, no longer available, abgelaufen,"
    "ist abgelaufen, ist leider abgelaufen, ist beendet, ist nicht mehr verfügbar, ist nicht mehr gültig,"
    "a expiré, est expirée, est terminée, n'est plus disponible, n'est plus valable, ha caducado,"
    "ha expirado, ha finalizado, ha terminado, ya no está disponible, expirou, terminou, è scaduta,"
    "è terminata, non è più disponibile, is verlopen, is afgelopen"
)
_SERVICE = any_of("course, class, program, property, hotel, tour, activity, experience, page, link")
_IS_WITHDRAWN = any_of(
    "has been retired, is no longer listed, is no longer active, is no longer offered,"
    "is no longer available, is no longer available to book, is no longer accepting enrollments,"
    "is no longer accepting enrolments"
)
_ENDED = re.compile(
    rf"(?:{_SORRY} )?(?:(?:{_THIS} )?{_OFFER} {_IS_OVER}|this {_SERVICE} {_IS_WITHDRAWN}"
    r"|we(?:ve| have) (?:closed our doors|shut down|permanently closed)|\w+ has shut down)"
)
_SENTENCE_END = re.compile(r"[.!] ")
_BRIEF = 600


def has_ended(page: HtmlPage) -> bool:
    """A list of coupons says the same of some of them, so lesser headings count only on a brief page."""
    if page.meta("article:published_time"):  # such words may be a headline
        return False
    labels = page.headings("h1", 2)  # the first is often the shop's logo
    if page.says_less_than(_BRIEF) and len(lesser := page.headings("h2", 2)) == 1:
        labels += lesser
    sentences = (plain(one) for label in labels for one in _SENTENCE_END.split(label)[:2])
    return any(map(_ENDED.fullmatch, (*title_parts(page.title), *sentences)))
