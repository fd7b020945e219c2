"""finsig's `change`: what happened to each segment since last year.

The paper's relation calls an impairment that grew 400-fold insignificant, because the sentence around
it is the same. Here the words decide, and the similarity scores only choose the reference.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import LCSseq

from finsig.compare import dates
from finsig.compare.dates import Mention, Periods
from finsig.text.words import NUMBER_WORDS, SCALES, is_number, tokens, wording
from finsig.vocabulary import Kind

_FIGURE_WORDS = NUMBER_WORDS | SCALES.keys() | dates.MONTHS.keys() - {"may"}
_FIGURE = "#"


@dataclass(frozen=True, slots=True)
class Change:
    segment_id: int | None
    prior_segment_id: int | None
    change: Kind


@dataclass(frozen=True, slots=True)
class _Reading:
    """A segment, read at three levels of detail."""

    tokens: list[str]
    dates: list[Mention]
    wording: str
    undated: str
    """The wording with a mark for each date."""
    outline: list[str]
    """The tokens with one mark for each amount or date."""


def classify(
    texts: Sequence[str], prior_texts: Sequence[str], references: Mapping[int, int], periods: Periods
) -> list[Change]:
    """A change for each segment, given its reference of rank 1, and one for each segment that was removed."""
    now, before = [_read(text) for text in texts], [_read(text) for text in prior_texts]
    same_now, same_before = _same_words(now, before)
    by_undated = defaultdict(list)
    for index, reading in enumerate(before):
        by_undated[reading.undated].append(index)

    changes, kept = [], set(same_before)
    for index, reading in enumerate(now):
        reference = references.get(index)
        origins = [
            one for one in by_undated.get(reading.undated, ()) if _rolled(reading, before[one], periods)
        ]
        kept.update(origins)
        kind: Kind
        if index in same_now:
            kind = "unchanged"
        elif origins:
            kind = "rolled"
        elif reference is not None and _are_counterparts(reading, before[reference]):
            kind = "figures" if "".join(reading.outline) == "".join(before[reference].outline) else "reworded"
            kept.add(reference)
        else:
            kind = "new"
        changes.append(Change(index, reference, kind))

    # Two sentences may have become one, which has only one of them as its reference.
    edited = [now[index] for index, one in enumerate(changes) if one.change in ("figures", "reworded")]
    return changes + [
        Change(None, index, "removed")
        for index, reading in enumerate(before)
        if index not in kept and not any(_lives_on_in(reading, one) for one in edited)
    ]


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
    return _Reading(words, found, wording(words), wording(undated), outline)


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
    runs = defaultdict(list)
    for first in range(len(readings)):
        run = ""
        for last in range(first, min(first + longest, len(readings))):
            run += readings[last].wording
            runs[run] += range(first, last + 1)
    return runs


def _rolled(now: _Reading, before: _Reading, periods: Periods) -> bool:
    return all(
        date.value == earlier.value or dates.rolled(now.tokens, date, earlier, periods)
        for date, earlier in zip(now.dates, before.dates, strict=True)
    )


def _are_counterparts(one: _Reading, other: _Reading) -> bool:
    """Half of their words are shared, in order, or the shorter all but stands inside the longer."""
    shared = LCSseq.similarity(one.outline, other.outline)
    shorter, longer = sorted([len(one.outline), len(other.outline)])
    return 4 * shared >= shorter + longer or shared >= max(6, 0.7 * shorter)


def _lives_on_in(old: _Reading, new: _Reading) -> bool:
    enough = 0.8 * len(old.outline)
    return len(new.outline) >= enough and LCSseq.similarity(old.outline, new.outline) >= enough
