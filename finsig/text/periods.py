"""Months, fiscal quarters and fiscal years, as titles write them and as people say them."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Literal, NamedTuple

_MONTH_NAMES = "january february march april may june july august september october november december"
MONTHS = {
    spelling: number for number, name in enumerate(_MONTH_NAMES.split(), start=1) for spelling in (name, name[:3])
} | {"sept": 9}
YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_ORDINALS = ("first", "second", "third", "fourth")
_QUARTER = rf"(?:(?<![a-z])F?Q ?(?P<digit>[1-4])|(?P<ordinal>{'|'.join(_ORDINALS)})[- ](?:fiscal )?quarter)"
_BETWEEN = r"(?:[-_, ]|of|and|&|full|fiscal|financial|year|end|FY){0,14}"
QUARTER = re.compile(_QUARTER, re.I | re.A)
LABELS = [
    re.compile(pattern, re.I | re.A)
    for pattern in (
        rf"{_QUARTER}{_BETWEEN}{YEAR}",
        rf"(?<!\d){YEAR}{_BETWEEN}{_QUARTER}(?!\d)",
        rf"(?<!\w)(?P<digit>[1-4])(?P<ordinal>)Q[-_ ]?{YEAR}",
        rf"{_QUARTER}[-_ ]?(?:FY ?'?|')(?P<year>\d\d)(?!\d)",
        rf"(?<![a-z])FY ?(?P<year>\d\d)[-_ ]?{_QUARTER}",
        r"(?<![a-z\d])F?(?P<digit>[1-4])(?P<ordinal>)Q ?(?P<year>(?:20)?\d\d)(?!\d)",
    )
]
"""The ways in which a title or a file's name gives a quarter with its year."""

_SPOKEN = re.compile(
    rf"""(?<![\w$.])(?:
        (?P<part>(?:first|second|back|front|last|latter)[- ]half|[12]h|h[12]|(?:six|nine)[- ]months|year[- ]to[- ]date
          |(?:rest|remainder|balance)\ of(?=\ (?:the|this|fiscal|fy|20))|long(?:er)?[- ]term|medium[- ]term
          |(?:next|last|past|remaining)\ (?:few|several|two|three|four|five|\d+)\ (?:years|quarters|months))
      | (?P<quarter>(?-x:{_QUARTER})(?:s\b)?|(?P<before_q>[1-4])q
          |(?P<elided>{"|".join(_ORDINALS)})(?=\ and\ (?:the\ )?\w+\ quarters?\b
            |(?:(?<=in\ the\ third)|(?<=in\ the\ fourth))[,.;]))
      | (?P<month>{"|".join(_MONTH_NAMES.split())})\ (?:fiscal\ )?quarter
      | (?P<next_quarter>(?:next|current|coming|upcoming)\ (?:fiscal\ )?quarter)
      | (?P<last>(?:last|prior|previous)[- ](?:fiscal\ )?(?:year|quarter)|year[- ]ago)
      | (?P<this_quarter>(?:this|the)\ quarter)
      | (?P<next_year>(?:next|coming|upcoming|new)\ (?:fiscal\ |calendar\ )?year|year\ ahead)
      | (?:(?:full|total)[- ])?(?:fiscal[- ]|financial\ |calendar\ )?(?:year[- ])?(?:fy\ ?)?
        (?:{YEAR}|(?:'|(?<=fiscal\ )|(?<=year\ )|(?<=fy)|(?<=fy\ ))(?P<short>\d\d))(?![.,]\d|%|\ [mb]illion)
      | (?P<this_year>(?:full|total|entire|whole|current|this)[- ](?:fiscal[- ]|calendar\ )?year|annual|fiscal\ year
          |the\ year(?![- ](?:over|ago|to[- ]date|on[- ]year)))
    )\b""",
    re.X | re.I | re.A,
)
_LINK = re.compile(r"(?:'s)?(?:[-, ]|\b(?:of|in|the|our)\b){1,5}")

Kind = Literal["part", "quarter", "month", "next_quarter", "last", "this_quarter", "next_year", "this_year", "year"]


class Period(NamedTuple):
    year: int
    quarter: int

    def __str__(self) -> str:
        return f"{self.year}Q{self.quarter}"

    @property
    def following(self) -> "Period":
        return Period(self.year + self.quarter // 4, self.quarter % 4 + 1)

    def may_be_reported_on(self, day: date) -> bool:
        """Fiscal 2020 may end from January 2020 to mid-2021, and a late filer holds its call months after."""
        return -10 <= 12 * (day.year - self.year) + day.month - 3 * self.quarter <= 15


class PeriodMention(NamedTuple):
    start: int
    end: int
    kind: Kind
    """A `part` is neither one quarter nor one year. A `month` is a quarter that is named for its last month."""
    year: int | None = None
    quarter: int | None = None
    month: int | None = None


def full_year(digits: str) -> int:
    return int(digits) if len(digits) > 2 else 1990 + (int(digits) + 10) % 100


def find_period(text: str) -> Period | None:
    matches = [match for pattern in LABELS if (match := pattern.search(text))]
    first = min(matches, key=re.Match.start, default=None)
    return first and Period(full_year(first["year"]), _quarter(first))


def find_quarter(text: str) -> int | None:
    return _quarter(match) if (match := QUARTER.search(text)) else None


def _quarter(match: re.Match[str]) -> int:
    return int(match["digit"]) if match["digit"] else _ORDINALS.index(match["ordinal"].lower()) + 1


def mentions(plain: str) -> Iterator[PeriodMention]:
    """Find the periods in a text in lower case. "The third quarter of fiscal 2021" is one period."""
    waiting = None
    for mention in map(_mention, _SPOKEN.finditer(plain)):
        if waiting and _LINK.fullmatch(plain, waiting.end, mention.start) and (both := _joined(waiting, mention)):
            waiting = both._replace(start=waiting.start, end=mention.end)
            continue
        if waiting:
            yield waiting
        waiting = mention
    if waiting:
        yield waiting


def _mention(match: re.Match[str]) -> PeriodMention:
    if digits := match["year"] or match["short"]:
        return PeriodMention(*match.span(), "year", full_year(digits))
    if match["quarter"]:
        elided = match["elided"] and _ORDINALS.index(match["elided"]) + 1
        return PeriodMention(*match.span(), "quarter", quarter=int(match["before_q"] or elided or _quarter(match)))
    return PeriodMention(*match.span(), match.lastgroup, month=MONTHS.get(match["month"]))  # type: ignore[arg-type]


def _joined(first: PeriodMention, second: PeriodMention) -> PeriodMention | None:
    match first.kind, second.kind:
        case ("quarter" | "part" | "this_year", "year") if first.year is None:
            return first._replace(kind="year" if first.kind == "this_year" else first.kind, year=second.year)
        case ("year", "quarter" | "this_year") if second.start - first.end == 1:
            return first._replace(kind="quarter" if second.quarter else "year", quarter=second.quarter)
        case ("quarter", "next_year"):
            return second._replace(quarter=first.quarter)
        case ("quarter" | "part", "this_year" | "next_year"):
            return first
        case ("quarter", "last"):
            return second
    return None
