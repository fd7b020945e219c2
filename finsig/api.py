"""A lake from Python."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from finsig.config import settings
from finsig.errors import FinsigError
from finsig.lake.lake import Lake
from finsig.lake.query import query
from finsig.tables import TABLES

if TYPE_CHECKING:
    import pandas as pd


class LakeReader:
    """Each call reads what the lake holds at that moment."""

    tables = tuple(TABLES)

    def __init__(self, lake: Lake) -> None:
        self._lake = lake

    def sql(self, statement: str, **parameters: object) -> pa.Table:
        """DuckDB's SQL, in which every table is a view and `$name` is a parameter."""
        return query(self._lake, statement, parameters=parameters)

    def arrow(
        self, table: str, columns: Sequence[str] | None = None, years: Iterable[int] | int | None = None
    ) -> pa.Table:
        """A table, or some of its columns and years."""
        if table not in TABLES:
            raise FinsigError(f"there is no table named {table!r}: choose from {', '.join(TABLES)}")
        names = [columns] if isinstance(columns, str) else columns
        chosen = ", ".join('"{}"'.format(name.replace('"', '""')) for name in names) if names else "*"
        listed = years if years is None or (isinstance(years, Iterable) and not isinstance(years, str)) else [years]
        where = (
            "true"
            if listed is None
            else f"{TABLES[table].year} IN ({', '.join(['NULL', *(str(int(one)) for one in listed)])})"
        )
        return self.sql(f"SELECT {chosen} FROM {table} WHERE {where}")

    def pandas(
        self, table: str, columns: Sequence[str] | None = None, years: Iterable[int] | int | None = None
    ) -> "pd.DataFrame":
        return self.arrow(table, columns, years).to_pandas()


def open_lake(place: str | Path | None = None, s3_endpoint: str | None = None) -> LakeReader:
    """The lake in a folder or on `s3://`. What is not given comes from the settings."""
    return LakeReader(Lake.open(settings.load(lake=place, s3_endpoint=s3_endpoint).lake))
