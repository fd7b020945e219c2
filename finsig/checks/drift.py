"""Measures that should move little from one year to the next. A jump is a warning, and stops nothing."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from finsig.checks import check_log
from finsig.lake.lake import Lake
from finsig.lake.query import Database, among
from finsig.lake.records import Record
from finsig.lake.schema import Table

_FEWEST = 20
"""A year with fewer filings or calls jumps by chance."""


@dataclass(frozen=True)
class Measure:
    name: str
    table: Table
    count: str
    """The SQL for the number of filings or calls that a year's value rests on."""
    value: str
    """The SQL for a year's value."""
    factor: float
    """The factor by which the value may rise or fall."""
    where: str = "true"

    def sql(self, years: Collection[int] | None) -> str:
        where = self.where if years is None else f"{self.where} AND {among(self.table.year, years)}"
        return f"SELECT {self.table.year}, {self.count}, {self.value} FROM {self.table.name} WHERE {where} GROUP BY 1"


class _Measured(Record):
    key = "_finsig/settled/drift.json"
    values: dict[str, dict[int, float | None]] = Field(default_factory=dict)
    """Each measure's value for each year, so that a run measures only the years that it has built."""


def watch(database: Database, measures: Sequence[Measure], built: Mapping[str, Collection[int]]) -> list[str]:
    """Compare each year with the one before, keep the result, and give the warnings."""
    store = database.lake.store
    steps: list[dict[str, Any]] = []
    known = _Measured.read(store).values
    due = {one: built.get(one.table.name, ()) if one.name in known else None for one in measures}
    results = database.queries([measure.sql(years) for measure, years in due.items()])

    def add(measured: _Measured) -> None:
        for measure, result in zip(measures, results, strict=True):
            rows = zip(*result.to_pydict().values(), strict=True)
            fresh = {year: value if count >= _FEWEST else None for year, count, value in rows if year}
            measured.values[measure.name] = known[measure.name] = measured.values.get(measure.name, {}) | fresh

    _Measured.update(store, add)
    for measure in measures:
        values = {year: value for year, value in known[measure.name].items() if value is not None}
        for year in sorted(year for year in values if values.get(year - 1)):
            was, now = values[year - 1], values[year]
            change = f"{was:,.6g} in {year - 1}, {now:,.6g} in {year}"
            steps.append({"measure": measure.name, "year": year, "ratio": now / was, "key": change})
    if not steps:
        return []
    from finsig.checks.suites import check_drift

    warnings, _, kept = check_drift(check_log.DRIFT, steps, {measure.name: measure.factor for measure in measures})
    years = [step["year"] for step in steps]
    check_log.keep(database.lake, check_log.DRIFT, years, "warned" if warnings else "passed", warnings, [kept])
    return warnings


def last_warnings(lake: Lake) -> list[str]:
    last = next((check for check in check_log.history(lake) if check.table == check_log.DRIFT), None)
    return last.read(lake)["problems"] if last else []
