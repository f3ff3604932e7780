"""How alike two products' names are, and what in them shows that the products differ."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from operator import mul

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Prefix

from brokenly.rules.suggestions.titles import Title
from brokenly.rules.suggestions.vocabulary import (
    ACCESSORIES,
    ALTERNATIVES,
    COLOURS,
    COVERINGS,
    EDITIONS,
    TERMS_OF_SALE,
)

Rarity = Callable[[str], float]  # of a word among the products on offer, from near 0 to 1
_DIGITS = re.compile(r"\d+")
_PART_NUMBER = 6  # a code this long names one item, and not a range
_RARE = 0.8  # such a word names a range of products, and not a sort
_ROUNDING = 0.03  # one shop's 15.4 inches are another's 15


@dataclass(frozen=True, slots=True, kw_only=True)
class Resemblance:
    covered: float  # the share of the wanted name that the offered one has, rare words counting most
    explained: float  # and the other way round
    model: float  # 1 if they share a model number; less if it is short or only nearly the same
    shared_code: str  # the longest that both spell alike
    other_model: bool
    other_maker: bool
    differences: int  # in colour, size, version and the like, where both state one
    other_edition: bool
    qualified: bool  # the offered name has another word in the midst of the wanted one, such as "hooded"
    is_accessory: bool  # one is something for the other
    is_related: bool

    @property
    def score(self) -> float:
        """About 1 for the same words, and more with the same model number."""
        against = 0.13 * self.differences + 0.05 * (self.other_edition + self.other_maker + self.other_model)
        return (
            0.65 * self.covered + 0.35 * self.explained + 0.5 * self.model - against - 0.2 * self.is_accessory
        )


def resemblance(wanted: Title, offered: Title, rarity: Rarity) -> Resemblance:
    there, back = _matches(wanted, offered), _matches(offered, wanted)
    covered, explained = _share(wanted, there, rarity), _share(offered, back, rarity)
    model = max(_model(wanted, offered, there, rarity), _model(offered, wanted, back, rarity))
    shared = max(_shared_codes(wanted, offered) + _shared_codes(offered, wanted), key=len, default="")
    is_one_item = len(shared) >= _PART_NUMBER and model > 0.9
    is_accessory = _is_for(offered, wanted, back) or _is_for(wanted, offered, there)
    other_number = bool(wanted.numbers - offered.joins and offered.numbers - wanted.joins)
    unshared = {
        word
        for title, found in ((wanted, there), (offered, back))
        for word in title.own_words
        if not found[word]
    }
    other_terms = bool(unshared & TERMS_OF_SALE) or _is_multipack(wanted) != _is_multipack(offered)
    other_maker = not any(list(there.values())[:1] + list(back.values())[:1])
    if is_accessory:
        # Shops differ in what they call a thing, but a case is never what it covers.
        is_mere_wording = wanted.kind in ACCESSORIES - COVERINGS and covered + explained > 0.9
        is_related = is_mere_wording or (model > 0.9 and not (wanted.kind and offered.kind in COVERINGS))
    else:
        # Makers of unrelated things hit on the same short model numbers.
        by_chance = other_maker and not is_one_item and not any(there[w] for w in there if w.isalpha())
        in_one_range = not other_maker and any(
            rarity(w) > _RARE for w in _telling(wanted, there) if w.isalpha()
        )
        is_related = (
            (model > 0.4 and not by_chance)
            or in_one_range
            or _is_alike(wanted, offered, there, covered, explained)
        )
    return Resemblance(
        covered=covered,
        explained=explained,
        model=model,
        shared_code=shared,
        other_model=_has_stray_code(wanted, there) and _has_stray_code(offered, back),
        other_maker=other_maker,
        differences=_differences(wanted, offered) + (other_number and not is_one_item),
        other_edition=other_terms or bool(unshared & EDITIONS and not is_one_item),
        qualified=_is_qualified(offered, back),
        is_accessory=is_accessory,
        is_related=is_related,
    )


def _telling(title: Title, found: dict[str, float]) -> list[str]:
    """A maker and a colour in common do not make two things alike."""
    return [word for word in title.words[1:] if found[word] > 0.7 and word not in COLOURS]


def _is_alike(
    wanted: Title, offered: Title, found: dict[str, float], covered: float, explained: float
) -> bool:
    same_kind = (wanted.kind in offered.own_words and covered > 0.1) or (
        offered.kind in wanted.own_words and covered > 0.2
    )
    return same_kind or covered > 0.8 or (len(_telling(wanted, found)) > 1 and covered + explained > 0.6)


def _matches(title: Title, other: Title) -> dict[str, float]:
    """How well the other name has each of this one's words, from 0 to 1."""
    found = {
        word: 1.0
        if word in other.joins
        else _near_code(word, other)
        if word in title.codes
        else _near(word, other)
        for word in title.words
    }
    for first, second in zip(title.words, title.words[1:], strict=False):
        if first + second in other.words:
            found[first] = found[second] = 1.0
    return found


