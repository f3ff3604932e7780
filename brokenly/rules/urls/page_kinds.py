"""What a URL's shape says about its page, and whether two URLs name the same one."""

import re
from functools import lru_cache
from urllib.parse import parse_qsl, unquote, urlencode

from brokenly.model.trace import Gate, SettledTrace, Trace
from brokenly.rules.amazon.urls import amazon_product, amazon_store
from brokenly.rules.urls.parameter_names import SEARCH_KEYS, SHOP_PAGE_KEYS, may_be_tracking
from brokenly.rules.urls.urls import RECENT_URLS, bare_host, origin_of, path_of, query_of, registered_domain
from brokenly.rules.word_sets import word_set

# Not any two letters: /tv and /pc are departments.
_PLACES = "|".join(
    word_set("""ae ar at au be bg br ca ch cl cn co cs cz da de dk ee eg el en es et eu fi fr gb gr he hi hk
    hr hu id ie il in is it ja jp ko kr lt lu lv ms mx my nb ng nl no nz pe ph pk pl pt ro rs ru sa se sg sk
    sl sv th tr tw ua uk us vi vn za zh si sr rs kw qa bh om cy mt ma ec uy cr pa kz bd lk ke usa eng deu fra
    int intl global international europe row ww""")
)
_LOCALE = re.compile(rf"(?:{_PLACES})(?:[-_](?:[a-z]{{2}}|han[st]|int|row|\d{{3}})){{0,2}}|-")
_EXTENSION = re.compile(r"\.(?:[a-z]{2}(?:-[a-z]{2})?\.)?(?:s?html?|php|aspx?|jsp|cfm|do|cmd)$")
_SESSION = re.compile(r";jsessionid=[^/]*|/\(S\(\w{1,64}\)\)", re.IGNORECASE)
_HOME_NAMES = word_set("index default home homepage main welcome startseite accueil inicio")
_SALESFORCE_HOMES = word_set("homeshow defaultstart")
_HOME_VALUES = _HOME_NAMES | {"common/home"}
_SEARCH_NAMES = word_set("""search searches searchresults searchresult searchpage catalogsearch searchdisplay
    productsearch sitesearch advancedsearchresult sch suche suchergebnis suchergebnisse recherche rechercher
    buscar busca busqueda búsqueda pesquisa cerca ricerca zoeken zoek szukaj sok sök søk søg haku arama
    searchresultspage searchshow pdsearch hledat hledani poisk
    検索""")
_LISTING_NAMES = word_set("s shop store products catalog catalogue collections all results find browse list")
_RESULTS_NAMES = _LISTING_NAMES | _SEARCH_NAMES | word_set("w keyword wholesale")
_PRODUCT_NAMES = word_set("""p dp ip pd pdp itm item items product products produkt produkte produit produits
    producto productos prodotto produto listing artikel goods sku course""")
_CATEGORY_NAMES = word_set("""c cat category categories collections productcategory productcat department
    departments kategorie kategorien produktkategorie categorie categorieproduit categoria categorias
    categoriaproducto categoriaprodotto kategori kategoria productcategorie""")
_WHOLE_RANGE_NAMES = word_set("shop store products catalog catalogue all allproducts shopall")
_REFERRAL_NAMES = word_set("""go goto out ref refer referral referrals r recommends redirect redir click
    clicks clk track tracking trk aff affc affiliate affiliates idevaffiliate invite discount coupon visit hop
    deeplink link""")
_KAJABI_REFERRAL = re.compile(r"/a/\d+/[A-Za-z0-9]{8}")
_ALSO_DEPARTMENTS = word_set("go out r track visit link")
_REFERRAL_HOSTS = _REFERRAL_NAMES | {"t", "links", "partner", "partners", "tracker", "share"}
_GATE_NAMES = {
    Gate.SIGN_IN: word_set("""login signin logon auth authorize oauth oauth2 sso wplogin servicelogin
    myaccount customerauthentication customeridentity authentication anmelden anmeldung connexion
    iniciarsesion inloggen accedi"""),
    Gate.CONSENT: word_set("""consent collectconsent cookieconsent cookiewall privacygate agegate agecheck
        ageverification privacyconsent gdpr gdprconsent"""),
}
CONSENT_HOSTS = word_set("consent guce myprivacy cookiewall")
_GATE_HOSTS = {
    Gate.SIGN_IN: word_set("login signin auth sso accounts"),
    Gate.CONSENT: CONSENT_HOSTS,
}
_WALL_NAMES = word_set("captcha validatecaptcha showcaptcha blocked areyouahuman")
_WALL_DOMAINS = word_set("perfdrive.com captcha-delivery.com")
_ALIBABAS_CHECK = "/_____tmd_____/"  # it follows the product's own path
_QUEUE_NAMES = word_set("queue queueit waitingroom waitroom virtualqueue warteschlange warteraum")
_QUEUE_DOMAINS = word_set("queue-it.net queue-it.com crowdhandler.com queue-fair.net")
_NOT_FOUND_NAMES = word_set("""404 404error error404 404page page404 404notfound notfound pagenotfound
    productnotfound itemnotfound filenotfound noroute seitenichtgefunden pageintrouvable
    paginanoencontrada""")
