"""A product's name, taken apart so that two shops' spellings of it can be compared."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from brokenly.rules.suggestions.vocabulary import (
    COLOURS,
    COMES_WITH,
    FILLERS,
    FITS,
    SAME_QUANTITY,
    SYNONYMS,
    UNITS,
)

LONGEST_TITLE = 250
_MOST_PIECES_JOINED = 5
_NO_PLURALS = FITS | COMES_WITH | SYNONYMS.keys()
_UNSEEN = re.compile("[\u0300-\u036f™®©]|(?<=[a-z])['’](?=s\\b)")
_INCHES = re.compile(r"""(?<=\d)(?:''|["”″'’])""")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_WORD = re.compile(r"[^\W_]+(?:[-./][^\W_]+)*")
_PIECE = re.compile(r"[^\W_]+")
_RUN = re.compile(r"\d+|[^\W\d_]+")
_NUMBER = re.compile(r"v?(\d+(?:\.\d{1,2})?)")
_UNIT = "|".join(sorted(UNITS, key=len, reverse=True))
_MEASURE = re.compile(
    rf"(?<![\w./-])(\d{{1,4}}(?:[.,]\d+)?)(?:st|nd|rd|th)?[ -]?({_UNIT})\b(?![-/]?\d| (?:1|one)\b)"
)
_WORN_SIZE = re.compile(
    r"\b(?:size|grosse|taille|talla):? (?:(?:us|uk|eu) ?)?"
    r"(?:(\d\d?(?:\.5)?)|(x{0,3}[sml])(?:mall|edium|arge)?)\b"
)
_PACK_OF = re.compile(r"\b(?:pack|set|box|case) of (\d+)")
_YEAR = re.compile(r"(?:19|20)\d\d")
# Shaped like model numbers, but shared by many products.
_STANDARD = re.compile(
    r"\d{3,4}[pi]|\d+x\d*|\d+x\d+\w*|80211\w*|mp[34]|usb\d+|cat\d\w?|ddr\d|rj\d\d|ipx?\d\d?|\d+(?:st|nd|rd|th)"
    r"|\d+in1|\d+[a-z]{5,}|\d+(?:mm|rpm|bit|mbps|dpi|btu)|10100\d*|\d0{3,}|[2-8][dkg]|ps\d"
)
_CAPITALS = re.compile(r"(?<![\w-])[A-Z]{6,}(?![\w/-])")
_CLAUSE_END = re.compile(r"\s[-–—|]\s|[,(:]|\sin\s")
_UNSPACED = re.compile("[\u3040-\u30ff\u4e00-\u9fff]+")


@dataclass(frozen=True, slots=True)
class Title:
    words: tuple[str, ...]  # in order, each without its punctuation
    joins: frozenset[str]  # the words, their pieces, and neighbours run together: `KX-TG 10` has `kxtg10`
    squeezed: str  # all of it, run together
    codes: tuple[str, ...]  # its own model numbers
    colourless: frozenset[str]  # those among them that were made by dropping a colour's letters
    numbers: frozenset[str]  # versions, years and sizes with no unit
    measures: dict[str, set[float]]  # by unit
    worn_sizes: frozenset[str]  # as in `size 9` and `size M`
    own_words: frozenset[str]  # those before any "for" or "with"
    fits: frozenset[str]  # those after "for"
    kind: str  # the word most likely to say what sort of thing it is


def folded(text: str) -> str:
    text = _UNSEEN.sub("", text[:LONGEST_TITLE].casefold())
    if not text.isascii():
        text = _UNSEEN.sub("", unicodedata.normalize("NFKD", text))
        text = _UNSPACED.sub(_in_pairs, text)
    return _THOUSANDS.sub("", _INCHES.sub("in ", text))


def _in_pairs(run: re.Match[str]) -> str:
    """Chinese and Japanese have no spaces, and pairs of characters serve as their words."""
    return f" {' '.join(run[0][at : at + 2] for at in range(max(1, len(run[0]) - 1)))} "


def search_terms(text: str) -> str:
    """What an index finds a name by, separated by spaces."""
    return " ".join(map(_terms, text[:LONGEST_TITLE].split()))


@lru_cache(50_000)
def _terms(written: str) -> str:
    terms: list[str] = []
    for word in _WORD.findall(folded(written)):
        terms += ("".join(pieces := _PIECE.findall(word)), *pieces, *_RUN.findall(word))
    return " ".join(dict.fromkeys(_stem(term) for term in terms if term not in FILLERS))


@lru_cache(50_000)
def _stem(word: str) -> str:
    if word.endswith("s") and word.isalpha() and len(word) > 3 and word not in _NO_PLURALS:
        word = re.sub(r"(?<=..)ies$", "y", word)
        word = re.sub(r"(?<=ch|sh|ss)es$|(?<![sui])s$", "", word)
    return SYNONYMS.get(word, word)


@lru_cache(50_000)
def _words_in(written: str) -> tuple[str, ...]:
    if number := _NUMBER.fullmatch(written):
        return (number[1].rstrip("0").rstrip(".") if "." in written else number[1],)
    pieces = _PIECE.findall(written)
    if any(map(str.isdigit, written)):
        return ("".join(pieces),)
    return tuple(_stem(piece) for piece in pieces if piece not in FILLERS)


@lru_cache(20_000)
def read_title(text: str) -> Title:
    lettered = {"".join(_PIECE.findall(code)).lower() for code in _lettered_codes(text[:LONGEST_TITLE])}
    text = _PACK_OF.sub(r"\1 pack", folded(text))
    measures: dict[str, set[float]] = {}
    sizes: set[str] = set()

    def measure(found: re.Match[str]) -> str:
        amount, unit = float(found[1].replace(",", ".")), UNITS[found[2]]
        smallest, worth = SAME_QUANTITY.get(unit, (unit, 1))
        measures.setdefault(smallest, set()).add(amount * worth)
        sizes.add(f"{amount:g}{unit}".replace(".", ""))
        return f"{amount:g}{unit}"

    pieces, text = _PIECE.findall(text), _MEASURE.sub(measure, text)
    words: list[str] = []
    own: list[str] = []
    fits: list[str] = []
    kind = ""
    for clause in _CLAUSE_END.split(text):
        part: list[str] = own
        for word in (word for written in _WORD.findall(clause) for word in _words_in(written)):
            if word in FITS or word in COMES_WITH:
                part = fits if word in FITS or (part is fits and not fits) else []
            else:
                words.append(word)
                part.append(word)
        if not kind:
            kind = next((word for word in reversed(own[1:]) if word.isalpha() and word not in COLOURS), "")
    codes = [word for word in words if word in lettered or (word not in sizes and _is_code(word))]
    colourless = [stem for code in codes if (stem := _without_colour(code, words))]
    joins = {
        "".join(pieces[start:end])
        for start in range(len(pieces))
        for end in range(start + 2, min(start + _MOST_PIECES_JOINED, len(pieces)) + 1)
    }
    return Title(
        words=tuple(dict.fromkeys(words + colourless)),
        joins=frozenset(
            (*joins, *words, *colourless, *(_stem(piece) for piece in pieces if not piece.isdigit()))
        ),
        squeezed="".join(pieces),
        codes=tuple(dict.fromkeys(codes + colourless)),
        colourless=frozenset(colourless).difference(codes),
        numbers=frozenset(word for word in own if word[0].isdigit() and _is_number(word)),
        measures=measures,
        worn_sizes=frozenset(map("".join, _WORN_SIZE.findall(text))),
        own_words=frozenset(own),
        fits=frozenset(fits).difference(own),
        kind=kind,
    )


def _lettered_codes(text: str) -> list[str]:
    """Model numbers with no digit: they stand in capitals, and cannot be pronounced."""
    capitals = [] if text.isupper() else _CAPITALS.findall(text)
    return [word for word in capitals if 4 * sum(map(word.count, "AEIOU")) <= len(word)]


def _without_colour(code: str, words: list[str]) -> str:
    """One shop's `TXSR506B`, in black, is another's `TXSR506`."""
    colours = ["stainlesssteel" if word == "stainless" else word for word in words if word in COLOURS]
    for length in range(min(6, len(code) - 4), 0, -1):
        ending = code[-length:]
        if ending.isalpha() and any(re.match(".*".join(ending), colour) for colour in colours):
            return code[:-length]
    return ""


def _is_number(word: str) -> bool:
    return bool(_NUMBER.fullmatch(word)) and not _is_code(word)


def _is_code(word: str) -> bool:
    if word.isalpha() or "." in word or _STANDARD.fullmatch(word):
        return False
    return len(word) > 3 and not _YEAR.fullmatch(word) if word.isdigit() else True
