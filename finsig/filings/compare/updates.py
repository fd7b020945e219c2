"""A quarterly report updates the annual one. Where it says that nothing has changed, it gives no signal."""

from collections.abc import Mapping, Sequence

from finsig.filings.compare.change import Change
from finsig.filings.compare.wording import Segments
from finsig.text.unchanged import only_points_back, says_no_change

_SHORT_NOTICE = 6
"""A section of at most so many sentences that says that nothing has changed stands for all that it leaves out."""


def without_notices(
    changes: Sequence[Change],
    segments: Segments,
    prior_segments: Segments,
    references: Mapping[int, int],
    is_update: bool,
) -> list[Change]:
    """The changes of a quarterly report's section. If it `is_update`, it only adds to its prior's."""
    notices = {
        index
        for index, segment in enumerate(segments)
        if says_no_change(segment["text"]) or (is_update and only_points_back(segment["text"]))
    }
    removes_nothing = is_update or (bool(notices) and len(segments) <= _SHORT_NOTICE)
    kept = []
    for change in changes:
        if change.segment_id is None:
            if not (removes_nothing or says_no_change(prior_segments[change.prior_segment_id or 0]["text"])):
                kept.append(change)
        elif change.segment_id in notices and change.change != "rolled":
            kept.append(Change(change.segment_id, references.get(change.segment_id), "unchanged"))
        else:
            kept.append(change)
    return kept
