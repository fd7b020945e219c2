"""Convert between values for a pair's words and values for an encoder's tokens."""

from collections.abc import Sequence

import numpy as np

from finsig.filings.highlight.features import diff_status
from finsig.filings.highlight.highlighter import WordPair
from finsig.neural import device
from finsig.neural.scorer import ScorerInput, TokenScorer


def to_input(scorer: TokenScorer, pair: WordPair, with_diff: bool) -> ScorerInput:
    tokens = scorer.tokenize(*pair)
    # The extra last entry is for special tokens, whose word index is -1.
    marks = np.zeros(len(pair.reference) + len(pair.target) + 1, dtype=np.int64)
    if with_diff:
        marks[:-1] = np.concatenate([diff_status(pair.target, pair.reference), diff_status(*pair)])
    return ScorerInput(tokens, marks[tokens.words])


def to_token_labels(encoded: ScorerInput, pair: WordPair, per_word: np.ndarray) -> np.ndarray:
    """Give each token of the target the value of its word, and every other token NaN."""
    values = np.concatenate([np.full(len(pair.reference), np.nan), per_word, [np.nan]], dtype=np.float32)
    return values[encoded.tokens.words]


def word_logits(scorer: TokenScorer, pairs: Sequence[WordPair], with_diff: bool) -> list[np.ndarray]:
    """Return for each word of each target the highest logit among its tokens, as Ju et al. do."""
    chunks = device.prepared_ahead(pairs, lambda chunk: [to_input(scorer, pair, with_diff) for pair in chunk])
    predicted = (prediction for inputs in chunks for prediction in zip(inputs, scorer.predict(inputs), strict=True))
    scored = []
    for pair, (encoded, logits) in zip(pairs, predicted, strict=True):
        highest = np.full(len(pair.reference) + len(pair.target) + 1, -np.inf)
        np.maximum.at(highest, encoded.tokens.words, logits)
        scored.append(highest[len(pair.reference) : -1])
    return scored
