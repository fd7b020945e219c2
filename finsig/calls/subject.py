"""Calls as the pipeline's subject: which files to open, what they give, and the calls that it amounts to."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from finsig.calls import history, tables
from finsig.calls.reading.facts import Facts, Period
from finsig.calls.reading.files import ParsedCall, read_calls, read_parquet
from finsig.engine.sources import Reader, Source, unwanted_kind
from finsig.engine.stage import Subject
from finsig.lake.lake import RAW, Lake
from finsig.lake.schema import Row
from finsig.text.hashing import fingerprint

_ITEM = "call"
_SUFFIXES = frozenset(
    [
        *(".txt", ".md", ".htm", ".html", ".xml", ".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".parquet"),
        *(".pdf", ".doc", ".docx", ".rtf", ".xls", ".xlsx"),  # These may well hold a call, so they get an error row.
    ]
)
_UNREAD_IN_PLANNING = ("paragraphs", "address", "is_last", "item", "fingerprint")


def _read(source: Source, items: Sequence[str], reader: Reader) -> Iterator[list[Row]]:
    if source.suffix == ".parquet":
        with reader.open(source) as file:
            yield from ([_row(reading)] for reading in read_parquet(file))
    else:
        yield from ([_row(reading)] for reading in read_calls(source.name, reader.read(source)))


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
        "length": sum(len(one.text) for one in reading.paragraphs),
        "digest": fingerprint(paragraphs) if paragraphs else None,
        "sketch": history.sketch(one.text for one in reading.paragraphs),
    }


def _calls(lake: Lake, bucket: int) -> list[history.Call]:
    catalogue = tables.CALL_CATALOGUE
    columns = [name for name in catalogue.schema.names if name not in _UNREAD_IN_PLANNING]
    return history.arrange(
        _copy(row, partition.year)
        for partition in lake.partitions(catalogue, bucket)
        for row in lake.read(catalogue, partition, columns).rows.to_pylist()
    )


def _copy(row: Row, year: int) -> history.Copy:
    period = Period(year, row["fiscal_quarter"]) if year else None
    return history.Copy(
        facts=Facts(row["ticker"], row["company"], period, row["held_on"], row["note"]),
        year=year,
        layout=row["call_layout"],
        said_period=row["said_year"] and Period(row["said_year"], row["said_quarter"]),
        sketch=frozenset(row["sketch"]),
        **{name: row[name] for name in ("source_name", "document", "reason", "n_paragraphs", "length", "digest")},
    )


TRANSCRIPTS = Subject(
    "calls",
    tables.CALL_CATALOGUE,
    tables.CALLS,
    version=1,
    raw=(f"{RAW}/calls",),
    places=lambda settings: settings.calls,
    items=lambda _: (_ITEM,),
    skip_reason=lambda source, _: unwanted_kind(source, _SUFFIXES),
    read=_read,
    unread=lambda source, items, reason: [_row(ParsedCall(Facts(), reason=reason))],
    has_failed=lambda _, status: status == "error",
    units=_calls,
)
