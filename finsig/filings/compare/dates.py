"""The dates in a sentence, and whether they only moved on with the reporting period."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from finsig.text.lexicon import word_set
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
_COUNT = r"(?:\d\d?|three|six|nine|twelve|thirteen|fourteen|sixteen|(?:twenty|thirty|forty|fifty)(?:\ \w+)?)"
_PERIOD = re.compile(
    rf"""\b(?: {_COUNT}(?:\ and\ {_COUNT})?\ (?:month|week)s?(?:\ periods?)? | (?:fiscal\ )?(?:quarter|year)s? )
         \ end(?:ed|ing)$""",
    re.X,
)
_BEFORE_BALANCE_DATE = word_set("since from at of ended and to with end")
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
    months: int = 12
    """The length of this report's period."""

    @property
    def is_interim(self) -> bool:
        return self.months < 12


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
            elif (
                before in MONTHS
                and two_before.isdigit()
                and len(two_before) <= 2
                and index >= 3
                and tokens[index - 3] in _BEFORE_BALANCE_DATE
            ):
                dates.append(DateMention(index - 2, index + 1, year, MONTHS[before], int(two_before)))
            elif before in MONTHS:
                dates.append(DateMention(index - 1, index + 1, year, MONTHS[before]))
            else:
                dates.append(DateMention(index, index + 1, year))
    return dates


def period_before(tokens: Sequence[str], mention: DateMention) -> str:
    """The words that name the period ending on the date, such as "nine months ended", if there are any."""
    if tokens[mention.start - 1] not in ("ended", "ending"):
        return ""
    period = _PERIOD.search(" ".join(tokens[max(0, mention.start - _REACH) : mention.start]))
    return period[0] if period else ""


def names(mention: DateMention, day: date | None) -> bool:
    """Whether the mention is of the day or of its month."""
    return day is not None and mention.value in ((day.year, day.month, day.day), (day.year, day.month, None))


def _as_mention(day: date) -> DateMention:
    return DateMention(0, 0, day.year, day.month, day.day)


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
    if periods.prior_end:
        day = _as_mention(periods.prior_end).last_day
        ranges.append((day - _YEAR, day + 31) if periods.is_interim else (day, day))
    return ranges


def _is_balance_date(mention: DateMention, period_end: date) -> bool:
    """Whether a month ended on the date, in the year up to the period's end."""
    is_month_end = mention.month is not None and not _DRIFT // 2 < (mention.day or 31) < 31 - _DRIFT
    return is_month_end and -_drift(mention) <= _as_mention(period_end).last_day - mention.last_day < _YEAR


def rolled(tokens: Sequence[str], now: DateMention, before: DateMention, periods: Periods) -> bool:
    """Whether a date is last year's, moved on with the period. A deadline that moved has slipped instead."""
    if names(now, periods.end) and names(before, periods.prior_end) and (now.day or periods.is_interim):
        return True
    # An interim report looks back to the last year end, which need not lie a year after the one before.
    if periods.is_interim and periods.end and periods.prior_end and tokens[now.start - 1] in _BEFORE_BALANCE_DATE:
        are_balances = _is_balance_date(now, periods.end) and _is_balance_date(before, periods.prior_end)
        if are_balances and now.last_day > before.last_day:
            return True
    if abs(now.last_day - before.last_day - _YEAR) > _drift(now):
        return False
    if periods.end:
        ahead = now.last_day - _as_mention(periods.end).last_day
        is_count = tokens[max(0, now.start - 2) : now.start] == ["as", "of"]  # It is taken shortly before the filing.
        if ahead <= (100 if is_count or not now.month else 0 if now.day else 31):
            return True
        # An outlook names the coming year or the end of a coming period. Any other future date belongs to an event.
        period_ends = (months * _YEAR / 12 for months in range(periods.months, 13, periods.months))
        slack = _DRIFT if periods.is_interim else 31
        if ahead > 2 * _YEAR - _DRIFT or (now.month and all(abs(ahead - end) > slack for end in period_ends)):
            return False
    if is_deadline(tokens, now):
        return False
    return not _FORWARD_LOOKING.search(" ".join(tokens[: now.start])) or bool(_OUTLOOK.search(" ".join(tokens)))
