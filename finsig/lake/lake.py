"""The lake: one parquet file per table, year and bucket of companies.

Each file's footer holds its ledger: for every filing or call built into it, the fingerprint of what it was built
from. So the ledger is replaced together with the rows, and also lists one that gave no row.
"""

import json
import re
import zlib
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from finsig.config.places import Place
from finsig.errors import FinsigError, Replaced
from finsig.lake.schema import Table
from finsig.lake.store import Store, Version, store_at
from finsig.tables import TABLES
from finsig.text.hashing import fingerprint

FORMAT_VERSION = 1
RAW = "_raw"
"""The folder of fetched files."""
_DESCRIPTOR = "_finsig/lake.json"
_LEDGER = b"finsig.ledger"
_PARTITION = re.compile(r"_year=(\d+)/part-(\d+)\.parquet$")

_NO_COLUMNS = pa.Table.from_batches([], pa.schema([]))

Ledger = dict[str, str]


class Partition(NamedTuple):
    year: int
    bucket: int

    def path(self, table: Table) -> str:
        return f"{table.name}/{table.year}={self.year}/part-{self.bucket:02}.parquet"


@dataclass(frozen=True)
class Snapshot:
    rows: pa.Table
    row_count: int
    ledger: Ledger
    version: Version


@dataclass(frozen=True)
class Lake:
    store: Store
    buckets: int

    @classmethod
    def open(cls, root: Place) -> "Lake":
        store = store_at(root)
        if (content := store.read(_DESCRIPTOR)) is None:
            raise FinsigError(f"there is no lake at {root}: `finsig fetch` or `finsig run --filings` makes one")
        descriptor = json.loads(content)
        if descriptor["format_version"] > FORMAT_VERSION:
            raise FinsigError(f"the lake at {root} has format {descriptor['format_version']}: upgrade finsig")
        return cls(store, descriptor["buckets"])

    @classmethod
    def at(cls, root: Place, buckets: int) -> "Lake":
        """The lake at `root`, or the empty one that `create` would make there."""
        if isinstance(root, Path) and root.exists() and not root.is_dir():
            raise FinsigError(f"the lake must be a folder, and {root} is a file")
        store = store_at(root)
        taken = [] if store.exists(_DESCRIPTOR) else [name for name in TABLES if store.exists(name)]
        if store.exists(_DESCRIPTOR):  # Asked again, since another run may just have made it and its first table.
            return cls.open(root)
        if taken:
            raise FinsigError(f"{root} holds {taken[0]!r}, but is no lake: {_DESCRIPTOR} is missing")
        return cls(store, buckets)

    @property
    def exists(self) -> bool:
        return self.store.exists(_DESCRIPTOR)

    def create(self) -> "Lake":
        """Make the lake unless it exists. If two runs make it at once, both get the winner's buckets."""
        if not self.exists:
            descriptor = {"format_version": FORMAT_VERSION, "buckets": self.buckets}
            self.store.replace(_DESCRIPTOR, json.dumps(descriptor).encode(), expected=None)
        return Lake.open(self.store.root)

    def bucket(self, company: object) -> int:
        return zlib.crc32(str(company).encode()) % self.buckets

    def partitions(self, table: Table, bucket: int | None = None) -> list[Partition]:
        name = "*" if bucket is None else f"{bucket:02}"
        matches = map(_PARTITION.search, self.store.keys(f"{table.name}/*/part-{name}.parquet"))
        return [Partition(int(match[1]), int(match[2])) for match in matches if match]

    def read(self, table: Table, partition: Partition, columns: Sequence[str] | None = None) -> Snapshot:
        """A partition as it is now. With no columns, only its ledger and row count are read."""
        while True:
            with suppress(Replaced):
                return self._read(table, partition, columns)

    def _read(self, table: Table, partition: Partition, columns: Sequence[str] | None) -> Snapshot:
        with self.store.open(partition.path(table)) as (file, version):
            if file is None:
                return Snapshot(table.schema.empty_table(), 0, {}, None)
            try:
                parquet = pq.ParquetFile(file)
                rows = _NO_COLUMNS if columns == [] else parquet.read(columns, use_threads=False)
                ledger = json.loads(parquet.metadata.metadata[_LEDGER])
                return Snapshot(rows.replace_schema_metadata(None), parquet.metadata.num_rows, ledger, version)
            except (pa.ArrowInvalid, KeyError, TypeError) as error:
                path = self.store.root / partition.path(table)
                raise FinsigError(f"{path} is damaged or not finsig's: remove it, and run again") from error

    def publish(
        self,
        table: Table,
        partition: Partition,
        rows: pa.Table,
        built: Mapping[str, str],
        dropped: Collection[str] = (),
    ) -> None:
        """Put in the rows of the `built` units, take out the `dropped` ones, and keep all others.

        A writer that another has overtaken merges again, so neither loses the other's rows.
        """
        while True:
            current = self.read(table, partition)
            kept = {unit: mark for unit, mark in current.ledger.items() if unit not in built and unit not in dropped}
            ledger = kept | dict(built)
            if ledger == current.ledger:
                return
            stays = pc.is_in(current.rows["fingerprint"], pa.array(kept.values(), pa.string()))
            merged = pa.concat_tables([current.rows.filter(stays).cast(table.schema), rows])
            data = _to_parquet(merged.sort_by([(name, "ascending") for name in table.key]), ledger)
            if self.store.replace(partition.path(table), memoryview(data), current.version):
                return


def _to_parquet(rows: pa.Table, ledger: Ledger) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(sink, rows.schema, compression="zstd") as writer:
        # DuckDB opens a file once for its footer and again for its pages. If it was replaced in between and a page
        # still lay at the same offset, DuckDB would mix the two versions silently. So each version starts elsewhere.
        sink.write(bytes(int(fingerprint(ledger), 16) % 2048))
        writer.write_table(rows, row_group_size=100_000)
        writer.add_key_value_metadata({_LEDGER: json.dumps(ledger, sort_keys=True)})
    return sink.getvalue()
