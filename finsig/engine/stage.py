"""What a stage is: how the rows of one filing or call are built, from what, and how they are checked."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Generic, Protocol, TypeVar

import pyarrow.compute as pc

from finsig.config.settings import Settings
from finsig.engine.sources import Reader, Source
from finsig.lake.lake import Lake, Partition
from finsig.lake.schema import Row, Table
from finsig.text.hashing import fingerprint

SKIPPED = "skipped"


class NotReady(Exception):
    """An earlier table is behind, or another run has just changed it. The unit waits for the next round."""


class Unit(Hashable, Protocol):
    """What is built, checked and replaced as one: a filing's section, or a call."""

    @property
    def key(self) -> str: ...

    @property
    def year(self) -> int: ...

    @property
    def owner(self) -> object:
        """The company, which decides the bucket."""

    @property
    def columns(self) -> Row:
        """What each of its rows holds to say whose it is."""

    @property
    def priors(self) -> Sequence["Unit"]:
        """The company's earlier units that it is built from."""


U = TypeVar("U", bound=Unit)
Causes = Mapping[str, object]
"""By the names under which a dry run reports that they have changed."""
_VERSION = "finsig's version of the step"


@dataclass(frozen=True)
class Subject(Generic[U]):
    """Filings or calls: how their files get into a catalogue, and the units that it amounts to."""

    name: str
    catalogue: Table
    first_table: Table
    version: int
    """Raise it when the same file gives other rows."""
    raw: tuple[str, ...]
    """The folders of the lake that files are fetched into."""
    places: Callable[[Settings], Sequence[Any]]
    items: Callable[[Settings], Sequence[str]]
    skip_reason: Callable[[Source, range | None], str | None]
    read: Callable[[Source, Sequence[str], Reader], Iterable[Sequence[Row]]]
    """For each document in a file, its rows of the catalogue, with their `year` and `owner`."""
    unread: Callable[[Source, Sequence[str], str], Sequence[Row]]
    """The same for a file that could not be read, given the reason."""
    has_failed: Callable[[str, str], bool]
    """Whether an item's status counts towards the failure rate."""
    units: Callable[[Lake, int], Sequence[U]]
    """Those of one bucket."""


@dataclass(frozen=True, eq=False)
class Stage(Generic[U]):
    subject: Subject[U]
    table: Table
    version: int
    """Raise it when the same inputs give other rows. That makes this table stale, and those after it."""
    depends_on: Callable[[U, Settings], Causes | None]
    """Everything that a unit's rows depend on, or None if it has no place in the table."""
    build: Callable[[U, "Inputs"], Iterable[Row]]
    row_count: Callable[[U, "Inputs"], tuple[int, int]]
    """The least and the most rows that the step before allows."""
    rules: Mapping[str, Callable[[Row, U, "Inputs"], bool]] = field(default_factory=dict)
    """What must hold for each row, beyond the table's declaration."""
    serves_priors: bool = False
    """Whether a later stage needs a prior's rows of this table."""
    in_worker: bool = False
    """It runs outside Spark, where the GPU is."""

    def fingerprint(self, unit: U, settings: Settings) -> str | None:
        """A hash of the unit, and a shorter one of each cause, so that a change can be traced to its cause."""
        return _fingerprint(self, unit, settings)

    def changes_since(self, earlier: str, unit: U, settings: Settings) -> list[str]:
        """The causes in which an earlier fingerprint differs from the present one."""
        was, now = (mark.split(".")[1:] for mark in (earlier, self.fingerprint(unit, settings) or ""))
        if was[:1] != now[:1] or len(was) != len(now):
            return [_VERSION]
        causes = self.depends_on(unit, settings) or {}
        return [name for name, old, new in zip(causes, was[1:], now[1:], strict=True) if old != new]


@lru_cache(maxsize=10_000)
def _fingerprint(stage: Stage[U], unit: U, settings: Settings) -> str | None:
    """Each stage asks for those of the stages before it. Units are known by identity, so each plan starts afresh."""
    causes = stage.depends_on(unit, settings)
    if causes is None:
        return None
    hashes = [fingerprint(one) for one in (stage.version, *causes.values())]
    return ".".join([fingerprint(stage.table.name, unit.key, hashes), *(one[:4] for one in hashes)])


class Inputs:
    """Reads what earlier stages have published, and only if it is what the unit should have now."""

    def __init__(self, lake: Lake, settings: Settings) -> None:
        self.settings = settings
        self._lake = lake
        self._partition = lru_cache(maxsize=6)(lake.read)
        self._rows: dict[tuple[str, str], list[Row]] = {}

    def rows(self, stage: Stage[U], unit: U) -> list[Row]:
        key = stage.table.name, unit.key
        if key not in self._rows:
            snapshot = self._partition(stage.table, Partition(unit.year, self._lake.bucket(unit.owner)))
            mark = stage.fingerprint(unit, self.settings)
            if snapshot.ledger.get(unit.key) != mark:
                raise NotReady
            self._rows[key] = snapshot.rows.filter(pc.field("fingerprint") == mark).to_pylist()
        return self._rows[key]

    def catalogued(self, catalogue: Table, column: str, unit: Unit, year: int, digest: str) -> Any:
        """The content that a file gave."""
        rows = self._partition(catalogue, Partition(year, self._lake.bucket(unit.owner))).rows
        at = pc.index(rows["digest"], digest).as_py()
        if at < 0:
            raise NotReady
        return rows[column][at].as_py()

    def next_unit(self) -> None:
        self._rows.clear()
