"""The dates in a sentence, and whether they only moved on with the reporting period."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from finsig.text.periods import MONTHS
from finsig.text.words import SCALES

# Before a date, these words make it a deadline or a plan rather than a reporting period.
_DEADLINE = re.compile(
    r"""\b(?: matur(?:e|es|ing|ity) | expir(?:e|es|ing|ation) | terminates? | due(?!\ to) | until | deadline | scheduled
      | later\ than | set\ for | completion | launch | by(?:\ the)?(?:\ end\ of|\ mid|\ early|\ late)?(?:\ fiscal)?$
      | (?:be|is|are|become|becomes)\ (?:\w+ly\ )?(?:complete|completed|effective|operational|finished|ready)
      | (?:to|will)\ (?:complete|finish|open|begin|start|commence|close|deliver|ship|reach|achieve|become) )\b""",
    re.X,
)
_FORWARD_LOOKING = re.compile(r"\b(?:expects?|(?:is|are) expected|anticipates?|will|plans? to|intends?|aims?)\b")
# Companies give an outlook on the coming year every year. Any other forward-looking date belongs to an event.
_OUTLOOK = re.compile(
    r"""\b(?: sufficient | adequate | needs | continue | remain | spend\w* | expenditures | contribut\w+ | impact\w*
      | expenses? | costs? | rates? | sales | revenues? | margins? | cash | (?:in|de)crease | grow\w* )\b""",
    re.X,
)
_REACH = 12
_DRIFT = 10
"""The number of days by which the end of a 52/53-week year may move."""
_YEAR = 365.25


@dataclass(frozen=True, slots=True)
class DateMention:
    start: int
    end: int
    year: int
    month: int | None = None
    day: int | None = None

    @property
    def value(self) -> tuple[int, int | None, int | None]:
        return self.year, self.month, self.day

    @property
    def last_day(self) -> float:
        """The end of the day, month or year named, as a count of days that is exact enough to compare two dates."""
        return _YEAR * (self.year + ((self.month or 12) - 1) / 12) + (self.day or 31)


@dataclass(frozen=True)
class Periods:
    """The ends of the two reporting periods, where they are known."""

    end: date | None = None
    prior_end: date | None = None


def mentions(tokens: Sequence[str]) -> list[DateMention]:
    """Find each year in the tokens, with the month and day that stand before it."""
    dates = []
    for index, token in enumerate(tokens):
        if not token[-1].isdigit():
            continue
        two_before, before = ["", "", *tokens[max(0, index - 2) : index]][-2:]
        if len(token) == 2 and token.isdigit() and before in ("fy", "fiscal"):
            dates.append(DateMention(index, index + 1, 2000 + int(token)))
        elif re.fullmatch(r"-?(?:19|20)\d\d", token) and SCALES.keys().isdisjoint(tokens[index + 1 : index + 2]):
            year = int(token[-4:])
            if two_before in MONTHS and before.isdigit() and len(before) <= 2:
                dates.append(DateMention(index - 2, index + 1, year, MONTHS[two_before], int(before)))
            elif before in MONTHS:
                dates.append(DateMention(index - 1, index + 1, year, MONTHS[before]))
            else:
                dates.append(DateMention(index, index + 1, year))
    return dates


def is_deadline(tokens: Sequence[str], mention: DateMention) -> bool:
    return _DEADLINE.search(" ".join(tokens[max(0, mention.start - _REACH) : mention.start])) is not None


def is_ahead(tokens: Sequence[str], mention: DateMention) -> bool:
    """Whether the words before a date make it a deadline or a plan."""
    return is_deadline(tokens, mention) or _FORWARD_LOOKING.search(" ".join(tokens[: mention.start])) is not None


def _drift(mention: DateMention) -> int:
    return _DRIFT if mention.day else 31 if mention.month else 0


def possible_origins(now: DateMention, periods: Periods) -> list[tuple[float, float]]:
    """The ranges in which the `last_day` of a date must lie, if `now` is that date or has rolled on from it."""
    year_before, drift = now.last_day - _YEAR, _drift(now) + 1
    ranges = [(now.last_day, now.last_day), (year_before - drift, year_before + drift)]
    if end := periods.prior_end:
        day = DateMention(0, 0, end.year, end.month, end.day).last_day
        ranges.append((day, day))
    return ranges


def rolled(tokens: Sequence[str], now: DateMention, before: DateMention, periods: Periods) -> bool:
    """Whether a date is last year's, moved on with the period. A deadline that moved has slipped instead."""
    end, prior_end = (
        day and DateMention(0, 0, day.year, day.month, day.day) for day in (periods.end, periods.prior_end)
    )
    if end and prior_end and (now.value, before.value) == (end.value, prior_end.value):
        return True
    if abs(now.last_day - before.last_day - _YEAR) > _drift(now):
        return False
    if end:
        ahead = now.last_day - end.last_day
        if ahead <= (0 if now.day else 31 if now.month else 100):
            return True
        # An outlook names the coming year or its end. Any other future date belongs to an event.
        if ahead > 2 * _YEAR - _DRIFT or (now.month and abs(ahead - _YEAR) > 31):
            return False
    if is_deadline(tokens, now):
        return False
    return not _FORWARD_LOOKING.search(" ".join(tokens[: now.start])) or bool(_OUTLOOK.search(" ".join(tokens)))
