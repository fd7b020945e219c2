"""Measures that should move little from one year to the next. A jump is a warning, and stops nothing."""

from dataclasses import dataclass

from finsig.checks import check_log
from finsig.lake.lake import Lake
from finsig.lake.query import query

_FEWEST = 20
"""A year with fewer filings or calls jumps by chance."""


@dataclass(frozen=True)
class Measure:
    name: str
    sql: str
    """It gives the year, how many filings or calls the value rests on, and the value."""
    factor: float
    """By how much it may rise or fall."""


MEASURES = (
    Measure(
        "share of MD&As found",
        "SELECT filing_year, count(*), avg((status = 'found')::INT) FROM sections WHERE item = '7'",
        1.25,
    ),
    Measure(
        "median length of an MD&A",
        "SELECT filing_year, count(length), median(length) FROM sections WHERE item = '7'",
        1.5,
    ),
    Measure(
        "median unchanged share",
        "SELECT filing_year, count(unchanged_share), median(unchanged_share) FROM filing_changes WHERE item = '7'",
        1.4,
    ),
    Measure("median paragraphs in a call", "SELECT fiscal_year, count(*), median(n_paragraphs) FROM calls", 1.5),
    Measure(
        "claims in a call",
        "SELECT fiscal_year, count(DISTINCT call_id), count(*) / count(DISTINCT call_id) FROM claims",
        1.5,
    ),
)


TABLES = ("sections", "filing_changes", "calls", "claims")


def watch(lake: Lake) -> list[str]:
    """Compare each year with the one before, keep the result, and give the warnings."""
    steps = []
    for measure in MEASURES:
        rows = zip(*query(lake, f"{measure.sql} GROUP BY 1").to_pydict().values(), strict=True)
        values = {year: value for year, count, value in rows if year and count >= _FEWEST}
        for year in sorted(year for year in values if values.get(year - 1)):
            was, now = values[year - 1], values[year]
            change = f"{was:,.6g} in {year - 1}, {now:,.6g} in {year}"
            steps.append({"measure": measure.name, "year": year, "ratio": now / was, "key": change})
    if not steps:
        return []
    from finsig.checks.suites import check_drift

    return check_drift(lake, steps, {measure.name: measure.factor for measure in MEASURES})


def last_warnings(lake: Lake) -> list[str]:
    last = next((one for one in check_log.history(lake) if one.table == check_log.DRIFT), None)
    return last.read(lake)["problems"] if last else []
