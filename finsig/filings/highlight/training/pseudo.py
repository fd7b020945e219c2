"""Labels for the lake's own pairs, which nobody has read."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from finsig.errors import FinsigError
from finsig.filings.highlight.features import diff_status, key
from finsig.filings.highlight.highlighter import WordPair, logistic
from finsig.filings.highlight.labels import PairExample
from finsig.filings.highlight.rules import Rules
from finsig.text.csv_files import read_csv
from finsig.text.lexicon import FUNCTION_WORDS

_NEGATIVES = 3
_FREQUENT = 20_000
_SENTIMENTS = (
    "negative",
    "positive",
    "uncertainty",
    "litigious",
    "modal",
    "strong_modal",
    "weak_modal",
    "constraining",
)


@dataclass(frozen=True)
class SentimentLexicon:
    sentiment: frozenset[str]
    frequent: frozenset[str]

    @classmethod
    def read(cls, path: Path) -> "SentimentLexicon":
        """The Loughran-McDonald Master Dictionary, as its CSV. A category's column holds the year of entry."""
        counts, sentiment = {}, set()
        for line, row in read_csv(path, ["word", "word_count", "negative"]):
            try:
                counts[key(row["word"])] = float(row["word_count"])
                if any(float(row.get(name) or 0) > 0 for name in _SENTIMENTS):
                    sentiment.add(key(row["word"]))
            except ValueError as error:
                raise FinsigError(f"{path}, line {line}: {error}") from None
        if not sentiment:
            raise FinsigError(f"{path} has no sentiment word")
        return cls(frozenset(sentiment), frozenset(sorted(counts, key=counts.__getitem__)[-_FREQUENT:]))


def by_revision(pairs: Sequence[WordPair], seed: int) -> list[PairExample]:
    """Section 3.4: revised words are positive, and three times as many others, drawn at random, negative."""
    rng = random.Random(seed)
    examples = []
    for pair in pairs:
        revised = diff_status(*pair) > 0
        others = np.flatnonzero(~revised).tolist()
        labels = np.where(revised, 1, np.nan)
        labels[rng.sample(others, min(len(others), _NEGATIVES * revised.sum()))] = 0
        examples.append(PairExample(pair, labels))
    return examples


def by_lexicon(pairs: Sequence[WordPair], lexicon: SentimentLexicon) -> list[PairExample]:
    """Section 5.5.2: sentiment words are positive too, and the frequent words and stop words negative."""
    examples = []
    for pair in pairs:
        words = [key(word) for word in pair.target]
        positive = (diff_status(*pair) > 0) | [word in lexicon.sentiment for word in words]
        negative = [word in lexicon.frequent or word in FUNCTION_WORDS for word in words]
        examples.append(PairExample(pair, np.select([positive, negative], [1, 0], default=np.nan)))
    return examples


def by_rules(pairs: Sequence[WordPair], idf: Mapping[str, float]) -> list[PairExample]:
    """Graded labels for every word, in which a rolled year or a moved "the" counts for little."""
    return list(map(PairExample, pairs, map(logistic, Rules(idf).logits(pairs))))
