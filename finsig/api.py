"""A lake from Python."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from finsig.config import settings
from finsig.config.places import Place
from finsig.errors import FinsigError
from finsig.lake.lake import Lake
from finsig.tables import PROBLEMS, TABLES, database

if TYPE_CHECKING:
    import pandas as pd


_QUERYABLE = TABLES | {PROBLEMS.name: PROBLEMS}


class LakeReader:
    """Each call reads what the lake holds at that moment."""

    tables = tuple(TABLES)

    def __init__(self, place: Place) -> None:
        self._place = Lake.open(place).store.root

    def sql(self, statement: str, **parameters: object) -> pa.Table:
        """Run DuckDB's SQL, in which every table is a view and `$name` is a parameter."""
        return database(Lake.open(self._place)).query(statement, parameters=parameters)

    def arrow(
        self, table: str, columns: Sequence[str] | None = None, years: Iterable[int] | int | None = None
    ) -> pa.Table:
        """A table, or some of its columns and years."""
        if table not in _QUERYABLE:
            raise FinsigError(f"there is no table named {table!r}: choose from {', '.join(_QUERYABLE)}")
        names = [columns] if isinstance(columns, str) else columns
        selected = ", ".join('"{}"'.format(name.replace('"', '""')) for name in names) if names else "*"
        listed = years if years is None or (isinstance(years, Iterable) and not isinstance(years, str)) else [years]
        where = (
            "true"
            if listed is None
            else f"{_QUERYABLE[table].year} IN ({', '.join(['NULL', *(str(int(year)) for year in listed)])})"
        )
        return self.sql(f"SELECT {selected} FROM {table} WHERE {where}")

    def pandas(
        self, table: str, columns: Sequence[str] | None = None, years: Iterable[int] | int | None = None
    ) -> "pd.DataFrame":
        return self.arrow(table, columns, years).to_pandas()


def open_lake(place: str | Path | None = None, s3_endpoint: str | None = None) -> LakeReader:
    """Open the lake in a folder or on `s3://`. What is not given comes from the settings."""
    return LakeReader(settings.load(lake=place, s3_endpoint=s3_endpoint).storage.lake)
