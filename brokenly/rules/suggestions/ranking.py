"""Orders the candidates for one product, and says which are surely that product."""

from collections.abc import Iterable
from dataclasses import dataclass

from brokenly.model.suggestions import Candidate
from brokenly.rules.barcodes import barcode
from brokenly.rules.suggestions.likeness import Rarity, Resemblance, resemblance
from brokenly.rules.suggestions.titles import Title, read_title
from brokenly.rules.suggestions.vocabulary import COLOURS
from brokenly.rules.suggestions.wanted import Wanted, part_number, with_brand

_BY_BARCODE = 3.0  # above any score that words can earn
_CLEAR_LEAD = 0.08
_LONG_CODE = 5


@dataclass(frozen=True, slots=True)
class Match:
    candidate: Candidate
    score: float
    proof: str | None  # what shows that it is the same product: "barcode", "model number" or "name"


def ranked(wanted: Wanted, candidates: Iterable[Candidate], rarity: Rarity) -> list[Match]:
    """The best first, and none that is unrelated."""
    matches, compared = [], []
    by_title: dict[tuple[str, str, str], tuple[Title, Title, Resemblance]] = {}  # sizes often share a title
    for candidate in candidates:
        if wanted.gtin and wanted.gtin == barcode(candidate.gtin):
            matches.append(Match(candidate, _BY_BARCODE, "barcode"))
            continue
        if (key := (candidate.title, candidate.brand, candidate.mpn)) not in by_title:
            title, offered = _titles(wanted, candidate)
            by_title[key] = title, offered, resemblance(title, offered, rarity)
        title, offered, alike = by_title[key]
        if alike.is_related:
            compared.append((alike.score, candidate, offered, _proof(title, offered, alike, rarity)))
    compared.sort(key=lambda one: -one[0])
    for score, candidate, offered, proof in compared:
        rivals = (other for close, _, other, _ in compared if close > score - _CLEAR_LEAD)
        may_be_sure = proof and not (wanted.is_guess or (wanted.gtin and barcode(candidate.gtin)))
        is_sure = may_be_sure and all(_is_twin(offered, rival, rarity) for rival in rivals)
        matches.append(Match(candidate, score, proof if is_sure else None))
    return matches


def _titles(wanted: Wanted, candidate: Candidate) -> tuple[Title, Title]:
    """A part number that is kept beside a name joins it only if the other has it too."""
    name, offered = wanted.name, with_brand(candidate.title, candidate.brand)
    if candidate.mpn and part_number(candidate.mpn) in {part_number(wanted.mpn), *read_title(name).joins}:
        offered += f" - {part_number(candidate.mpn)}"
    if wanted.mpn and part_number(wanted.mpn) in read_title(offered).joins:
        name += f" - {part_number(wanted.mpn)}"
    return read_title(name), read_title(offered)


def _proof(wanted: Title, offered: Title, alike: Resemblance, rarity: Rarity) -> str | None:
    if alike.differences or alike.is_accessory or alike.other_edition:
        return None
    # A name or a range's number goes for every colour, where a part number has its own.
    if (COLOURS.keys() & wanted.words) - set(offered.words) and len(alike.shared_code) < _LONG_CODE:
        return None
    if (
        alike.shared_code
        and alike.model + alike.covered / 3 >= 0.8
        and _is_decisive(alike.shared_code, wanted, offered)
    ):
        is_plausible = alike.covered + alike.explained > (1 if alike.other_maker else 0.5)
        return "model number" if is_plausible else None
    if (
        len(wanted.words) < 3
        or sum(map(rarity, wanted.words)) < 1.5
        or alike.other_maker
        or not offered.words
    ):
        return None
    strays = (wanted.numbers | set(wanted.codes)) - offered.joins, offered.numbers - wanted.joins
    # Without a model number, a name may be that of a whole range.
    has_own_model = not alike.shared_code and not all(map(str.isdigit, offered.codes))
    lacks_maker = offered.words[0] not in wanted.joins and (
        len(wanted.words) < 4 or not wanted.words[0].isalpha()
    )
    if any(strays) or has_own_model or lacks_maker or alike.qualified:
        return None
    return "name" if alike.covered > 0.88 and alike.explained > 0.55 else None


def _is_decisive(shared: str, wanted: Title, offered: Title) -> bool:
    """Not if a short code is only the range's, or each has another code that is nearly the other's."""
    ours, theirs = set(wanted.codes) - offered.joins - wanted.fits, set(offered.codes) - wanted.joins
    if len(shared) < 5 and any(len(code) > len(shared) and code not in offered.squeezed for code in ours):
        return False
    return not any(
        a[:3] == b[:3] and len(a) >= len(shared) and not (a.startswith(b) or b.startswith(a))
        for a in ours
        for b in theirs
    )


def _is_twin(one: Title, other: Title, rarity: Rarity) -> bool:
    """Two listings of one product are no rivals."""
    return one == other or bool(_proof(one, other, resemblance(one, other, rarity), rarity))
