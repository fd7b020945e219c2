"""The order of a redline's sentences, and the edits within them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel


class Line(NamedTuple):
    segment_id: int | None
    prior_segment_id: int | None
    change: str


def in_order(changes: Sequence[Line]) -> Iterator[Line]:
    """Yield this year's segments in order. A removed segment follows the last segment before it that stayed."""
    kept = sorted(line for line in changes if line.change != "removed")
    removed = {line.prior_segment_id: line for line in changes if line.change == "removed"}
    stayed = {line.prior_segment_id: line.segment_id for line in reversed(kept) if line.change != "new"}
    after: dict[int | None, list[Line]] = defaultdict(list)
    anchor = None
    for prior_id in sorted({*removed, *stayed} - {None}, key=lambda number: number or 0):
        if prior_id in removed:
            after[anchor].append(removed[prior_id])
        anchor = stayed.get(prior_id, anchor)
    yield from after[None]
    for line in kept:
        yield from (line, *after[line.segment_id])


def shared_runs(prior_text: str, text: str) -> list[int]:
    """For each run of words that both texts have: where it starts in each, and its length, all counted in words."""
    blocks = Indel.opcodes(prior_text.split(" "), text.split(" ")).as_matching_blocks()
    return [number for block in blocks for number in (block.a, block.b, block.size)]
