"""Read the calls in a file of any layout. A call that cannot be read for sure gets a reason and no paragraphs."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import IO

from finsig.calls.reading import dialogue, facts, motley_fool, pages, rows, seeking_alpha, speakers, streetevents
from finsig.calls.reading.facts import Facts
from finsig.calls.reading.speakers import Paragraph
from finsig.calls.reading.transcript import Transcript, Turn, is_operator, lines_of
from finsig.calls.vocabulary import CallLayout
from finsig.errors import Unreadable
from finsig.text import shapes
from finsig.text.decoding import decode
from finsig.text.periods import Period, find_period

_UNKNOWN_LAYOUT = "the layout is none that finsig knows"
_SERVICE_ERRORS = {"Information", "Note", "Error Message"}
_OPENING_PARAGRAPHS = 6
_LONGEST_CALL = 2_000_000
"""The limit in characters. A call of three hours has a tenth as many."""


@dataclass(frozen=True)
class ParsedCall:
    facts: Facts
    layout: CallLayout | None = None
    paragraphs: Sequence[Paragraph] = ()
    said_period: Period | None = None
    """The period that the call's opening words name."""
    reason: str | None = None
    """Why there are no paragraphs."""


def read_parquet(address: str, file: IO[bytes]) -> Iterator[ParsedCall]:
    return _from_rows(rows.from_parquet(file, rows.in_folders(address)), day_first=None)


