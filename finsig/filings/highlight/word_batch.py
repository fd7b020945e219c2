"""The words of many targets in one array, so that a feature is computed for all of them at once."""

from collections.abc import Sequence

import numpy as np


class WordBatch:
    """Records where each target starts and ends in an array that holds the words of many targets.

    The methods work on arrays with one value for every word, and never mix the values of different targets. For each
    word, `size` is the length of its target and `position` is its index in that target.
    """

    def __init__(self, sizes: Sequence[int]) -> None:
        self._sizes = np.array(sizes)
        self._starts = np.cumsum(sizes) - sizes
        self.size = self.spread(self._sizes)
        self.position = np.arange(len(self.size)) - self.spread(self._starts)

    def spread(self, per_target: Sequence[float] | np.ndarray) -> np.ndarray:
        """Repeat each target's value for every word of that target."""
        return np.repeat(per_target, self._sizes)

    def split(self, values: np.ndarray) -> list[np.ndarray]:
        return np.split(values, self._starts[1:])

    def total(self, values: np.ndarray) -> np.ndarray:
        """Return for each word the sum over its whole target."""
        return self.spread(np.add.reduceat(values, self._starts))

    def so_far(self, values: np.ndarray) -> np.ndarray:
        """Return for each word the sum from the start of its target up to and including the word."""
        running = np.cumsum(values)
        return running - self.spread((running - values)[self._starts])

    def shifted(self, values: np.ndarray, offset: int) -> np.ndarray:
        """Return for each word the value of the word `offset` positions later, or 0 if that is outside the target."""
        result = np.roll(values, -offset, axis=0)
        result[(self.position + offset < 0) | (self.position + offset >= self.size)] = 0
        return result

    def mean_around(self, values: np.ndarray, reach: int) -> np.ndarray:
        return np.mean([self.shifted(values, offset) for offset in range(-reach, reach + 1)], axis=0)
