"""Score the words of both years' text, and say where each word stands."""

from collections.abc import Sequence
from typing import TypedDict

from finsig.filings.highlight.highlighter import Highlighter, WordPair, highlight
from finsig.text.words import WORD


class ScoredWord(TypedDict):
    start: int
    end: int
    score: float


Words = list[ScoredWord] | None


def highlight_both_years(
    texts: Sequence[str | None], prior_texts: Sequence[str | None], highlighter: Highlighter
) -> list[tuple[Words, Words]]:
    # A pair and its reverse are equally long, so scoring both in one call fills the batches.
    scored = _scored([*texts, *prior_texts], [*prior_texts, *texts], highlighter)
    return list(zip(scored[: len(texts)], scored[len(texts) :], strict=True))


def _scored(targets: Sequence[str | None], references: Sequence[str | None], highlighter: Highlighter) -> list[Words]:
    pairs = [WordPair((old or "").split(), (new or "").split()) for old, new in zip(references, targets, strict=True)]
    return [
        None
        if target is None
        else [
            {"start": word.start(), "end": word.end(), "score": score}
            for word, score in zip(WORD.finditer(target), scores, strict=True)
        ]
        for target, scores in zip(targets, highlight(highlighter, pairs), strict=True)
    ]
