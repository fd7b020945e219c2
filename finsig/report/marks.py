"""Text with its marks as HTML. All text is escaped here."""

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
"""The scores from which a word is shaded lightly, plainly and strongly."""


def shaded(texts: Sequence[str | None], scored: pa.ChunkedArray) -> list[Markup]:
    """Each text with its runs of scored words marked. A company has too many words to take them one by one."""
    lists = scored.combine_chunks()
    words, owners = lists.flatten(), _numbers(pc.list_parent_indices(lists))
    starts, ends, scores = (_numbers(words.field(name)) for name in ("start", "end", "score"))
    levels = np.digitize(scores, _LEVELS)
    firsts = np.flatnonzero((np.diff(levels, prepend=-1) != 0) | (np.diff(owners, prepend=-1) != 0))
    lasts = np.append(firsts[1:], len(levels))[: len(firsts)] - 1
    runs = defaultdict(list)
    for owner, *run in np.column_stack([owners[firsts], starts[firsts], ends[lasts], levels[firsts]])[
        levels[firsts] > 0
    ].tolist():
        runs[owner].append(run)
    return [_with_runs(text or "", runs[at]) for at, text in enumerate(texts)]


def _numbers(values: pa.Array) -> np.ndarray:
    """`to_numpy` would import pandas, which takes longer than the report."""
    return np.from_dlpack(values) if len(values) else np.zeros(0, dtype=int)


def _with_runs(text: str, runs: Sequence[Sequence[int]]) -> Markup:
    parts, done = [], 0
    for start, end, level in runs:
        parts.append(f'{escape(text[done:start])}<mark class="m{level}">{escape(text[start:end])}</mark>')
        done = end
    return Markup("".join([*parts, escape(text[done:])]))


class Line(NamedTuple):
    change: str
    heading: str | None
    html: Markup
    opens_paragraph: bool


def redline(changes: Sequence[Row], now: Sequence[Row], before: Sequence[Row]) -> Iterator[Line]:
    """This year's segments in order, and each removed one after the last segment before it that stayed."""
    stayed = {
        one["prior_segment_id"]: one["segment_id"]
        for one in reversed(changes)
        if one["change"] not in ("new", "removed")
    }
    removed, follows, anchor = (
        {one["prior_segment_id"] for one in changes if one["change"] == "removed"},
        defaultdict(list),
        -1,
    )
    for at in range(len(before)):
        if at in removed:
            follows[anchor].append(at)
        anchor = stayed.get(at, anchor)

    def gone(anchor: int) -> Iterator[Line]:
        for at in follows[anchor]:
            yield Line("removed", before[at]["heading"], _tagged("del", before[at]["text"]), _opens(before, at))

    yield from gone(-1)
    for one in sorted((one for one in changes if one["change"] != "removed"), key=lambda one: one["segment_id"]):
        at, kind, reference = one["segment_id"], one["change"], one["prior_segment_id"]
        text = now[at]["text"]
        if kind == "unchanged" or (kind == "rolled" and reference is None):
            html = Markup(escape(text))
        else:
            html = _tagged("ins", text) if kind == "new" else _difference(before[reference]["text"], text)
        yield Line(kind, now[at]["heading"], html, _opens(now, at))
        yield from gone(at)


def _opens(segments: Sequence[Row], at: int) -> bool:
    return at == 0 or segments[at]["start"] != segments[at - 1]["end"] + 1


def _tagged(tag: str, text: str) -> Markup:
    return Markup(f"<{tag}>{escape(text)}</{tag}>")


def _difference(prior_text: str, text: str) -> Markup:
    old, new = prior_text.split(), text.split()
    parts, at, to = [], 0, 0
    for same in Indel.opcodes(old, new).as_matching_blocks():
        for tag, words in (("del", old[at : same.a]), ("ins", new[to : same.b])):
            if words:
                parts.append(f"<{tag}>{escape(' '.join(words))}</{tag}>")
        at, to = same.a + same.size, same.b + same.size
        parts.append(escape(" ".join(new[same.b : to])))
    return Markup(" ".join(parts).strip())
