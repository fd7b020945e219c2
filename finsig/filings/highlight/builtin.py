"""The built-in highlighter: small neural networks over word features. It needs neither torch nor training."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from finsig.filings.highlight.features import Features, as_matrix, map_features
from finsig.filings.highlight.highlighter import WordPair, logistic
from finsig.filings.highlight.rules import rule_logits
from finsig.filings.highlight.word_batch import WordBatch

PARAMETERS = Path(__file__).with_name("builtin.json")
FORMAT_VERSION = 1
_RULES_SCALE = 0.5
"""The rules' logit is multiplied by this before it becomes an input of the network."""
_RULES_SHARE = 0.25
"""The weight of the rules' logit in the final logit. There are too few labels to rely on the network alone."""


@dataclass(frozen=True)
class FeatureHighlighter:
    """A network with one hidden layer of ReLUs. An ensemble is stored as one such network, with its layers joined."""

    name: str
    fitted_on: Sequence[str]
    idf: Mapping[str, float]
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
        fitted_on, idf = parameters.get("fitted_on", []), parameters["rarity"]
        return cls(f"builtin-{digest}", fitted_on, idf, hidden, hidden_bias, output, parameters["output_bias"])

    def score(self, pairs: Sequence[WordPair]) -> list[np.ndarray]:
        return list(map(logistic, self.logits(pairs)))

    def logits(self, pairs: Sequence[WordPair]) -> list[np.ndarray]:
        return map_features(pairs, self.idf, self._logits)

    def _logits(self, features: Features, batch: WordBatch) -> np.ndarray:
        inputs = network_input(features, batch)
        learnt = np.maximum(inputs @ self.hidden + self.hidden_bias, 0) @ self.output + self.output_bias
        return (1 - _RULES_SHARE) * learnt + _RULES_SHARE * inputs[:, -1] / _RULES_SCALE


def word_idf() -> dict[str, float]:
    """Return how rare each word is in MD&As, from 0 for the commonest word towards 1.

    The value is a variant of IDF that counts a word's occurrences instead of its documents. No label went into it.
    Stored models keep these values under the key "rarity".
    """
    return json.loads(PARAMETERS.read_bytes())["rarity"]


def network_input(features: Features, batch: WordBatch) -> np.ndarray:
    """Return a row for each word: its features and, in the last column, the logit that the rules give it."""
    return np.column_stack([as_matrix(features, batch), _RULES_SCALE * rule_logits(features, batch)]).astype(np.float32)
