"""Where a document's text holds addresses, to the character.

HTML parsers do not tell positions, and writing a parsed tree back would change other bytes.
"""

import re
from dataclasses import dataclass, field
from enum import Enum, auto

import orjson

from brokenly.rules.edits.prose import ADDRESS, split_at_addresses, without_punctuation
from brokenly.rules.edits.spelling import HtmlText, JsonString, Layer, Splice, link_key
from brokenly.rules.edits.values import Syntax
from brokenly.rules.urls.mistyped import corrected
from brokenly.rules.urls.urls import absolute

# Whatever is opened runs to its close or to the end of the text, so nothing is read twice.
_VALUE = r"""(?:"(?P<double>[^"]*+)"?|'(?P<single>[^']*+)'?|(?P<bare>[^\s>]*+))"""
_ATTRIBUTE = re.compile(rf"[\s/]*+(?P<name>[^\s/>][^\s/>=]*+)(?:\s*+=\s*+{_VALUE})?")
_ANY_ATTRIBUTE = re.sub(r"P<\w+>", ":", _ATTRIBUTE.pattern)
_MARKUP = re.compile(
    r"<!--(?P<comment>.*?)(?:-->|\Z)"
    rf"|<(?P<closing>/?)(?P<tag>[a-zA-Z][^\s/>]*+)(?P<attributes>(?:{_ANY_ATTRIBUTE})*+)[\s/]*+>?",
    re.DOTALL,
)
_BLOCK = re.compile(r"\s*(?P<closing>/?)wp:(?P<name>[\w/-]+)")
_JSON_STRING = re.compile(r'"((?:[^"\\]|\\.)*+)"?', re.DOTALL)
_IN_TEXT = re.compile(
    rf"(?P<address>{ADDRESS.pattern})|(?P<opening>\[[a-zA-Z][\w-]*+(?=\s))|(?P<closing>\])"
    r"""|=\s?(?:"(?P<double>(?:https?:)?/[^"<>]*+)"|'(?P<single>(?:https?:)?/[^'<>]*+)'|(?P<bare>/[^\s\]]++))"""
)
_WHOLE_ADDRESS = re.compile(r"\s*(?:https?:)?/", re.IGNORECASE)
_IN_A_SCRIPT = re.compile(r"""[(=]\s*+["']((?:https?:)?/[^"']*+)(?=["'])""")
_NOT_MARKUP = frozenset({"script", "style", "textarea", "title"})
_SAMPLES = frozenset({"code", "pre"})
_INLINE = frozenset("a abbr b cite code del em font i img ins mark s small span strong sub sup u".split())  # noqa: SIM905
_LINK_TAGS = ("a", "area")
_MOST_LAYERS = 3
PICTURE = "[picture]"


class Holder(Enum):
    ANCHOR = auto()
    SHORTCODE = auto()
    PROSE = auto()
    CAPTION = auto()  # the words of a link that spell out its own address
    SETTING = auto()  # of a block or a page builder
    DATA = auto()  # an attribute for scripts, or data for search engines
    FIELD = auto()
    FRONT_MATTER = auto()
    DEFINITION = auto()  # in Markdown, of a reference that its own file does not use


@dataclass(frozen=True, slots=True)
class Attribute:
    start: int  # with the space before it
    end: int
    value_start: int
    value_end: int
    quoted: bool


@dataclass(slots=True)
class Tag:
    layer: Layer
    name: str
    start: int
    end: int
    attributes: dict[str, Attribute]
    closing: tuple[int, int] | None = None

    def value(self, name: str) -> str:
        found = self.attributes.get(name)
        return self.layer.text[found.value_start : found.value_end] if found else ""


@dataclass(slots=True, eq=False)
class Block:
    name: str
    settings: set[str] = field(default_factory=set)  # the addresses among them, as keys


@dataclass(slots=True)
class AddressSpot:
    """One address in a document."""

    url: str
    holder: Holder
    layer: Layer
    start: int
    end: int
    block: Block
    words_start: int  # in `TextReading.words`
    words_end: int
    tag: Tag | None = None
    brackets: tuple[Splice, ...] | None = None  # what to remove to unlink a link that has no tag


