"""Every way to read the amounts of a sentence as figures: points, ranges, and points with a margin."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from finsig.text.amounts import amount_of, numerals

_SIGN = (
    r"(?:up|down|plus|minus|positive|negative"
    r"|(?:an? )?(?:\w+ )?(?:increase|decrease|decline|growth|loss|profit|gain|earnings|income)(?: per share)? of)"
)
_CODES = "usd|eur|gbp|chf|cad|aud|jpy|rmb|cny|sek|inr"
_HEDGE = rf"(?:approximately|about|around|roughly|maybe|an?|{_CODES})"
_CODE_BEFORE = re.compile(rf"\b({_CODES}) $")
_TO = re.compile(
    r"(?: (?:per|a) (?:diluted )?share| times| (?:decline|decrease|loss))?"
    rf"(?: ?[-–] ?|,? (?:(?:and |up )?to|and|through|or)(?: {_HEDGE})?(?: {_SIGN})?(?: {_HEDGE})?[ -]\+?|,? )"
)
_MARGIN = re.compile(r"(?: (?:per|a) (?:diluted )?share)?,? ?(?:plus(?: or |/| )minus|\+/-|±|give or take) ?")
_FROM_ZERO = re.compile(rf"\b(?:flat|break-? ?even|zero) (?:to|and)(?: {_SIGN})?(?: {_HEDGE})?[ -]$")
_TO_ZERO = re.compile(rf" to(?: {_HEDGE})? (?:flat|break-? ?even|zero)\b")
_REACH = 45


class Figure(NamedTuple):
    start: int
    end: int
    first: float
    last: float
    """The two ends in the order in which they are said, without the signs that words give them."""
    unit: str | None
    scale: float
    form: str
    """`point`, `range` or `margin`, or `from zero` or `to zero` for a range like "flat to up 2%"."""
    joint: str = ""
    """The words between the two ends."""


def figures(plain: str) -> Iterator[Figure]:
    """Read a text in lower case. The readings overlap: "from $2 to $3" may be one range, or an old and a new point."""
    found, has_zero = numerals(plain), any(word in plain for word in ("flat", "even", "zero"))
    for numeral in found:
        amount, (start, end) = amount_of(numeral), _span(numeral)
        point = Figure(
            start, end, amount.value, amount.value, amount.unit or _code(plain, start), amount.scale, "point"
        )
        if has_zero and (zero := _FROM_ZERO.search(plain, max(0, start - _REACH), start)):
            yield point._replace(start=zero.start(), first=0, form="from zero", joint=zero[0])
        elif zero := _TO_ZERO.match(plain, end):
            yield point._replace(end=zero.end(), last=0, form="to zero", joint=zero[0])
        else:
            yield point
    for pair in pairwise(found):
        if figure := _of_two(plain, *pair):
            yield figure


def _code(plain: str, start: int) -> str | None:
    return code[1].upper() if (code := _CODE_BEFORE.search(plain, max(0, start - 5), start)) else None


def _span(numeral: re.Match[str]) -> tuple[int, int]:
    """Leave out a bracket that the numeral does not both open and close."""
    text = numeral[0]
    if ("(" in text) == (")" in text):
        return numeral.span()
    return numeral.end() - len(text.lstrip("( ")), numeral.start() + len(text.rstrip(") "))


def _of_two(plain: str, one: re.Match[str], other: re.Match[str]) -> Figure | None:
    (start, middle), (resumed, end) = _span(one), _span(other)
    joint, last = plain[middle:resumed], amount_of(other)
    if _MARGIN.fullmatch(joint):
        centre = amount_of(one)
        is_share = last.unit == "percent" != centre.unit
        margin = last.value * abs(centre.value) / 100 if is_share else last.value
        low, high = (float(f"{centre.value + sign * margin:.12g}") for sign in (-1, 1))
        return Figure(start, end, low, high, centre.unit, centre.scale, "margin", joint)
    first = amount_of(one, other)
    if _TO.fullmatch(joint) and (first.unit == last.unit or None in (first.unit, last.unit)):
        if first.scale == 1 < last.scale and 100 <= first.value < 1000:  # "$950 to $1.05 billion"
            first = replace(first, value=first.value * last.scale / 1000)
        return Figure(
            start,
            end,
            first.value,
            last.value,
            first.unit or last.unit or _code(plain, start),
            last.scale,
            "range",
            joint,
        )
    return None
