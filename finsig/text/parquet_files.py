"""Read the parquet tables that users bring."""

from collections.abc import Iterator
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from finsig.errors import Unreadable


def parquet_rows(file: IO[bytes]) -> Iterator[dict[str, Any]]:
    """Read a few rows at a time, because one file may hold tens of thousands of filings or calls."""
    try:
        for batch in pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False).iter_batches(16, use_threads=False):
            yield from batch.to_pylist()
    except pa.ArrowInvalid as error:
        raise Unreadable(f"the parquet file is damaged: {error}") from None
