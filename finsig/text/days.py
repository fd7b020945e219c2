"""The day that it is, and a day as a user types it."""

import re
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from dateutil import parser

from finsig.errors import FinsigError

NEW_YORK = ZoneInfo("America/New_York")
_NAMED = {"today": 0, "yesterday": 1}
_UNLIKE_DEFAULTS = datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 2, tzinfo=UTC)
"""A date that comes out the same with both of these has all of its parts."""


def now() -> datetime:
    return datetime.now(NEW_YORK)


def today() -> date:
    """The day in New York, by which EDGAR dates its filings."""
    return now().date()


def parse_day(name: str, given: date | str) -> date:
    """Any spelling that can mean only one day, `today`, `yesterday`, or a number of days ago as in `7d`."""
    if isinstance(given, date):
        return given.date() if isinstance(given, datetime) else given
    text = str(given).strip().lower()
    if text in _NAMED or re.fullmatch(r"\d{1,5}d", text):
        return today() - timedelta(days=_NAMED[text] if text in _NAMED else int(text[:-1]))
    starts_with_year = re.match(r"\d{4}(?:\D|\d{4}$)", text) is not None
    try:
        days = {
            parser.parse(text, default=default, dayfirst=day_first and not starts_with_year, ignoretz=True).date()
            for default, day_first in zip(_UNLIKE_DEFAULTS, (False, True), strict=True)
        }
    except (ValueError, OverflowError):
        raise FinsigError(f"{name} cannot be {given!r}: write the date as YYYY-MM-DD") from None
    if len(days) > 1:
        raise FinsigError(f"{name} cannot be {given!r}, which could be several days: write the date as YYYY-MM-DD")
    return days.pop()


def optional_day(name: str, given: date | str | None) -> date | None:
    return None if given is None else parse_day(name, given)
