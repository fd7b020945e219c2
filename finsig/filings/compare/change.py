"""finsig's `change`: what happened to each segment since last year.

The paper's relation calls an impairment that grew 400-fold insignificant, because the sentence around
it is the same. Here the words decide.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from finsig.filings.compare.counterparts import match
from finsig.filings.compare.dates import Periods
from finsig.filings.compare.origins import Origins
from finsig.filings.compare.wording import Reading, Segments, read
from finsig.filings.vocabulary import Kind

_LONGEST_RUN = 4


@dataclass(frozen=True)
class Change:
    segment_id: int | None
    prior_segment_id: int | None
    change: Kind

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> "Change":
        return cls(row["segment_id"], row["prior_segment_id"], row["change"])


def classify(
    segments: Segments, prior_segments: Segments, references: Mapping[int, int], periods: Periods
) -> list[Change]:
    """A change for each segment, and a change for each of last year's segments that was removed.

    An edited segment names its counterpart. Any other segment names its reference of rank 1, if it has one.
    """
    now, before = ([read(segment["text"]) for segment in year] for year in (segments, prior_segments))
    standing, kept = find_standing(now, before, periods)
    targets, unmatched = sorted({*range(len(now))} - {*standing}), sorted({*range(len(before))} - kept)
    counterparts, living = match(segments, prior_segments, targets, unmatched, periods.is_interim)
    counterparts |= _with_other_symbols(now, before)
    changes = []
    for index, reading in enumerate(now):
        if (prior := counterparts.get(index)) is None:
            changes.append(Change(index, references.get(index), standing.get(index, "new")))
        else:
            same_outline = "".join(reading.outline) == "".join(before[prior].outline)
            changes.append(Change(index, prior, "figures" if same_outline else "reworded"))
    living.update(counterparts.values())
    return changes + [Change(None, index, "removed") for index in unmatched if index not in living]


def find_standing(
    now: Sequence[Reading], before: Sequence[Reading], periods: Periods
) -> tuple[dict[int, Kind], set[int]]:
    """This year's segments that are unchanged or rolled, and last year's segments that they continue."""
    same_now, kept = _same_words(now, before)
    earlier = Origins(before, periods)
    standing: dict[int, Kind] = {}
    continued: dict[int, list[int]] = {}
    for index, reading in enumerate(now):
        origins = earlier.of(reading)
        continued |= {id(group): group for group in origins}  # A large group may be the origin of many segments.
        if index in same_now or any(reading.years == before[group[0]].years for group in origins):
            standing[index] = "unchanged"
        elif origins:
            standing[index] = "rolled"
    return standing, kept.union(*continued.values())


def _with_other_symbols(now: Sequence[Reading], before: Sequence[Reading]) -> dict[int, int]:
    """Map segments to last year's that differ from them in a currency or an inequality, with no symbol lost."""
    earlier: dict[tuple[str, int], dict[str, int]] = defaultdict(dict)
    for index, reading in enumerate(before):
        earlier[reading.undated, len(reading.symbols)]["".join(reading.symbols)] = index
    alike = (
        (index, earlier.get((one.undated, len(one.symbols))), "".join(one.symbols)) for index, one in enumerate(now)
    )
    return {index: min(priors.values()) for index, priors, symbols in alike if priors and symbols not in priors}


def _same_words(now: Sequence[Reading], before: Sequence[Reading]) -> tuple[set[int], set[int]]:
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


def _runs(readings: Sequence[Reading]) -> dict[str, list[int]]:
    """The wording of each run of neighbouring segments, and the segments in it."""
    runs: dict[str, list[int]] = defaultdict(list)
    for first in range(len(readings)):
        run = ""
        for last in range(first, min(first + _LONGEST_RUN, len(readings))):
            run += readings[last].wording
            runs[run] += range(first, last + 1)
    return runs
