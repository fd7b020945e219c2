"""Choose the words to shade in a signal."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from finsig.filings.rank.cues import cued
from finsig.lake.schema import Row
from finsig.report.sheet import Mark

_LEVELS = [0.3, 0.5, 0.75]
"""The lowest scores at which a word is shaded lightly, plainly and strongly."""
_WORDS_TO_A_MARK, _FEWEST, _MOST = 6, 2, 6
"""In a sentence that is wholly or mostly new, or removed, one word in so many is shaded, within these limits."""
_CUE, _FURTHER_FIGURE = 0.5, 0.15
"""There, an event's word gains the first on its score, and each figure costs the later figures the second."""
_SCALE = re.compile(r" (?:[mb]illion|percent)\b")
_WORD = re.compile(r"[^\W\d_]+")

Word = tuple[int, int, float]


def with_marks(signals: pa.Table) -> list[Row]:
    """The rows, with `marks` and `prior_marks` in the place of `words` and `prior_words`."""
    rows = signals.drop_columns(["words", "prior_words"]).to_pylist()
    for side in ("", "prior_"):
        for row, words in zip(rows, _scored(signals[f"{side}words"]), strict=True):
            text = row[f"{side}text"] or ""
            is_whole = row["change"] in ("new", "removed") or _is_mostly_new(words)
            row[f"{side}marks"] = _carrying(text, words, row["events"] or ()) if is_whole else _edited(words)
    return rows


def _scored(column: pa.ChunkedArray) -> Iterator[list[Word]]:
    """A company has too many words to make a dictionary of each."""
    for chunk in column.chunks:
        flat = chunk.flatten()
        # `to_numpy` would import pandas, which takes longer than the report.
        parts = (np.from_dlpack(flat.field(name)).tolist() for name in ("start", "end", "score"))
        words, done = list(zip(*parts, strict=True)) if len(flat) else [], 0
        for count in chunk.value_lengths().to_pylist():
            yield words[done : (done := done + (count or 0))]


def _is_mostly_new(words: Sequence[Word]) -> bool:
    return sum(score >= _LEVELS[0] for *_, score in words) > max(_MOST, len(words) / 2)


def _edited(words: Sequence[Word]) -> list[Mark]:
    light, plain, strong = _LEVELS
    return _joined(
        [Mark(start, end, 1 + (score >= plain) + (score >= strong)) for start, end, score in words if score >= light]
    )


def _carrying(text: str, words: Sequence[Word], events: Sequence[str]) -> list[Mark]:
    """Nearly every word of a new sentence scores high, since none stood there before. Only the best few are shaded."""
    cues: set[int] = set()
    if events:
        stems = [match[0] if (match := _WORD.search(text[start:end].lower())) else "" for start, end, _ in words]
        cues = {position for event, positions in cued(stems).items() if event in events for position in positions}
    weighed, figures = [], 0
    for position, (start, end, score) in enumerate(words):
        if position in cues:  # A cue is often the second word of a term, as in "going concern".
            is_term = position > 0 and words[position - 1][2] >= _LEVELS[1]
            weighed.append((score + _CUE, words[position - 1][0] if is_term else start, end))
        elif score >= _LEVELS[1] and not _SCALE.match(text, max(start - 1, 0)):
            is_figure, scale = not text[start].isalpha(), _SCALE.match(text, end)
            weighed.append((score - _FURTHER_FIGURE * figures * is_figure, start, scale.end() if scale else end))
            figures += is_figure
    best = sorted(weighed, reverse=True)[: min(_MOST, max(_FEWEST, len(words) // _WORDS_TO_A_MARK))]
    return _joined(sorted(Mark(start, end) for _, start, end in best))


def _joined(marks: Sequence[Mark]) -> list[Mark]:
    runs: list[Mark] = []
    for mark in marks:
        if runs and runs[-1].level == mark.level and mark.start - runs[-1].end <= 1:
            runs[-1] = Mark(runs[-1].start, max(runs[-1].end, mark.end), mark.level)
        else:
            runs.append(mark)
    return runs
