"""Rows of a CSV as a spreadsheet saves it: any usual separator, empty rows, a title above the header."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from finsig.errors import FinsigError
from finsig.text.decoding import read_text

_TITLE_LINES = 20


def read_csv(path: Path, needed: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line number and its cells, by column names in lower case with underscores for spaces."""
    text = read_text(path)
    for separator in ",;\t":
        rows = csv.reader(io.StringIO(text), delimiter=separator)
        try:
            names = (["_".join(cell.lower().split()) for cell in row] for row in islice(rows, _TITLE_LINES))
            header = next((row for row in names if set(needed) <= set(row)), None)
            for row in filter(any, rows) if header else ():
                cells = dict(zip(header or (), row, strict=False))
                if not cells.keys() >= set(needed):
                    raise FinsigError(f"{path}, line {rows.line_num}: the row is cut short")
                yield rows.line_num, cells
        except csv.Error as error:
            raise FinsigError(f"{path}, line {rows.line_num}: {error}") from None
        if header:
            return
    raise FinsigError(f"{path} has no header with the columns {', '.join(needed)}")
