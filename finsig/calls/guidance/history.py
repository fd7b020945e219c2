"""Compare a guided figure with the one that it replaces."""

import math
from collections.abc import Sequence
from statistics import fmean

from finsig.calls.guidance.guided import Bounds, Guided
from finsig.calls.vocabulary import Revision
from finsig.lake.schema import Row

HINT = 0.5
"""The certainty of a revision that is only inferred from the words, and not stated."""
_SAID, _HINTED = 0.6, 0.2
"""How certain the call's own words must be to overrule the earlier call's figure, and to count if there is none."""
_OUT_OF_SCALE = 2.8
"""Of two sums that differ by a greater factor, one was nearly always misread, as a quarter's for a year's."""


def by_numbers(now: Bounds, before: Bounds) -> Revision | None:
    """The midpoint decides, and then the width. A bound that is open on one side compares only with its own side."""
    shared = [(new, old) for new, old in zip(now, before, strict=True) if new is not None and old is not None]
    if not shared:
        return None
    middle, old_middle = (sum(side) for side in zip(*shared, strict=True))
    if not math.isclose(middle, old_middle, abs_tol=1e-9):
        return "raised" if middle > old_middle else "lowered"
    new, old = shared[0]
    return "reaffirmed" if math.isclose(new, old) else "narrowed" if new > old else "widened"


def compared(row: Guided, earlier: Sequence[tuple[str, Sequence[Guided]]]) -> Row:
    """Give the columns that say how a row was revised. `earlier` has the earlier calls' rows, the latest call first."""
    call_id, prior = next(((key, same) for key, rows in earlier if (same := _same_thing(row, rows))), (None, None))
    if row.prior_bounds != (None, None):  # The call gives the old figure, which may date from between two calls.
        return {"prior_call_id": call_id if prior and prior.bounds == row.prior_bounds else None}
    low, high = prior.bounds if prior else (None, None)
    revision = by_numbers(row.bounds, (low, high)) if row.revision_certainty < _SAID else None
    if revision is None and row.revision_certainty >= _HINTED:
        revision = row.revision
    return {"revision": revision, "prior_low": low, "prior_high": high, "prior_call_id": call_id}


def _same_thing(row: Guided, others: Sequence[Guided]) -> Guided | None:
    """A row with an unknown metric, period or part of the company is the same as no other."""
    if not row.is_identified:
        return None
    same = [other for other in others if other.subject == row.subject and other.revision != "withdrawn"]
    if row.revision != "withdrawn":
        same = [other for other in same if other.measure == row.measure and _is_comparable(row, other)]
    return max(
        same, key=lambda other: (other.bounds == row.bounds, other.measure == "level", other.certainty), default=None
    )


def _is_comparable(row: Guided, other: Guided) -> bool:
    """A call may leave the basis unsaid when it repeats a figure. A transcript may drop a currency's sign."""
    is_repeated = None in (row.basis, other.basis) and row.bounds == other.bounds
    units = {row.unit, other.unit}
    has_same_unit = len(units) == 1 or (None in units and "percent" not in units)
    return (row.basis == other.basis or is_repeated) and has_same_unit and not _is_out_of_scale(row, other)


def _is_out_of_scale(row: Guided, other: Guided) -> bool:
    ends = [[end for end in one.bounds if end is not None] for one in (row, other)]
    if row.measure != "level" or row.unit == "percent" or not all(some and min(some) > 0 for some in ends):
        return False
    smaller, larger = sorted(map(fmean, ends))
    return larger > _OUT_OF_SCALE * smaller
