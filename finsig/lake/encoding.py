"""Rows as the bytes of a parquet file. Rows can be added to a file without decoding those that it has."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from finsig.text.hashing import fingerprint

_GROUP_BYTES = 8_000_000
"""A reader that wants one company's rows decodes no more than its row groups."""
_SPARE_GROUPS = 40
"""Each addition makes a small row group. A file with so many more than it needs is written anew."""
_PROSE = 80
"""A column with more bytes than this in a row gets no statistics, which would only swell the footer."""
_MAGIC, _TAIL = 4, 8
"""A parquet file opens with 4 bytes, and closes with its footer and 8 bytes."""


def whole(schema: pa.Schema, groups: Iterable[pa.Table], footer: Mapping[bytes, str]) -> memoryview:
    """Each table becomes a row group, and only one of them is held at a time."""
    sink, groups = pa.BufferOutputStream(), iter(groups)
    first = next(groups, schema.empty_table())
    with _writer(sink, first) as writer:
        # DuckDB opens a file once for its footer and again for its pages. If it was replaced in between and a page
        # still lay at the same offset, DuckDB would mix the two versions silently. So each version starts elsewhere.
        sink.write(bytes(int(fingerprint(*footer.values(), first.shape), 16) % 2048))
        for group in chain([first], groups):
            writer.write_table(group)
        writer.add_key_value_metadata(footer)
    return memoryview(sink.getvalue())


def in_groups(rows: pa.Table, key: Sequence[str] = ()) -> Iterator[pa.Table]:
    """The rows in pieces of a row group's size, in the order of the key."""
    size = max(1, len(rows) * _GROUP_BYTES // max(rows.nbytes, _GROUP_BYTES))
    order = pc.sort_indices(rows, [(name, "ascending") for name in key]) if key else None
    for first in range(0, len(rows), size):
        yield rows.slice(first, size) if order is None else rows.take(order.slice(first, size))


def regrouped(groups: Iterable[pa.Table], key: Sequence[str]) -> Iterator[pa.Table]:
    """Join neighbouring groups for as long as they are small."""
    waiting: list[pa.Table] = []
    for group in chain(groups, [None]):
        waiting += [] if group is None else [group]
        if waiting and (group is None or sum(one.nbytes for one in waiting) > _GROUP_BYTES / 2):
            yield pa.concat_tables(waiting).sort_by([(name, "ascending") for name in key])
            waiting = []


def can_append(file: pq.ParquetFile, schema: pa.Schema) -> bool:
    size = sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
    has_room = file.num_row_groups < _SPARE_GROUPS + 2 * size / _GROUP_BYTES
    return has_room and file.metadata.num_rows > 0 and file.schema.equals(_metadata(schema, {}).schema)


def appended(
    file: BinaryIO, earlier: pq.FileMetaData, groups: Sequence[pa.Table], schema: pa.Schema, footer: Mapping[bytes, str]
) -> memoryview:
    """The old pages keep their offsets, so a reader who has the old footer still reads the old rows."""
    sink, written = pa.BufferOutputStream(), list[pq.FileMetaData]()
    file.seek(_MAGIC)
    content = memoryview(file.read())
    with _writer(sink, groups[0] if groups else schema.empty_table(), written) as writer:
        sink.write(content[: -_TAIL - int.from_bytes(content[-_TAIL:-_MAGIC], "little")])
        del content
        for group in groups:
            writer.write_table(group)
    joined, ending = _metadata(schema, footer), pa.BufferOutputStream()
    for part in (earlier, *written):
        joined.append_row_groups(part)
    joined.write_metadata_file(ending)
    sink.write(ending.getvalue()[_MAGIC:])  # Readers go by the last footer.
    return memoryview(sink.getvalue())


def _writer(sink: pa.NativeFile, rows: pa.Table, written: list[pq.FileMetaData] | None = None) -> pq.ParquetWriter:
    short = [name for name in rows.column_names if rows[name].nbytes <= _PROSE * len(rows)]
    return pq.ParquetWriter(sink, rows.schema, compression="zstd", write_statistics=short, metadata_collector=written)


def _metadata(schema: pa.Schema, footer: Mapping[bytes, str]) -> pq.FileMetaData:
    """The metadata of a file without rows."""
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(sink, schema) as writer:
        writer.add_key_value_metadata(footer)
    return pq.read_metadata(pa.BufferReader(sink.getvalue()))
