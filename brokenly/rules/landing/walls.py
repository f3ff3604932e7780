"""Bot walls, and the sign-in and consent pages that stand in front of a product."""

import re
from collections.abc import Mapping
from itertools import chain

from brokenly.model.trace import Gate
from brokenly.rules.html.page import HtmlPage
from brokenly.rules.html.phrases import any_of, title_parts
from brokenly.rules.urls.urls import host_of

UNNAMED_WALL = "bot protection"
_BRIEF, _SHORT = 700, 2_000  # characters of visible text
_REFUSALS = (401, 403, 405, 429)

# Sent only with a challenge or a block.
_WALL_HEADERS = {
    "cf-mitigated": "Cloudflare",
    "x-amzn-waf-action": "AWS WAF",
    "x-vercel-mitigated": "Vercel",
    "x-vercel-challenge-token": "Vercel",
    "x-sucuri-block": "Sucuri",
    "sg-captcha": "SiteGround",
}
# Sent with ordinary pages too, so they only name who refused.
_VENDOR_HEADERS = {"x-datadome": "DataDome", "x-dd-b": "DataDome", "x-kpsdk-ct": "Kasada"}

# In the code of a challenge page, and not in the script that the vendor adds to every page.
_CHALLENGE_CODE = {
    "Amazon": ("/errors/validatecaptcha", "/errors_page/validatecaptcha", "opfcaptcha", "ref=cs_503"),
    "Cloudflare": ("_cf_chl_opt", "cf-browser-verification", "__cf_chl_captcha_tk__", "/cdn-cgi/l/chk_"),
    "AWS WAF": ("gokuprops",),
    "Akamai": ("bm-verify", "/_sec/verify", "sec-if-cpt-container", "/_sec/cp_challenge"),
    "DataDome": ("captcha-delivery.com",),
    "PerimeterX": ("px-captcha", "captcha.px-cdn.net"),
    "Imperva": ("_incapsula_resource?cwudnsai", "_incapsula_resource?swudnsai", "distil_r_captcha"),
    "Sucuri": ("sucuri_cloudproxy_js",),
    "Radware": ("captcha.perfdrive.com",),
    "DDoS-Guard": ("/ddos-guard/js-challenge",),
    "SiteGround": ("/.well-known/sgcaptcha",),
    "Imunify360": ("wsidchk", "imunify360-webshield"),
    "Anubis": ("anubis_challenge",),
}
_WORDY_VENDORS = ("Amazon", "Cloudflare")  # their challenges may carry a site's menus or a long help text
# On ordinary pages too: a wall only if the page holds nothing else.
_SENSOR_CODE = {
    "Kasada": ("window.kpsdk",),
    "Imperva": ("_incapsula_resource",),
    "AWS WAF": ("awswafintegration.checkforcerefresh",),
    "F5": ('window["bobcmn"]',),
}
_CHALLENGE_WORDS = {
    "Akamai": re.compile(r"access denied.{0,2000}(?:reference #\d+\.|errors\.edgesuite\.net)"),
    "Cloudflare": re.compile(r"(?:attention required|access denied|have been blocked).{0,2000}cloudflare"),
    "Imperva": re.compile(r"incapsula incident id|pardon our interruption"),
    "Sucuri": re.compile(r"sucuri website firewall.{0,20}access denied|access denied.{0,20}sucuri"),
    "Vercel": re.compile(r"vercel security checkpoint"),
    "Imunify360": re.compile(r"one moment, please.{0,20}please wait while your request is being verified"),
    "F5": re.compile(r"the requested url was rejected\. please consult"),
}
_CHALLENGE_TITLE = re.compile(
    any_of(
        "just a moment, attention required, access denied, access to this page has been denied,"
        "robot or human, are you a robot, are you a human, are you human, robot check, bot check, captcha,"
        "human verification, bot verification, verify you are human, verify you are a human,"
        "verifying you are human, please verify you are a human, security check, security checkpoint,"
        "checking your browser, pardon our interruption, you have been blocked, request blocked,"
        "vercel security checkpoint, one more step, ddos-guard, Zugriff verweigert, accès refusé,"
        "acceso denegado, accesso negato, acesso negado, Nur einen Moment"
    )
)
# No product or post is called this, so the page need not be as brief.
_PLAIN_CHALLENGE = re.compile(
    r"just a moment(?:\.\.\.|…)$|robot or human\?$|please wait\.\.\. \| cloudflare|checking your browser"
    r"|access to this page has been denied|(?:please )?verify(?:ing)? (?:that )?you are (?:a )?human",
    re.IGNORECASE,
)
_ASKS_FOR_A_HUMAN = re.compile(
    r"(?:verify|confirm|prove)(?:ing)? (?:that )?you(?: are|'re|’re) (?:a human|human|not a (?:ro)?bot)"
    r"|enable javascript and cookies to continue|detected unusual traffic"
    r"|^403 forbidden|^(?:429 )?too many requests"
)
_CAPTCHA_WIDGETS = (
    "//*/@*[contains(., 'g-recaptcha') or contains(., 'h-captcha') or contains(., 'cf-turnstile')]"
)
_OUTAGE = re.compile(
    any_of(
        "maintenance mode, down for maintenance, under maintenance, site under maintenance,"
        "site maintenance, service unavailable, service temporarily unavailable, 503 service unavailable,"
        "500 internal server error, internal server error, 502 bad gateway, Wartungsmodus, Wartungsarbeiten,"
        "site en maintenance, sitio en mantenimiento, error establishing a database connection,"
        "not available in your country, not available in your region, unavailable in your region"
    )
)
_SIGN_IN = re.compile(
    r"(?:please |customer |member |account |amazon )?"
    + any_of(
        "sign in, log in, login, signin, log on, anmelden, Anmeldung, einloggen, connexion, se connecter,"
        "identifiez-vous, iniciar sesión, inicia sesión, accedi, entrar, iniciar sessão, inloggen, logga in,"
        "zaloguj się, logowanie, вход, войти, ログイン, サインイン, 登录, 로그인"
    )
    + r"(?: required| to continue)?"
)
# Also the names of jackets and books, so believed only on a brief page or above a password field.
_MAYBE_SIGN_IN = re.compile(
    rf"{_SIGN_IN.pattern} (?:to|or) .{{1,40}}|members only|password protected|welcome back|my account"
)
_CONSENT = re.compile(
    any_of(
        "before you continue, bevor Sie zu, bevor Sie fortfahren, avant de continuer, avant d'accéder,"
        "antes de continuar, antes de ir a, prima di continuare, voordat je verdergaat, cookie consent,"
        "consent required, we value your privacy, your privacy choices, cookiewall, cookie wall, privacy gate"
    )
    + r"\b.{0,40}"
)
_MAYBE_CONSENT = re.compile(
    any_of(
        "we use cookies, this site uses cookies, this website uses cookies, cookie settings, your privacy,"
        "cookie preferences, privacy settings, consent, Cookie-Einstellungen, Datenschutzeinstellungen,"
        "Wir verwenden Cookies, age verification, verify your age, Altersprüfung"
    )
    + r"|are you (?:over |at least )?(?:18|19|21|of legal)\b.{0,30}"
)
_CONSENT_HOSTS = ("consent.", "guce.", "myprivacy.", "cookiewall.")


