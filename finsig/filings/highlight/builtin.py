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
_RULES_SHARE = 0.25
"""Labels are few, so the rules keep a say beside what was learnt from them."""


@dataclass(frozen=True)
class FeatureHighlighter:
    """One hidden layer of rectified units. An ensemble of such networks, side by side, is one too."""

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

    def _logits(self, word: Features, batch: WordBatch) -> np.ndarray:
        given = network_input(word, batch)
        learnt = np.maximum(given @ self.hidden + self.hidden_bias, 0) @ self.output + self.output_bias
        return (1 - _RULES_SHARE) * learnt + _RULES_SHARE * given[:, -1] / _RULES_SCALE


def word_idf() -> dict[str, float]:
    """How rare each word is in MD&As. It comes from counts alone, and from no label."""
    return json.loads(PARAMETERS.read_bytes())["rarity"]


def network_input(word: Features, batch: WordBatch) -> np.ndarray:
    """The features of each word and, last, what the rules make of them."""
    return np.column_stack([as_matrix(word, batch), _RULES_SCALE * rule_logits(word, batch)]).astype(np.float32)
