"""A highlighter of plain rules, which teaches the models that have no labels.

It follows the guidelines that FINAL's annotators were given (Ju et al., appendix D): changed numbers and
objects, opposite directions and extra information count. No weight here was fitted to a label.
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


def rule_logits(word: Features, batch: WordBatch) -> np.ndarray:
    # A word that only moved is half as new as one that the reference lacks.
    novelty = 0.5 * word["changed"] + 0.5 * word["absent_stem"]
    own = novelty * _weight(word)
    own = np.maximum(own, word["changed"] * np.maximum(word["reversed"], word["negation"]))
    # Readers mark phrases: a unit with its amount, and a little word between two that matter.
    before, after = batch.shifted(own, -1), batch.shifted(own, 1)
    own = np.maximum(own, 0.95 * word["unit"] * before)
    linked = 0.6 * np.minimum(before, after) + 0.12 * np.maximum(before, after)
    # Where a sentence is new throughout, readers pick its core. Where little changed, they mark all of it.
    share = np.maximum(own, linked) + 0.15 * batch.mean_around(own, 2)
    return -3.6 + 5.6 * share - 0.8 * word["news_share"] * share


def _weight(word: Features) -> np.ndarray:
    """How much a word matters if it is new."""
    kinds: list[tuple[np.ndarray, np.ndarray | float]] = [
        (word["dated"], 0.3),
        (word["amount"], 1.0),
        (word["direction"], 0.9),
        (word["content"], 0.65 + 0.3 * word["rare"] + 0.08 * word["capital"] - 0.1 * word["participle"]),
        (word["number_word"], 0.7),
        (word["period"] + word["modal"] + word["filler"], 0.35),
        (word["blank"], 0.15),
    ]
    return np.select([mask > 0 for mask, _ in kinds], [weight for _, weight in kinds], default=0.25)
