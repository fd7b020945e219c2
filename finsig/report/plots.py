"""The geometry of a company's plots. The templates draw them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import pairwise

from finsig.filings.forms import ANNUAL, form_of
from finsig.filings.items import MDNA
from finsig.lake.schema import Row
from finsig.report import guidance, wording

_INTO_JANUARY = timedelta(days=7)
"""A year of 52 or 53 weeks may end so long after the calendar year that it is named for."""
LEFT, RIGHT, TOP, BOTTOM = 84, 350, 12, 112
_CALLS_PLOTTED, _TICKS, _WIDEST = 24, 4, 8
_FIRST = ("revenue", "eps", "ffo")


def annual_changes(sections: Sequence[Row]) -> dict[int, Row | None]:
    """The annual MD&A of each year from the first to the last. It is None for a year without a report."""
    annual = [row for row in sections if row["item"] == MDNA.number and form_of(row["form"]) is ANNUAL]
    dated = [row for row in reversed(annual) if row["period_end"] and row["pairing"] != "amendment"]
    years = {
        (row["period_end"] - _INTO_JANUARY).year: row
        for row in sorted(dated, key=lambda row: row["pairing"] == "paired")
    }
    return {year: years.get(year) for year in range(min(years, default=0), max(years, default=-1) + 1)}


@dataclass(frozen=True)
class Bar:
    row: Row
    x: float
    top: float
    bottom: float

    @property
    def middle(self) -> float:
        return round((self.top + self.bottom) / 2, 1)


@dataclass(frozen=True)
class RangePlot:
    """One metric's guided range, from call to call."""

    title: str
    metric: str
    bars: list[Bar]
    levels: dict[float, str]
    ticks: dict[float, str]

    @property
    def links(self) -> list[tuple[Bar, Bar]]:
        """Successive ranges for the same period."""
        by_period = defaultdict(list)
        for bar in self.bars:
            by_period[guidance.period(bar.row)].append(bar)
        return [pair for bars in by_period.values() for pair in pairwise(bars)]


def range_plots(guided: Sequence[Sequence[Row]]) -> list[RangePlot]:
    """A plot for each main figure that two calls or more have guided, with sales and earnings first."""
    series: dict[tuple[object, ...], dict[tuple[str, str], Row]] = defaultdict(dict)
    for row in (row for rows in reversed(guided[:_CALLS_PLOTTED]) for row in rows):
        if row["is_main"] and row["target_year"] and row["revision"] != "withdrawn" and not _is_garbled(row):
            kind = row["measure"], row["basis"] == "gaap", row["unit"] == "percent", bool(row["target_quarter"])
            series[row["metric"], *kind].setdefault((row["call_id"], guidance.period(row)), row)
    plots = [_plot(list(rows.values())) for rows in series.values() if len({call for call, _ in rows}) > 1]
    return sorted(plots, key=lambda plot: (plot.metric not in _FIRST or len(plot.bars) < 4, -len(plot.bars)))


def _is_garbled(row: Row) -> bool:
    """A transcript's slip, as in "$61 million to $64 billion", would flatten the plot."""
    return row["unit"] != "percent" and bool(row["low"] and row["high"]) and row["high"] > _WIDEST * row["low"] > 0


def _plot(rows: Sequence[Row]) -> RangePlot:
    ranges = [[value for value in (row["low"], row["high"]) if value is not None] for row in rows]
    least, most = min(map(min, ranges)), max(map(max, ranges))
    quarters = [4 * row["fiscal_year"] + row["fiscal_quarter"] - 1 for row in rows]
    first, count = quarters[0], quarters[-1] - quarters[0] + 1

    def x(quarter: int) -> float:
        return round(LEFT + (RIGHT - LEFT) * (quarter - first + 0.5) / count, 1)

    def y(value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * ((value - least) / (most - least) if most > least else 0.5), 1)

    latest = rows[-1]
    name = guidance.subject({**latest, "basis": "gaap" if latest["basis"] == "gaap" else None})
    ticked = range(quarters[-1], first - 1, -max(1, -(-count // _TICKS)))
    return RangePlot(
        f"{wording.capitalised(name)}, for a {'quarter' if latest['target_quarter'] else 'year'}",
        latest["metric"],
        [Bar(row, x(at), y(max(ends)), y(min(ends))) for row, at, ends in zip(rows, quarters, ranges, strict=True)],
        {y(value): wording.amount(value, latest["unit"]) for value in (least, most)},
        {x(quarter): f"Q{quarter % 4 + 1} {quarter // 4}" for quarter in ticked},
    )
