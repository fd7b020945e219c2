"""Rows of a CSV as a spreadsheet saves it: any usual separator, empty rows, a title above the header."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from finsig.errors import FinsigError, Unreadable
from finsig.text.decoding import read_text

Rows = Iterator[tuple[int, dict[str, str]]]
"""Each row's line number and its cells, by the columns' names as `column_name` gives them."""

_TITLE_LINES = 20
csv.field_size_limit(2**31 - 1)  # A cell may hold a whole transcript.


def column_name(cell: str) -> str:
    return "_".join(cell.lower().split())


def csv_rows(text: str, is_header: Callable[[Sequence[str]], bool]) -> Rows | None:
    """None if no header is found."""
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator)
        names = (list(map(column_name, row)) for row in islice(reader, _TITLE_LINES))
        if header := next(filter(is_header, names), None):
            return _below(header, reader, is_header)
    return None


def _below(header: Sequence[str], reader: Any, is_header: Callable[[Sequence[str]], bool]) -> Rows:
    for row in reader:
        if any(cell.strip() for cell in row):
            if not is_header(header[: len(row)]):
                raise Unreadable(f"line {reader.line_num}: the row is cut short")
            yield reader.line_num, dict(zip(header, row, strict=False))


def read_csv(path: Path, needed: Sequence[str]) -> Rows:
    """A file that the user named."""
    rows = csv_rows(read_text(path), lambda names: set(needed) <= set(names))
    if rows is None:
        raise FinsigError(f"{path} has no header with the columns {', '.join(needed)}")
    try:
        yield from rows
    except Unreadable as error:
        raise FinsigError(f"{path}, {error}") from None
