"""The built-in highlighter: small neural networks over word features. It needs neither torch nor training."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from finsig.highlight.features import features
from finsig.highlight.highlighter import WordPair

PARAMETERS = Path(__file__).with_name("builtin.json")
FORMAT_VERSION = 1


@dataclass(frozen=True)
class FeatureHighlighter:
    """One hidden layer of rectified units. An ensemble of such networks, side by side, is one too."""

    name: str
    rarity: Mapping[str, float]
    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray
    output_bias: float
    window: ClassVar[int] = 200

    @classmethod
    def from_parameters(cls, parameters: Mapping[str, Any]) -> "FeatureHighlighter":
        if parameters["format_version"] != FORMAT_VERSION:
            raise ValueError(f"its format is {parameters['format_version']}, not {FORMAT_VERSION}")
        digest = hashlib.blake2b(json.dumps(parameters, sort_keys=True).encode(), digest_size=4).hexdigest()
        weights = (np.array(parameters[name], dtype=np.float32) for name in ("hidden", "hidden_bias", "output"))
        hidden, hidden_bias, output = weights
        return cls(f"builtin-{digest}", parameters["rarity"], hidden, hidden_bias, output, parameters["output_bias"])

    def score(self, pairs: Sequence[WordPair]) -> list[np.ndarray]:
        return [self._score(pair) for pair in pairs]

    def _score(self, pair: WordPair) -> np.ndarray:
        units = np.maximum(features(*pair, self.rarity) @ self.hidden + self.hidden_bias, 0)
        return 0.5 + 0.5 * np.tanh((units @ self.output + self.output_bias) / 2)  # The logistic function.
