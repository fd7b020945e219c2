"""From a file to its calls, whatever its layout. What cannot be read for sure becomes a call with a reason."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import IO

from finsig.calls.reading import dialogue, facts, motley_fool, pages, rows, seeking_alpha, speakers, streetevents
from finsig.calls.reading.facts import Facts, Period
from finsig.calls.reading.speakers import Paragraph
from finsig.calls.reading.transcript import Transcript, Turn, lines_of
from finsig.calls.vocabulary import CallLayout
from finsig.errors import Unreadable
from finsig.text import shapes
from finsig.text.decoding import decode

_UNKNOWN = "the layout is none that finsig knows"
_SERVICE_ERRORS = {"Information", "Note", "Error Message"}
_OPENING_PARAGRAPHS = 6
_LONGEST_CALL = 2_000_000
"""In characters. A call of three hours has a tenth of this."""


@dataclass(frozen=True)
class Reading:
    facts: Facts
    layout: CallLayout | None = None
    paragraphs: Sequence[Paragraph] = ()
    said_period: Period | None = None
    """The one that the opening words name."""
    reason: str | None = None
    """Why there are no paragraphs."""


def read_parquet(file: IO[bytes]) -> Iterator[Reading]:
    return _from_rows(rows.from_parquet(file), day_first=None)


def read_calls(name: str, data: bytes) -> Iterator[Reading]:
    suffix = PurePosixPath(name).suffix.lower()
    if data.startswith((b"%PDF", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")):
        raise Unreadable(f"{_UNKNOWN}: save a transcript as text or HTML, and a table as CSV or parquet")
    text = decode(data)
    if not text.strip():
        raise Unreadable("the file is empty")
    if suffix in (".csv", ".tsv"):
        table: Sequence[object] = rows.from_csv(text)
    elif suffix in (".json", ".jsonl", ".ndjson") or re.match(r"\s*\[?\s*\{", text):
        table = rows.from_json(text)
    else:
        yield _finished(_from_text(text), name)
        return
    yield from _from_rows(table, rows.puts_day_first(table))


def _from_text(text: str) -> Transcript:
    if found := streetevents.read_xml(text):
        return found
    page = pages.read(text) if pages.is_page(text) else pages.Page("", None, lines_of(text))
    lines = page.lines
    if sum(map(len, lines)) > _LONGEST_CALL:
        raise Unreadable(f"the text is over the limit of {_LONGEST_CALL:,} characters for one call")
    found = streetevents.read(text) or _from_lines(lines)
    titled = facts.from_title(page.title)
    known = Facts(titled.ticker, period=titled.period) | found.facts | titled
    return replace(found, facts=facts.published_on(known, page.published))


def _from_lines(lines: Sequence[str]) -> Transcript:
    """Of the layouts that might fit, the first that gives a sound transcript."""
    fitting = filter(None, (layout.read(lines) for layout in (motley_fool, seeking_alpha, dialogue)))
    best = max(fitting, key=lambda found: _is_sound(found.turns), default=None)
    if best is None:
        raise Unreadable(_UNKNOWN)
    if not _is_sound(best.turns) and (best.layout != "seeking_alpha" or sum(map(len, lines)) > 3000):
        raise Unreadable(f"{_UNKNOWN}: it does not have a paragraph a line under the speakers' names")
    return best


def _is_sound(turns: Sequence[Turn]) -> bool:
    """Misread, a transcript has speech without a speaker, or "paragraphs" that are broken lines or labels."""
    spoken = [text for turn in turns for text in turn.paragraphs]
    unattributed = sum(len(text) for turn in turns if not turn.speaker for text in turn.paragraphs)
    whole = sum(shapes.ends_sentence(text) or text.endswith(("]", ")", "…", "-", "–", ":")) for text in spoken)
    return bool(spoken) and whole >= 0.8 * len(spoken) and unattributed <= 0.3 * sum(map(len, spoken))


def _from_rows(table: Iterable[object], day_first: bool | None) -> Iterator[Reading]:
    for number, row in enumerate(table, 1):
        known = Facts()
        try:
            if isinstance(row, Unreadable):
                raise row
            if not isinstance(row, dict):
                raise Unreadable("it is no sound JSON object")
            if _SERVICE_ERRORS & row.keys():  # Such a message may hold the user's key, so it is not repeated.
                raise Unreadable("it is a refusal from Alpha Vantage, not a transcript")
            if not rows.is_header(row):
                raise Unreadable(_UNKNOWN)
            known = Facts(facts.as_ticker(str(rows.cell(row, "ticker") or "")))
            reading = _from_row(row, day_first)
        except Unreadable as fault:
            reading = Reading(known, reason=str(fault))
        yield replace(reading, reason=f"row {number}: {reading.reason}") if reading.reason else reading


def _from_row(row: rows.Fields, day_first: bool | None) -> Reading:
    found, text = Transcript("table", Facts(), rows.turns_of(row)), rows.cell(row, "text")
    if not found.turns and isinstance(text, str) and text.strip() not in ("", "[]"):
        found = _from_text(text.replace("\r\n", "\n"))
    if sum(len(one) for turn in found.turns for one in turn.paragraphs) > _LONGEST_CALL:
        raise Unreadable(f"the text is over the limit of {_LONGEST_CALL:,} characters for one call")
    layout: CallLayout = "table"
    if {"symbol", "quarter"} <= row.keys() and isinstance(row.get("transcript"), list):
        # The service gives no date. An `earnings_date` is a collector's guess, and may lie before the call.
        layout, row = "alpha_vantage", {name: value for name, value in row.items() if name != "earnings_date"}
    stated = rows.facts_of(row, _opening(found.turns), day_first)
    return _finished(Transcript(layout, stated | found.facts, found.turns), name="")


def _opening(turns: Sequence[Turn]) -> str:
    """The sentences in which the listeners are told what call this is."""
    first = " ".join([text[:1000] for turn in turns[:3] for text in turn.paragraphs][:_OPENING_PARAGRAPHS])
    said = re.split(r"(?<=[a-z]{4}[.?!]) ", first)
    return " ".join(one for one in said if re.search(r"welcom|conference call|earnings call|webcast", one, re.I))


def _finished(transcript: Transcript, name: str) -> Reading:
    opening = _opening(transcript.turns)
    known = facts.identify(transcript.facts, name, opening)
    paragraphs = speakers.paragraphs(transcript.turns)
    if not paragraphs:
        reason = "the transcript is a stub: nobody speaks in it"
    elif all(one.role == "operator" or not one.speaker for one in paragraphs):
        reason = "no speaker is named but the operator: the transcript is a stub, or its layout is unknown"
    elif not known.ticker:
        reason = "no ticker is stated: name the file like ACME_2024_Q1.txt, or give the table a ticker"
    elif not known.period:
        reason = "no fiscal year and quarter are stated, so it may be no earnings call"
    else:
        return Reading(known, transcript.layout, paragraphs, facts.find_period(opening))
    return Reading(known, transcript.layout, reason=reason)
