"""The words of many targets in one array, so that a feature is computed for all of them at once."""

from collections.abc import Sequence

import numpy as np


class WordBatch:
    """Each method takes a value for every word, and looks no further than the word's own target."""

    def __init__(self, sizes: Sequence[int]) -> None:
        self._sizes = np.array(sizes)
        self._starts = np.cumsum(sizes) - sizes
        self.size = self.spread(self._sizes)
        self.place = np.arange(len(self.size)) - self.spread(self._starts)

    def spread(self, of_targets: Sequence[float] | np.ndarray) -> np.ndarray:
        return np.repeat(of_targets, self._sizes)

    def split(self, values: np.ndarray) -> list[np.ndarray]:
        return np.split(values, self._starts[1:])

    def total(self, values: np.ndarray) -> np.ndarray:
        return self.spread(np.add.reduceat(values, self._starts))

    def so_far(self, values: np.ndarray) -> np.ndarray:
        running = np.cumsum(values)
        return running - self.spread((running - values)[self._starts])

    def shifted(self, values: np.ndarray, offset: int) -> np.ndarray:
        """Each word's neighbour at `offset`, and zeros past the ends."""
        result = np.roll(values, -offset, axis=0)
        result[(self.place + offset < 0) | (self.place + offset >= self.size)] = 0
        return result

    def mean_around(self, values: np.ndarray, reach: int) -> np.ndarray:
        return np.mean([self.shifted(values, offset) for offset in range(-reach, reach + 1)], axis=0)
