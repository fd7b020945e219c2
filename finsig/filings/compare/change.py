"""finsig's `change`: what happened to each segment since last year.

The paper's relation calls an impairment that grew 400-fold insignificant, because the sentence around
it is the same. Here the words decide, and the similarity scores only choose the reference.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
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


class _Index:
    """Finds the segments that may differ from a given one only in dates or in lost values."""

    def __init__(self, readings: Sequence[_Reading]) -> None:
        twins = defaultdict(list)
        for index, reading in enumerate(readings):
            twins[reading.wording].append(index)
        self._by_undated, self._by_letters, self._holed = defaultdict(list), defaultdict(list), defaultdict(list)
        for group in twins.values():
            reading = readings[group[0]]
            self._by_undated[reading.undated].append(group)
            self._by_letters[reading.letters].append(group)
            if reading.has_holes:
                self._holed[reading.letters].append(group)

    def alike(self, reading: _Reading) -> list[list[int]]:
        """In groups that have the very same wording."""
        if reading.has_holes:
            return self._by_letters[reading.letters]
        return self._by_undated[reading.undated] + self._holed[reading.letters]


def classify(
    texts: Sequence[str], prior_texts: Sequence[str], references: Mapping[int, int], periods: Periods
) -> list[Change]:
    """A change for each segment, given its reference of rank 1, and one for each segment that was removed."""
    now, before = [_read(text) for text in texts], [_read(text) for text in prior_texts]
    same_now, same_before = _same_words(now, before)
    earlier = _Index(before)
    changes, kept = [], set(same_before)
    for index, reading in enumerate(now):
        reference = references.get(index)
        origins = [twins for twins in earlier.alike(reading) if _says_the_same(reading, before[twins[0]], periods)]
        kept.update(*origins)
        kind: Kind
        if index in same_now or any(reading.years == before[twins[0]].years for twins in origins):
            kind = "unchanged"
        elif origins:
            kind = "rolled"
        elif reference is not None and _are_counterparts(reading, before[reference]):
            kind = "figures" if "".join(reading.outline) == "".join(before[reference].outline) else "reworded"
            kept.add(reference)
        else:
            kind = "new"
        changes.append(Change(index, reference, kind))

    edited = [now[index] for index, one in enumerate(changes) if one.change in ("figures", "reworded")]
    unmatched = [index for index in range(len(before)) if index not in kept]
    merged = _live_on_in([before[index] for index in unmatched], edited)
    return changes + [Change(None, index, "removed") for index, on in zip(unmatched, merged, strict=True) if not on]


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


def _says_the_same(now: _Reading, before: _Reading, periods: Periods) -> bool:
    """Whether two segments with the same letters differ only in rolled dates, or in values that were lost."""
    if now.undated != before.undated:
        return _lost_values(now, before) or _lost_values(before, now)
    return all(
        date.value == earlier.value or dates.rolled(now.tokens, date, earlier, periods)
        for date, earlier in zip(now.dates, before.dates, strict=True)
    )


def _lost_values(holed: _Reading, whole: _Reading) -> bool:
    """Whether one has holes, and all the amounts and years that it has left stand in the other, in order."""
    figures, years = iter(whole.figures), iter(whole.years)
    return (
        holed.has_holes
        and all(figure in figures for figure in holed.figures)
        and all(any(abs(year - other) <= 1 for other in years) for year in holed.years)
    )


def _are_counterparts(one: _Reading, other: _Reading) -> bool:
    """Half of their words are shared, in order, or the shorter all but stands inside the longer."""
    shared = LCSseq.similarity(one.outline, other.outline)
    shorter, longer = sorted([len(one.outline), len(other.outline)])
    return 4 * shared >= shorter + longer or shared >= max(6, 0.7 * shorter)


def _live_on_in(old: Sequence[_Reading], new: Sequence[_Reading]) -> Iterator[bool]:
    """Whether most of each old segment stands in a new one. Two may have become one, with one reference."""
    outlines = [reading.outline for reading in new]
    for first in range(0, len(old), 500):
        chunk = [reading.outline for reading in old[first : first + 500]]
        shared = cdist(chunk, outlines, scorer=LCSseq.similarity, dtype=np.int32).max(axis=1, initial=0)
        yield from (count >= 0.8 * len(outline) for count, outline in zip(shared, chunk, strict=True))
