"""Where a script sends the browser, if it does so unasked."""

import re
from itertools import islice

LONGEST_SCRIPT = 20_000  # characters
LONGEST_DELAY = 60  # seconds that a reader waits on an interstitial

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
_BRACE_OR_CALL = re.compile(
    r"[{}]|(?<![^;}])\s*+(?:([\w$]++)\(\)|(?:window\.)?(?:setTimeout\(\s*+|onload\s*+=\s*+)([\w$]++))"
)


def _unescaped(literal: str) -> str:
    text = _ESCAPE.sub(lambda m: m[3] or chr(int(m[1] or m[2], 16)), literal)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _called_outright(code: str) -> set[str]:
    """The functions that statements outside every block call or schedule."""
    called, depth = set(), 0
    for found in _BRACE_OR_CALL.finditer(code):
        depth += {"{": 1, "}": -1}.get(found[0], 0)
        if not depth and (name := found[1] or found[2]):
            called.add(name)
    return called


def _runs_unasked(before: str, called: set[str]) -> bool:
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
    return all(_is_plain(lead, called) for lead in (*openers, before[start:]))


def _is_plain(lead: str, called: set[str]) -> bool:
    lines = [" ".join(line.split()) for line in lead.split("\n")]
    # Lines before the first unfinished one are statements with no semicolon.
    first = next((number for number, line in enumerate(lines) if _UNFINISHED.search(line)), -1)
    line = " ".join(filter(None, lines[first:]))
    if named := re.fullmatch(r"function ([\w$]+) ?\(\)", line):
        return named[1] in called
    return _RUNS_BY_ITSELF.fullmatch(line) is not None


def script_target(script: str) -> str | None:
    if len(script) > LONGEST_SCRIPT:
        return None
    literals: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        if not found[1]:
            return ""
        if found[2] in ("load", "DOMContentLoaded"):
            return "§load"
        literals.append("" if "${" in found[2] else found[2])
        return f"§{len(literals) - 1} "  # the space keeps a following digit out of its number

    code = _STRING_OR_COMMENT.sub(set_aside, re.sub("§", r"\\u00a7", script))
    called = _called_outright(code)
    for navigation in islice(_NAVIGATION.finditer(code), 10):
        value, before = navigation[1] or navigation[2], code[: navigation.start()]
        if not value.startswith("§"):
            assigned = re.findall(
                rf"(?<![\w.$]){re.escape(value)}\s*(\+?=)(?!=)\s*(§\d+(?=\s*[;,\n]))?", code
            )
            value = assigned[0][1] if len(assigned) == 1 else ""
        timer = _TIMER.match(code, navigation.end())
        if value and _runs_unasked(before, called) and not (timer and int(timer[1]) > LONGEST_DELAY * 1000):
            return _unescaped(literals[int(value[1:])])
    return None
