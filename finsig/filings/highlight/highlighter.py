"""The interface of all highlighters, and the windows that let a highlighter score a pair of any length."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from rapidfuzz.distance import Levenshtein

from finsig.filings.highlight.features import key


class WordPair(NamedTuple):
    reference: Sequence[str]
    target: Sequence[str]


class Highlighter(Protocol):
    @property
    def name(self) -> str:
        """Any two models that score differently have different names."""

    @property
    def fitted_on(self) -> Sequence[str]:
        """Hashes of the labelled pairs, and of their companies, that the model was fitted on."""

    @property
    def window(self) -> int:
        """The most words of a reference, and of a target, that the model reads at once."""

    def score(self, pairs: Sequence[WordPair]) -> list[np.ndarray]:
        """Score each word of each target from 0 to 1. No target may be empty, and no side may exceed the window."""


def logistic(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def highlight(highlighter: Highlighter, pairs: Sequence[WordPair]) -> list[list[float]]:
    """Score every word of each target, however long the pair is."""
    windows = [list(_windows(pair, highlighter.window)) for pair in pairs]
    scored = iter(highlighter.score([window for pair_windows in windows for window, _ in pair_windows]))
    return [
        [score for _, core in pair_windows for score in next(scored)[core].astype(float).round(4).tolist()]
        for pair_windows in windows
    ]


def _windows(pair: WordPair, size: int) -> Iterator[tuple[WordPair, slice]]:
    """Cut a long pair into overlapping windows of the target, each with the matching stretch of the reference.

    Each window comes with the slice of its target words whose scores are kept. The other words are only context.
    """
    reference, target = pair
    if max(len(reference), len(target)) <= size:
        if target:
            yield pair, slice(None)
        return
    aligned = _aligned_positions(pair)
    margin, step = size // 8, size // 2
    for first in range(0, len(target), step):
        start, end = max(0, first - margin), min(len(target), first + step + margin)
        middle = int(aligned[min(first + step // 2, (first + len(target)) // 2)])
        reference_start = max(0, min(middle - size // 2, len(reference) - size))
        window = WordPair(reference[reference_start : reference_start + size], target[start:end])
        yield window, slice(first - start, first - start + step)


def _aligned_positions(pair: WordPair) -> np.ndarray:
    """Return for each word of the target the position in the reference that the word is aligned with."""
    aligned = np.zeros(len(pair.target))
    for edit in Levenshtein.opcodes(list(map(key, pair.reference)), list(map(key, pair.target))):
        count = edit.dest_end - edit.dest_start
        aligned[edit.dest_start : edit.dest_end] = np.linspace(edit.src_start, edit.src_end, count, endpoint=False)
    return aligned
