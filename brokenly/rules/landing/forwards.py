"""Pages that send the browser on, by a refresh or by a script that does nothing else."""

import re
from collections.abc import Mapping
from itertools import islice

from brokenly.model.trace import Forward, Via
from brokenly.rules.html.page import HtmlPage
from brokenly.rules.html.tree import Element
from brokenly.rules.landing.script_forwards import LONGEST_DELAY, LONGEST_SCRIPT, script_target
from brokenly.rules.urls.urls import MAX_URL_LENGTH, bare_host, resolve

_INTERSTITIAL = 600  # characters of visible text
_PROMPT = 10  # seconds that a reader waits on a real page
_MOST_SCRIPTS = 20  # of those that mention the location
_COULD_NAVIGATE = re.compile(
    r"location|submit|\b(?:open|click|eval|atob|navigate|write|import|Function|createElement)\b|\w\[", re.I
)

_REFRESH = re.compile(
    r"\s*+(\d{1,9}|(?=\.))[\d.]*+\s*+[;,\s]?\s*+(?:url\s*+=\s*+)?(.*)", re.IGNORECASE | re.DOTALL
)
_NEEDS_SCRIPTS = re.compile(r"no[-_]?(?:js|script)|javascript|enable[-_]?js|js[-_]?disabled", re.IGNORECASE)


def _is_interstitial(page: HtmlPage) -> bool:
    return page.says_less_than(_INTERSTITIAL)


def _refresh_target(content: str, page: HtmlPage) -> str | None:
    refresh = _REFRESH.match(content)
    if not refresh:
        return None
    delay, target = int(refresh[1] or 0), refresh[2].strip()
    if target[:1] in ("'", '"'):
        target = target[1:].partition(target[0])[0]
    return target if delay <= _PROMPT or (delay <= LONGEST_DELAY and _is_interstitial(page)) else None


def _scriptless_refreshes(page: HtmlPage, url: str) -> list[str]:
    """An interstitial's fallback shows where a script that cannot be read would go."""
    contents = (
        meta.attrib.get("content", "")
        for meta in page.tree.xpath("//meta[ancestor::noscript]")
        if meta.attrib.get("http-equiv", "").lower() == "refresh"
    )
    targets = (_refresh_target(content, page) for content in contents)
    # A shop that loads scripts to draw itself is as bare, and its fallback is its own apology.
    is_drawn = any(script.get("src") for script in _live_scripts(page))
    return [
        target
        for target in targets
        if target
        and not _NEEDS_SCRIPTS.search(target)
        and not (is_drawn and bare_host(resolve(url, target) or url) == bare_host(url))
    ]


def _live_scripts(page: HtmlPage) -> list[Element]:
    scripts = page.live_elements("script")
    return [script for script in scripts if re.search("^$|script|module", script.get("type", "").lower())]


def may_forward(page: HtmlPage) -> bool:
    """Whether a browser might not stay: code that could navigate or send a form, or a frame."""
    return any(
        script.get("src") or _COULD_NAVIGATE.search(script.text or "") for script in _live_scripts(page)
    ) or bool(page.tree.xpath("//*[@onload != '' or @onerror != '' or self::frame/@src != '']"))


def _script_targets(page: HtmlPage) -> list[str]:
    inline = (script.text or "" for script in _live_scripts(page) if script.get("src") is None)
    moving = (script for script in inline if "location" in script and len(script) <= LONGEST_SCRIPT)
    scripts = list(islice(moving, _MOST_SCRIPTS))
    if onload := page.tree.xpath("//body/@onload").get():
        # It is read with each script, as it may call a function that one declares.
        scripts += [f"{script};{onload}" for script in ("", *scripts)]
    return list(filter(None, map(script_target, scripts)))


def _first_elsewhere(targets: list[str], via: Via, url: str) -> Forward | None:
    for written in targets:
        target = resolve(url, written) or written
        reloads = target.partition("#")[0] == url.partition("#")[0]
        if not reloads and len(target) <= MAX_URL_LENGTH and not target.startswith(("javascript:", "about:")):
            return Forward(written, via)
    return None


def refresh_of(page: HtmlPage, url: str, headers: Mapping[str, str]) -> Forward | None:
    targets = (
        _refresh_target(content, page) for content in (headers.get("refresh", ""), *page.metas("refresh"))
    )
    return _first_elsewhere(list(filter(None, targets)), Via.REFRESH, url)


def forward_of(page: HtmlPage, url: str, headers: Mapping[str, str]) -> Forward | None:
    refresh = refresh_of(page, url, headers)
    if refresh or not _is_interstitial(page):
        return refresh
    scripted = _first_elsewhere(_script_targets(page), Via.SCRIPT, url)
    return scripted or _first_elsewhere(_scriptless_refreshes(page, url), Via.REFRESH, url)
