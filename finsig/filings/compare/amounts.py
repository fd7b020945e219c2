"""Find the amounts in a sentence, resolve their units, and match each with the amount it replaces from last year."""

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
_TOKEN = re.compile(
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
"""After these words, "(20%)" is a negative value. After any other word, or after an amount, it is an aside."""
_NUMBERED = word_set(
    "note notes item page pages table no part section topic asu asc form chapter phase level tier covid rule"
)
_MOVEMENTS = (UP | DOWN | {"change", "changed", "changes", "impact", "impacted", "offset"}) - {"loss", "losses"}
_MARK = "#"


@dataclass(frozen=True, slots=True)
class Amount:
    value: float
    unit: str | None
    """A currency or `percent`. It is None for a count, and where the source has lost its `$` and `%` signs."""
    scale: float
    is_movement: bool
    """Whether the amount is the size of a rise or fall, which swings far more from year to year than a level does."""


@dataclass(frozen=True, slots=True)
class Replacement:
    old: Amount
    new: Amount
    is_restated: bool = False
    """Whether the new amount was already in last year's sentence, and is repeated as the older figure."""

    @property
    def changes_sign(self) -> bool:
        """Both amounts need a unit or a scale, because a bare "(1)" may be a footnote's mark."""
        return self.old.value * self.new.value < 0 and all(
            amount.unit or amount.scale > 1 for amount in (self.old, self.new)
        )

    @property
    def ratio(self) -> float | None:
        return self.new.value / self.old.value if self.old.value else None

    @property
    def magnitudes(self) -> float:
        """The number of powers of ten by which the amount moved. A move to or from zero counts as one."""
        return abs(math.log10(abs(self.ratio))) if self.ratio else 1


def amounts(text: str) -> list[Amount]:
    return list(_masked(text)[1].values())


def replacements(before: str, now: str) -> list[Replacement]:
    """Pair the amounts that changed, wherever the same word leads up to the old amount and the new.

    A restated amount is returned only if no other amount changed.
    """
    (old_words, old), (new_words, new) = _masked(before), _masked(now)
    years_differ = _YEAR.findall(before) != _YEAR.findall(now)
    first_positions = {amount.value: position for position, amount in reversed(old.items())}

    def is_restated(position: int, amount: Amount) -> bool:
        return amount.value in first_positions and (years_differ or first_positions[amount.value] < position)

    matching = (
        (position, new[new_position]) for position, new_position in _matching(old_words, new_words) if position in old
    )
    pairs = [Replacement(old[position], amount, is_restated(position, amount)) for position, amount in matching]
    changed = [pair for pair in pairs if pair.old.value != pair.new.value and _are_comparable(pair.old, pair.new)]
    return [pair for pair in changed if not pair.is_restated] or changed[:1]


def _matching(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    for block in Indel.opcodes(old, new).as_matching_blocks():
        # An amount that opens a block follows different words in each year, so it needs more equal words after it.
        skipped = 0 if block.a == block.b == 0 or block.size > 3 else 1
        yield from ((block.a + offset, block.b + offset) for offset in range(skipped, block.size))


def _are_comparable(old: Amount, new: Amount) -> bool:
    """Amounts cannot be compared if their units differ, or if one year gives its "millions" only in a heading."""
    bare = min(old, new, key=lambda amount: amount.scale)
    lost_scale = bare.scale == 1 != max(old.scale, new.scale) and abs(bare.value) < 10_000 and bare.value != 0
    return not lost_scale and (old.unit == new.unit or None in (old.unit, new.unit))


@lru_cache(maxsize=4000)  # Ranking reads the amounts of each sentence several times.
def _masked(text: str) -> tuple[list[str], dict[int, Amount]]:
    """Return the words, with a mark in place of each amount, and the amounts by position. Dates are left out."""
    tokens = list(_TOKEN.finditer(_DASH_OF_RANGE.sub(" to ", _YEAR.sub(r"\1", text.lower().replace("−", "-")))))
    words: list[str] = []
    by_position = {}
    # In "$2-3 million", the first amount carries the currency sign for both.
    currencies: dict[re.Match[str], str | None] = {}
    for index, token in enumerate(tokens):
        previous = words[-1] if words else ""
        if token["word"]:
            words.append(token["word"])
        elif _is_amount(token, tokens[index - 1]["word"] if index else None):
            following = tokens[index + 1 : index + 4]
            around = [*words[-4:], *(later["word"] for later in following)]
            movement = previous not in ("to", "from") and not _MOVEMENTS.isdisjoint(around)
            last = _end_of_range(token, following, previous)
            amount = _amount(token, last, previous, movement)
            by_position[len(words)] = amount if amount.unit else replace(amount, unit=currencies.get(token))
            currencies[last] = amount.unit
            words.append(_MARK)
    return words, by_position


def _is_amount(token: re.Match[str], word_before: str | None) -> bool:
    if token["currency"] or token["suffix"] or token["scale"] in SCALES:
        return True
    is_year = re.fullmatch(r"(?:19|20)\d\d", token["number"]) or word_before in ("fy", "fiscal")
    return not (is_year or token["scale"] or word_before in _NUMBERED or word_before in dates.MONTHS)


def _end_of_range(token: re.Match[str], following: list[re.Match[str]], previous: str) -> re.Match[str]:
    """Return the token that carries this amount's unit. In "$2 to $3 million", the last amount has it for both."""
    joins = following[:1] and (following[0]["word"] == "to" or (following[0]["word"], previous) == ("and", "between"))
    last = following[1] if joins and len(following) > 1 else token
    is_bare = not (token["scale"] or token["suffix"] or re.search(r",\d{3}", token["number"]))
    if not (is_bare and last["number"]) or (token["currency"] and last["suffix"]):
        return token
    return last if _number(token) < 100 * _number(last) else token  # "From $900 to $1.2 million" is no range.


def _number(token: re.Match[str]) -> float:
    return _SPELT.get(token["number"]) or float(token["number"].replace(",", ""))


def _amount(token: re.Match[str], with_unit: re.Match[str], previous: str, is_movement: bool) -> Amount:
    unit, factor = _SUFFIXES.get(with_unit["suffix"], (None, 1))
    scale = _SCALES.get(with_unit["scale"], 1)
    is_closed = token["closed"] or (token["closed_late"] and previous in _BEFORE_A_VALUE)
    is_negative = "-" in token["before"] or ("(" in token["before"] and is_closed)
    value = float(f"{_number(token) * scale * factor:.12g}") * (-1 if is_negative else 1)
    return Amount(value, _CURRENCIES.get(token["currency"], unit), scale, is_movement)
