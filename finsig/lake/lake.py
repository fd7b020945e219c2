"""The lake: one parquet file for each table, year and bucket of companies."""

import re
import zlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from finsig.config.places import Place
from finsig.config.running import Storage
from finsig.errors import FinsigError, NewerLake
from finsig.lake import encoding, migrations
from finsig.lake import snapshot as snapshots
from finsig.lake.descriptor import DESCRIPTOR, Descriptor, read_descriptor, update_descriptor
from finsig.lake.schema import Table
from finsig.lake.snapshot import Only, Opened, Setback, Snapshot, read_snapshot, rewrite
from finsig.lake.store import Store, store_at

RAW = "_raw"
"""The folder of fetched files."""
_PARTITION = re.compile(r"_year=(\d+)/part-(\d+)\.parquet$")


class Partition(NamedTuple):
    year: int
    bucket: int

    def path(self, table: Table) -> str:
        return f"{table.name}/{table.year}={self.year}/part-{self.bucket:02}.parquet"


@dataclass(frozen=True)
class Lake:
    store: Store
    descriptor: Descriptor
    """The descriptor as it was when the lake was opened."""

    @classmethod
    def open(cls, root: Place) -> "Lake":
        """An existing lake, for reading. A lake in an older format is read as it is."""
        store = store_at(root)
        if (descriptor := read_descriptor(store)) is None:
            raise FinsigError(f"there is no lake at {root}: `finsig fetch` or `finsig run --filings` makes one")
        return cls(store, descriptor)

    @classmethod
    def at(cls, storage: Storage) -> "Lake":
        """The lake that the settings name or, if there is none yet, the empty one that `for_writing` would make."""
        root = storage.lake
        if isinstance(root, Path) and root.exists() and not root.is_dir():
            raise FinsigError(f"the lake must be a folder, and {root} is a file")
        store = store_at(root)
        return cls(store, read_descriptor(store) or Descriptor(storage.buckets))

    @property
    def exists(self) -> bool:
        return self.store.exists(DESCRIPTOR)

    def for_writing(self) -> "Lake":
        """Make the lake if it does not exist, and migrate it if it has an older format. Every writer starts here."""
        if not self.exists:  # If two runs make it at once, both get the winner's number of buckets.
            self.store.replace(DESCRIPTOR, self.descriptor.to_json(), expected=None)
        return Lake(self.store, migrations.migrate(self.store, Lake.open(self.store.root).descriptor))

    @cached_property
    def current_descriptor(self) -> Descriptor:
        """The descriptor in today's format, also for a lake that has not been migrated."""
        return migrations.preview(self.store, self.descriptor)

    def with_descriptor(self, change: Callable[[Descriptor], Descriptor]) -> "Lake":
        return Lake(self.store, update_descriptor(self.store, change))

    @property
    def buckets(self) -> int:
        return self.descriptor.buckets

    def bucket(self, company: object) -> int:
        return zlib.crc32(str(company).encode()) % self.buckets

    def partitions(self, table: Table, bucket: int | None = None) -> list[Partition]:
        return list(self.versions(table, bucket))

    def versions(self, table: Table, bucket: int | None = None) -> dict[Partition, str]:
        name = "*" if bucket is None else f"{bucket:02}"
        files = self.store.versions(f"{table.name}/*/part-{name}.parquet")
        matches = ((_PARTITION.search(key), version) for key, version in files.items())
        return {Partition(int(match[1]), int(match[2])): version for match, version in matches if match}

    def read(
        self, table: Table, partition: Partition, columns: Sequence[str] | None = None, only: Only | None = None
    ) -> Snapshot:
        """A partition as it is now. A column that was added after the file was written is null."""
        snapshot = read_snapshot(self.store, partition.path(table), columns, only)
        return replace(snapshot, rows=table.conform(snapshot.rows, columns)) if columns != [] else snapshot

    def rewrite(self, table: Table, partition: Partition, change: Callable[[Snapshot], Snapshot | None]) -> None:
        """Replace a partition with what `change` makes of it, unless that is None."""

        def with_declared_columns(current: Snapshot) -> Snapshot | None:
            if _has_unknown_columns(current, table):
                raise NewerLake(table.name)
            return change(replace(current, rows=table.conform(current.rows)))

        rewrite(self.store, partition.path(table), with_declared_columns)

    def publish(
        self,
        table: Table,
        partition: Partition,
        rows: pa.Table,
        built: Mapping[str, str],
        stage_version: int,
        setbacks: Mapping[str, Setback] | None = None,
        dropped: Collection[str] = (),
    ) -> None:
        """Put in the rows of the `built` units, take out the `dropped` units, and keep all others."""

        def merge(file: Opened) -> memoryview | None:
            current = file.footer
            if current.stage_version > stage_version or _has_unknown_columns(current, table):
                raise NewerLake(table.name)
            kept = {unit: mark for unit, mark in current.ledger.items() if unit not in built and unit not in dropped}
            kept_setbacks = {unit: setback for unit, setback in current.setbacks.items() if unit in kept}
            ledger, all_setbacks = kept | dict(built), kept_setbacks | dict(setbacks or {})
            if not (touched := {*built, *current.ledger.keys() - kept.keys()}):
                return None
            new = Snapshot(rows, ledger, all_setbacks, stage_version, log=current.logged(touched))
            if kept == current.ledger and (longer := file.appended(new, table.key)):
                return longer
            marks = pa.array(kept.values(), pa.string())
            if (ledger, all_setbacks) == (current.ledger, current.setbacks):
                staying = pc.sum(pc.is_in(file.read(["fingerprint"]).rows["fingerprint"], marks)).as_py() or 0
                if staying + len(rows) == current.row_count:
                    return None
            earlier = (table.conform(group.filter(pc.is_in(group["fingerprint"], marks))) for group in file.groups())
            return snapshots.encoded(
                new, encoding.regrouped(chain(earlier, encoding.in_groups(rows, table.key)), table.key)
            )

        snapshots.edit(self.store, partition.path(table), merge)
        pa.default_memory_pool().release_unused()

    def drop(self, table: Table, partition: Partition, units: Collection[str], stage_version: int) -> None:
        self.publish(table, partition, table.schema.empty_table(), {}, stage_version, dropped=units)


def _has_unknown_columns(file: Snapshot, table: Table) -> bool:
    return not set(file.stored_columns) <= set(table.schema.names)
