"""The amounts in a sentence with their units resolved, and which of last year's each one replaces."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from rapidfuzz.distance import Indel

from finsig.filings.compare import dates
from finsig.text.lexicon import DOWN, UP, word_set
from finsig.text.words import SCALES

_SPELT = dict(
    zip(
        ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"],
        range(2, 13),
        strict=True,
    )
)
_SCALES = SCALES | {"k": 1e3, "m": 1e6, "mm": 1e6, "b": 1e9, "bn": 1e9}
_CURRENCIES = {"$": "USD", "us$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY", "c$": "CAD", "a$": "AUD"}
_CURRENCIES |= {
    "ca$": "CAD",
    "au$": "AUD",
    "hk$": "HKD",
    "r$": "BRL",
    "s$": "SGD",
    "nt$": "TWD",
    "nz$": "NZD",
    "mx$": "MXN",
}
_SUFFIXES = {"%": ("percent", 1), "percent": ("percent", 1), "percentage": ("percent", 1), "basis": ("percent", 0.01)}
_SUFFIXES |= {"bps": ("percent", 0.01), "cents": ("USD", 0.01), "dollars": ("USD", 1)}
_PIECE = re.compile(
    rf"""(?P<before>(?:\(\ ?)?(?:(?<![\w%-])-)?(?:(?P<currency>{"|".join(map(re.escape, _CURRENCIES))})\ ?[-(]?)?)
         (?<![\w.,])(?P<number>(?:\d{{1,3}}(?:,\d{{3}}){{1,6}}|\d{{1,18}})(?:\.\d{{1,9}})?|\.\d{{1,9}}|(?:{"|".join(_SPELT)})\b)
         (?P<closed>\))?(?:[\ -]?(?P<scale>{"|".join(SCALES)}|(?<=\d)(?:mm?|bn?|k))\b)?
         (?:\ ?(?P<suffix>%|(?:percentage|percent|basis|bps|cents|dollars)\b))?(?!\w)(?P<closed_late>\ ?\))?
       | (?P<word>[a-z]+)""",
    re.X,
)
_YEAR = re.compile(r"\b((?:19|20)\d\d)(?:-\d\d)?\b")
_DASH_OF_RANGE = re.compile(r"(?<=[\d%])(?:[-–]| [-–] )(?=[$€£¥]?\.?\d)")
_BEFORE_A_VALUE = word_set("was were is are of to from at by and or totaled totaling approximately")
"""After another word or an amount, "(20%)" is an aside, and not negative."""
_NUMBERED = word_set(
    "note notes item page pages table no part section topic asu asc form chapter phase level tier covid rule"
)
_MOVEMENTS = (UP | DOWN | {"change", "changed", "changes", "impact", "impacted", "offset"}) - {"loss", "losses"}
_MARK = "#"


@dataclass(frozen=True, slots=True)
class Amount:
    value: float
    unit: str | None
    """A currency or `percent`. None for a count, and where the source has lost its signs."""
    scale: float
    is_movement: bool
    """It is the size of a rise or fall, which swings far more from year to year than a level does."""


@dataclass(frozen=True, slots=True)
class Replacement:
    old: Amount
    new: Amount
    is_restated: bool = False
    """The new amount is one of last year's, which now stands as the older figure."""

    @property
    def changes_sign(self) -> bool:
        """A bare "(1)" may be a footnote's mark."""
        return self.old.value * self.new.value < 0 and all(one.unit or one.scale > 1 for one in (self.old, self.new))

    @property
    def ratio(self) -> float | None:
        return self.new.value / self.old.value if self.old.value else None

    @property
    def magnitudes(self) -> float:
        """By how many powers of ten it moved. To or from nothing counts as one."""
        return abs(math.log10(abs(self.ratio))) if self.ratio else 1


def amounts(text: str) -> list[Amount]:
    return list(_masked(text)[1].values())


def replacements(before: str, now: str) -> list[Replacement]:
    """The amounts that changed, wherever the same word leads up to both. Restated ones only if no other did."""
    (old_words, old), (new_words, new) = _masked(before), _masked(now)
    moved_on = _YEAR.findall(before) != _YEAR.findall(now)
    first_places = {amount.value: at for at, amount in reversed(old.items())}

    def is_restated(at: int, amount: Amount) -> bool:
        return amount.value in first_places and (moved_on or first_places[amount.value] < at)

    matching = ((at, new[to]) for at, to in _matching(old_words, new_words) if at in old)
    facing = [Replacement(old[at], amount, is_restated(at, amount)) for at, amount in matching]
    changed = [one for one in facing if one.old.value != one.new.value and _are_comparable(one.old, one.new)]
    return [one for one in changed if not one.is_restated] or changed[:1]


