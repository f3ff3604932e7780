"""Pages that send the browser on, by a refresh or by a script that does nothing else."""

import re
from collections.abc import Mapping
from itertools import islice

from brokenly.model.trace import Forward, Via
from brokenly.rules.html.page_source import Element, PageSource
from brokenly.rules.urls.urls import MAX_URL_LENGTH, resolve

_INTERSTITIAL = 600  # characters of visible text
_PROMPT, _PATIENT = 10, 60  # seconds that a reader waits on a real page, and on an interstitial
_LONGEST_SCRIPT = 20_000
UNKNOWN_FORWARD = Forward("", Via.SCRIPT)  # the page may send a browser on, and we cannot tell where
_COULD_NAVIGATE = re.compile(
    r"location|submit|\b(?:open|click|eval|atob|navigate|write|import|Function|createElement)\b|\w\[", re.I
)

_REFRESH = re.compile(
    r"\s*+(\d{1,9}|(?=\.))[\d.]*+\s*+[;,\s]?\s*+(?:url\s*+=\s*+)?(.*)", re.IGNORECASE | re.DOTALL
)
_NEEDS_SCRIPTS = re.compile(r"no[-_]?(?:js|script)|javascript|enable[-_]?js|js[-_]?disabled", re.IGNORECASE)

_STRING_OR_COMMENT = re.compile(
    r"""(["'`])((?:(?!\1)[^\\]|\\.)*+)\1?|//[^\n]*|<!--|-->|/\*.*?(?:\*/|\Z)""", re.DOTALL
)
_VALUE = r"(§\d+|[A-Za-z_$][\w$]*)"
_NAVIGATION = re.compile(
    r"(?<![\w.$])(?:(?:window|document|top|self|parent)\.){0,2}location"
    rf"(?:(?:\.href)?\s*=\s*{_VALUE}(?=[ \t]*+(?:[;,)}}]|\Z|\r?\n(?!\s*+[+.?])))"
    rf"|\.(?:replace|assign)\(\s*{_VALUE}\s*\))"
)
_FUNCTION = r"(?:function ?[\w$]* ?\([\w ]*\)|\([\w ]*\) ?=>)"
# What may stand before a statement, or before the brace of its block, if it runs unasked.
_RUNS_BY_ITSELF = re.compile(
    r"(?:try|(?:(?:window\.)?setTimeout ?\(|(?:window\.)?onload ?=|[(!]|\$\(|\$\(document\)\.ready\("
    rf"|(?:window\.|document\.)?addEventListener\( ?§load ?,) ?{_FUNCTION} ?){{0,2}}"
)
_UNFINISHED = re.compile(r"\b(?:if|else|while|for|case|function|try)\b|[?:&|,=(>]$")
_TIMER = re.compile(r"[;\s})]*+,\s*(\d{1,12})")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.DOTALL)


def _is_interstitial(page: PageSource) -> bool:
    return page.says_less_than(_INTERSTITIAL)


def _refresh_target(content: str, page: PageSource) -> str | None:
    refresh = _REFRESH.match(content)
    if not refresh:
        return None
    delay, target = int(refresh[1] or 0), refresh[2].strip()
    if target[:1] in ("'", '"'):
        target = target[1:].partition(target[0])[0]
    return target if delay <= _PROMPT or (delay <= _PATIENT and _is_interstitial(page)) else None


def _refreshes(page: PageSource, headers: Mapping[str, str]) -> list[str]:
    contents = [headers.get("refresh", "")]
    if b"refresh" in page.top:
        metas = map(page.attributes, page.tags_with(b"http-equiv", in_top=True))
        contents += (
            meta.get("content", "")
            for meta in metas
            if meta.get("http-equiv", "").strip().lower() == "refresh"
        )
    return [target for content in contents if (target := _refresh_target(content, page))]


def _scriptless_refreshes(page: PageSource) -> list[str]:
    """An interstitial's fallback shows where a script that cannot be read would go."""
    contents = (
        meta.get("content", "")
        for noscript in page.tree.iter("noscript")
        for meta in noscript.iter("meta")
        if meta.get("http-equiv", "").lower() == "refresh"
    )
    targets = (_refresh_target(content, page) for content in contents)
    return [target for target in targets if target and not _NEEDS_SCRIPTS.search(target)]


