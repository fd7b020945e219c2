"""What a stage is: how one filing's rows of a table are built, from what, and how they are checked."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

import pyarrow.compute as pc

from finsig.filings.history import Section
from finsig.lake.lake import Lake, Partition, fingerprint
from finsig.lake.schema import Row, Table
from finsig.lake.tables import CATALOGUE
from finsig.settings import Settings


class NotReady(Exception):
    """An earlier table is behind, or another run has just changed it. The filing waits for the next round."""


@dataclass(frozen=True)
class Stage:
    table: Table
    version: int
    """Raise it when the same inputs give other rows. That makes this table stale, and those after it."""
    depends_on: Callable[[Section, Settings], object]
    """Everything that a filing's rows depend on, or None if it has no place in the table."""
    build: Callable[[Section, "Inputs"], Iterable[Row]]
    row_count: Callable[[Section, "Inputs"], tuple[int, int]]
    """The least and the most rows that the step before allows."""
    rules: Mapping[str, Callable[[Row, Section, "Inputs"], bool]] = field(default_factory=dict)
    """What must hold for each row, beyond the table's declaration."""
    serves_priors: bool = False
    """Whether comparing a filing needs its prior's rows of this table."""

    def fingerprint(self, section: Section, settings: Settings) -> str | None:
        parts = self.depends_on(section, settings)
        return None if parts is None else fingerprint(self.table.name, self.version, section.key, parts)


class Inputs:
    """Reads what earlier stages have published, and only if it is what the filing should have now."""

    def __init__(self, lake: Lake, settings: Settings) -> None:
        self.settings = settings
        self._lake = lake
        self._partition = lru_cache(maxsize=6)(lake.read)
        self._rows: dict[tuple[str, str], list[Row]] = {}

    def rows(self, stage: Stage, section: Section) -> list[Row]:
        key = stage.table.name, section.key
        if key not in self._rows:
            snapshot = self._partition(stage.table, self._place(section, section.filing_year))
            mark = stage.fingerprint(section, self.settings)
            if snapshot.ledger.get(section.key) != mark:
                raise NotReady
            self._rows[key] = snapshot.rows.filter(pc.field("fingerprint") == mark).to_pylist()
        return self._rows[key]

    def catalogued_text(self, section: Section) -> str | None:
        copy = section.copy
        if copy.digest is None:
            return None
        rows = self._partition(CATALOGUE, self._place(section, copy.filing_year)).rows
        texts = rows.filter(pc.field("digest") == copy.digest)["text"]
        if not texts:
            raise NotReady
        return texts[0].as_py()

    def next_filing(self) -> None:
        self._rows.clear()

    def _place(self, section: Section, year: int) -> Partition:
        return Partition(year, self._lake.bucket(section.identity.cik))
