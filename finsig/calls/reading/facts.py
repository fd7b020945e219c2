"""Work out which call a transcript records, from its title, its file's name and its opening words."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from pathlib import PurePosixPath

from dateutil.relativedelta import relativedelta

from finsig.text.lexicon import word_set
from finsig.text.periods import LABELS, MONTHS, QUARTER, YEAR, Period, find_period, full_year

_ONE_YEAR = relativedelta(years=1)
_MONTHS = "|".join(name for name in MONTHS if len(name) == 3)
_MONTH = rf"(?P<month>{_MONTHS})[a-z]*\.?"
_DATES = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"{_MONTH} ?(?P<day>\d\d?)(?:st|nd|rd|th)?(?:, ?| ){YEAR}",
        rf"(?<!\d)(?P<year>(?:19|20)\d\d)[-_/.]?(?P<month>\d\d|{_MONTHS})[-_/.]?(?P<day>\d\d)(?!\d)",
        rf"(?<!\w)(?P<day>\d\d?)(?:st|nd|rd|th)?[- ]{_MONTH},?[- ](?P<year>(?:19|20)?\d\d)(?![\d:])",
    )
]
_TICKER = r"[A-Z][A-Z0-9]{0,5}(?:[.-][A-Z]{1,2})?"
_IN_BRACKETS = re.compile(rf"\((?:[A-Za-z ]{{2,14}}: ?)?({_TICKER})(?: ?[-+]?\d[\d.]*%)?\)")
_VENUE = re.compile(r"\.(?:PK|OB|OQ|O|N)$")
_FILLER = word_set("earnings earning call calls transcript transcripts conference fy final edited results")
_BYLINE = re.compile(r"^(?i:by|updated|published|posted)\b| at \d\d?:\d\d[AP]M$")
_LABELLED = re.compile(r"(ticker|symbol|company): *(.+?)(?: \(.*\))?", re.I)


@dataclass(frozen=True)
class Facts:
    ticker: str | None = None
    company: str | None = None
    period: Period | None = None
    held_on: date | None = None
    note: str | None = None

    def __or__(self, other: "Facts") -> "Facts":
        """Keep these facts, and fill in the missing ones from `other`."""
        return Facts(
            *(value or fallback for value, fallback in zip(vars(self).values(), vars(other).values(), strict=True))
        )


def as_ticker(text: str) -> str | None:
    """Normalise a ticker: drop its exchange, and put a class of shares after a full stop, as in `BRK.B`."""
    ticker = _VENUE.sub("", text.strip().upper().rpartition(":")[2].strip()).replace("-", ".").replace("/", ".")
    return ticker if re.fullmatch(r"[A-Z0-9][A-Z0-9.]{0,11}", ticker) else None


def find_date(text: str) -> date | None:
    for match in (match for pattern in _DATES for match in pattern.finditer(text)):
        month = match["month"].lower()
        with suppress(ValueError):
            number = int(month) if month.isdigit() else MONTHS[month]
            return date(full_year(match["year"]), number, int(match["day"]))
    return None


def from_title(title: str) -> Facts:
    """Read a line such as "Acme Inc. (NYSE:ACME) Q1 2020 Earnings Call May 5, 2020"."""
    brackets = list(_IN_BRACKETS.finditer(title))
    if not brackets:
        return Facts(period=find_period(title), held_on=find_date(title))
    # Brackets may also stand in the company's name and after the quarter. The ticker is in the last before the quarter.
    quarter = QUARTER.search(title, brackets[0].end())
    ticker = [bracket for bracket in brackets if not quarter or bracket.end() <= quarter.start()][-1]
    company = re.sub(r"['’]s?$", "", title[: ticker.start()].strip())
    rest = title[ticker.end() :]
    return Facts(as_ticker(ticker[1]), company or None, find_period(rest), find_date(rest))


def from_head(lines: Iterable[str]) -> Facts:
    """Read the lines above a transcript, skipping the lines that a scraper added about the download.

    A byline gives the day on which the page was published, so its date counts only if no other line has one.
    """
    facts = Facts()
    for line in sorted(lines, key=lambda line: _BYLINE.search(line) is not None):
        if label := _LABELLED.fullmatch(line):
            facts |= Facts(company=label[2]) if label[1].lower() == "company" else Facts(as_ticker(label[2]))
        elif not re.match(r"(?:url|scraped|fetched|retrieved|downloaded|saved)\b", line, re.I):
            facts |= from_title(line)
    return facts


def identify(stated: Facts, name: str, opening: str) -> Facts:
    """Complete the facts that the file states from the file's name and the call's opening words.

    A file name that is the page's title outranks the first line, which transcribers copy from an earlier call.
    """
    stem = PurePosixPath(name).stem
    titled = from_title(stem)
    if titled.ticker and titled.period:
        facts = Facts(titled.ticker, period=titled.period) | stated | titled
        if stated.period and stated.period != facts.period:
            facts = replace(facts, note=f"the transcript's first line says {stated.period}")
    else:
        ticker = _ticker_in_name(re.sub(r"\(.*?\)", " ", stem), opening)
        facts = stated | Facts(ticker, period=find_period(stem), held_on=find_date(stem))
    said_period, day = find_period(opening), facts.held_on
    if day and facts.period and not any(map(facts.period.may_be_reported_on, (day, day + _ONE_YEAR))):
        possible = (period for period in (find_period(stem), said_period) if period and period.may_be_reported_on(day))
        if corrected := next(possible, None):
            facts = replace(
                facts, period=corrected, note=f"the transcript's period, {facts.period}, is impossible on {day}"
            )
    return _not_in_future(_with_possible_date(facts | Facts(period=said_period)))


def _ticker_in_name(stem: str, opening: str) -> str | None:
    """Find the ticker in a name such as `AAPL_2019_Q4` or `2020-Jun-29-MU`.

    A word in lower case counts only if it is not the company's name.
    """
    rest = stem
    for pattern in (*_DATES, *LABELS):
        rest = pattern.sub(" ", rest)
    words = [word for part in re.split(r"[_ ]+", rest) if (word := part.strip("-")) and not word.isdigit()]
    words = [word for word in words if not set(word.lower().split("-")) <= _FILLER]
    if len(words) != 1 or not re.fullmatch(_TICKER, words[0].upper()):
        return None
    lower_case = words[0].islower() and rest != stem and words[0].capitalize() not in re.findall(r"\w+", opening)
    return as_ticker(words[0]) if words[0].isupper() or lower_case else None


def published_on(facts: Facts, published: date | None) -> Facts:
    """Correct a call's date that is a year too early. A page is published within days of its call."""
    day = facts.held_on
    if day and published and 0 <= (published - (day + _ONE_YEAR)).days <= 7:
        return replace(
            facts, held_on=day + _ONE_YEAR, note=f"the transcript's date, {day}, is a year before its page's"
        )
    return facts


def _with_possible_date(facts: Facts) -> Facts:
    """Correct or drop a date that is impossible for the period. Early in a year, transcribers still type last year."""
    day, period = facts.held_on, facts.period
    if not day or not period or period.may_be_reported_on(day):
        return facts
    later = day + _ONE_YEAR
    note = f"the transcript's date, {day}, is impossible for {period}"
    return replace(facts, held_on=later if period.may_be_reported_on(later) else None, note=note)


def _not_in_future(facts: Facts) -> Facts:
    """It is already tomorrow in some time zones."""
    if facts.held_on and facts.held_on > datetime.now(UTC).date() + timedelta(days=1):
        return replace(facts, held_on=None, note=f"the transcript's date, {facts.held_on}, lies in the future")
    return facts
