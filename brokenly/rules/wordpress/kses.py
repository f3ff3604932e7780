"""What WordPress's filter, kses, does to the text of a user who lacks `unfiltered_html`.

Only what is known to pass is let through, so this may refuse a text that WordPress would keep.
"""

import json
import re
from html import unescape
from html.entities import name2codepoint

_ON_ANY_TAG = re.compile(
    r"aria-(?:describedby|details|label|labelledby|hidden)|class|data(?:-[a-z0-9_]+)+|dir|id|lang|style|title|role"
)
_CELL = "abbr align bgcolor colspan headers height rowspan scope valign width"
_TAGS = {
    name: frozenset(attributes.split())
    for names, attributes in {
        "abbr acronym address b bdo big br cite code dd dfn dl dt em i kbd mark rp rt ruby s samp small": "",
        "strike strong sub sup tt u var": "",
        "article aside caption div figcaption figure footer h1 h2 h3 h4 h5 h6 header hgroup main": "align",
        "nav p section span summary": "align",
        "a": "href rel rev name target download",
        "area": "alt coords href shape target",
        "audio": "autoplay controls loop muted preload src",
        "blockquote q": "cite",
        "button": "disabled name type value",
        "col colgroup": "align span valign width",
        "del ins": "datetime",
        "details": "align open",
        "font": "color face size",
        "hr": "align size width",
        "img": "alt align border height hspace loading vspace src usemap width",
        "li": "align value",
        "map": "name",
        "ol": "start type reversed",
        "pre": "width",
        "table": "align bgcolor border cellpadding cellspacing summary width",
        "tbody tfoot thead tr": "align valign",
        "td th": _CELL,
        "ul": "type",
        "video": "autoplay controls height loop muted playsinline poster preload src width",
    }.items()
    for name in names.split()
}
_SIDE = "(?:-(?:top|right|bottom|left))?"
_STYLE = re.compile(
    rf"(?:(?:margin|padding){_SIDE}|border{_SIDE}(?:-(?:color|style|width))?|border-(?:radius|spacing|collapse)"
    r"|background(?:-(?:color|position|size))?|color|font(?:-(?:family|size|style|variant|weight))?"
    r"|letter-spacing|line-height|text-(?:align|decoration|indent|transform)|(?:min-|max-)?(?:height|width)"
    r"|flex-basis|clear|cursor|direction|float|list-style-type|object-(?:fit|position)|overflow|vertical-align)"
    r":(?:[^\\(&=}/'\n\r\t]|/(?!\*)|var\([\w-]+\))*"
)
_PIECE = re.compile(r"<!--(?P<comment>.*?)(?:-->|\Z)|<[^<>]*>?|>", re.DOTALL)
_ATTRIBUTE = re.compile(r"""\s+([a-zA-Z][\w:-]*)(?:\s*=\s*("[^"]*"|'[^']*'|[^\s"'=]+))?""")
_TAG = re.compile(rf"<(/?)([a-zA-Z][a-zA-Z0-9-]*)((?:{_ATTRIBUTE.pattern})*)\s*(?P<slash>/?)>")
_ADDRESSES = {"href", "src", "cite", "poster", "usemap"}
_SAFE_ADDRESS = re.compile(r"(?:https?|mailto|tel|ftp):|[^:&]*(?:/\?|\Z)")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_AMPERSAND = re.compile(r"&(?:(\w+);|#(?:0[3-9]\d|[1-9]\d{2,3}|x[1-9A-Fa-f][0-9A-Fa-f]{1,3});)?")
_BLOCK = re.compile(
    r" (?P<end>/?)wp:(?P<name>[a-z0-9/_-]+) (?:(?P<settings>\{.*\}) )?(?P<void>/?)", re.DOTALL
)
_ESCAPED_IN_BLOCK = {"--": r"\u002d\u002d", "&amp;": r"\u0026amp;", r"\"": r"\u0022"}
_TRIFLES = re.compile(r"""\srel=(?:"[^"]*"|'[^']*')|\\u0026(?:amp;)?|[&\s/"']""")