def wall_in_headers(status: int, headers: Mapping[str, str]) -> str | None:
    known = _WALL_HEADERS | _VENDOR_HEADERS if status in _REFUSALS else _WALL_HEADERS
    return next((vendor for name, vendor in known.items() if name in headers), None)


def _vendor_in_code(page: HtmlPage, table: Mapping[str, tuple[str, ...]]) -> str | None:
    found = page.code_among(tuple(chain.from_iterable(table.values())))
    return next((vendor for vendor, markers in table.items() if found.intersection(markers)), None)


def wall_in_page(page: HtmlPage, status: int) -> str | None:
    plainly = _PLAIN_CHALLENGE.match(page.title) is not None
    titled = plainly or any(map(_CHALLENGE_TITLE.fullmatch, title_parts(page.title)))
    refused = status in _REFUSALS or status == 503
    if not refused and not page.says_less_than(2 * _SHORT):
        return None
    any_vendor = refused or titled or page.says_less_than(_BRIEF)
    vendors = _CHALLENGE_CODE if any_vendor else _WORDY_VENDORS
    if vendor := _vendor_in_code(page, {name: _CHALLENGE_CODE[name] for name in vendors}):
        return vendor
    if page.says_less_than(_SHORT if titled or refused else _BRIEF):
        words = f"{page.title} {page.text}".lower()
        for vendor, phrase in _CHALLENGE_WORDS.items():
            if phrase.search(words):
                return vendor
    if not page.title and not page.text and (vendor := _vendor_in_code(page, _SENSOR_CODE)):
        return vendor
    titled = titled or any(map(_CHALLENGE_TITLE.fullmatch, title_parts(page.heading)))
    if status in (404, 410):
        return None
    if titled and (refused or page.says_less_than(_SHORT if plainly else _BRIEF)):
        return UNNAMED_WALL
    return UNNAMED_WALL if status < 300 and _is_only_a_challenge(page) else None


