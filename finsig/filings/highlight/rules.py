"""A highlighter made of plain rules. It supplies the training labels when there are no real ones.

The rules follow the guidelines that FINAL's annotators were given (Ju et al., appendix D): mark changed numbers and
objects, opposite directions, and extra information. None of the weights here was fitted to labels.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from finsig.filings.highlight.features import Features, map_features
from finsig.filings.highlight.highlighter import WordPair
from finsig.filings.highlight.word_batch import WordBatch


@dataclass(frozen=True)
class Rules:
    idf: Mapping[str, float]

    def logits(self, pairs: Sequence[WordPair]) -> list[np.ndarray]:
        return map_features(pairs, self.idf, rule_logits)


def rule_logits(features: Features, batch: WordBatch) -> np.ndarray:
    # A word that only moved is half as new as one that the reference lacks.
    novelty = 0.5 * features["changed"] + 0.5 * features["absent_stem"]
    importance = novelty * _weight(features)
    importance = np.maximum(importance, features["changed"] * np.maximum(features["reversed"], features["negation"]))
    # Annotators mark whole phrases, so mark the unit after an amount, and a minor word between two important words.
    before, after = batch.shifted(importance, -1), batch.shifted(importance, 1)
    importance = np.maximum(importance, 0.95 * features["unit"] * before)
    linked = 0.6 * np.minimum(before, after) + 0.12 * np.maximum(before, after)
    # In a sentence that is all new, annotators mark only the core. Where little changed, they mark the whole change.
    share = np.maximum(importance, linked) + 0.15 * batch.mean_around(importance, 2)
    return -3.6 + 5.6 * share - 0.8 * features["news_share"] * share


def _weight(features: Features) -> np.ndarray:
    """Return how much each word matters if it is new."""
    kinds: list[tuple[np.ndarray, np.ndarray | float]] = [
        (features["dated"], 0.3),
        (features["amount"], 1.0),
        (features["direction"], 0.9),
        (
            features["content"],
            0.65 + 0.3 * features["rare"] + 0.08 * features["capital"] - 0.1 * features["participle"],
        ),
        (features["number_word"], 0.7),
        (features["period"] + features["modal"] + features["filler"], 0.35),
        (features["blank"], 0.15),
    ]
    return np.select([mask > 0 for mask, _ in kinds], [weight for _, weight in kinds], default=0.25)
