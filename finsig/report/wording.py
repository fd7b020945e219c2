"""The words in which readers are told of amounts, reports and reasons, and the addresses of what they are told."""

from collections.abc import Iterable
from datetime import date, timedelta
from urllib.parse import urlencode

from finsig.filings.forms import form_of
from finsig.filings.items import ITEMS
from finsig.filings.reading.identity import DERIVED_PREFIX
from finsig.filings.vocabulary import EARLIER_YEAR
from finsig.lake.schema import Row
from finsig.report.sheet import Source

CHANGES = {"new": "new", "reworded": "reworded", "figures": "new figures", "removed": "removed"}
SUSPECT = "The text of this report or of the one before may be wrongly cut, so some changes may not be real."
_REASONS = {
    "words that the other year never uses": "unusual words",
    EARLIER_YEAR: "about an earlier year",
}
_SAID_ELSEWHERE = ("new sentence", "removed sentence", "reworded", "new figures", "part of a higher story", "topic")
"""These reasons only repeat the kind of change, an event or the grouping, which a reader sees anyway."""
_NOT_COMPARED = {
    "no_prior": "there is no earlier report to compare it with",
    "gap": "the report of a year before is missing",
    "amendment": "it is an amendment",
}


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def amount(value: float, unit: str | None) -> str:
    size, word = next(
        ((size, word) for size, word in ((1e9, " billion"), (1e6, " million")) if abs(value) >= size), (1, "")
    )
    number = f"{abs(value) / size:,.6g}{word}"
    if unit == "USD" and size == 1 and len(number.partition(".")[2]) == 1:
        number += "0"
    return "−" * (value < 0) + {"percent": f"{number}%", "USD": f"${number}", None: number}.get(
        unit, f"{number} {unit}"
    )


def movement(signal: Row) -> str:
    """How a signal's most telling amount changed. It is empty if none did."""
    if signal["new_value"] is None:
        return ""
    ratio = "" if signal["value_ratio"] is None else " (×{:,.10g})".format(float(f"{signal['value_ratio']:.3g}"))
    return f"{amount(signal['old_value'], signal['unit'])} → {amount(signal['new_value'], signal['unit'])}{ratio}"


def reasons(names: Iterable[str]) -> list[str]:
    told = []
    for name in names:
        kind, _, subject = name.partition(": ")
        if kind in ("vanished topic", "removed topic"):
            told.append(f"{subject} no longer mentioned{'' if kind == 'vanished topic' else ' here'}")
        elif kind.removeprefix("new ") not in _SAID_ELSEWHERE and kind not in _SAID_ELSEWHERE:
            told.append(_REASONS.get(name, name))
    return told


def item_name(item: str) -> str:
    return capitalised(ITEMS[item].name)


def form_name(report: Row) -> str:
    return report["form"] or form_of(None).name


def report_name(report: Row) -> str:
    period = f" for {report['period_end']}" if report["period_end"] else ""
    return form_name(report) + period + (f", filed {report['filed']}" if report["filed"] else "")


def documents(count: int) -> str:
    return counted(count, "report or call", "reports and calls")


def left_undated(count: int) -> str:
    return f"Left out, for lack of a date: {documents(count)}."


def why_not_compared(report: Row) -> str:
    return _NOT_COMPARED.get(report["pairing"], "its text, or that of the report before, could not be read")


def edgar_url(report: Row) -> str | None:
    accession = report["accession"]
    folder = f"https://www.sec.gov/Archives/edgar/data/{report['cik']}/{accession.replace('-', '')}"
    return None if accession.startswith(DERIVED_PREFIX) else f"{folder}/{accession}-index.htm"


def report_source(report: Row) -> Source:
    return Source(report_name(report), edgar_url(report))


def call_name(call: Row) -> str:
    held = f", held {call['held_on']}" if call["held_on"] else ""
    return f"call on Q{call['fiscal_quarter']} {call['fiscal_year']}{held}"


def likely_day(document: Row) -> date:
    """When a report or a call became public. Without a date, that is taken to be a month after its period's end."""
    if "call_id" in document:
        day, end = document["held_on"], date(document["fiscal_year"], 3 * document["fiscal_quarter"], 30)
    else:
        day, end = document["filed"], document["period_end"] or date(document["filing_year"] or 9000, 1, 1)
    return day or end + timedelta(days=30)


def sentence_name(segment_id: int | None, prior_segment_id: int | None) -> str:
    """A removed sentence is known by its place in the earlier report."""
    return f"r{prior_segment_id}" if segment_id is None else f"s{segment_id}"


def address(**state: object) -> str:
    """The address of a view within a page."""
    return "#" + urlencode(state)


def report_address(report: Row, **more: object) -> str:
    return address(report=report["accession"], item=report["item"], **more)
