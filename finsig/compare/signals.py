"""From changed segments to signals: both sides highlighted, and each given its importance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

from finsig.compare.change import Change
from finsig.compare.dates import Periods
from finsig.compare.importance import Ranker, Year
from finsig.highlight.highlighter import Highlighter, WordPair, highlight
from finsig.text.words import WORD
from finsig.vocabulary import Kind


class ScoredWord(TypedDict):
    start: int
    end: int
    score: float


@dataclass(frozen=True)
class Signal:
    """Its fields mean what the columns of `signals` do."""

    change: Kind
    heading: str | None
    text: str | None
    prior_text: str | None
    words: list[ScoredWord] | None
    prior_words: list[ScoredWord] | None
    importance: float


def highlight_and_rank(
    changes: Sequence[Change],
    segments: Sequence[Mapping[str, Any]],
    prior_segments: Sequence[Mapping[str, Any]],
    periods: Periods,
    highlighter: Highlighter,
) -> list[Signal]:
    """A signal for each change, in the same order. A segment has a `heading` and a `text`."""
    this_year, last_year = (Year.of([one["text"] for one in year]) for year in (segments, prior_segments))
    ranker = Ranker(this_year, last_year, periods)
    now = [{} if one.segment_id is None else segments[one.segment_id] for one in changes]
    before = [{} if one.prior_segment_id is None else prior_segments[one.prior_segment_id] for one in changes]
    texts, prior_texts = [one.get("text") for one in now], [one.get("text") for one in before]
    words, prior_words = _scored(texts, prior_texts, highlighter), _scored(prior_texts, texts, highlighter)
    return [
        Signal(
            change=one.change,
            heading=(now[at] or before[at])["heading"],
            text=texts[at],
            prior_text=prior_texts[at],
            words=words[at],
            prior_words=prior_words[at],
            importance=ranker.importance(one.change, texts[at], prior_texts[at]),
        )
        for at, one in enumerate(changes)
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
