"""What every highlighter is, and how a pair of any length is given to one."""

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
        """Differs between any two models that score differently."""

    @property
    def fitted_on(self) -> Sequence[str]:
        """Hashes of the labelled pairs and companies that it has seen."""

    @property
    def window(self) -> int:
        """The most words of one side that it reads at once."""

    def score(self, pairs: Sequence[WordPair]) -> list[np.ndarray]:
        """From 0 to 1 for each word of each target. No target is empty, and no side exceeds the window."""


def logistic(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def highlight(highlighter: Highlighter, pairs: Sequence[WordPair]) -> list[list[float]]:
    """A score for every word of each target."""
    windows = [list(_windows(pair, highlighter.window)) for pair in pairs]
    scored = iter(highlighter.score([window for own in windows for window, _ in own]))
    return [
        [score for _, core in own for score in next(scored)[core].astype(float).round(4).tolist()] for own in windows
    ]


def _windows(pair: WordPair, size: int) -> Iterator[tuple[WordPair, slice]]:
    """Overlapping windows of the target, each with its stretch of the reference and the words it scores."""
    reference, target = pair
    if max(len(reference), len(target)) <= size:
        if target:
            yield pair, slice(None)
        return
    facing = _facing(pair)
    margin, step = size // 8, size // 2
    for first in range(0, len(target), step):
        start, end = max(0, first - margin), min(len(target), first + step + margin)
        middle = int(facing[min(first + step // 2, (first + len(target)) // 2)])
        opening = max(0, min(middle - size // 2, len(reference) - size))
        window = WordPair(reference[opening : opening + size], target[start:end])
        yield window, slice(first - start, first - start + step)


def _facing(pair: WordPair) -> np.ndarray:
    """For each word of the target, the place in the reference that it is aligned with."""
    facing = np.zeros(len(pair.target))
    for edit in Levenshtein.opcodes(list(map(key, pair.reference)), list(map(key, pair.target))):
        count = edit.dest_end - edit.dest_start
        facing[edit.dest_start : edit.dest_end] = np.linspace(edit.src_start, edit.src_end, count, endpoint=False)
    return facing