def read_calls(address: str, data: bytes) -> Iterator[ParsedCall]:
    suffix, shared = PurePosixPath(address).suffix.lower(), rows.in_folders(address)
    if data.startswith((b"%PDF", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")):
        raise Unreadable(f"{_UNKNOWN_LAYOUT}: save a transcript as text or HTML, and a table as CSV or parquet")
    text = decode(data)
    if not text.strip():
        raise Unreadable("the file is empty")
    if suffix in (".csv", ".tsv"):
        table: Sequence[object] = rows.from_csv(text, shared)
    elif suffix in (".json", ".jsonl", ".ndjson") or re.match(r"\s*\[?\s*\{", text):
        table = rows.from_json(text, shared)
    else:
        yield _finished(_from_text(text), PurePosixPath(address).name)
        return
    yield from _from_rows(table, rows.puts_day_first(table))


def _from_text(text: str) -> Transcript:
    if transcript := streetevents.read_xml(text):
        return transcript
    page = pages.read(text) if pages.is_page(text) else pages.Page("", None, lines_of(text))
    lines = page.lines
    if sum(map(len, lines)) > _LONGEST_CALL:
        raise Unreadable(f"the text is over the limit of {_LONGEST_CALL:,} characters for one call")
    transcript = streetevents.read(text) or _from_lines(lines)
    titled = facts.from_title(page.title)
    call_facts = Facts(titled.ticker, period=titled.period) | transcript.facts | titled
    return replace(transcript, facts=facts.published_on(call_facts, page.published))


def _from_lines(lines: Sequence[str]) -> Transcript:
    """Try each layout that might fit, and take the first that gives a sound transcript."""
    fitting = filter(None, (layout.read(lines) for layout in (motley_fool, seeking_alpha, dialogue)))
    best = max(fitting, key=lambda transcript: _is_sound(transcript.turns), default=None)
    if best is None:
        raise Unreadable(_UNKNOWN_LAYOUT)
    if not _is_sound(best.turns) and (best.layout != "seeking_alpha" or sum(map(len, lines)) > 3000):
        raise Unreadable(f"{_UNKNOWN_LAYOUT}: it does not have a paragraph a line under the speakers' names")
    return best


def _is_sound(turns: Sequence[Turn]) -> bool:
    """A misread transcript has speech without a speaker, or "paragraphs" that are broken lines or labels."""
    spoken = [text for turn in turns for text in turn.paragraphs]
    unattributed = sum(len(text) for turn in turns if not turn.speaker for text in turn.paragraphs)
    whole = sum(shapes.ends_sentence(text) or text.endswith(("]", ")", "…", "-", "–", ":")) for text in spoken)
    return bool(spoken) and whole >= 0.8 * len(spoken) and unattributed <= 0.3 * sum(map(len, spoken))


def _from_rows(table: Iterable[object], day_first: bool | None) -> Iterator[ParsedCall]:
    for number, row in enumerate(table, 1):
        call_facts = Facts()
        try:
            if isinstance(row, Unreadable):
                raise row
            if not isinstance(row, dict):
                raise Unreadable("it is no sound JSON object")
            if _SERVICE_ERRORS & row.keys():  # Such a message may hold the user's key, so it is not repeated.
                raise Unreadable("it is a refusal from Alpha Vantage, not a transcript")
            if not rows.is_header(row):
                raise Unreadable(_UNKNOWN_LAYOUT)
            call_facts = Facts(facts.as_ticker(str(rows.cell(row, "ticker") or "")))
            call = _from_row(row, day_first)
        except Unreadable as fault:
            call = ParsedCall(call_facts, reason=str(fault))
        except Exception as fault:  # One odd row must not cost the rows after it.
            call = ParsedCall(call_facts, reason=f"finsig failed on it: {type(fault).__name__}")
        yield replace(call, reason=f"row {number}: {call.reason}") if call.reason else call


def _from_row(row: rows.Fields, day_first: bool | None) -> ParsedCall:
    transcript, text = Transcript("table", Facts(), rows.turns_of(row)), rows.cell(row, "text")
    if not transcript.turns and isinstance(text, str) and text.strip() not in ("", "[]"):
        transcript = _from_text(text.replace("\r\n", "\n"))
    if sum(len(paragraph) for turn in transcript.turns for paragraph in turn.paragraphs) > _LONGEST_CALL:
        raise Unreadable(f"the text is over the limit of {_LONGEST_CALL:,} characters for one call")
    layout: CallLayout = "table"
    if {"symbol", "quarter"} <= row.keys() and isinstance(row.get("transcript"), list):
        # The service gives no date. An `earnings_date` is a collector's guess, and may lie before the call.
        layout, row = "alpha_vantage", {name: value for name, value in row.items() if name != "earnings_date"}
    stated = rows.facts_of(row, _opening(transcript.turns), day_first)
    return _finished(Transcript(layout, stated | transcript.facts, transcript.turns), name="")


def _opening(turns: Sequence[Turn]) -> str:
    """The sentences in which the listeners are told what call this is."""
    first_words = " ".join([text[:1000] for turn in turns[:3] for text in turn.paragraphs][:_OPENING_PARAGRAPHS])
    sentences = re.split(r"(?<=[a-z]{4}[.?!]) ", first_words)
    return " ".join(
        sentence for sentence in sentences if re.search(r"welcom|conference call|earnings call|webcast", sentence, re.I)
    )


def _finished(transcript: Transcript, name: str) -> ParsedCall:
    opening = _opening(transcript.turns)
    call_facts = facts.identify(transcript.facts, name, opening)
    paragraphs = speakers.paragraphs(transcript.turns)
    if not paragraphs:
        reason = "the transcript is a stub: nobody speaks in it"
    elif all(is_operator(turn.speaker) or not turn.speaker for turn in transcript.turns if turn.paragraphs):
        reason = "no speaker is named but the operator: the transcript is a stub, or its layout is unknown"
    elif not call_facts.ticker:
        reason = "no ticker is stated: name the file like ACME_2024_Q1.txt, or give the table a ticker"
    elif not call_facts.period:
        reason = "no fiscal year and quarter are stated, so it may be no earnings call"
    else:
        return ParsedCall(call_facts, transcript.layout, paragraphs, find_period(opening))
    return ParsedCall(call_facts, transcript.layout, reason=reason)