_NOTICE_NAMES = word_set("""maintenance undermaintenance downformaintenance wartung wartungsarbeiten error
    errorpage servererror geoblock geoblocked geoblocking restricted unavailable notavailable choosecountry
    selectcountry countryselector unsupportedbrowser browsernotsupported cookiesrequired cookiesdisabled
    enablecookies""")
_ERROR_FOLDERS = word_set("error errors errorpages page pages static")
_SALE_DOMAINS = word_set("""sedo.com sedoparking.com dan.com afternic.com hugedomains.com buydomains.com
    undeveloped.com domainmarket.com brandbucket.com squadhelp.com atom.com bodis.com parkingcrew.net
    above.com efty.com sav.com""")
_SALE_PATHS = re.compile(r"forsale\.(?:godaddy|dynadot)\.com/|godaddy\.com/forsale/")
_GENERIC_LABELS = _LISTING_NAMES | _PRODUCT_NAMES | _HOME_NAMES | {"www", "buy", "new", "web", "online"}


@lru_cache(maxsize=RECENT_URLS)
def _path(url: str) -> str:
    """Unescaped, with no session ID or final slash."""
    path = _SESSION.sub("", unquote(path_of(url)))
    if amazon_store(url):
        path = path.partition("/ref=")[0]
    return path.rstrip("/")


def _segments(url: str) -> list[str]:
    return [_EXTENSION.sub("", segment) for segment in _path(url).lower().split("/") if segment]


@lru_cache(maxsize=RECENT_URLS)
def _names(url: str) -> tuple[str, ...]:
    """The path's segments past any locale, spelt one way: /en/Sign-In.php gives "signin"."""
    return tuple(
        name.replace("-", "").replace("_", "") for name in _segments(url) if not _LOCALE.fullmatch(name)
    )


def _parameters(url: str) -> set[tuple[str, str]]:
    """Those that have a value and do not merely track the visitor."""
    if "?" not in url:
        return set()
    pairs = ((name.lower(), value) for name, value in parse_qsl(query_of(url)))
    return {(k, v) for k, v in pairs if not may_be_tracking(k)}


def _page_parameters(url: str) -> set[tuple[str, str]]:
    return {(k, v) for k, v in _parameters(url) if k in SHOP_PAGE_KEYS and v.lower() not in _HOME_VALUES}


def _search_terms(url: str) -> set[tuple[str, str]]:
    return {(k, v) for k, v in _parameters(url) if k in SEARCH_KEYS}


def _subdomain(url: str) -> str:
    host = bare_host(url)
    return "" if host == registered_domain(host) else host.partition(".")[0]


@lru_cache(maxsize=RECENT_URLS)
def shop_of(url: str) -> str:
    return registered_domain(bare_host(url))


def _is_root(url: str) -> bool:
    names = _names(url)
    return _HOME_NAMES.issuperset(names) or names == ("gp", "homepage") or names[-1] in _SALESFORCE_HOMES


@lru_cache(maxsize=RECENT_URLS)
def is_homepage(url: str) -> bool:
    """Locale roots count. Of a query, only what names a page or a search makes it something else."""
    return _is_root(url) and not _page_parameters(url) and not is_search(url)


def has_locale(url: str) -> bool:
    return any(_LOCALE.fullmatch(part) for part in (*_segments(url), _subdomain(url)))


@lru_cache(maxsize=RECENT_URLS)
def is_product(url: str) -> bool:
    return amazon_product(url) is not None or not _PRODUCT_NAMES.isdisjoint(_names(url)[:-1])


def is_product_folder(segment: str) -> bool:
    return segment.lower() in _PRODUCT_NAMES


def is_category(url: str) -> bool:
    names = _names(url)
    if amazon_store(url):
        return names[-1:] == ("b",) or names[:2] == ("gp", "browse")
    if names and _WHOLE_RANGE_NAMES.issuperset(names):
        return not _page_parameters(url)
    return not is_product(url) and not _CATEGORY_NAMES.isdisjoint(names[-2:])


def is_above(url: str, page: str) -> bool:
    """Whether `url` is one of the folders that `page` is in."""
    return _place(page).startswith(_EXTENSION.sub("", _place(url)) + "/")


def last_segment(url: str) -> str:
    return "".join(_segments(url)[-1:])


def is_named_by_query(url: str) -> bool:
    """As /product.php?id=7, whose path is the same for every page."""
    return bool(_page_parameters(url)) and not re.search(r"[\d-]", last_segment(url))


