"""Read a CSV as a spreadsheet saves it: with any usual separator, empty rows, or a title above the header."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from finsig.errors import FinsigError
from finsig.text.decoding import read_text

_TITLE_LINES = 20
csv.field_size_limit(2**31 - 1)  # A cell may hold a whole transcript.


class CsvRow(NamedTuple):
    line: int
    cells: dict[str, str]
    """The keys are the columns' names, as `column_name` spells them."""
    fault: str | None


def column_name(cell: str) -> str:
    return "_".join(cell.lower().split())


def csv_rows(text: str, is_header: Callable[[Sequence[str]], bool]) -> Iterator[CsvRow] | None:
    """Return the rows below the header, or None if no header is found."""
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator)
        names = (list(map(column_name, row)) for row in islice(reader, _TITLE_LINES))
        if header := next(filter(is_header, names), None):
            return _rows_below(header, reader, is_header)
    return None


def _rows_below(header: Sequence[str], reader: Any, is_header: Callable[[Sequence[str]], bool]) -> Iterator[CsvRow]:
    for row in reader:
        if any(cell.strip() for cell in row):
            fault = None if is_header(header[: len(row)]) else "the row is cut short"
            if any(cell.strip() for cell in row[len(header) :]):
                fault = "the row has more cells than the header: put text that holds the separator in quotes"
            yield CsvRow(reader.line_num, dict(zip(header, row, strict=False)), fault)


def read_csv(path: Path, needed: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the line number and cells of each row in a user's file. A faulty row raises `FinsigError`."""
    rows = csv_rows(read_text(path), lambda names: set(needed) <= set(names))
    if rows is None:
        raise FinsigError(f"{path} has no header with the columns {', '.join(needed)}")
    for line, cells, fault in rows:
        if fault:
            raise FinsigError(f"{path}, line {line}: {fault}")
        yield line, cells
