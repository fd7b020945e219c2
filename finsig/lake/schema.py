"""What a table's declaration consists of."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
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

    def objection(self, value: Any) -> str | None:
        """Why the column cannot hold a value. None if it can."""
        try:
            pa.scalar(value, self.type)
        except (ValueError, TypeError, OverflowError):
            return f"{self.name} is not valid text" if isinstance(value, str) else f"{self.name} cannot be stored"
        if value is not None and self.minimum is not None and value < self.minimum:
            return f"{self.name} is {value}, but must be at least {self.minimum:g}"
        if value is not None and self.maximum is not None and value > self.maximum:
            return f"{self.name} is {value}, but must be at most {self.maximum:g}"
        return None

    def optional(self, meaning: str) -> "Column":
        """The same quantity in a table where it may be null. `meaning` says when."""
        return replace(self, required=False, meaning=f"{self.meaning} {meaning}")


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    grain: str
    """What one row stands for, to follow "One row per" in the data dictionary."""
    key: tuple[str, ...]
    columns: tuple[Column, ...]
    year: str = "filing_year"
    """The name of the year by which the table is partitioned."""

    @property
    def is_internal(self) -> bool:
        """Only finsig itself reads such a table."""
        return self.name.startswith("_")

    @cached_property
    def schema(self) -> pa.Schema:
        return pa.schema([(column.name, column.type) for column in self.columns])

    def from_rows(self, rows: Iterable[Row]) -> pa.Table:
        """Arrow rows of this table. Other keys are left out, and missing ones are null."""
        return pa.Table.from_pylist(list(rows), self.schema)

    def conform(self, rows: pa.Table, columns: Sequence[str] | None = None) -> pa.Table:
        """The rows with the table's columns, or with those asked for. A column that the rows lack is null."""
        schema = self.schema if columns is None else pa.schema(map(self.schema.field, columns))
        stored = set(rows.column_names)
        arrays = [rows[field.name] if field.name in stored else pa.nulls(len(rows), field.type) for field in schema]
        return pa.Table.from_arrays(arrays, schema=schema)
