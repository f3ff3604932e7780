"""What a site's generator reads before Markdown does: front matter, shortcodes and components."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from brokenly.rules.edits.prose import ADDRESS, without_punctuation
from brokenly.rules.edits.values import Syntax

_FRONT_MATTER = re.compile(
    r"\s*+(?:---[ \t]*+(?:ya?ml|json|js|toml)?[\r\n]++(?=[ \t]*+(?:[#{\"']|[\w.-]++ ?[:=]|---))"
    r".*?(?<=[\r\n])(?:---|\.\.\.)"
    r"|\+\+\+[ \t]*+[\r\n].*?(?<=[\r\n])\+\+\+"
    r'|\{\s*+".*?(?<=[\r\n])\})[ \t]*+(?![^\r\n])',
    re.DOTALL,
)
_TITLE = re.compile(
    r"""(?<![^\r\n])(?:title|[ \t]*+"title")[ \t]*+[:=][ \t]*+"""
    r"""(?:"((?:[^"\\\r\n]|\\.)*+)"|'((?:[^'\r\n]|'')*+)'|[>|][+-]?\s++([^\r\n]*+)|([^\r\n]*+))""",
    re.IGNORECASE,
)
_HEADING = re.compile(r"(?<![^\r\n])# ++([^\r\n]++)|<title>([^<]++)", re.IGNORECASE)

# Each stops at the next opening of its own kind, so that one left open does not make reading quadratic.
_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\})*+\}"
_UNSHOWN = (
    r"\{%-?\s*+(?P<liquid>highlight|comment|codeblock)\b(?:(?!\{%-?\s*+(?P=liquid)\b).)*?"
    r"\{%-?\s*+end(?P=liquid)\s*+-?%\}"
    r"|\{\{[<%]\s*+highlight\b(?:(?!\{\{[<%]\s*+highlight\b).)*?\{\{[<%]\s*+/\s*+highlight\s*+[>%]\}\}"
    r"|\{\{[<%-]?\s*+/\*[^{}]*+\}\}|<!--(?:(?!<!--).)*?-->"
)
_MDX_COMMENT = r"\{\s*+/\*(?:(?!\*/|\{\s*+/\*).)*+\*/\s*+\}"
_SHORTCODE = r"\{\{(?:[^{}]|\{[^{}]*+\})*+\}\}|\{%(?:[^{%]|%(?!\})|\{(?!%))*+%\}"
_COMPONENT = rf"""<[A-Z][A-Z]*+[a-z][\w.]*+\s(?:"[^"<]*+"|'[^'<]*+'|{_BRACES}|[^<>{{}}"'])*+>"""
# CommonMark sees no link where the address has a space, or inside HTML. Jekyll does.
_LOOSE_LINK = r"""(?<!!)\[[^\[\]<>\r\n]*+(?P<close>\])\((?P<address>https?://[^()<>"{}\r\n]++)\)"""
_IN_MARKDOWN = (
    r"(?P<verbatim><(?P<element>pre|code|script)\b.*?(?:</(?P=element)>|(?=<(?P=element)\b)|\Z))"
    rf"|(?P<escape>\\[_*\[\]<&#~])|(?P<link>{_LOOSE_LINK})"
)
_OPENING = re.compile(r"[{<\\\[]")
_TEMPLATING = {
    syntax: re.compile(pattern, re.DOTALL)
    for syntax, pattern in {
        Syntax.TEMPLATE: f"(?P<unshown>{_UNSHOWN})|(?P<call>{_SHORTCODE})",
        Syntax.MARKDOWN: f"(?P<unshown>{_UNSHOWN})|(?P<call>{_SHORTCODE}|{_COMPONENT})|{_IN_MARKDOWN}",
        Syntax.MDX: f"(?P<unshown>{_UNSHOWN}|{_MDX_COMMENT})|(?P<call>{_BRACES}|{_COMPONENT})|{_IN_MARKDOWN}",
    }.items()
}

_START = r"(?i:https?)://"
_VALUE = re.compile(
    rf""""(?P<double>(?i:https?):(?:\\?/){{2}}(?:[^"\\\s]|\\.)++)"|'(?P<single>{_START}(?:[^'\s]|\'\')++)\'"""
    rf"|`(?P<raw>{_START}[^`\s]++)`"
    rf"|(?<![^\r\n])[ \t-]*+(?:[\w.-]++: ++)?(?P<plain>{_START}\S++)(?=[ \t]*+(?:#|(?![^\r\n])))"
    rf"|(?P<bare>{ADDRESS.pattern})"
    rf"|(?P<comment>(?<!\S)#[ \t\w][^\r\n\"']*+(?![^\r\n])|(?<![^\r\n])[ \t]*+#[^\r\n]*+)"
)
_KEY = re.compile(r"""([\w-]++)["']?\s*+[:=][\s{"'`]*+\Z""")
_NAMES_A_PICTURE = re.compile(  # but not "hardcover" or "silicone"
    r"(?i:im(?:age|g)|thumb|logo|favicon|photo|^src$)|(?<![a-zA-Z])(?i:icon|cover)|Icon|Cover"
)
_NAMES_A_LINK = re.compile(r"link|href", re.IGNORECASE)
_LABEL = re.compile(r"""\b(?:text|label|title|name|alt)\s*+[:=]\s*+(?:"([^"]++)"|'([^']++)')""")
_INNER_WORDS = re.compile(r"(?:[^<>{}\n]{0,200}+>)?([^<>{}]{1,200}+)(?:</|\{\{[<%]\s*+/|\{%-?\s*+end)")
_LONGEST_KEY = 60


class Value(NamedTuple):
    """An address among settings or arguments."""

    start: int
    end: int
    quote: str
    key: str


def templating_in(text: str, start: int, syntax: Syntax) -> Iterator[re.Match[str]]:
    """Each match's `lastgroup` says what it is. Looking for an opening first is several times quicker."""
    while opening := _OPENING.search(text, start):
        found = _TEMPLATING[syntax].match(text, opening.start())
        start = (found or opening).end()
        if found:
            yield found


def front_matter_end(text: str) -> int:
    found = _FRONT_MATTER.match(text)
    return found.end() if found else 0


def title_of(text: str) -> str:
    end = front_matter_end(text)
    found = _TITLE.search(text, 0, end) or _HEADING.search(text, end, end + 2000)
    return (
        " ".join(found[found.lastindex or 0].replace('\\"', '"').replace("''", "'").split()) if found else ""
    )


def values_in(text: str, start: int, end: int) -> Iterator[Value]:
    if text.find(":/", start, end) < 0 and text.find(":\\/", start, end) < 0:
        return
    for found in _VALUE.finditer(text, start, end):
        part = found.lastgroup or "comment"
        if part == "comment":
            continue
        first, last = found.span(part)
        if part == "bare":
            last = first + len(without_punctuation(found[part]))
        named = _KEY.search(text, max(start, first - _LONGEST_KEY), first)
        key = named[1] if named else ""
        if _NAMES_A_LINK.search(key) or not _NAMES_A_PICTURE.search(key):
            yield Value(first, last, "" if part in ("plain", "bare") else text[last], key)


def words_of_call(text: str, start: int, end: int) -> str:
    """What a shortcode or component seems to show: what it wraps, or else an argument."""
    inner = _INNER_WORDS.match(text, end)
    if inner and inner[1].strip():
        return inner[1]
    label = _LABEL.search(text, start, end)
    return label[label.lastindex or 0] if label else ""
