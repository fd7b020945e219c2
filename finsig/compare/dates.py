"""The dates in a sentence, and whether they only moved on with the reporting period."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from finsig.text.words import SCALES

_MONTH_NAMES = "january february march april may june july august september october november december"
MONTHS = {
    spelling: number for number, name in enumerate(_MONTH_NAMES.split(), start=1) for spelling in (name, name[:3])
} | {"sept": 9}
# Before a date, these words make it a deadline or a plan rather than a reporting period.
_DEADLINE = re.compile(
    r"""\b(?: matur(?:e|es|ing|ity) | expir(?:e|es|ing|ation) | due(?!\ to) | until | deadline | scheduled | later\ than
      | (?:be|is|are|become|becomes)\ (?:\w+ly\ )?(?:\w+ed|effective|operational|complete|built|sold|paid|ready)
      | (?:to|will|should|would)\ (?:\w+\ )?(?:complete|finish|open|launch|begin|start|commence|close|deliver|ship|file
          |submit|reach|achieve|become|end|resume|conclude|occur|return|exit|adopt|introduce|release|enter|break)
      | completion | launch | by(?:\ the)?(?:\ end\ of|\ mid|\ early|\ late)?(?:\ fiscal)?$ )\b""",
    re.X,
)
_REACH = 12
_DRIFT = 10
"""Days by which the end of a 52/53-week year may move."""
_YEAR = 365.25


@dataclass(frozen=True, slots=True)
class Mention:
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
        """The end of the time that it names, in days, closely enough to compare two."""
        return _YEAR * (self.year + ((self.month or 12) - 1) / 12) + (self.day or 31)


@dataclass(frozen=True)
class Periods:
    """The ends of the two reporting periods, where they are known."""

    end: date | None = None
    prior_end: date | None = None


def mentions(tokens: Sequence[str]) -> list[Mention]:
    """Each year in the tokens, with the month and day that stand before it."""
    found = []
    for at, token in enumerate(tokens):
        if not token[-1].isdigit():
            continue
        two_before, before = ["", "", *tokens[max(0, at - 2) : at]][-2:]
        if len(token) == 2 and token.isdigit() and before in ("fy", "fiscal"):
            found.append(Mention(at, at + 1, 2000 + int(token)))
        elif re.fullmatch(r"-?(?:19|20)\d\d", token) and SCALES.keys().isdisjoint(tokens[at + 1 : at + 2]):
            year = int(token[-4:])
            if two_before in MONTHS and before.isdigit() and len(before) <= 2:
                found.append(Mention(at - 2, at + 1, year, MONTHS[two_before], int(before)))
            elif before in MONTHS:
                found.append(Mention(at - 1, at + 1, year, MONTHS[before]))
            else:
                found.append(Mention(at, at + 1, year))
    return found


def rolled(tokens: Sequence[str], now: Mention, before: Mention, periods: Periods) -> bool:
    """Whether a date is last year's, moved on with the period. A deadline that moved has slipped instead."""
    end, prior_end = (day and Mention(0, 0, day.year, day.month, day.day) for day in (periods.end, periods.prior_end))
    if end and prior_end and (now.value, before.value) == (end.value, prior_end.value):
        return True
    drift = _DRIFT if now.day else 31 if now.month else 0
    if abs(now.last_day - before.last_day - _YEAR) > drift:
        return False
    if end and now.last_day <= end.last_day + (_DRIFT if now.month else 100):
        return True
    if end and now.last_day > end.last_day + 2 * _YEAR - _DRIFT:
        return False  # Further off than the coming year, which an outlook names.
    return not _DEADLINE.search(" ".join(tokens[max(0, now.start - _REACH) : now.start]))
