"""Settle a call's mentions of guidance into rows. A call repeats its figures, and guides each thing only once."""

from collections.abc import Sequence
from dataclasses import replace

from finsig.calls.guidance.guided import Guided
from finsig.calls.guidance.history import HINT

_KEPT = 0.5
_KEPT_BESIDE_RIVAL = 0.85
"""The certainty that a row needs, and that it needs if a more certain row has another figure for the same thing."""


def settled(mentions: Sequence[Guided]) -> list[Guided]:
    rows = [row for row in _each_once(mentions) if not _is_midpoint(row, mentions)]
    rows = [row for row in rows if row.certainty >= (_KEPT_BESIDE_RIVAL if _has_rival(row, rows) else _KEPT)]
    return [_with_shared_revision(row, rows) for row in rows]


def _each_once(mentions: Sequence[Guided]) -> list[Guided]:
    """The most certain mention of a figure decides what it is about."""
    groups: list[list[Guided]] = []
    for mention in sorted(mentions, key=lambda row: (None in (row.metric, row.target_year), -row.certainty)):
        if group := next((group for group in groups if _repeats(mention, group[0])), None):
            group.append(mention)
        else:
            groups.append([mention])
    return list(map(_merged, groups))


def _repeats(row: Guided, other: Guided) -> bool:
    """Two mentions of one range of amounts are one figure. A round number or a rate may be guided for two things."""
    if (row.bounds, row.measure) != (other.bounds, other.measure) or row.metric not in (None, other.metric):
        return False
    if None not in (row.basis, other.basis) and row.basis != other.basis:
        return False
    is_distinctive = row.low != row.high and row.unit != "percent"
    if row.target_year and row.target != other.target:
        return is_distinctive and row.certainty < _KEPT_BESIDE_RIVAL
    return (
        is_distinctive
        or row.metric is None
        or (row.subject[1] == other.subject[1] and (row.scope == other.scope or row.certainty < _KEPT_BESIDE_RIVAL))
    )


def _merged(group: Sequence[Guided]) -> Guided:
    """Quote the mention that says most about the revision, if one says anything."""
    first = group[0]
    quoted = max(group, key=lambda row: row.revision_certainty * (row.revision_certainty > HINT))
    revised = max(group, key=lambda row: row.revision_certainty)
    words = {
        name: getattr(quoted, name) for name in ("paragraph_id", "start", "end", "text", "prior_low", "prior_high")
    }
    basis = next((row.basis for row in group if row.basis), None)
    return replace(
        first, **words, basis=basis, revision=revised.revision, revision_certainty=revised.revision_certainty
    )


def _is_midpoint(row: Guided, others: Sequence[Guided]) -> bool:
    """A point within a range that is guided for the same thing says where in the range the company expects to be."""
    return (
        row.low is not None
        and row.low == row.high
        and any(
            (other.subject, other.measure) == (row.subject, row.measure)
            and row.basis in (None, other.basis)
            and other.low is not None
            and other.high is not None
            and other.low <= row.low <= other.high > other.low
            for other in others
        )
    )


def _has_rival(row: Guided, rows: Sequence[Guided]) -> bool:
    return any(
        (other.subject, other.measure) == (row.subject, row.measure)
        and row.basis in (None, other.basis)
        and other.certainty > row.certainty
        for other in rows
    )


def _with_shared_revision(row: Guided, rows: Sequence[Guided]) -> Guided:
    """A level and the growth that it amounts to move together, and so mostly do a GAAP and an adjusted figure."""
    alike = [other for other in rows if other.subject == row.subject and row.metric and other.revision_certainty > HINT]
    if row.revision_certainty > HINT or not alike:
        return row
    said = max(alike, key=lambda other: other.revision_certainty)
    return replace(row, revision=said.revision, revision_certainty=HINT)
