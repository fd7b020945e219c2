"""A catalogue holds what each file gave when it was read. Every table is built from one, and not from the files."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from cachetools import LRUCache

from finsig.engine.subject import Cataloguer, Owners
from finsig.lake.lake import Lake, Partition
from finsig.lake.schema import Row

# Only a catalogue has these statuses. Their rows are there so that the file is not read again.
SKIPPED = "skipped"
"""The file is another kind of document."""
REFUSED = "refused"
"""The file is damaged, and an earlier reading of it is kept."""
FORGOTTEN = "forgotten"
"""`finsig forget` removed the document, but it lies in a fetched file together with others."""
NO_SUCH_ITEM = "no_such_item"
"""Documents of this kind do not have the item."""
ERROR = "error"
_NO_DOCUMENT = (SKIPPED, REFUSED, FORGOTTEN, NO_SUCH_ITEM)

_ENTRY_COLUMNS = (
    *("address", "source_name", "document", "is_last", "item", "status", "reason"),
    *("fingerprint", "digest", "length", "kept_because"),
)


class Key(NamedTuple):
    """It is the same for every reading of one item of one document."""

    document: tuple[object, ...]
    item: str


@dataclass(frozen=True, slots=True)
class Entry:
    """One row of a catalogue, without its text."""

    partition: Partition
    key: Key
    reader_version: int
    has_failed: bool
    kind: str | None
    address: str
    source_name: str
    document: int
    is_last: bool
    item: str
    status: str
    reason: str | None
    fingerprint: str
    digest: str | None
    length: int | None
    kept_because: str | None

    @classmethod
    def of(cls, row: Row, cataloguer: Cataloguer) -> "Entry":
        """The row also has its `year` and `bucket`."""
        return cls(
            Partition(row["year"], row["bucket"]),
            key_of(row, cataloguer),
            row["reader_version"] or 1,
            row["status"] == REFUSED or cataloguer.has_failed(row["item"], row["status"]),
            cataloguer.kind_of(row.get(cataloguer.kind_column or "")),
            *map(row.get, _ENTRY_COLUMNS),  # type: ignore[arg-type]
        )

    @property
    def is_document(self) -> bool:
        return self.status not in _NO_DOCUMENT


def key_of(row: Row, cataloguer: Cataloguer) -> Key:
    return Key(cataloguer.recognise(*map(row.get, cataloguer.identity)), row["item"])


Select = Callable[[pa.Table], pa.Array]
"""Says for each row of a catalogue whether it is wanted."""
_remembered: LRUCache[tuple[object, ...], pa.Table] = LRUCache(200_000_000, getsizeof=lambda rows: 1000 + rows.nbytes)
"""Each step of a run reads the catalogue, so its small columns are kept for as long as their file is unchanged."""


def read_rows(
    lake: Lake, cataloguer: Cataloguer, columns: Iterable[str], bucket: int | None = None, select: Select | None = None
) -> Iterator[Row]:
    """Some columns of the catalogue, without the text, with each row's `year` and `bucket`."""
    table = cataloguer.table
    wanted = [name for name in dict.fromkeys([*columns, *cataloguer.identity]) if name in table.schema.names]
    small = [name for name in table.schema.names if name != cataloguer.content]
    for partition, version in lake.versions(table, bucket).items():
        if (rows := _remembered.get((lake.store.root, table.name, partition, version))) is None:
            snapshot = lake.read(table, partition, small)
            rows = snapshot.rows
            with suppress(ValueError):  # They are larger than the cache.
                _remembered[lake.store.root, table.name, partition, snapshot.version] = rows
        place, chosen = partition._asdict(), rows.filter(select(rows)) if select else rows
        yield from (row | place for row in chosen.select(wanted).to_pylist())


def owners_in(rows: pa.Table, cataloguer: Cataloguer) -> pa.ChunkedArray:
    """The owner of each row, as text."""
    return rows[cataloguer.identity[0]].cast(pa.string()).fill_null(str(None))


def entries(lake: Lake, cataloguer: Cataloguer, covers: Callable[[str], bool] | None = None) -> list[Entry]:
    """The entries of all files, or of the addresses that `covers` accepts."""
    columns = (*_ENTRY_COLUMNS, "reader_version", cataloguer.kind_column or "")
    select = None if covers is None else partial(_at_addresses, covers)
    return [Entry.of(row, cataloguer) for row in read_rows(lake, cataloguer, columns, select=select)]


def _at_addresses(covers: Callable[[str], bool], rows: pa.Table) -> pa.Array:
    return pa.array(map(covers, rows["address"].to_pylist()), pa.bool_())


def by_address(listed: Iterable[Entry]) -> dict[str, list[Entry]]:
    grouped = defaultdict(list)
    for entry in listed:
        grouped[entry.address].append(entry)
    return dict(grouped)


def copies(lake: Lake, cataloguer: Cataloguer, bucket: int, columns: Iterable[str], owners: Owners) -> list[Row]:
    """The rows of a bucket that stand for a document.

    A file that was moved has been read at two addresses. Only the reading of the newest reader counts.
    """
    needed = (*columns, "source_name", "item", "status", "reader_version")
    select = (
        None if owners is None else lambda rows: pc.is_in(owners_in(rows, cataloguer), pa.array(owners, pa.string()))
    )
    rows = [row for row in read_rows(lake, cataloguer, needed, bucket, select) if row["status"] not in _NO_DOCUMENT]
    readings = [((row["source_name"], key_of(row, cataloguer)), row["reader_version"] or 1, row) for row in rows]
    newest: dict[object, int] = defaultdict(int)
    for file, version, row in readings:
        if row["status"] != ERROR:
            newest[file] = max(newest[file], version)
    return [{**row, "reader_version": version} for file, version, row in readings if version >= newest[file]]


def publish(lake: Lake, cataloguer: Cataloguer, partition: Partition, rows: Sequence[Row]) -> None:
    built = {row["address"]: row["fingerprint"] for row in rows}
    lake.publish(cataloguer.table, partition, cataloguer.table.from_rows(rows), built, cataloguer.version)


def drop(lake: Lake, cataloguer: Cataloguer, outdated: Iterable[Entry]) -> None:
    """Delete all the rows that each entry's file has in the entry's partition."""
    by_partition = defaultdict(set)
    for entry in outdated:
        by_partition[entry.partition].add(entry.address)
    for partition, addresses in by_partition.items():
        lake.drop(cataloguer.table, partition, addresses, cataloguer.version)
