"""Boosted trees as plain arrays, so that a stored model needs no pickle and scoring needs no scikit-learn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields

import numpy as np

from finsig.filings.rank.sheet import Columns


@dataclass(frozen=True)
class Trees:
    """The nodes of all trees, in one list. A leaf is its own left and right child."""

    names: list[str]
    """The features, in the order in which `feature` counts them."""
    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    children: np.ndarray
    value: np.ndarray

    @classmethod
    def among(cls, parameters: Mapping[str, np.ndarray], name: str) -> "Trees":
        names, *arrays = (parameters[f"{name}.{part.name}"] for part in fields(cls))
        return cls(from_array(names), *arrays)

    def parameters(self, name: str) -> dict[str, np.ndarray]:
        return {f"{name}.{part}": array for part, array in (vars(self) | {"names": to_array(self.names)}).items()}

    def predict(self, columns: Columns) -> np.ndarray:
        """For each row, a value between 0 and 1: the logistic function of the sum of its leaves."""
        table = np.column_stack([columns[name] for name in self.names]).astype(np.float32)
        starts = (np.arange(len(table)) * len(self.names))[:, None]
        nodes = np.broadcast_to(self.roots, (len(table), len(self.roots)))
        while True:
            goes_right = table.take(starts + self.feature.take(nodes)) > self.threshold.take(nodes)
            below = self.children.take(2 * nodes + goes_right)
            if np.array_equal(below, nodes):
                return 1 / (1 + np.exp(-self.value.take(nodes).sum(axis=1, dtype=np.float64)))
            nodes = below


def to_array(lines: Sequence[str]) -> np.ndarray:
    """A file of tensors holds no text, so names are stored as their bytes."""
    return np.frombuffer("\n".join(lines).encode(), np.uint8)


def from_array(array: np.ndarray) -> list[str]:
    return array.tobytes().decode().splitlines()