class TextReading:
    """A document's addresses, and its words as a reader sees them, a paragraph to a line."""

    def __init__(self, text: str, base: str, syntax: Syntax) -> None:
        self.spots: list[AddressSpot] = []
        self._base = base
        self._blocks = [Block("")]
        self._words: list[str] = []
        self._length = 0
        document = Layer(text)
        if syntax is Syntax.ADDRESS:
            self._whole(document, Holder.FIELD)
        elif syntax is Syntax.TEXT:
            self._text(document, document)
        elif syntax is Syntax.DESCRIPTION:
            self._description(document)
        elif _is_json(text):
            self._json(document, 0, len(text), Holder.SETTING, depth=0)
        else:
            self._html(document, depth=0)
        self.words = "".join(self._words)

    def _say(self, words: str) -> None:
        self._words.append(words)
        self._length += len(words)

    def _add(self, layer: Layer, start: int, end: int, holder: Holder) -> AddressSpot | None:
        written = layer.text[start:end]
        url = written if corrected(written) else absolute(self._base, written)
        if url is None:
            return None
        block = self._blocks[-1]
        if holder is Holder.SETTING:
            block.settings.add(link_key(url))
        self.spots.append(AddressSpot(url, holder, layer, start, end, block, self._length, self._length))
        return self.spots[-1]

    def _whole(self, layer: Layer, holder: Holder) -> AddressSpot | None:
        written = layer.text.strip()
        if not written or written[0] == "#":
            return None
        start = layer.text.index(written)
        return self._add(layer, start, start + len(written), holder)

    def _description(self, layer: Layer) -> None:
        words, addresses = split_at_addresses(layer.text)
        for before, address in zip(words, addresses, strict=False):
            self._say(before)
            start, end = self._length, self._length + len(address)
            if spot := self._add(layer, start, end, Holder.PROSE):
                spot.words_end, spot.brackets = end, (Splice(start, end),)
            self._say(address)
        self._say(words[-1])

    def _html(self, layer: Layer, depth: int) -> None:
        text, position, in_sample = layer.text, 0, False
        anchor: AddressSpot | None = None
        while True:
            found = _MARKUP.search(text, position)
            end = found.start() if found else len(text)
            if in_sample:
                self._say(HtmlText(layer, position, end).text)
            elif end > position:
                self._text(HtmlText(layer, position, end), HtmlText(layer, position, end, "&"), anchor)
            if anchor:
                anchor.words_end = self._length
            if found is None:
                return
            position, name = found.end(), (found["tag"] or "").lower()
            if not name:
                self._comment(layer, *found.span("comment"), depth)
                continue
            if name not in _INLINE:
                self._say("\n")
            if name in _SAMPLES:
                in_sample = not found["closing"]
            if found["closing"]:
                if name == "a" and anchor and anchor.tag:
                    anchor.tag.closing, anchor = found.span(), None
                continue
            tag = Tag(layer, name, *found.span(), _attributes(text, *found.span("attributes")))
            spot = self._tag(tag, depth)
            if name == "a":
                anchor = spot
            elif name == "img" and anchor:
                self._say(HtmlText(Layer(alt := tag.value("alt")), 0, len(alt)).text or PICTURE)
            elif name in _NOT_MARKUP:
                close = re.compile(rf"</{name}|\Z", re.IGNORECASE).search(text, position)
                position = close.start() if close else len(text)
                if name == "script":
                    self._json(layer, tag.end, position, Holder.DATA, depth)

    def _tag(self, tag: Tag, depth: int) -> AddressSpot | None:
        link = None
        for name, attribute in tag.attributes.items():
            is_link = name == "href" and tag.name in _LINK_TAGS
            if not is_link and (
                not name.startswith(("data-", "on", "action", "formaction")) or tag.name == "img"
            ):
                continue
            value = HtmlText(tag.layer, attribute.value_start, attribute.value_end)
            if is_link:
                if link := self._whole(value, Holder.ANCHOR):
                    link.tag = tag
            elif _WHOLE_ADDRESS.match(value.text):
                self._whole(value, Holder.DATA)
            elif value.text.startswith(("{", "[")):
                self._json(value, 0, len(value.text), Holder.DATA, depth)
            elif name.startswith("on"):
                for found in _IN_A_SCRIPT.finditer(value.text):
                    self._add(value, *found.span(1), Holder.DATA)
        return link

    def _comment(self, layer: Layer, start: int, end: int, depth: int) -> None:
        if not (block := _BLOCK.match(layer.text, start, end)):
            return
        if not block["closing"]:
            self._blocks.append(Block(block["name"]))
            self._json(layer, block.end(), end, Holder.SETTING, depth, in_comment=True)
        if (block["closing"] or layer.text[end - 1] == "/") and len(self._blocks) > 1:
            self._blocks.pop()

    def _json(
        self, layer: Layer, start: int, end: int, holder: Holder, depth: int, in_comment: bool = False
    ) -> None:
        if depth >= _MOST_LAYERS:
            return
        for found in _JSON_STRING.finditer(layer.text, start, end):
            if "/" not in found[1]:
                continue
            string = JsonString(layer, *found.span(1), in_comment)
            if _WHOLE_ADDRESS.match(string.text) and "<" not in string.text:
                self._whole(HtmlText(string, 0, len(string.text), "&"), holder)
            elif holder is Holder.SETTING and ("href" in string.text or "://" in string.text):
                self._html(string, depth + 1)
                self._say("\n")

    def _text(self, prose: Layer, in_shortcode: Layer, anchor: AddressSpot | None = None) -> None:
        """Both layers have the same text, and differ in how they write an ampersand."""
        text, shortcode, offset = prose.text, False, self._length
        for found in _IN_TEXT.finditer(text) if "/" in text else ():
            part = found.lastgroup or ""
            if part in ("opening", "closing"):
                shortcode = part == "opening" and in_shortcode is not prose
                continue
            start, end = found.span(part)
            if part == "address":
                if not shortcode and text[start - 1 : start] == "=":
                    continue  # the parameter of an address with no scheme
                end = start + len(without_punctuation(found[part]))
            elif part == "bare" and not shortcode:
                continue
            if shortcode or part != "address":
                spot = self._add(in_shortcode, start, end, Holder.SHORTCODE)
            elif anchor is None:
                spot = self._add(prose, start, end, Holder.PROSE)
            else:
                is_own = link_key(text[start:end]) == link_key(anchor.url)
                spot = self._add(prose, start, end, Holder.CAPTION) if is_own else None
            if spot:
                spot.words_start, spot.words_end = offset + start, offset + end
        self._say(text)


def _attributes(text: str, start: int, end: int) -> dict[str, Attribute]:
    attributes: dict[str, Attribute] = {}
    for found in _ATTRIBUTE.finditer(text, start, end):
        part = found.lastgroup or "name"
        value = (found.end(), found.end()) if part == "name" else found.span(part)
        attribute = Attribute(*found.span(), *value, quoted=part in ("double", "single"))
        attributes.setdefault(found["name"].lower(), attribute)
    return attributes


def _is_json(text: str) -> bool:
    if not text.lstrip().startswith(("{", "[")):
        return False
    try:
        orjson.loads(text)
    except orjson.JSONDecodeError:
        return False
    return True