def _near(word: str, other: Title) -> float:
    """A word that is misspelt or cut short, or a number that is part of a model's."""
    if word.isdigit():
        return 0.7 * any(word in _DIGITS.findall(code) for code in other.codes)
    if len(word) < 4 or not word.isalpha():
        return 0
    if process.extractOne(word, other.words, scorer=fuzz.ratio, score_cutoff=84):
        return 0.8
    return 0.6 * (word in other.squeezed or any(word[:end] in other.words for end in range(4, len(word))))


def _near_code(code: str, other: Title) -> float:
    """Shops add letters for a colour or a country. Other digits mean another model."""
    digits = max(_DIGITS.findall(code), key=len, default="")
    if digits not in other.squeezed:
        return 0
    if len(code) > 4 and code in other.squeezed:
        return 0.85
    if not digits:
        return _near(code, other)
    best = 0.0
    for join in other.joins:
        if digits in join and len(join) > 2 and (len(digits) > 4 or digits in _DIGITS.findall(join)):
            start = Prefix.similarity(code, join) / len(code)
            best = max(best, fuzz.ratio(code, join) / 100 * (0.75 + 0.1 * start))
    return best if best > 0.45 else 0


def _share(title: Title, found: dict[str, float], rarity: Rarity) -> float:
    weights = [rarity(word) * (1 if word in title.own_words else 0.6) for word in found]
    return sum(map(mul, weights, found.values())) / (sum(weights) or 1)


def _model(title: Title, other: Title, found: dict[str, float], rarity: Rarity) -> float:
    own = (code for code in title.codes if code not in title.fits and code not in other.fits)
    weights = {code: min(1, len(code) / 5, rarity(code) / 0.7) for code in own}
    loose = title.colourless | other.colourless
    return max(
        (found[code] ** 2 * weights[code] * (0.85 if code in loose else 1) for code in weights), default=0
    )


def _shared_codes(title: Title, other: Title) -> list[str]:
    return [code for code in title.codes if code in other.joins and code not in title.fits | other.fits]


def _has_stray_code(title: Title, found: dict[str, float]) -> bool:
    return any(found[code] < 1 for code in title.codes if code in title.own_words)


def _is_multipack(title: Title) -> bool:
    return any(1 < count <= 12 for count in title.measures.get("pack", ()))


def _is_qualified(title: Title, found: dict[str, float]) -> bool:
    places = [place for place, word in enumerate(title.words) if found[word]]
    between = title.words[places[1] : places[-1]] if len(places) > 1 else ()
    return any(word.isalpha() and not found[word] and word not in COLOURS for word in between)


def _is_for(part: Title, whole: Title, found: dict[str, float]) -> bool:
    if not ACCESSORIES.isdisjoint(whole.own_words) or whole.fits:
        return False
    names_it = sum(found[word] == 1 for word in part.fits) > sum(found[word] == 1 for word in part.own_words)
    return (names_it and not found.get(part.kind)) or (
        part.kind in ACCESSORIES and not found[part.kind] and part.kind not in whole.joins
    )


def _differences(one: Title, other: Title) -> int:
    count = int(bool(one.worn_sizes and other.worn_sizes and one.worn_sizes.isdisjoint(other.worn_sizes)))
    for group in ALTERNATIVES:
        ours, theirs = group.intersection(one.words), group.intersection(other.words)
        count += bool(ours and theirs and ours.isdisjoint(theirs))
    for unit in one.measures.keys() & other.measures.keys():
        pairs = ((a, b) for a in one.measures[unit] for b in other.measures[unit])
        count += all(abs(a - b) > _ROUNDING * a for a, b in pairs)
    return count
