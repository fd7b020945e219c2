"""Find last year's segments from which a segment differs only by the calendar, or by values that a source lost."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from finsig.filings.compare import dates
from finsig.filings.compare.dates import DateMention, Periods
from finsig.filings.compare.wording import Reading

_STRETCH = 8
"""Dates are indexed in stretches of so many days."""
_Date = tuple[int, int | None, int | None]


@dataclass
class _DateTree:
    """Segments with the same undated wording, in a tree that has a level for each of their dates."""

    segments: list[int] = field(default_factory=list)
    branches: dict[int, dict[_Date, tuple[DateMention, "_DateTree"]]] = field(default_factory=dict)
    """The branches for the next date, grouped by the stretch of days in which that date lies."""

    def add(self, mentions: Sequence[DateMention], index: int) -> None:
        node = self
        for date in mentions:
            stretch = node.branches.setdefault(int(date.last_day // _STRETCH), {})
            node = stretch.setdefault(date.value, (date, _DateTree()))[1]
        node.segments.append(index)

    def origins(self, reading: Reading, periods: Periods) -> list[list[int]]:
        """The groups of segments in which each date is the reading's, or has rolled on to it."""
        nodes = [self]
        for date in reading.dates:
            ranges = dates.possible_origins(date, periods)
            stretches = {n for first, last in ranges for n in range(int(first // _STRETCH), int(last // _STRETCH) + 1)}
            nodes = [
                branch
                for node in nodes
                for stretch in stretches
                for earlier, branch in node.branches.get(stretch, {}).values()
                if date.value == earlier.value or dates.rolled(reading.tokens, date, earlier, periods)
            ]
        return [node.segments for node in nodes if node.segments]


class Origins:
    """Finds last year's segments that differ from a given segment only in rolled dates or in lost values.

    A report may have thousands of sentences of one pattern, so no look-up goes through all the segments of a pattern.
    """

    def __init__(self, readings: Sequence[Reading], periods: Periods) -> None:
        self._readings, self._periods = readings, periods
        self._by_undated: dict[str, _DateTree] = defaultdict(_DateTree)
        alike = defaultdict(list)
        for index, reading in enumerate(readings):
            self._by_undated[reading.undated].add(reading.dates, index)
            alike[reading.undated, tuple(reading.years), reading.has_holes].append(index)
        # A segment with holes is filed under one of its amounts, and any segment under each of its amounts.
        self._holed: dict[tuple[str, str | None], list[list[int]]] = defaultdict(list)
        self._by_figure: dict[tuple[str, str | None], list[list[int]]] = defaultdict(list)
        counts = Counter(figure for reading in readings for figure in reading.figures)
        for group in alike.values():
            reading = readings[group[0]]
            for figure in {None, *reading.figures}:
                self._by_figure[reading.letters, figure].append(group)
            if reading.has_holes:
                self._holed[reading.letters, min(reading.figures, key=counts.__getitem__, default=None)].append(group)

    def of(self, reading: Reading) -> list[list[int]]:
        """The segments come in groups that name the same years."""
        keys = [(reading.letters, figure) for figure in dict.fromkeys([*reading.figures, None])]
        candidates = [group for key in keys for group in self._holed.get(key, ())]
        if reading.has_holes:
            fewest = min((self._by_figure.get(key, []) for key in keys), key=len)
            candidates += fewest
        rolled = self._by_undated.get(reading.undated, _DateTree()).origins(reading, self._periods)
        return rolled + [group for group in candidates if _differ_by_lost_values(reading, self._readings[group[0]])]


def _differ_by_lost_values(now: Reading, before: Reading) -> bool:
    return now.undated != before.undated and (_lost_values(now, before) or _lost_values(before, now))


def _lost_values(holed: Reading, whole: Reading) -> bool:
    """Whether the first segment has holes, and the amounts and years that it has left stand in the second, in order."""
    figures, years = iter(whole.figures), iter(whole.years)
    return (
        holed.has_holes
        and all(figure in figures for figure in holed.figures)
        and all(any(abs(year - other) <= 1 for other in years) for year in holed.years)
    )
