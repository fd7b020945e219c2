"""Read the records in which other tools keep the items that they cut out: edgar-crawler's, and EDGAR-CORPUS's."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, timedelta

from finsig.errors import Unreadable
from finsig.filings.forms import Form, Slot
from finsig.filings.items import MDNA, RISK_FACTORS
from finsig.filings.reading import ends, identity
from finsig.filings.reading.by_heading import under_headings
from finsig.filings.reading.document import MAIN, Document
from finsig.filings.reading.finding import LEFT_OUT, Finding, read_section
from finsig.text.markup import from_plain
from finsig.text.shapes import starts_lower

Record = Mapping[str, object]

_ITEM_KEY = re.compile(r"(?:part_(\d)_)?(?:item|section)_(\d+[a-c]?)")
# Some producers append the notes that an item cites, under this ruled title.
_APPENDED_NOTES = re.compile(r"\n-{20}-*+\nCROSS-REFERENCES\n-{20}")
_XBRL_DEFINITION = re.compile(
    r"Namespace Prefix:|Reference \d+: http|xbrli:\w|- ?Definition\s*[A-Z][^\n]*\+ ?References"
)
_CITED_TITLE = re.compile(r"[^\n.\"“]{0,120}[.,]?[\"”]")
_WARNING = re.compile(r"\b(?:could|may|would) (?:\w+ ){0,4}(?:adverse|harm|negativ)")
_OPENING, _MOST_WARNINGS = 20_000, 12
_FILING_LAG = timedelta(days=75)


def as_record(parsed: object) -> Record | None:
    """The object with its keys in lower case, if it is a filing's record."""
    record = {str(key).strip().lower(): value for key, value in parsed.items()} if isinstance(parsed, dict) else {}
    return record if "filing_type" in record or any(map(_ITEM_KEY.fullmatch, record)) else None


def period_in_text(record: Record) -> date | None:
    """EDGAR-CORPUS gives only the fiscal year. The day is the one of that year that the text most often reports on."""
    year = str(record.get("year") or "").strip()
    texts = (value for key, value in record.items() if _ITEM_KEY.fullmatch(key) and isinstance(value, str))
    days = Counter(day for text in texts for day in identity.reporting_days(text) if str(day.year) == year)
    return max(days, key=lambda day: (days[day], day), default=None)


def likely_filing_year(record: Record, period_end: date | None) -> int:
    """It stands in for an unknown year of filing. It is 0 if the record gives no fiscal year either."""
    year = str(record.get("year") or "").strip()
    if not re.fullmatch(r"(?:19|20)\d\d", year):
        return 0
    return (period_end + _FILING_LAG).year if period_end else int(year) + 1


def find(slot: Slot, form: Form, record: Record, variant: str | None) -> Finding:
    """Read an item that another tool has cut out, and may have cut too wide."""
    supplied = _supplied(slot, form, record, slot.place_in(variant))
    if slot.may_be_left_out and not supplied.strip():
        return Finding("absent", LEFT_OUT)
    definition = _XBRL_DEFINITION.search(supplied)
    kept = _APPENDED_NOTES.split(supplied[: definition.start()] if definition else supplied, maxsplit=1)[0]
    document = Document(MAIN, form, lambda: from_plain(kept))
    spans = under_headings(slot, document)
    start, end = spans[0] if spans else (0, len(document.text))
    if not spans and slot.followed_by:
        end = ends.certain_end(slot.item, document.text, start + 1, end)
    finding = read_section(slot, form, document.text[start:end], "supplied")
    if not finding.text:
        return finding
    doubt = "it runs on into definitions of XBRL" if definition and end == len(document.text) else None
    return replace(finding, doubt=_wrong_start(slot, document.text, start, finding.text) or doubt or finding.doubt)


def _wrong_start(slot: Slot, supplied: str, start: int, text: str) -> str | None:
    if _CITED_TITLE.match(supplied, start) if start else re.match(r"\s*(?:part\s+\w+\s+)?item\s+\d", supplied, re.I):
        return "it starts at a running header or a reference, not at the item's heading"
    if not start and starts_lower(text):
        return "it starts in the middle of a sentence"
    opening = text[:_OPENING]
    warnings = len(_WARNING.findall(opening))
    if slot.item is MDNA and warnings > max(_MOST_WARNINGS, MDNA.telling_words(opening)):
        return f"it starts like the {RISK_FACTORS.name}"
    return None


def _supplied(slot: Slot, form: Form, record: Record, own: str) -> str:
    """The text whose heading names the item, or else the text in its `own` place."""
    texts = {}
    for key, value in record.items():
        if place := _ITEM_KEY.fullmatch(key):
            texts["-".join(filter(None, ["I" * int(place[1] or 0), place[2].upper()]))] = key, _or_empty(value)
    part = slot.place.rpartition("-")[0]
    places = [
        place for place in (own, *(f"{part}-{n}".lstrip("-") for n in slot.numbers), *slot.numbers) if place in texts
    ]
    for key, value in (texts[place] for place in places):
        if not isinstance(value, str):
            raise Unreadable(f"{key} is not text")
    lines = {place: "\n".join(str(texts[place][1]).splitlines()) for place in places}
    subjects = {place: _subject(form, text) for place, text in lines.items()}
    named = [place for place in lines if subjects[place] == slot.item.number]
    unnamed = [own] if own in lines and subjects[own] is None else []
    return (
        lines[chosen[0]]
        if (chosen := sorted(named + unnamed, key=lambda place: (not lines[place], place != own)))
        else ""
    )


def _or_empty(value: object) -> object:
    """pandas writes NaN for an item that is missing."""
    return "" if not value or (isinstance(value, float) and math.isnan(value)) else value


def _subject(form: Form, text: str) -> str | None:
    headings = Document(MAIN, form, lambda: from_plain(text[:400])).headings
    return headings[0].subject if headings and headings[0].start < 20 else None
