"""A small network that chooses among options, each of which is described by named features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

WEIGHTS = Path(__file__).with_name("choosers.safetensors")
Features = list[str]


@dataclass(frozen=True)
class Chooser:
    names: np.ndarray
    """The features' names, one to a line, as bytes."""
    vectors: np.ndarray
    """A row for each feature: its weights for the hidden units, and then for the outputs."""
    output: np.ndarray

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.names.tobytes().decode().split("\n"))}

    def __call__(self, options: Sequence[Features]) -> np.ndarray:
        """Return a probability for each option, or for each output if there is only one option."""
        known = self._rows
        rows = [[0, *(known[name] for name in set(option) if name in known)] for option in options]
        starts = list(accumulate(map(len, rows[:-1]), initial=0))
        sums = np.add.reduceat(self.vectors[[row for option in rows for row in sorted(option)]], starts)
        hidden = len(self.output)
        scores = (np.maximum(sums[:, :hidden], 0) @ self.output + sums[:, hidden:]).ravel()
        odds = np.exp(scores - scores.max())
        return odds / odds.sum()


Choosers = Mapping[str, Chooser]


@cache
def built_in() -> Choosers:
    stored = load_file(WEIGHTS)
    return {
        name: Chooser(
            stored[f"{name}.names"], stored[f"{name}.vectors"] * stored[f"{name}.step"], stored[f"{name}.output"]
        )
        for name in {key.partition(".")[0] for key in stored}
    }