def _unescaped(literal: str) -> str:
    text = _ESCAPE.sub(lambda m: m[3] or chr(int(m[1] or m[2], 16)), literal)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _runs_unasked(before: str, whole: str) -> bool:
    """Whether the statement that follows the code `before` runs with no condition or event."""
    openers, start = [], 0
    for mark in re.finditer("[{};]", before):
        if mark[0] == "{":
            openers.append(before[start : mark.start()])
        elif mark[0] == "}" and openers:
            openers.pop()
        start = mark.end()
    if openers and re.search(r"\breturn\b", before):
        return False
    return all(_is_plain(lead, whole) for lead in (*openers, before[start:]))


def _is_plain(lead: str, whole: str) -> bool:
    lines = [" ".join(line.split()) for line in lead.split("\n")]
    while len(lines) > 1 and not _UNFINISHED.search(lines[0]):  # a statement with no semicolon
        del lines[0]
    line = " ".join(filter(None, lines))
    if named := re.fullmatch(r"function ([\w$]+) ?\(\)", line):
        name = re.escape(named[1])
        call = rf"(?:\A|[;}}])\s*+(?:{name}\(\)|(?:window\.)?(?:setTimeout\(\s*|onload\s*=\s*){name}\b)"
        return any(
            whole.count("{", 0, m.end()) == whole.count("}", 0, m.end()) for m in re.finditer(call, whole)
        )
    return _RUNS_BY_ITSELF.fullmatch(line) is not None


def _script_target(script: str) -> str | None:
    literals: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        if not found[1]:
            return ""
        if found[2] in ("load", "DOMContentLoaded"):
            return "§load"
        literals.append("" if "${" in found[2] else found[2])
        return f"§{len(literals) - 1}"

    code = _STRING_OR_COMMENT.sub(set_aside, re.sub("§", r"\\u00a7", script))
    for navigation in islice(_NAVIGATION.finditer(code), 10):
        value, before = navigation[1] or navigation[2], code[: navigation.start()]
        if not value.startswith("§"):
            assigned = re.findall(
                rf"(?<![\w.$]){re.escape(value)}\s*(\+?=)(?!=)\s*(§\d+(?=\s*[;,\n]))?", code
            )
            value = assigned[0][1] if len(assigned) == 1 else ""
        timer = _TIMER.match(code, navigation.end())
        if value and _runs_unasked(before, code) and not (timer and int(timer[1]) > _PATIENT * 1000):
            return _unescaped(literals[int(value[1:])])
    return None


def _live_scripts(page: PageSource) -> list[Element]:
    return [
        script
        for script in page.tree.iter("script")
        if re.search("^$|script|module", script.get("type", "").lower())
        and not any(up.tag in ("template", "noscript") for up in script.iterancestors())
    ]


def may_forward(page: PageSource) -> bool:
    """Whether a browser might not stay: code that could navigate or send a form, or a frame."""
    scripts = _live_scripts(page)
    code = [script.text or "" for script in scripts]
    handlers = (element.get(event) for element in page.tree.iter("*") for event in ("onload", "onerror"))
    return (
        any(script.get("src") for script in scripts)
        or any(handlers)
        or any(map(_COULD_NAVIGATE.search, code))
        or any(frame.get("src") for frame in page.tree.iter("frame"))
    )


def _script_targets(page: PageSource) -> list[str]:
    scripts = [script.text or "" for script in _live_scripts(page) if script.get("src") is None]
    onload = [body.get("onload", "") for body in page.tree.iter("body")]
    # Handlers are read with the scripts, as they may call a function that one declares.
    scripts += [f"{script};{handler}" for handler in onload if handler for script in ("", *scripts[:5])]
    short = (script for script in scripts if "location" in script and len(script) <= _LONGEST_SCRIPT)
    return [target for script in short if (target := _script_target(script))]


def forward_of(page: PageSource, url: str, headers: Mapping[str, str]) -> Forward | None:
    found = [Forward(target, Via.REFRESH) for target in _refreshes(page, headers)]
    hinted = page.is_small and (b"location" in page.top or b"refresh" in page.top)  # spares most a parse
    if not found and hinted and _is_interstitial(page):
        found = [Forward(target, Via.SCRIPT) for target in _script_targets(page)]
        found += (Forward(target, Via.REFRESH) for target in _scriptless_refreshes(page))
    for forward in found:
        target = resolve(url, forward.target) or forward.target
        reloads = target.partition("#")[0] == url.partition("#")[0]
        if not reloads and len(target) <= MAX_URL_LENGTH and not target.startswith(("javascript:", "about:")):
            return forward
    return None
