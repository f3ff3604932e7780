"""Which addresses on a publisher's own site could be cloaked links, and which must never be requested."""

import re
from urllib.parse import unquote

from brokenly.rules.affiliate.labels import is_label
from brokenly.rules.urls.parameter_names import may_be_tracking
from brokenly.rules.urls.parameters import parameters_of, with_plain_ampersands
from brokenly.rules.urls.urls import path_of, query_of

# A pattern for the first segment of a cloaked link, on any site.
CLOAK_PREFIXES = (
    "go|goto|go-to|out|outgoing|recommends?|recommande|empfiehlt|empfehlung|recomienda|consiglia"
    "|refer|ref|aff|afflink|redirect|redir|visit|suggests|likes|loves"
)
# Often ordinary folders, so worth a look only on the publisher's own site.
_WEAK_PREFIXES = "links?|get|deal|offer|buy|try|partner|affiliate|recommended|click|jump|away|to|r"
_PREFIXED = re.compile(
    rf"(?:(?:/(?!(?:tags?|category|topics?|author|docs)/)[^/]+){{0,2}}/(?:{CLOAK_PREFIXES})"
    rf"|/(?:{_WEAK_PREFIXES}))/(?!page/\d|feed/?$)[^/]",
    re.IGNORECASE,
)
_ALSO_A_SECTION = re.compile(rf"^/(?:{_WEAK_PREFIXES})/|/(?:visit|likes|loves|ref|outgoing)/", re.IGNORECASE)
_CLOAK_QUERY = re.compile(r"(?:^|&)(?:go|goto|out|recommends)=[^&]", re.IGNORECASE)
_CLOAK_SCRIPT = re.compile(r"/(?:go|goto|out|redirect|link)(?:\.php|/)?$", re.IGNORECASE)

_ACTIONS = (
    "(?:log|sign)[-_]?(?:in|out|on|off|up)|register|registration|auth|oauth2?|sso|my[-_]?account|account"
    "|(?:lost|reset|forgot)[-_]?password|password[-_]?reset|un[-_]?subscribe|opt[-_]?out|delete|remove"
    "|(?:shopping|view|my|empty|clear)?[-_]?cart|(?:shopping|view|my)[-_]?basket|check[-_]?out|add[-_]?to[-_]?(?:cart|basket|wishlist)"
    "|admin|administrator|wp-(?:admin|login|signup|activate|register|cron|comments-post|trackback)|xmlrpc"
    "|admin-(?:ajax|post)|trackback|cdn-cgi|customer[-_](?:authentication|identity)"
    "|(?:an|ab)melden|(?:an|ab)meldung|(?:ein|aus)loggen|registrieren|warenkorb|kasse|mein-konto|abbestellen"
    "|l(?:ö|oe)schen|(?:d[eé])?connexion|se-(?:d[eé])?connecter|(?:d[eé]s)?inscription"
    "|mon-compte|supprimer|d[eé]sabonnement|(?:iniciar|cerrar)-sesi[oó]n|registrarse|carrito"
    "|finalizar-compra|mi-cuenta|eliminar|darse-de-baja|salir|acceder|accedi|esci|registrati|carrello"
    "|(?:il-)?mio-account|entrar|sair|cadastro|carrinho|minha-conta|(?:in|uit)loggen|(?:aan|af)melden"
    "|registreren|winkelwagen|winkelmand(?:je)?|afrekenen|mijn-account|uitschrijven|zaloguj|wyloguj|logowanie"
    "|rejestracja|koszyk|moje-konto|logga-(?:in|ut)|log-(?:ind|ud)|logg-(?:inn|ut)|varukorg|kassan?|kurv"
    "|handlekurv|ostoskori|ko[sš][ií]k|giri[sş]|[cç][iı]k[iı][sş]|sepet|korzina|корзина|вход|выход"
    "|ログイン|ログアウト|カート|登录|退出|购物车|로그인|로그아웃|장바구니"
)
# These also name topics, as in /basket/nba-finals/, so they act only with no post after them.
_ACTIONS_OR_TOPICS = "basket|panier|cesta|cassa|commande|registro"
_ACTING_PATH = re.compile(
    rf"/(?:(?:{_ACTIONS})|(?:{_ACTIONS_OR_TOPICS})(?!/[^/]*-))(?:\.(?:php|html?|aspx?|jsp|do))?(?:[/;]|$)",
    re.IGNORECASE,
)
_ACTING_QUERY = re.compile(
    r"(?:^|&)(?:(?:[\w-]*[-_])?(?:action|(?:wp)?nonce|token)|csrf\w*|sesskey|(?:add|remove)[-_]?(?:to|from)[-_]?\w+"
    r"|(?:remove|undo)_item|(?:empty|clear)[-_]cart|(?:apply|remove)_coupon|wc-(?:ajax|api)|doing_wp_cron"
    r"|(?:customer-)?(?:log|sign)[-_]?(?:in|out|off)|unsubscribe|delete|remove|vote)(?:[=&]|$)"
    rf"|(?:^|&)(?:do|act|mode|task|op|cmd|route|controller|page|view)=(?:\w+[./])?(?:{_ACTIONS})(?:[&/]|$)",
    re.IGNORECASE,
)
_SIGN_UP = re.compile(
    r"(?<!/)/(?:(?:auth|accounts?)/)?(?:sign[-_]?up|register|registration)/?(?=[?#]|$)", re.IGNORECASE
)
_SLUG = re.compile(r"((?:/[^/]+){0,3})/([^/]+)/?")
_NEVER_HOLDS_CLOAKS = re.compile(
    r"/(?:wp-[a-z]+|cdn-cgi|(?:19|20)\d\d|feed|page|comments|attachment|wprm_print|print|search"
    r"|(?:product[-_])?(?:category|tags?)|categories|kategorie|categori[ae]|topics?|author|archives?)(?:/|$)",
    re.IGNORECASE,
)
_PART_OF_A_POST = re.compile(r"\d{1,2}|print|embed|comment-page-\d+", re.IGNORECASE)
_NEVER_A_CLOAK = re.compile(
    r"feed|rss2?|atom|amp|sitemap|search|wp-json|(?:19|20)\d\d|\..*"
    r"|.*\.(?:s?html?|php|aspx?|jsp|xml|txt|json|rss|css|js|pdf|epub|docx?|xlsx?|pptx?|csv|ics|gpx|zip|gz"
    r"|jpe?g|png|gif|webp|avif|svg|ico|mp[34]|m4a|mov|webm|exe|dmg|apk)",
    re.IGNORECASE,
)