def _matching(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    for block in Indel.opcodes(old, new).as_matching_blocks():
        # A mark that opens a block has different words before it, so it needs two of the same after it.
        skipped = 0 if block.a == block.b == 0 or block.size > 3 else 1
        yield from ((block.a + offset, block.b + offset) for offset in range(skipped, block.size))


def _are_comparable(old: Amount, new: Amount) -> bool:
    """Not across units, nor where one year leaves its "millions" to a heading."""
    bare = min(old, new, key=lambda one: one.scale)
    lost_scale = bare.scale == 1 != max(old.scale, new.scale) and abs(bare.value) < 10_000 and bare.value != 0
    return not lost_scale and (old.unit == new.unit or None in (old.unit, new.unit))


@lru_cache(maxsize=4000)  # Ranking asks for a sentence several times.
def _masked(text: str) -> tuple[list[str], dict[int, Amount]]:
    """The words with a mark for each amount, and the amounts by their place among them. Dates are left out."""
    pieces = list(_PIECE.finditer(_DASH_OF_RANGE.sub(" to ", _YEAR.sub(r"\1", text.lower().replace("−", "-")))))
    words: list[str] = []
    found = {}
    currencies: dict[re.Match[str], str | None] = {}  # In "$2-3 million", the first amount holds the sign of both.
    for at, piece in enumerate(pieces):
        previous = words[-1] if words else ""
        if piece["word"]:
            words.append(piece["word"])
        elif _is_amount(piece, pieces[at - 1]["word"] if at else None):
            following = pieces[at + 1 : at + 4]
            around = [*words[-4:], *(one["word"] for one in following)]
            movement = previous not in ("to", "from") and not _MOVEMENTS.isdisjoint(around)
            last = _end_of_range(piece, following, previous)
            amount = _amount(piece, last, previous, movement)
            found[len(words)] = amount if amount.unit else replace(amount, unit=currencies.get(piece))
            currencies[last] = amount.unit
            words.append(_MARK)
    return words, found


def _is_amount(piece: re.Match[str], word_before: str | None) -> bool:
    if piece["currency"] or piece["suffix"] or piece["scale"] in SCALES:
        return True
    is_year = re.fullmatch(r"(?:19|20)\d\d", piece["number"]) or word_before in ("fy", "fiscal")
    return not (is_year or piece["scale"] or word_before in _NUMBERED or word_before in dates.MONTHS)


def _end_of_range(piece: re.Match[str], following: list[re.Match[str]], previous: str) -> re.Match[str]:
    """In "$2 to $3 million", the last amount holds the unit of both."""
    joins = following[:1] and (following[0]["word"] == "to" or (following[0]["word"], previous) == ("and", "between"))
    last = following[1] if joins and len(following) > 1 else piece
    is_bare = not (piece["scale"] or piece["suffix"] or re.search(r",\d{3}", piece["number"]))
    if not (is_bare and last["number"]) or (piece["currency"] and last["suffix"]):
        return piece
    return last if _number(piece) < 100 * _number(last) else piece  # "From $900 to $1.2 million" is no range.


def _number(piece: re.Match[str]) -> float:
    return _SPELT.get(piece["number"]) or float(piece["number"].replace(",", ""))


def _amount(piece: re.Match[str], with_unit: re.Match[str], previous: str, is_movement: bool) -> Amount:
    unit, factor = _SUFFIXES.get(with_unit["suffix"], (None, 1))
    scale = _SCALES.get(with_unit["scale"], 1)
    is_closed = piece["closed"] or (piece["closed_late"] and previous in _BEFORE_A_VALUE)
    is_negative = "-" in piece["before"] or ("(" in piece["before"] and is_closed)
    value = float(f"{_number(piece) * scale * factor:.12g}") * (-1 if is_negative else 1)
    return Amount(value, _CURRENCIES.get(piece["currency"], unit), scale, is_movement)