def removed_from(text: str) -> str | None:
    """Names something in the text that a save may remove."""
    if _CONTROL.search(text):
        return "a control character"
    for piece in _PIECE.finditer(text):
        if (comment := piece["comment"]) is not None:
            if re.search(r"[<>]|--|\\u003[ce]", comment) or not piece[0].endswith("-->"):
                return "markup inside a comment or a block's settings"
        elif piece[0].startswith("<") and (lost := _removed_from_tag(piece[0])):
            return lost
    return None if _are_blocks_sound(text) else "a block that is not well formed"


def is_respelt(text: str) -> bool:
    """Whether a save would write some of it in another way, such as & as &amp;."""
    for found in _AMPERSAND.finditer(text):
        if found[0] == "&" or (found[1] and found[1] not in name2codepoint):
            return True
    return any(_is_piece_respelt(piece) for piece in _PIECE.finditer(text))


def says_the_same(sent: str, saved: str) -> bool:
    """Whether WordPress did no more than respell a text, and add rel="noopener"."""
    return _TRIFLES.sub("", unescape(sent)) == _TRIFLES.sub("", unescape(saved))


def _removed_from_tag(markup: str) -> str | None:
    if not (tag := _TAG.fullmatch(markup)):
        return f"the markup {markup[:40]}"
    if (name := tag[2].lower()) not in _TAGS:
        return f"its <{name}>"
    seen = set()
    for attribute, quoted in _ATTRIBUTE.findall(tag[3]):
        key, value = attribute.lower(), quoted.strip("\"'")
        is_known = key in _TAGS[name] or _ON_ANY_TAG.fullmatch(key)
        if tag[1] or not is_known or key in seen or (key == "download" and quoted):
            return f"{key} from its <{name}>"
        seen.add(key)
        if key in _ADDRESSES and not _SAFE_ADDRESS.match(value.replace("&amp;", "")):
            return f"part of the address {value[:40]}"
        rules = filter(None, map(str.strip, value.split(";"))) if key == "style" else ()
        if lost := next((rule for rule in rules if not _STYLE.fullmatch(rule)), None):
            return f"the style {lost[:40]}"
    return None


def _are_blocks_sound(text: str) -> bool:
    """The filter parses blocks and writes them anew."""
    opened: list[str] = []
    for comment in (piece["comment"] for piece in _PIECE.finditer(text) if "wp:" in (piece["comment"] or "")):
        if not (block := _BLOCK.fullmatch(comment)) or (
            block["settings"] and not _as_written(block["settings"])
        ):
            return False
        if block["end"]:
            if not opened or opened.pop() != block["name"]:
                return False
        elif not block["void"]:
            opened.append(block["name"])
    return not opened


def _as_written(settings: str) -> str | None:
    try:
        written = json.dumps(json.loads(settings), separators=(",", ":"), ensure_ascii=False)
    except (ValueError, RecursionError):
        return None
    for plain, escaped in _ESCAPED_IN_BLOCK.items():
        written = written.replace(plain, escaped)
    return written.replace("{}", "[]")


def _is_piece_respelt(piece: re.Match[str]) -> bool:
    if (comment := piece["comment"]) is not None:
        if not (block := _BLOCK.fullmatch(comment)):
            return not comment or comment.endswith("-")
        settings = block["settings"]
        return block["name"].startswith("core/") or bool(settings and settings != _as_written(settings))
    if not (tag := _TAG.fullmatch(piece[0])):
        return True
    attributes = _ATTRIBUTE.findall(tag[3])
    for name, quoted in attributes:
        is_loose_style = name.lower() == "style" and re.search(r"""^.\s*.$|^.\s|\s;|;[\s;"']|\s.$""", quoted)
        if is_loose_style or quoted[:1] not in "\"'":
            return True
    written = "".join(f" {name}={quoted}" if quoted else f" {name}" for name, quoted in attributes)
    return piece[0] != f"<{tag[1]}{tag[2]}{written}{' /' if tag['slash'] else ''}>"
