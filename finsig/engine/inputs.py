"""A stage's access to what it is built from."""

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import Any, Generic

import pyarrow.compute as pc

from finsig.engine.fingerprints import Fingerprints
from finsig.engine.stage import Stage
from finsig.engine.subject import R, Unit
from finsig.lake.lake import Lake, Partition
from finsig.lake.schema import Row, Table
from finsig.lake.snapshot import Snapshot


class NotReady(Exception):
    """An earlier table is behind, or another run has just changed it. The unit waits for the next round."""


class SetAside(Exception):
    """An input was set aside. A stage that can do without it catches this. Otherwise the unit is set aside too."""


class Inputs(Generic[R]):
    """Reads what earlier stages have published, and only if it is what the unit should be built from now."""

    def __init__(self, lake: Lake, resources: R, stage: Stage, units: Iterable[Unit]) -> None:
        """Of each partition, only the rows that the stage needs for the units are decoded."""
        self._stage = stage
        self._needed = {other for unit in units for other in (unit, *(other for _, other in _declared(stage, unit)))}
        self.resources = resources
        self.fingerprints = Fingerprints(resources)
        self.failures: set[tuple[str, str]] = set()
        """The table and the key of each failed unit that the present unit's inputs have been affected by."""
        self._lake = lake
        self._partition = lru_cache(maxsize=64)(self._read_partition)
        self._declared: dict[tuple[str, str], tuple[Stage, Unit]] = {}
        self._rows: dict[tuple[str, str], list[Row]] = {}

    def _read_partition(self, table: Table, partition: Partition) -> Snapshot:
        column, is_catalogue = table.key[0], table.name == self._stage.subject.cataloguer.table.name
        values = {unit.copy.address if is_catalogue else unit.columns[column] for unit in self._needed}
        return self._lake.read(table, partition, only=(column, values))

    def begin(self, unit: Unit) -> None:
        """Turn to the next unit."""
        self._declared = {
            (earlier.table.name, other.key): (earlier, other) for earlier, other in _declared(self._stage, unit)
        }
        self._rows, self.failures = {}, set()

    def rows(self, table: Table, unit: Unit) -> list[Row]:
        key = table.name, unit.key
        if key not in self._declared:
            raise LookupError(f"the stage does not name the {table.name} of {unit.key} among its inputs")
        if key not in self._rows:
            self._rows[key] = self._read(*self._declared[key])
        return self._rows[key]

    def _read(self, stage: Stage, unit: Unit) -> list[Row]:
        snapshot = self._partition(stage.table, Partition(unit.year, self._lake.bucket(unit.owner)))
        mark = self.fingerprints.of(stage, unit)
        if snapshot.ledger.get(unit.key) != mark:
            raise NotReady
        if setback := snapshot.setbacks.get(unit.key):
            self.failures.update([(name, key) for name, key in setback.causes] or [(stage.table.name, unit.key)])
            if setback.reason:
                raise SetAside(
                    setback.reason
                    if setback.causes
                    else f"it needs the {stage.table.name} of {unit.key}, which were set aside"
                )
        return _marked(snapshot, mark)

    def earlier_rows(self, unit: Unit, unchanged: Collection[str]) -> list[Row]:
        """The unit's present rows in the stage's own table, if the named inputs have not changed since."""
        snapshot = self._partition(self._stage.table, Partition(unit.year, self._lake.bucket(unit.owner)))
        mark = snapshot.ledger.get(unit.key)
        if mark is None or not self.fingerprints.agrees_in(mark, self._stage, unit, unchanged):
            return []
        return _marked(snapshot, mark)

    def catalogued(self, catalogue: Table, column: str, unit: Unit, year: int, digest: str) -> Any:
        """The content with this digest, from the catalogue's partition for the year."""
        rows = self._partition(catalogue, Partition(year, self._lake.bucket(unit.owner))).rows
        index = pc.index(rows["digest"], digest).as_py()
        if index < 0:
            raise NotReady
        return rows[column][index].as_py()


def _marked(snapshot: Snapshot, mark: str | None) -> list[Row]:
    return snapshot.rows.filter(pc.equal(snapshot.rows["fingerprint"], mark)).to_pylist()


def _declared(stage: Stage, unit: Unit) -> Iterator[tuple[Stage, Unit]]:
    """Everything that the unit's fingerprint vouches for."""
    for source in stage.reads:
        for other in source.units(unit):
            yield source.stage, other
            if not source.only:
                yield from _declared(source.stage, other)
