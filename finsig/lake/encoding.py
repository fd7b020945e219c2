"""Rows as the bytes of a parquet file. Rows can be added to a file without decoding those that it has."""

from collections.abc import Mapping

import pyarrow as pa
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


def whole(rows: pa.Table, footer: Mapping[bytes, str]) -> memoryview:
    sink = pa.BufferOutputStream()
    with _writer(sink, rows) as writer:
        # DuckDB opens a file once for its footer and again for its pages. If it was replaced in between and a page
        # still lay at the same offset, DuckDB would mix the two versions silently. So each version starts elsewhere.
        sink.write(bytes(int(fingerprint(*footer.values(), rows.shape), 16) % 2048))
        writer.write_table(rows, _group_size(rows))
        writer.add_key_value_metadata(footer)
    return memoryview(sink.getvalue())


def can_append(file: pq.ParquetFile, schema: pa.Schema) -> bool:
    size = sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
    has_room = file.num_row_groups < _SPARE_GROUPS + 2 * size / _GROUP_BYTES
    return has_room and file.metadata.num_rows > 0 and file.schema.equals(_metadata(schema, {}).schema)


def appended(content: bytes, earlier: pq.FileMetaData, rows: pa.Table, footer: Mapping[bytes, str]) -> memoryview:
    """The old pages keep their offsets, so a reader who has the old footer still reads the old rows."""
    sink, written = pa.BufferOutputStream(), list[pq.FileMetaData]()
    with _writer(sink, rows, written) as writer:
        sink.write(memoryview(content)[_MAGIC : -_TAIL - int.from_bytes(content[-_TAIL:-_MAGIC], "little")])
        if len(rows):
            writer.write_table(rows, _group_size(rows))
    joined, ending = _metadata(rows.schema, footer), pa.BufferOutputStream()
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


def _group_size(rows: pa.Table) -> int:
    return max(1, len(rows) * _GROUP_BYTES // max(rows.nbytes, _GROUP_BYTES))