def may_act(url: str) -> bool:
    """Whether a mere request could sign in or out, fill a cart or change something."""
    url = with_plain_ampersands(url)
    return bool(_ACTING_PATH.search(unquote(path_of(url))) or _ACTING_QUERY.search(unquote(query_of(url))))


def may_act_if_paid(url: str) -> bool:
    """For a link to another site that pays: a service's sign-up form is what its readers are sent to."""
    return may_act(_SIGN_UP.sub("/", url))


def has_cloak_prefix(url: str) -> bool:
    path, query = path_of(url), query_of(url)
    if _PREFIXED.match(path):
        return True
    return bool(query and (_CLOAK_QUERY.search(query) or _CLOAK_SCRIPT.search(path)))


def could_be_page(url: str) -> bool:
    """Whether a crawl should look: /deal/ and /visit/ hold posts as often as cloaks."""
    return not has_cloak_prefix(url) or bool(_ALSO_A_SECTION.search(path_of(url)))


def could_be_bare_cloak(url: str) -> bool:
    """Pretty Links puts its slugs at the site's root or in any folder, where they look like posts."""
    if not (path := _SLUG.fullmatch(path_of(url))):
        return False
    # Any other query may be one of a listing's countless filters.
    if query_of(url) and not _only_labels(url):
        return False
    folder, slug = path.groups()
    if folder and (_NEVER_HOLDS_CLOAKS.search(folder) or _PART_OF_A_POST.fullmatch(slug)):
        return False
    return not (_NEVER_A_CLOAK.fullmatch(slug) or may_act(url))


def _only_labels(url: str) -> bool:
    names = parameters_of(url)
    return bool(names) and all(is_label(name, after_code=True) or may_be_tracking(name) for name in names)


def is_in_a_folder(url: str) -> bool:
    return "/" in path_of(url).strip("/")
