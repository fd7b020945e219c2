"""Mark up text as HTML, with shaded words or as a redline. All text is escaped here."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from markupsafe import Markup
from rapidfuzz.distance import Indel

from finsig.lake.schema import Row

_LEVELS = [0.3, 0.5, 0.75]
"""The lowest scores at which a word is shaded lightly, plainly and strongly."""


def shaded(texts: Sequence[str | None], scored: pa.ChunkedArray) -> list[Markup]:
    """Mark the runs of scored words in each text. This uses arrays, since a company has too many words for a loop."""
    lists = scored.combine_chunks()
    words, text_ids = lists.flatten(), _numbers(pc.list_parent_indices(lists))
    starts, ends, scores = (_numbers(words.field(name)) for name in ("start", "end", "score"))
    levels = np.digitize(scores, _LEVELS)
    firsts = np.flatnonzero((np.diff(levels, prepend=-1) != 0) | (np.diff(text_ids, prepend=-1) != 0))
    lasts = np.append(firsts[1:], len(levels))[: len(firsts)] - 1
    runs = defaultdict(list)
    for text_id, *run in np.column_stack([text_ids[firsts], starts[firsts], ends[lasts], levels[firsts]])[
        levels[firsts] > 0
    ].tolist():
        runs[text_id].append(run)
    return [_with_runs(text or "", runs[index]) for index, text in enumerate(texts)]


def _numbers(values: pa.Array) -> np.ndarray:
    """Convert to NumPy without `to_numpy`, which imports pandas. That import takes longer than the report."""
    return np.from_dlpack(values) if len(values) else np.zeros(0, dtype=int)


def _with_runs(text: str, runs: Sequence[Sequence[int]]) -> Markup:
    parts, done = [], 0
    for start, end, level in runs:
        parts.append(f'{escape(text[done:start])}<mark class="m{level}">{escape(text[start:end])}</mark>')
        done = end
    return Markup("".join([*parts, escape(text[done:])]))


class RedlineSegment(NamedTuple):
    change: str
    heading: str | None
    html: Markup
    opens_paragraph: bool


def redline(changes: Sequence[Row], now: Sequence[Row], before: Sequence[Row]) -> Iterator[RedlineSegment]:
    """Yield this year's segments in order. A removed segment follows the last segment before it that stayed."""
    stayed = {
        change["prior_segment_id"]: change["segment_id"]
        for change in reversed(changes)
        if change["change"] not in ("new", "removed")
    }
    removed, removed_by_anchor, anchor = (
        {change["prior_segment_id"] for change in changes if change["change"] == "removed"},
        defaultdict(list),
        -1,
    )
    for prior_id in range(len(before)):
        if prior_id in removed:
            removed_by_anchor[anchor].append(prior_id)
        anchor = stayed.get(prior_id, anchor)

    def removed_after(anchor: int) -> Iterator[RedlineSegment]:
        for prior_id in removed_by_anchor[anchor]:
            yield RedlineSegment(
                "removed",
                before[prior_id]["heading"],
                _tagged("del", before[prior_id]["text"]),
                _opens(before, prior_id),
            )

    yield from removed_after(-1)
    for change in sorted(
        (change for change in changes if change["change"] != "removed"), key=lambda change: change["segment_id"]
    ):
        segment_id, kind, reference = change["segment_id"], change["change"], change["prior_segment_id"]
        text = now[segment_id]["text"]
        if kind == "unchanged" or (kind == "rolled" and reference is None):
            html = Markup(escape(text))
        else:
            html = _tagged("ins", text) if kind == "new" else _difference(before[reference]["text"], text)
        yield RedlineSegment(kind, now[segment_id]["heading"], html, _opens(now, segment_id))
        yield from removed_after(segment_id)


def _opens(segments: Sequence[Row], index: int) -> bool:
    return index == 0 or segments[index]["start"] != segments[index - 1]["end"] + 1


def _tagged(tag: str, text: str) -> Markup:
    return Markup(f"<{tag}>{escape(text)}</{tag}>")


def _difference(prior_text: str, text: str) -> Markup:
    old, new = prior_text.split(), text.split()
    parts, old_end, new_end = [], 0, 0
    for match in Indel.opcodes(old, new).as_matching_blocks():
        for tag, words in (("del", old[old_end : match.a]), ("ins", new[new_end : match.b])):
            if words:
                parts.append(f"<{tag}>{escape(' '.join(words))}</{tag}>")
        old_end, new_end = match.a + match.size, match.b + match.size
        parts.append(escape(" ".join(new[match.b : new_end])))
    return Markup(" ".join(parts).strip())
