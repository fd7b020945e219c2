"""Calls as the pipeline's subject: which files to open, what they give, and the calls that it amounts to."""

from collections.abc import Iterator
from dataclasses import asdict

from finsig.calls import history, tables
from finsig.calls.reading.facts import Facts
from finsig.calls.reading.files import ParsedCall, read_calls, read_parquet
from finsig.calls.resources import PINS, CallResources
from finsig.checks.drift import Measure
from finsig.config.rows import CallSettings
from finsig.engine import catalogue
from finsig.engine.opening import Reader
from finsig.engine.sources import Source, unwanted_kind
from finsig.engine.subject import Cataloguer, Owners, Request, Subject
from finsig.lake.lake import RAW, Lake
from finsig.lake.schema import Row
from finsig.text.hashing import fingerprint
from finsig.text.periods import Period

_ITEM = "call"
_SUFFIXES = frozenset(
    [
        *(".txt", ".md", ".htm", ".html", ".xml", ".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".parquet"),
        *(".pdf", ".doc", ".docx", ".rtf", ".xls", ".xlsx"),  # These may well hold a call, so they get an error row.
    ]
)
_RAGGED_END = 100
"""The last characters of a file that is cut off may be misread, as half a speaker's name is."""


def _read(source: Source, _: Request, reader: Reader) -> Iterator[list[Row]]:
    if source.suffix == ".parquet":
        with reader.open(source) as file:
            yield from ([_row(reading)] for reading in read_parquet(source.path_within, file))
    else:
        yield from ([_row(reading)] for reading in read_calls(source.path_within, reader.read(source)))


def _row(reading: ParsedCall) -> Row:
    facts, said = reading.facts, reading.said_period
    paragraphs = list(map(asdict, reading.paragraphs))
    return {
        **vars(facts),
        "item": _ITEM,
        "year": facts.period.year if facts.period else 0,
        "fiscal_quarter": facts.period and facts.period.quarter,
        "owner": facts.ticker,
        "call_layout": reading.layout,
        "status": "error" if reading.reason else "found",
        "reason": reading.reason,
        "said_year": said and said.year,
        "said_quarter": said and said.quarter,
        "n_paragraphs": len(paragraphs),
        "paragraphs": paragraphs,
        "length": sum(len(paragraph.text) for paragraph in reading.paragraphs),
        "digest": fingerprint(paragraphs) if paragraphs else None,
        "sketch": history.sketch(paragraph.text for paragraph in reading.paragraphs),
    }


def _is_cut_short(row: Row, earlier: Row) -> bool:
    """Nothing marks the end of a transcript, so only an earlier reading of the file can show that it is cut off."""
    now, before = (" ".join(paragraph["text"] for paragraph in call["paragraphs"]) for call in (row, earlier))
    return before.startswith(now) or (len(now) + _RAGGED_END < len(before) and before.startswith(now[:-_RAGGED_END]))


def _calls(lake: Lake, bucket: int, owners: Owners) -> list[history.Call]:
    columns = [name for name in tables.CALL_CATALOGUE.schema.names if name != "paragraphs"]
    return history.arrange(map(_copy, catalogue.copies(lake, _CATALOGUER, bucket, columns, owners)))


def _copy(row: Row) -> history.CallCopy:
    period = Period(row["year"], row["fiscal_quarter"]) if row["year"] else None
    same_names = ("year", "address", "source_name", "document", "reason", "n_paragraphs", "length", "digest")
    return history.CallCopy(
        facts=Facts(row["ticker"], row["company"], period, row["held_on"], row["note"]),
        layout=row["call_layout"],
        said_period=row["said_year"] and Period(row["said_year"], row["said_quarter"]),
        sketch=frozenset(row["sketch"]),
        modified=row["modified"],
        **{name: row[name] for name in same_names},
    )


_CATALOGUER = Cataloguer(
    tables.CALL_CATALOGUE,
    version=2,
    skip_reason=lambda source, *_: unwanted_kind(source, _SUFFIXES),
    read=_read,
    unread=lambda source, items, reason: [_row(ParsedCall(Facts(), reason=reason))],
    without_text={"paragraphs": [], "n_paragraphs": 0, "length": 0, "digest": None, "sketch": []},
    identity=("ticker", "year", "fiscal_quarter"),
    content="paragraphs",
    has_failed=lambda _, status: status == "error",
    is_cut_short=_is_cut_short,
)

TRANSCRIPTS: Subject[history.Call, CallResources] = Subject(
    "calls",
    step="parse",
    raw=(f"{RAW}/calls",),
    cataloguer=_CATALOGUER,
    units=_calls,
    settings=CallSettings,
    pins=PINS,
    resources=CallResources,
    request=lambda _: Request((_ITEM,)),
    outside_facts=CallResources.facts,
    measures=(
        Measure("median paragraphs in a call", tables.CALLS, "count(*)", "median(n_paragraphs)", 1.5),
        Measure(
            "claims in a call", tables.CLAIMS, "count(DISTINCT call_id)", "count(*) / count(DISTINCT call_id)", 1.5
        ),
    ),
)