def _is_only_a_challenge(page: HtmlPage) -> bool:
    if not page.says_less_than(_BRIEF // 2):
        return False
    if _ASKS_FOR_A_HUMAN.search(f"{page.title} {page.text}".lower().strip()):
        return True
    # A widget beside a field to fill in guards that form, not the page.
    bare = page.says_less_than(100) and _field_types(page) <= {"hidden", "submit"}
    return bare and bool(page.tree.xpath(_CAPTCHA_WIDGETS))


def _field_types(page: HtmlPage) -> set[str]:
    return {field.get("type", "text").lower() for field in page.elements("input")}


def _labels(page: HtmlPage) -> list[str]:
    return title_parts(page.title) + title_parts(page.heading)[:1]


def is_outage(page: HtmlPage) -> bool:
    """A notice that stands in for the whole site, and so says nothing of the page."""
    return page.says_less_than(_BRIEF) and any(map(_OUTAGE.fullmatch, _labels(page)))


def gate_of(page: HtmlPage, url: str) -> Gate | None:
    """A login box or a cookie banner is not enough: the page must be about nothing else."""
    if host_of(url).startswith(_CONSENT_HOSTS):
        return Gate.CONSENT
    titles = title_parts(page.title)
    if any(map(_SIGN_IN.fullmatch, titles)):
        return Gate.SIGN_IN
    if any(map(_CONSENT.fullmatch, titles)) and page.says_less_than(2 * _SHORT):
        return Gate.CONSENT
    heading = "".join(title_parts(page.heading)[:1])
    if _CONSENT.fullmatch(heading) and page.says_less_than(_SHORT) and len(page.headings("h1", 2)) == 1:
        return Gate.CONSENT
    if _SIGN_IN.fullmatch(heading) and page.says_less_than(_SHORT) and len(page.headings("h1", 2)) == 1:
        return Gate.SIGN_IN
    if any(map(_MAYBE_CONSENT.fullmatch, (*titles, heading))) and page.says_less_than(_BRIEF):
        return Gate.CONSENT
    lone_heading = _MAYBE_SIGN_IN.fullmatch(heading) and page.says_less_than(_SHORT)
    hinted = lone_heading or any(map(_MAYBE_SIGN_IN.fullmatch, titles[:1]))
    if hinted and (page.says_less_than(200) or "password" in _field_types(page)):
        return Gate.SIGN_IN
    bare = not heading and page.says_less_than(200)
    if bare and "password" in _field_types(page):
        return Gate.SIGN_IN
    locked = any(field.get("value") == "storefront_password" for field in page.live_elements("input"))
    return Gate.SIGN_IN if locked else None