@lru_cache(maxsize=RECENT_URLS)
def is_search(url: str) -> bool:
    names = _names(url)
    if any(k in ("route", "controller", "main_page") and "search" in v for k, v in _parameters(url)):
        return True
    if _search_terms(url) and (_is_root(url) or names[-1] in _RESULTS_NAMES or names[0] == "s"):
        return True
    if _subdomain(url) in _SEARCH_NAMES and not is_product(url) and (names or _parameters(url)):
        return True
    if amazon_store(url) and names[:1] == ("s",):
        return True
    return not is_product(url) and not _SEARCH_NAMES.isdisjoint(names[:2] + names[-1:])


def is_referral(url: str) -> bool:
    """An address that exists to count a visit and pass it on, such as /ref/anna or /aff.php."""
    if is_product(url):
        return False
    if _KAJABI_REFERRAL.fullmatch(_path(url)):
        return True
    return _subdomain(url) in _REFERRAL_HOSTS or not _REFERRAL_NAMES.isdisjoint(_names(url)[:2])


def is_in_department(url: str) -> bool:
    """Such as /track/running-spikes, which looks like a referral and, as a deep link's target, is none."""
    return not _ALSO_DEPARTMENTS.isdisjoint(_names(url)[:1]) and "-" in _segments(url)[-1]


def is_deep(url: str) -> bool:
    """More than the one word that a cloaked link or a vanity address would have."""
    return len(_names(url)) > 1 or bool(_page_parameters(url) or _EXTENSION.search(_path(url)))


def gate_at(url: str) -> Gate | None:
    names = () if is_product(url) else _names(url)
    if names in (("password",), ("session", "new")):
        return Gate.SIGN_IN
    telling = names[:1] + names[-1:] + (names[:3] if "account" in names else ())
    for gate in Gate:
        if _subdomain(url) in _GATE_HOSTS[gate] or not _GATE_NAMES[gate].isdisjoint(telling):
            return gate
    return None


def is_robot_check(url: str) -> bool:
    if shop_of(url) in _WALL_DOMAINS or _ALIBABAS_CHECK in path_of(url):
        return True
    return not (is_product(url) or _WALL_NAMES.isdisjoint(_names(url)[-1:]))


def is_waiting_room(url: str) -> bool:
    label = _subdomain(url)
    if shop_of(url) in _QUEUE_DOMAINS or not _QUEUE_NAMES.isdisjoint(
        {label.replace("-", ""), *label.split("-")}
    ):
        return True
    return not (is_product(url) or is_category(url) or _QUEUE_NAMES.isdisjoint(_names(url)[-1:]))


def is_not_found(url: str) -> bool:
    *folders, name = _names(url) or ("",)
    # /rooms/404 is a room.
    return name in _NOT_FOUND_NAMES and (
        _ERROR_FOLDERS.issuperset(folders) or not (name.isdigit() or is_product(url))
    )


def is_notice(url: str) -> bool:
    """Where a site sends every visitor whom it cannot serve just now. /bikes/maintenance is a department."""
    *folders, name = _names(url) or ("",)
    return name in _NOTICE_NAMES and _ERROR_FOLDERS.issuperset(folders)


def is_domain_sale(url: str) -> bool:
    return shop_of(url) in _SALE_DOMAINS or _SALE_PATHS.match(bare_host(url) + path_of(url)) is not None


def is_own_site_of(root: str, page: str) -> bool:
    """Whether `page` has moved to a site of its own, as shop.com/ridge to ridge.shop.com."""
    label = bare_host(root).partition(".")[0].replace("-", "")
    if _names(page) == (label,) and shop_of(root) == shop_of(page):
        return True
    if label in _GENERIC_LABELS or _LOCALE.fullmatch(label) or label in bare_host(page).split("."):
        return False
    if _names(page)[-1:] == (label,):
        return True
    words = {*_names(page), *re.split("[-_/]", _path(page).lower())}
    return shop_of(root) == shop_of(page) and bool(_subdomain(root)) and label in words


@lru_cache(maxsize=RECENT_URLS)
def _place(url: str) -> str:
    if product := amazon_product(url):
        return product.url
    port = re.search(r":(?!80$|443$)\d+$", origin_of(url))
    return bare_host(url) + (port[0] if port else "") + _path(url)


def _distinctions(url: str) -> set[tuple[str, str]]:
    return set() if amazon_product(url) else _parameters(url)


def same_page(a: str, b: str) -> bool:
    return _place(a) == _place(b) and _distinctions(a) == _distinctions(b)


def reaches(url: str, destination: str) -> bool:
    """Whether `url` is `destination`, with any parameters added on the way."""
    return _place(url) == _place(destination) and _distinctions(destination) <= _distinctions(url)


def arrived(trace: Trace, destination: str) -> bool:
    if isinstance(trace, SettledTrace) and reaches(trace.last.url, destination):
        return True
    return any(hop.requested and reaches(hop.url, destination) for hop in trace.hops)


def landing_key(url: str) -> str:
    """Only parameters known to name a page count, since any other may change with each visit."""
    if amazon_product(url):
        return _place(url)
    naming = _page_parameters(url) | (_search_terms(url) if is_search(url) else set())
    return f"{_place(url).lower()}?{urlencode(sorted(naming))}".removesuffix("?")
