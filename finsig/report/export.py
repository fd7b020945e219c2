"""A query's rows as CSV, JSON or parquet."""

import csv
import io
import json
import math
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import date, time
from decimal import Decimal
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from finsig.errors import FinsigError
from finsig.lake.query import Database
from finsig.lake.schema import Row

_Writer = Callable[[pa.RecordBatchReader, BinaryIO], None]
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def _as_json(value: Any) -> Any:
    """JSON has no dates, no decimals and no NaN."""
    if isinstance(value, dict):
        return {name: _as_json(part) for name, part in value.items()}
    if isinstance(value, list):
        return list(map(_as_json, value))
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value.isoformat() if isinstance(value, date | time) else value


def _dumped(value: Any) -> str:
    return json.dumps(_as_json(value), ensure_ascii=False, default=str)


def _as_cell(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula, so it gets an apostrophe before it."""
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(_FORMULA_STARTS) or value[:1] in ("\t", "\r") else value
    return _dumped(value) if isinstance(value, list | dict) else value


def _write_csv(rows: pa.RecordBatchReader, file: BinaryIO) -> None:
    text = io.TextIOWrapper(file, "utf-8", newline="")
    writer = csv.writer(text)
    writer.writerow(map(_as_cell, rows.schema.names))
    for batch in rows:
        writer.writerows(zip(*(map(_as_cell, column.to_pylist()) for column in batch.columns), strict=True))
    text.detach()


def json_array(rows: Iterable[Row]) -> Iterator[str]:
    """The pieces of an array that has an object on each line."""
    yield "["
    yield from (f"{',' if index else ''}\n{_dumped(row)}" for index, row in enumerate(rows))
    yield "\n]\n"


def _write_json(rows: pa.RecordBatchReader, file: BinaryIO) -> None:
    file.writelines(map(str.encode, json_array(row for batch in rows for row in batch.to_pylist())))


def _write_parquet(rows: pa.RecordBatchReader, file: BinaryIO) -> None:
    with pq.ParquetWriter(file, rows.schema) as writer:
        for batch in rows:
            writer.write_batch(batch)


def _write_arrow(rows: pa.RecordBatchReader, file: BinaryIO) -> None:
    with pa.ipc.new_stream(file, rows.schema) as writer:
        for batch in rows:
            writer.write_batch(batch)


WRITERS: dict[str, _Writer] = {
    "csv": _write_csv,
    "json": _write_json,
    "parquet": _write_parquet,
}


def format_for(asked: str | None, out: Path | None) -> str:
    """The format that was asked for, else the one that the file's suffix names, else `table`."""
    kind = (asked or (out.suffix[1:] if out else "table")).lower()
    if kind not in WRITERS and (out or kind != "table"):
        raise FinsigError(f"--format cannot be {kind!r}: choose from {'' if out else 'table, '}{', '.join(WRITERS)}")
    return kind


def export(database: Database, sql: str, kind: str, file: BinaryIO) -> None:
    with _gathered(database, sql, partial(_write, kind)) as gathered:
        shutil.copyfileobj(gathered, file)


@contextmanager
def reading(database: Database, sql: str) -> Iterator[pa.RecordBatchReader]:
    with _gathered(database, sql, _write_arrow) as gathered:
        yield pa.ipc.open_stream(gathered)


@contextmanager
def _gathered(database: Database, sql: str, write: _Writer) -> Iterator[BinaryIO]:
    """The rows gather in a temporary file, so that a query that fails or starts again has shown nothing."""

    def write_afresh(rows: pa.RecordBatchReader) -> None:
        file.seek(file.truncate(0))
        write(rows, file)

    with TemporaryFile() as file:
        database.stream(sql, write_afresh)
        file.seek(0)
        yield file


def _write(kind: str, rows: pa.RecordBatchReader, file: BinaryIO) -> None:
    repeated = [name for name in rows.schema.names if rows.schema.names.count(name) > 1]
    if repeated and kind != "csv":
        raise FinsigError(f"two columns are named {repeated[0]}: rename one with AS")
    WRITERS[kind](rows, file)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file for writing. A file that is there is replaced only once the new one is whole."""
    if path.exists() and not path.is_file():
        with path.open("wb") as pipe:
            yield pipe
        return
    path = path.resolve()
    if not path.parent.is_dir():
        raise FinsigError(f"there is no folder {path.parent}")
    staged = path.with_name(f".{path.name}.part")
    try:
        with staged.open("wb") as file:
            if path.exists():
                shutil.copymode(path, staged)
            yield file
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)
