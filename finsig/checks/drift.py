"""Measures that should move little from one year to the next. A jump is a warning, and stops nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from finsig.checks import check_log
from finsig.lake.lake import Lake
from finsig.lake.query import Database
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

    @property
    def sql(self) -> str:
        return (
            f"SELECT {self.table.year}, {self.count}, {self.value} FROM {self.table.name} WHERE {self.where} GROUP BY 1"
        )


def watch(database: Database, measures: Sequence[Measure]) -> list[str]:
    """Compare each year with the one before, keep the result, and give the warnings."""
    steps = []
    for measure, result in zip(measures, database.queries([measure.sql for measure in measures]), strict=True):
        rows = zip(*result.to_pydict().values(), strict=True)
        values = {year: value for year, count, value in rows if year and count >= _FEWEST}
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
