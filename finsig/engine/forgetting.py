"""Take files, filings or calls out of a catalogue. The run that follows removes what was built from them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

import pyarrow as pa
import pyarrow.compute as pc

from finsig.engine import catalogue, skips
from finsig.engine.catalogue import FORGOTTEN
from finsig.engine.sources import is_within
from finsig.engine.subject import Subject, Unit
from finsig.lake.lake import RAW, Lake
from finsig.lake.snapshot import Snapshot

_Documents = set[tuple[str, int]]
"""The address of each document's file, and its place in the file."""


@dataclass
class Forgotten:
    files: set[str] = field(default_factory=set)
    owners: set[object] = field(default_factory=set)
    """The companies whose rows are affected."""
    other_copies: set[str] = field(default_factory=set)
    """The other files that hold some of the same filings or calls, which therefore stay in the lake."""


@dataclass(frozen=True)
class Forgetter:
    lake: Lake
    subject: Subject
    forgotten: Forgotten

    def forget_source(self, place: str) -> None:
        entries = catalogue.entries(self.lake, self.subject.cataloguer, lambda address: is_within(address, place))
        self._forget({(entry.address, entry.document) for entry in entries}, place)
        table = skips.table_of(self.subject)
        for partition in self.lake.partitions(table):
            sources = [known for known in self.lake.read(table, partition, []).ledger if is_within(known, place)]
            self.lake.drop(table, partition, sources, skips.VERSION)
            self.forgotten.files.update(sources)

    def forget_units(self, columns: Mapping[str, object]) -> None:
        """Forget every copy of the units whose rows have these values."""
        cataloguer = self.subject.cataloguer
        owner = columns.get(cataloguer.identity[0])
        buckets = range(self.lake.buckets) if owner is None else [self.lake.bucket(owner)]
        units: list[Unit] = []
        for bucket in buckets:  # Only the owners of chosen units are kept, since all units would not fit in memory.
            found = self.subject.units(self.lake, bucket, None if owner is None else [str(owner)])
            owners = {unit.owner for unit in found if columns.items() <= unit.columns.items()}
            units += [unit for unit in found if unit.owner in owners]
        chosen = [unit for unit in units if columns.items() <= unit.columns.items()]
        documents = _copies_of(chosen)
        # A copy that a newer reading has displaced belongs to no unit, but would take the unit's place.
        entries = catalogue.entries(self.lake, cataloguer) if documents else []
        keys = {(entry.source_name, entry.key) for entry in entries if (entry.address, entry.document) in documents}
        namesakes = {(entry.address, entry.document) for entry in entries if (entry.source_name, entry.key) in keys}
        self._forget(documents | (namesakes - _copies_of(units)))

    def _forget(self, documents: _Documents, place: str | None = None) -> None:
        lake, cataloguer = self.lake, self.subject.cataloguer
        entries = (
            catalogue.entries(lake, cataloguer, {address for address, _ in documents}.__contains__) if documents else []
        )
        chosen = [entry for entry in entries if (entry.address, entry.document) in documents]
        for bucket in {entry.partition.bucket for entry in chosen}:
            for unit in self.subject.units(lake, bucket, None):
                if (copies := _copies_of([unit])) & documents:
                    self.forgotten.owners.add(unit.owner)
                    self.forgotten.other_copies |= {address for address, _ in copies - documents}
        self.forgotten.files |= {entry.address for entry in chosen}
        self.forgotten.other_copies -= self.forgotten.files
        staying = {
            entry.address for entry in entries if entry.is_document and (entry.address, entry.document) not in documents
        }
        deleted = self._delete_fetched({entry.address for entry in chosen} - staying, place)
        for partition in {entry.partition for entry in chosen}:
            lake.rewrite(cataloguer.table, partition, lambda file: self._without(file, documents, deleted))

    def _delete_fetched(self, addresses: set[str], place: str | None) -> Callable[[str], bool]:
        """Delete fetched files, which every run would read again. Gives a test of whether an address is gone."""
        files = set()
        for address in filter(_is_fetched, addresses):
            archive, is_member, _ = address.partition(".zip/")
            if not is_member or (place and is_within(f"{archive}.zip", place)):
                files.add(f"{archive}.zip" if is_member else address)
        for key in files:
            self.lake.store.delete(key)
        return lambda address: address in files or f"{address.partition('.zip/')[0]}.zip" in files

    def _without(self, file: Snapshot, documents: _Documents, is_deleted: Callable[[str], bool]) -> Snapshot:
        """A document in a fetched file that stays leaves a row without text, so that it is not read in again."""
        cataloguer = self.subject.cataloguer
        places = zip(file.rows["address"].to_pylist(), file.rows["document"].to_pylist(), strict=True)
        is_chosen = pa.array([place in documents for place in places], pa.bool_())
        marker = {**cataloguer.without_text, "status": FORGOTTEN, "reason": None, "kept_because": None}
        chosen = file.rows.filter(is_chosen).to_pylist()
        markers = [row | marker for row in chosen if _is_fetched(row["address"]) and not is_deleted(row["address"])]
        rows = pa.concat_tables([file.rows.filter(pc.invert(is_chosen)), cataloguer.table.from_rows(markers)])
        addresses = set(rows["address"].to_pylist())
        return replace(file, rows=rows, ledger={key: mark for key, mark in file.ledger.items() if key in addresses})


def _copies_of(units: Iterable[Unit]) -> _Documents:
    return {(copy.address, copy.document) for unit in units for copy in unit.copies}


def _is_fetched(address: str) -> bool:
    return address.startswith(f"{RAW}/")
