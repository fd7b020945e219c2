"""What a table's declaration consists of."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

Row = Mapping[str, Any]


@dataclass(frozen=True)
class Column:
    name: str
    type: pa.DataType
    meaning: str
    required: bool = False
    values: tuple[str, ...] = ()
    minimum: float | None = None
    maximum: float | None = None

    def optional(self, meaning: str) -> "Column":
        """The same quantity in a table where it may be null. `meaning` says when."""
        return replace(self, required=False, meaning=f"{self.meaning} {meaning}")


@dataclass(frozen=True)
class Table:
    name: str
    grain: str
    """One row per what."""
    key: tuple[str, ...]
    columns: tuple[Column, ...]
    year: str = "filing_year"
    """What its folders are named for."""

    @property
    def schema(self) -> pa.Schema:
        return pa.schema([(column.name, column.type) for column in self.columns])

    def from_rows(self, rows: Iterable[Row]) -> pa.Table:
        """Arrow rows of this table. Other keys are left out, and missing ones are null."""
        return pa.Table.from_pylist(list(rows), self.schema)
