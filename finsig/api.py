"""A lake from Python."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from finsig.config import settings
from finsig.errors import FinsigError
from finsig.lake.lake import Lake
from finsig.lake.watchlist import Watchlist
from finsig.report.answer import Answer
from finsig.report.brief import brief
from finsig.report.companies import Directory
from finsig.report.digest import digest
from finsig.report.search import Filters, search
from finsig.tables import PROBLEMS, TABLES, database
from finsig.text.days import optional_day, parse_day

if TYPE_CHECKING:
    import pandas as pd


Names = str | int | Iterable[str | int]
_QUERYABLE = TABLES | {PROBLEMS.name: PROBLEMS}


class LakeReader:
    """Each call reads what the lake holds at that moment."""

    tables = tuple(TABLES)

    def __init__(self, given: settings.Settings) -> None:
        self._place = Lake.open(given.storage.lake).store.root
        self._settings = replace(given, storage=given.storage.model_copy(update={"lake": self._place}))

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

    def brief(self, company: str | int) -> Answer:
        """The latest events, top stories and guidance of a company, given by its name, ticker or CIK."""
        directory = Directory(self._settings)
        return Answer([brief(directory, directory.find(str(company)))])

    def digest(self, since: date | str = "7d", until: date | str | None = None, everyone: bool = False) -> Answer:
        """What became public on these days, for the watchlist or else the whole lake."""
        days = parse_day("since", since), parse_day("until", until or "today")
        return Answer([digest(Directory(self._settings), *days, everyone)])

    def search(
        self,
        phrase: str,
        company: Names = (),
        since: date | str | None = None,
        until: date | str | None = None,
        form: Names = (),
        event: Names = (),
        limit: int | None = None,
    ) -> Answer:
        """Where a phrase stands, and when each company first used it. `limit` is the most companies."""
        days = optional_day("since", since), optional_day("until", until)
        filters = Filters(_listed(company), *days, _listed(form), _listed(event))
        return Answer([search(Directory(self._settings), phrase, filters, limit)])

    def watchlist(self) -> list[dict[str, object]]:
        return [company.columns for company in Watchlist.read(Lake.open(self._place).store).in_order]

    def unfollow(self, *companies: Names) -> None:
        """Take companies off the watchlist. Their filings stay in the lake."""
        from finsig import following

        following.drop(self._settings, _listed(*companies))


def _listed(*given: Names) -> list[str]:
    return [str(name) for some in given for name in ([some] if isinstance(some, str | int) else some or ())]


def follow(*companies: Names, lake: str | Path | None = None, **given: object) -> Answer:
    """Follow companies, fetch and build their reports, and give their briefs. Any setting may be given by its name."""
    from finsig import following

    return Answer(following.follow(settings.load(None, lake=lake, **given), _listed(*companies)).checked().briefs)


def open_lake(place: str | Path | None = None, s3_endpoint: str | None = None) -> LakeReader:
    """Open the lake in a folder or on `s3://`. What is not given comes from the settings."""
    return LakeReader(settings.load(lake=place, s3_endpoint=s3_endpoint))
