"""Turn changed segments into signals: highlight both years' text, and give each signal its importance."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

from finsig.filings.compare.change import Change
from finsig.filings.compare.dates import Periods
from finsig.filings.compare.importance import Segments, rank
from finsig.filings.highlight.highlighter import Highlighter, WordPair, highlight
from finsig.filings.vocabulary import Kind
from finsig.text.words import WORD


class ScoredWord(TypedDict):
    start: int
    end: int
    score: float


@dataclass(frozen=True)
class Signal:
    """Each field means the same as the column of that name in the `signals` table."""

    change: Kind
    heading: str | None
    text: str | None
    prior_text: str | None
    words: list[ScoredWord] | None
    prior_words: list[ScoredWord] | None
    importance: float
    reasons: list[str]
    old_value: float | None
    new_value: float | None
    value_ratio: float | None
    unit: str | None


def highlight_and_rank(
    changes: Sequence[Change],
    segments: Segments,
    prior_segments: Segments,
    periods: Periods,
    highlighter: Highlighter,
) -> list[Signal]:
    """A signal for each change, in the same order."""
    ranks = rank(changes, segments, prior_segments, periods)
    now = [{} if change.segment_id is None else segments[change.segment_id] for change in changes]
    before = [{} if change.prior_segment_id is None else prior_segments[change.prior_segment_id] for change in changes]
    texts, prior_texts = [segment.get("text") for segment in now], [segment.get("text") for segment in before]
    # A pair and its reverse are equally long, so scoring both in one call fills the batches.
    scored = _scored(texts + prior_texts, prior_texts + texts, highlighter)
    return [
        Signal(
            change=change.change,
            heading=(now[index] or before[index])["heading"],
            text=texts[index],
            prior_text=prior_texts[index],
            words=scored[index],
            prior_words=scored[len(changes) + index],
            importance=importance,
            reasons=reasons,
            old_value=amount.old.value if amount else None,
            new_value=amount.new.value if amount else None,
            value_ratio=amount.ratio if amount else None,
            unit=amount.new.unit or amount.old.unit if amount else None,
        )
        for index, (change, (importance, reasons, amount)) in enumerate(zip(changes, ranks, strict=True))
    ]


def _scored(
    targets: Sequence[str | None], references: Sequence[str | None], highlighter: Highlighter
) -> list[list[ScoredWord] | None]:
    pairs = [WordPair((old or "").split(), (new or "").split()) for old, new in zip(references, targets, strict=True)]
    return [
        None
        if target is None
        else [
            ScoredWord(start=word.start(), end=word.end(), score=score)
            for word, score in zip(WORD.finditer(target), scores, strict=True)
        ]
        for target, scores in zip(targets, highlight(highlighter, pairs), strict=True)
    ]
