"""finsig's `change`: what happened to each segment since last year.

The paper's relation calls an impairment that grew 400-fold insignificant, because the sentence around
it is the same. Here the words decide, and the similarity scores only choose the reference.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cdist

from finsig.filings.compare import dates
from finsig.filings.compare.dates import DateMention, Periods
from finsig.filings.vocabulary import Kind
from finsig.text.words import NUMBER_WORDS, SCALES, is_number, tokens, wording

_FIGURE_WORDS = NUMBER_WORDS | SCALES.keys() | dates.MONTHS.keys() - {"may"}
_FIGURE = "#"
_STRETCH = 8
"""Dates are indexed in stretches of so many days."""
_Date = tuple[int, int | None, int | None]
# What is left where SRAF dropped a value that was tagged in XBRL: "a charge of million", "a rate of ."
_HOLE = re.compile(
    r"""\b(?:of|was|were|is|to|and|for|by|from|at|approximately|ended|totaled|totaling)
        \ (?:[$(]+\ ?)?(?:(?:million|billion|thousand|percent)\b|[,.%](?!\d))
      | (?:,|ed)\ (?<!hundred\ )(?:million|billion)\b""",
    re.X,
)


@dataclass(frozen=True, slots=True)
class Change:
    segment_id: int | None
    prior_segment_id: int | None
    change: Kind


@dataclass(frozen=True, slots=True)
class _Reading:
    """A segment, read at several levels of detail."""

    tokens: list[str]
    dates: list[DateMention]
    wording: str
    undated: str
    """The wording with a mark for each date."""
    outline: list[str]
    """The tokens with one mark for each amount or date."""
    letters: str
    """The wording without amounts and dates."""
    figures: list[str]
    """The tokens of its amounts."""
    has_holes: bool

    @property
    def years(self) -> list[int]:
        return [date.year for date in self.dates]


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

    def origins(self, reading: _Reading, periods: Periods) -> list[list[int]]:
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


class _Index:
    """Finds last year's segments that differ from a given segment only in rolled dates or in lost values.

    A report may have thousands of sentences of one pattern, so no look-up goes through all the segments of a pattern.
    """

    def __init__(self, readings: Sequence[_Reading], periods: Periods) -> None:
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

    def origins(self, reading: _Reading) -> list[list[int]]:
        """The segments come in groups that name the same years."""
        keys = [(reading.letters, figure) for figure in dict.fromkeys([*reading.figures, None])]
        candidates = [group for key in keys for group in self._holed.get(key, ())]
        if reading.has_holes:
            fewest = min((self._by_figure.get(key, []) for key in keys), key=len)
            candidates += fewest
        rolled = self._by_undated.get(reading.undated, _DateTree()).origins(reading, self._periods)
        return rolled + [group for group in candidates if _differ_by_lost_values(reading, self._readings[group[0]])]


def classify(
    texts: Sequence[str], prior_texts: Sequence[str], references: Mapping[int, int], periods: Periods
) -> list[Change]:
    """A change for each segment, given its reference of rank 1, and a change for each segment that was removed."""
    now, before = [_read(text) for text in texts], [_read(text) for text in prior_texts]
    same_now, same_before = _same_words(now, before)
    earlier, changes, kept = _Index(before, periods), [], set(same_before)
    continued: dict[int, list[int]] = {}
    for index, reading in enumerate(now):
        reference, origins = references.get(index), earlier.origins(reading)
        continued |= {id(group): group for group in origins}  # A large group may be the origin of many segments.
        kind: Kind
        if index in same_now or any(reading.years == before[group[0]].years for group in origins):
            kind = "unchanged"
        elif origins:
            kind = "rolled"
        elif reference is not None and _are_counterparts(reading, before[reference]):
            kind = "figures" if "".join(reading.outline) == "".join(before[reference].outline) else "reworded"
            kept.add(reference)
        else:
            kind = "new"
        changes.append(Change(index, reference, kind))
    kept.update(*continued.values())

    edited = [now[index] for index, change in enumerate(changes) if change.change in ("figures", "reworded")]
    unmatched = [index for index in range(len(before)) if index not in kept]
    merged = _outlines_that_live_on([before[index] for index in unmatched], edited)
    return changes + [
        Change(None, index, "removed") for index in unmatched if tuple(before[index].outline) not in merged
    ]


@lru_cache(maxsize=10_000)  # A report is read again as the next one's prior.
def _read(text: str) -> _Reading:
    words = tokens(text)
    found = dates.mentions(words)
    undated = list(words)
    for mention in reversed(found):
        undated[mention.start : mention.end] = ["@"]
    outline: list[str] = []
    for word in undated:
        mark = _FIGURE if word == "@" or is_number(word) or word in _FIGURE_WORDS else word
        if mark != _FIGURE or outline[-1:] != [_FIGURE]:
            outline.append(mark)
    letters = "".join(outline).replace(_FIGURE, "")
    figures = [word for word in undated if is_number(word) or word in _FIGURE_WORDS]
    has_holes = _HOLE.search(text) is not None
    return _Reading(words, found, wording(words), wording(undated), outline, letters, figures, has_holes)


def _same_words(now: Sequence[_Reading], before: Sequence[_Reading]) -> tuple[set[int], set[int]]:
    """The segments of each year whose words stand in the other, even if cut into sentences differently.

    Only whole segments count: "Impairment was found" stands inside "No impairment was found".
    """
    same_now, same_before = set(), set()
    runs_before = _runs(before)
    for run, places in _runs(now).items():
        if run in runs_before:
            same_now.update(places)
            same_before.update(runs_before[run])
    return same_now, same_before


def _runs(readings: Sequence[_Reading], longest: int = 4) -> dict[str, list[int]]:
    """The wording of each run of neighbouring segments, and the segments in it."""
    runs: dict[str, list[int]] = defaultdict(list)
    for first in range(len(readings)):
        run = ""
        for last in range(first, min(first + longest, len(readings))):
            run += readings[last].wording
            runs[run] += range(first, last + 1)
    return runs


def _differ_by_lost_values(now: _Reading, before: _Reading) -> bool:
    return now.undated != before.undated and (_lost_values(now, before) or _lost_values(before, now))


def _lost_values(holed: _Reading, whole: _Reading) -> bool:
    """Whether the first segment has holes, and the amounts and years that it has left stand in the second, in order."""
    figures, years = iter(whole.figures), iter(whole.years)
    return (
        holed.has_holes
        and all(figure in figures for figure in holed.figures)
        and all(any(abs(year - other) <= 1 for other in years) for year in holed.years)
    )


def _are_counterparts(reading: _Reading, other: _Reading) -> bool:
    """Two segments are counterparts if they share half of their words, in order, or most of the shorter one's."""
    shared = LCSseq.similarity(reading.outline, other.outline)
    shorter, longer = sorted([len(reading.outline), len(other.outline)])
    return 4 * shared >= shorter + longer or shared >= max(6, 0.7 * shorter)


def _outlines_that_live_on(old: Sequence[_Reading], new: Sequence[_Reading]) -> set[tuple[str, ...]]:
    """The old outlines of which most stands in a new segment. Two segments may have become one, with one reference."""
    outlines, new_outlines = (list({tuple(reading.outline) for reading in year}) for year in (old, new))
    living = set()
    for first in range(0, len(outlines), 500):
        chunk = outlines[first : first + 500]
        shared = cdist(chunk, new_outlines, scorer=LCSseq.similarity, dtype=np.int32).max(axis=1, initial=0)
        living |= {outline for count, outline in zip(shared, chunk, strict=True) if count >= 0.8 * len(outline)}
    return living
