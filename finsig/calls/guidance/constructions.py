"""Turns of phrase that settle how a sentence's numbers belong together."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from finsig.text.ranges import Figure

_REVISES = re.compile(
    r"\b(?:(?:rais|lift|boost|bump|cut|trimm?|revis|updat)(?:e|es|ed|t?ing)?|lower(?:ed|ing)|goes|moves"
    r"|(?:increas|reduc|decreas|adjust|mov|tak|bring)ing"
    r"|(?:we|have|we've|was|been) (?:\w+ )?(?:increased|reduced|decreased|brought|taken|moved))\b"
)
_CHANGE = re.compile(r"(?<!range )(?<!ranges )(?<!ranging )\b(from|by)(?: (?:approximately|about|roughly))? $")
_FORECAST = re.compile(r"\b(?:expect\w*|anticipat\w+|will|to (?:be|grow|increase|decline|decrease|rise|fall))\b")
_IN_LIST = re.compile(r"(?: (?:per|a) (?:diluted )?share)?(?:,|,? and)(?: [a-z]+){0,3} ")
_LIST_END = re.compile(r"(?: [a-z]+){0,3},? respectively")
REVISED_TO = "revised to"


class Place(NamedTuple):
    """Where a figure stands in a list that ends in "respectively"."""

    position: int
    length: int
    start: int
    """Where the list starts in the sentence."""


def without_changes_as_ranges(plain: str, figures: Sequence[Figure]) -> list[Figure]:
    """In "raising it from $2 to $3" and "raising it by $1 to $3", the numbers are two points and no range.

    Their `joint` then says which is which. In "from $2 to $3 to $4 to $5", the two ranges are left to stand.
    """
    kept = list(figures)
    for change in (one for one in figures if one.form == "range" and one.joint.split()[:1] == ["to"]):
        word, verbs = _CHANGE.search(plain, 0, change.start), list(_REVISES.finditer(plain, 0, change.start))
        if not word or not verbs or _FORECAST.search(plain, verbs[-1].end(), change.start):
            continue
        goes_on = any(change.start < one.start < change.end < one.end for one in figures if one.form == "range")
        is_old_range = word[1] == "from" and (
            goes_on or re.search(r"(?:\d|%|illion|share|up|down),? $", plain[: word.start()])
        )
        if not is_old_range:
            kept = [_marked(one, change, word[1]) for one in kept if one is not change]
    return kept


def _marked(figure: Figure, change: Figure, word: str) -> Figure:
    if figure.form != "point" or not change.start <= figure.start < change.end:
        return figure
    return figure._replace(joint=word if figure.start == change.start else REVISED_TO)


def listed(plain: str, figures: Sequence[Figure]) -> dict[Figure, Place]:
    """Find the figures of each list that ends in "respectively"."""
    places: dict[Figure, Place] = {}
    whole = sorted((one for one in figures if _is_item(plain, one)), key=lambda one: one.start)
    for last in whole if "respectively" in plain else ():
        items = [last] if _LIST_END.match(plain, last.end) and not any(one.end == last.end for one in places) else []
        while items and (earlier := [one for one in whole if _IN_LIST.fullmatch(plain, one.end, items[0].start)]):
            items.insert(0, earlier[0])
        if len(items) > 1:
            places |= {item: Place(position, len(items), items[0].start) for position, item in enumerate(items)}
    return places


def _is_item(plain: str, figure: Figure) -> bool:
    """In such a list, "and" joins the ends of a range only after "between"."""
    is_joined = figure.form != "range" or "to" in figure.joint or "-" in figure.joint
    return is_joined or plain.endswith("between ", 0, figure.start)
