"""Read tables that have one row per call, and whose columns go by any of the usual names."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from pathlib import PurePosixPath
from typing import IO, Any
from urllib.parse import unquote

from finsig.calls.reading import facts
from finsig.calls.reading.facts import Facts
from finsig.calls.reading.transcript import Turn, lines_of
from finsig.errors import Unreadable
from finsig.text.csv_files import column_name, csv_rows
from finsig.text.parquet_files import parquet_rows
from finsig.text.periods import Period, find_period, find_quarter, full_year

Fields = Mapping[str, Any]

_COLUMNS = {
    "ticker": ("ticker", "symbol"),
    "company": ("company_name", "company", "companyname"),
    "year": ("fiscal_year", "year"),
    "quarter": ("fiscal_quarter", "quarter", "fiscal_period", "period", "q"),
    "date": ("held_on", "call_date", "date", "earnings_date", "report_date", "published"),
    "turns": ("structured_content", "turns", "transcripts", "transcript"),
    "speaker": ("speaker", "speaker_name", "name"),
    "title": ("title", "speaker_title", "role"),
    "text": ("content", "transcript", "transcript_text", "doc", "text", "body"),
}
_NEEDED = "a ticker (ticker or symbol) and the transcript (content, transcript, doc or text)"
_NUMERIC_DATE = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)\b")
_SERIAL_DATE, _DAY_ZERO = re.compile(r"[3-5]\d{4}(?:[.,]\d+)?"), date(1899, 12, 30)
"""A spreadsheet counts the days from this one."""


def is_header(names: Iterable[str]) -> bool:
    present = set(map(column_name, names))
    return bool(present.intersection(_COLUMNS["ticker"]) and present.intersection(_COLUMNS["text"] + _COLUMNS["turns"]))


def in_folders(address: str) -> Fields:
    """The columns that Hive's folders give to every row of a file: `symbol=ACME/year=2024/part-0.parquet`."""
    pairs = (folder.partition("=") for folder in PurePosixPath(address).parent.parts if "=" in folder)
    return {name: unquote(value) for name, _, value in pairs if value != "__HIVE_DEFAULT_PARTITION__"}


def from_parquet(file: IO[bytes], shared: Fields) -> Iterator[Fields]:
    for row in parquet_rows(file):
        if not is_header([*shared, *row]):
            raise Unreadable(f"the table has no columns for {_NEEDED}")
        yield {**shared, **row}


def from_csv(text: str, shared: Fields) -> list[Fields | Unreadable]:
    rows = csv_rows(text, lambda names: is_header([*shared, *names]))
    if rows is None:
        raise Unreadable(f"the table has no header with {_NEEDED}")
    return [Unreadable(fault) if fault else {**shared, **cells} for _, cells, fault in rows]


def from_json(text: str, shared: Fields) -> list[object]:
    """Read one object, a list of objects, or one object per line. A line that is not JSON becomes None."""
    return [{**shared, **row} if isinstance(row, dict) else row for row in _json_rows(text)]


def _json_rows(text: str) -> list[object]:
    with suppress(ValueError):
        whole = json.loads(text)
        return whole if isinstance(whole, list) else [whole]
    rows = [_json(line) for line in text.split("\n") if line.strip()]
    if not any(isinstance(row, dict) for row in rows):
        raise Unreadable("the JSON is damaged or cut off")
    return rows


def _json(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError:
        return None


def cell(row: Fields, meaning: str) -> Any:
    named = {column_name(name): value for name, value in row.items()}
    values = [named.get(name) for name in _COLUMNS[meaning]]
    if meaning == "ticker" and "NA" in values:  # It is a real ticker.
        return "NA"
    return next((value for value in values if value is not None and not _is_blank(value)), None)


def _is_blank(value: object) -> bool:
    return isinstance(value, str | float) and str(value)[:20].strip().lower() in (
        "",
        "n/a",
        "na",
        "nan",
        "null",
        "none",
        "-",
    )


def turns_of(row: Fields) -> list[Turn]:
    """Read the turns from a list of objects with `speaker` and `text` or `content`. A CSV holds the list as JSON."""
    entries = cell(row, "turns")
    entries = _json(entries) if isinstance(entries, str) else entries
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        return []
    return [
        Turn(
            _words(cell(entry, "speaker")),
            _words(cell(entry, "title")),
            paragraphs=lines_of(str(cell(entry, "text") or "")),
        )
        for entry in entries
    ]


def _words(value: object) -> str | None:
    return " ".join(lines_of(str(value or ""))) or None


def puts_day_first(rows: Sequence[object]) -> bool | None:
    """Whether the table puts the day first in a date like 03/04/2024, or None if its other dates do not tell."""
    dates = (_NUMERIC_DATE.match(str(cell(row, "date")).strip()) for row in rows if isinstance(row, dict))
    orders = {int(match[1]) > 12 for match in dates if match and max(int(match[1]), int(match[3])) > 12}
    return orders.pop() if len(orders) == 1 else None


def facts_of(row: Fields, opening: str, day_first: bool | None) -> Facts:
    held_on = _date(cell(row, "date"), day_first)
    stated = Facts(facts.as_ticker(str(cell(row, "ticker") or "")), _words(cell(row, "company")), held_on=held_on)
    label, year = str(cell(row, "quarter") or "").strip(), re.search(r"(?:19|20)\d\d|\d\d", str(cell(row, "year")))
    quarter = re.fullmatch(r"Q? ?([1-4])(?:\.0|Q)?", label, re.I)
    period = Period(full_year(year[0]), int(quarter[1])) if year and quarter else find_period(label)
    # Some tables give the calendar quarter in which the call was held. The opening words then name the fiscal quarter.
    if period and held_on and period == (held_on.year, (held_on.month + 2) // 3):
        said_period, said_quarter = find_period(opening), find_quarter(opening)
        if year and said_quarter and not quarter and not (said_period and said_period.may_be_reported_on(held_on)):
            said_period = Period(full_year(year[0]), said_quarter)
        if said_period and said_period != period and said_period.may_be_reported_on(held_on):
            return replace(
                stated, period=said_period, note=f"the table says {period}, the calendar quarter of the call"
            )
    return replace(stated, period=period)


def _date(value: object, day_first: bool | None) -> date | None:
    if value is None:
        return None
    if isinstance(value, date):
        return date(value.year, value.month, value.day)
    if isinstance(value, int | float) and value > 1e8:  # pandas writes JSON dates as milliseconds since 1970.
        return datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC).date()
    text = str(value).strip()
    if _SERIAL_DATE.fullmatch(text):
        return _DAY_ZERO + timedelta(days=int(text[:5]))
    if numeric := _NUMERIC_DATE.match(text):
        first, second = int(numeric[1]), int(numeric[3])
        if max(first, second) > 12 or numeric[2] == ".":
            day_first = second <= 12
        elif day_first is None and first != second:
            raise Unreadable(f"the date {numeric[0]} may have the day or the month first: write it as YYYY-MM-DD")
        day, month = (first, second) if day_first else (second, first)
        text = f"{numeric[4] if len(numeric[4]) == 4 else f'20{numeric[4]}'}-{month:02}-{day:02}"
    if (parsed := facts.find_date(text)) is None:
        raise Unreadable(f"the date {str(value)[:40]!r} cannot be read: write it as YYYY-MM-DD")
    return parsed
