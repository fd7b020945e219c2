"""Find the amounts in a sentence, with their units and with the signs that the words around them give."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from finsig.text.lexicon import word_set
from finsig.text.notation import without_notation
from finsig.text.periods import MONTHS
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
_DIGIT = re.compile(r"\d")
_YEAR = re.compile(r"\b((?:19|20)\d\d)(?:-\d\d)?\b")
_DASH_OF_RANGE = re.compile(r"(?<=[\d%])(?:[-–]| [-–] )(?=[$€£¥]?\.?\d)")
_BEFORE_A_VALUE = word_set("was were is are of to from at by and or totaled totaling approximately")
"""After these words, "(20%)" is a negative value. After any other word, or after an amount, it is an aside."""
_NUMBERED = word_set(
    "note notes item page pages table no part section topic asu asc form chapter phase level tier covid rule"
)
MARK = "#"

RISES = word_set(
    """increase increased increases increasing rose rise grew grow growth up higher improved improvement expanded
    expansion climbed raised favorable favorably more"""
)
FALLS = word_set(
    """decrease decreased decreases decreasing fell fall declined decline declines down lower reduced reduction dropped
    drop contracted deteriorated worsened lowered unfavorable unfavorably less shrank"""
)
GAINS = word_set(
    "gain gains income profit earnings provided generated benefit inflow inflows surplus favorable positive"
)
LOSSES = word_set("loss losses used outflow outflows deficit unfavorable negative")
_NEGATIVE = FALLS | LOSSES
_MOVE, _OUTCOME = "|".join(sorted(RISES | FALLS)), "|".join(sorted(GAINS | LOSSES))
_HEDGES = r"(?: (?:by|approximately|about|nearly|over|almost|roughly|slightly|only))*"
_MOVEMENT_BEFORE = re.compile(
    rf"\b(?:({_MOVE})"
    r"|((?:in|de)creases?|declines?|growth|reduction|improvement) (?:in (?:(?!of # )[a-z]+ ){1,10}?)?(?:of|was)"
    rf"|({_MOVE}) (?:[a-z]+ ){{1,5}}?by"
    r"|(higher|lower|(?:in|de)creased|reduced) (?:(?!to |from )[a-z]+ ){1,4}?of)"
    rf"{_HEDGES}(?: #(?: points?)?(?: or| and)?)*{_HEDGES}$"
)
_MOVEMENT_AFTER = re.compile(
    r"(?:(?:or )?# )?(?:points? )?(?:net |overall |organic )?(?:year over year )?"
    r"(increase|decrease|decline|rise|drop|growth|reduction|improvement|higher|lower|more|less)\b"
    r"(?! (?:of|by) #| #)"
)
_OUTCOME_BEFORE = re.compile(rf"\b({_OUTCOME})(?: (?!(?:{_OUTCOME}|tax|taxes|and|compared)\b)[a-z]+){{0,7}}$")
_OUTCOME_AFTER = re.compile(rf"(?:(?:net|pre|after|tax|operating|unrealized|non|cash) )*({_OUTCOME})\b(?! tax)")


@dataclass(frozen=True, slots=True)
class Amount:
    value: float
    unit: str | None
    """A currency or `percent`. It is None for a count, and where the source has lost its `$` and `%` signs."""
    scale: float
    movement: int = 0
    """1 if the amount is the size of a rise, -1 if it is the size of a fall, and 0 for a level."""
    outcome: int = 0
    """1 if the words call the amount a gain, income or cash provided, and -1 for a loss or cash used."""


class Masked(NamedTuple):
    words: list[str]
    """The words, with `MARK` in place of each amount. Dates are left out."""
    amounts: dict[int, Amount]
    """The amounts, by their positions among the words."""


def amounts(text: str) -> list[Amount]:
    return list(masked(text).amounts.values())


def numerals(plain: str) -> list[re.Match[str]]:
    """Find the amounts of a text in lower case, with their places in it."""
    if not _DIGIT.search(plain) and "percent" not in plain and "illion" not in plain:
        return []
    tokens = list(_TOKEN.finditer(_DASH_OF_RANGE.sub(lambda dash: " " * len(dash[0]), plain)))
    words = [None, *(token["word"] for token in tokens)]
    return [token for token, word in zip(tokens, words, strict=False) if token["number"] and _is_amount(token, word)]


@lru_cache(maxsize=4000)  # Ranking reads the amounts of each sentence several times.
def masked(text: str) -> Masked:
    plain = _YEAR.sub(r"\1", without_notation(text).lower().replace("−", "-"))
    tokens = list(_TOKEN.finditer(_DASH_OF_RANGE.sub(" to ", plain)))
    words: list[str] = []
    by_position = {}
    # In "$2-3 million", the first amount carries the currency sign for both.
    currencies: dict[re.Match[str], str | None] = {}
    for index, token in enumerate(tokens):
        previous = words[-1] if words else ""
        if token["word"]:
            words.append(token["word"])
        elif _is_amount(token, tokens[index - 1]["word"] if index else None):
            last = _end_of_range(token, tokens[index + 1 : index + 3], previous)
            amount = amount_of(token, last, previous)
            by_position[len(words)] = amount if amount.unit else replace(amount, unit=currencies.get(token))
            currencies[_with_unit(token, last)] = amount.unit
            words.append(MARK)
    for position, amount in by_position.items():
        before, after = (
            " ".join(side) for side in (words[max(0, position - 18) : position], words[position + 1 : position + 6])
        )
        movement = _sign(_MOVEMENT_AFTER.match(after) or _MOVEMENT_BEFORE.search(before))
        outcome = 0 if movement else _sign(_OUTCOME_AFTER.match(after) or _OUTCOME_BEFORE.search(before))
        by_position[position] = replace(amount, movement=movement, outcome=outcome)
    return Masked(words, by_position)


def _sign(match: re.Match[str] | None) -> int:
    if match is None:
        return 0
    return -1 if next(filter(None, match.groups())) in _NEGATIVE else 1


def _is_amount(token: re.Match[str], word_before: str | None) -> bool:
    if token["currency"] or token["suffix"] or token["scale"] in SCALES:
        return True
    is_year = re.fullmatch(r"(?:19|20)\d\d", token["number"]) or word_before in ("fy", "fiscal")
    return not (is_year or token["scale"] or word_before in _NUMBERED or word_before in MONTHS)


def _end_of_range(token: re.Match[str], following: list[re.Match[str]], previous: str) -> re.Match[str] | None:
    joins = following[:1] and (following[0]["word"] == "to" or (following[0]["word"], previous) == ("and", "between"))
    return following[1] if joins and len(following) > 1 else None


def _with_unit(token: re.Match[str], last: re.Match[str] | None) -> re.Match[str]:
    """Return the token that carries this amount's unit. In "$2 to $3 million", the last amount has it for both."""
    is_bare = not (token["scale"] or token["suffix"] or re.search(r",\d{3}", token["number"]))
    if not (is_bare and last and last["number"]) or (token["currency"] and last["suffix"]):
        return token
    return last if _number(token) < 100 * _number(last) else token  # "From $900 to $1.2 million" is no range.


def _number(token: re.Match[str]) -> float:
    return _SPELT.get(token["number"]) or float(token["number"].replace(",", ""))


def amount_of(token: re.Match[str], last: re.Match[str] | None = None, previous: str = "") -> Amount:
    """Read a numeral. `last` ends the range that the numeral opens, and `previous` is the word before it."""
    with_unit = _with_unit(token, last)
    unit, factor = _SUFFIXES.get(with_unit["suffix"], (None, 1))
    scale = _SCALES.get(with_unit["scale"], 1)
    is_closed = token["closed"] or (token["closed_late"] and previous in _BEFORE_A_VALUE)
    is_negative = "-" in token["before"] or ("(" in token["before"] and is_closed)
    value = float(f"{_number(token) * scale * factor:.12g}") * (-1 if is_negative else 1)
    return Amount(value, _CURRENCIES.get(token["currency"], unit), scale)
