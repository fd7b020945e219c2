"""Between a pair's words and an encoder's pieces."""

from collections.abc import Sequence

import numpy as np

from finsig.filings.highlight.features import diff_status
from finsig.filings.highlight.highlighter import WordPair
from finsig.neural import device
from finsig.neural.scorer import ScorerInput, TokenScorer


def to_input(scorer: TokenScorer, pair: WordPair, with_diff: bool) -> ScorerInput:
    tokens = scorer.tokenize(*pair)
    marks = np.zeros(len(pair.reference) + len(pair.target) + 1, dtype=np.int64)  # The last is for special tokens.
    if with_diff:
        marks[:-1] = np.concatenate([diff_status(pair.target, pair.reference), diff_status(*pair)])
    return ScorerInput(tokens, marks[tokens.words])


def to_token_labels(given: ScorerInput, pair: WordPair, per_word: np.ndarray) -> np.ndarray:
    """Each piece of the target gets its word's value, and every other piece NaN."""
    values = np.concatenate([np.full(len(pair.reference), np.nan), per_word, [np.nan]], dtype=np.float32)
    return values[given.tokens.words]


def word_logits(scorer: TokenScorer, pairs: Sequence[WordPair], with_diff: bool) -> list[np.ndarray]:
    """For each word of each target, the highest logit of its pieces, as Ju et al. score it."""
    shares = device.prepared_ahead(pairs, lambda share: [to_input(scorer, pair, with_diff) for pair in share])
    predicted = (both for inputs in shares for both in zip(inputs, scorer.predict(inputs), strict=True))
    scored = []
    for pair, (given, logits) in zip(pairs, predicted, strict=True):
        highest = np.full(len(pair.reference) + len(pair.target) + 1, -np.inf)
        np.maximum.at(highest, given.tokens.words, logits)
        scored.append(highest[len(pair.reference) : -1])
    return scored
