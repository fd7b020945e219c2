"""The reports in a file. A list in JSON, a file of JSON lines and a parquet table may hold many."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from finsig.engine.opening import Reader
from finsig.engine.sources import Source
from finsig.errors import NotAnnual, Unreadable, Unwanted
from finsig.filings.reading import extract, identity, records
from finsig.filings.reading.extract import NO_FILING, Report
from finsig.filings.reading.identity import Identity
from finsig.text.decoding import decoded_lines
from finsig.text.parquet_files import parquet_rows

_LINES = (".jsonl", ".ndjson")
SUFFIXES = frozenset([".txt", ".htm", ".html", ".xhtml", ".json", ".sgml", ".nc", ".parquet", *_LINES])


def reports_in(
    source: Source, reader: Reader, items: Sequence[str], forms: Sequence[str]
) -> Iterator[Report | Unwanted]:
    """One report at a time. A record of another form gives the reason why it is skipped."""
    if source.suffix in (".parquet", *_LINES):
        with reader.open(source) as file:
            lines = (line for line in decoded_lines(file, reader.limit) if line.strip())
            parsed = parquet_rows(file) if source.suffix == ".parquet" else map(_parsed_line, lines)
            yield from _from_many(source, parsed, items, forms)
        return
    text = extract.text_of(reader.read(source))
    if not extract.is_json(source.path_within, text):
        yield extract.from_filing(source.path_within, text, items, forms)
    elif isinstance(whole := extract.parse_json(text), list):
        yield from _from_many(source, iter(whole), items, forms)
    else:
        yield extract.from_record(whole, identity.from_path(source.path_within), items, forms)


def _parsed_line(line: str) -> object:
    try:
        return extract.parse_json(line)
    except Unreadable as damage:
        return damage


def _from_many(
    source: Source, parsed: Iterator[object], items: Sequence[str], forms: Sequence[str]
) -> Iterator[Report | Unwanted]:
    """The first record shows whether the file is one of filings."""
    first = next(parsed, None)
    if not (isinstance(first, Unreadable) or records.as_record(first)):
        raise NotAnnual(NO_FILING)
    rows: Iterable[object] = chain([first], parsed)
    for number, row in enumerate(rows, 1):
        try:
            if isinstance(row, Unreadable):
                raise row
            yield extract.from_record(row, Identity(), items, forms)
        except Unwanted as kind:
            yield kind
        except Unreadable as damage:
            yield extract.failed(f"{source.name}/record {number}", f"record {number}: {damage}", items)
