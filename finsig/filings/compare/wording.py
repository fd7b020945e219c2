"""A segment, read at the levels of detail at which two years are compared."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from finsig.filings.compare import dates
from finsig.filings.compare.dates import DateMention
from finsig.text.notation import without_notation
from finsig.text.periods import MONTHS
from finsig.text.words import NUMBER_WORDS, SCALES, is_number, tokens, wording

Segments = Sequence[Mapping[str, Any]]
"""A section's segments, each with a `heading` and a `text`."""
Span = Literal["quarter", "ytd", "both"]

FIGURE = "#"
_FIGURE_WORDS = NUMBER_WORDS | SCALES.keys() | MONTHS.keys() - {"may"}
_QUARTER = re.compile(
    r"\b(?:quarter|q ?[1-4]|(?:three|3|thirteen|13|fourteen|14)(?: and \w+)? (?:month|week)s?|(?:twelve|12) weeks?)\b"
)
_YEAR_TO_DATE = re.compile(
    r"\b(?:(?:six|nine|6|9) months?|(?:six|nine|26|27|39|40|24|36) weeks?|first half|year to date|ytd|t\w+ quarters)\b"
)
_DAY_WITHOUT_YEAR = re.compile(rf"(?<=ended )(?:{'|'.join(MONTHS)}) \d\d?\b|\b(?:{'|'.join(MONTHS)}) \d\d?(?= and @)")
_SYMBOL = re.compile(r"[$€£¥<>≤≥]")
# What is left where SRAF dropped a value that was tagged in XBRL: "a charge of million", "a rate of ."
_HOLE = re.compile(
    r"""\b(?:of|was|were|is|to|and|for|by|from|at|approximately|ended|totaled|totaling)
        \ (?:[$(]+\ ?)?(?:(?:million|billion|thousand|percent)\b|[,.%](?!\d))
      | (?:,|ed)\ (?<!hundred\ )(?:million|billion)\b""",
    re.X,
)


@dataclass(frozen=True, slots=True)
class Reading:
    text: str
    tokens: list[str]
    dates: list[DateMention]
    wording: str
    undated: str
    """The wording with a mark for each date, and for the length of the period that ends on it."""
    outline: list[str]
    """The tokens with one mark for each amount or date."""
    letters: str
    """The wording without amounts and dates."""
    figures: list[str]
    """The tokens of its amounts."""
    symbols: list[str]
    """Its signs of currency and inequality, which the tokens leave out because some sources lose them."""
    has_holes: bool

    @property
    def years(self) -> list[int]:
        return [date.year for date in self.dates]


def without_dates(words: Sequence[str], mentions: Sequence[DateMention], keeps_spans: bool = True) -> str:
    """The wording with a mark for each of the dates. "The nine months ended" before a date belongs to it.

    With `keeps_spans`, the mark still tells a quarter from the year to date.
    """
    kept = list(words)
    for mention in reversed(mentions):
        period = dates.period_before(words, mention)
        mark = f"@{span_of(period)}" if period and keeps_spans else "@"
        kept[mention.start - len(period.split()) : mention.end] = [mark]
    return wording(_DAY_WITHOUT_YEAR.sub("@", " ".join(kept)).split())


def span_of(words: str) -> Span | None:
    """The span of time that some tokens name."""
    named = _QUARTER.search(words) is not None, _YEAR_TO_DATE.search(words) is not None
    return None if not any(named) else "both" if all(named) else "quarter" if named[0] else "ytd"


@lru_cache(maxsize=10_000)  # A report is read again to rank its signals, and as the next one's prior.
def read(text: str) -> Reading:
    words = tokens(without_notation(text))
    found = dates.mentions(words)
    undated = list(words)
    for mention in reversed(found):
        undated[mention.start : mention.end] = ["@"]
    outline: list[str] = []
    for word in undated:
        mark = FIGURE if word == "@" or is_number(word) or word in _FIGURE_WORDS else word
        if mark != FIGURE or outline[-1:] != [FIGURE]:
            outline.append(mark)
    return Reading(
        text=text,
        tokens=words,
        dates=found,
        wording=wording(words),
        undated=without_dates(words, found),
        outline=outline,
        letters="".join(outline).replace(FIGURE, ""),
        figures=[word for word in undated if is_number(word) or word in _FIGURE_WORDS],
        symbols=_SYMBOL.findall(text),
        has_holes=_HOLE.search(text) is not None,
    )
