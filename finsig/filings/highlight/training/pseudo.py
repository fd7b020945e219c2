"""Make pseudo-labels for the lake's pairs, which nobody has annotated. Section numbers refer to Ju et al."""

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
        """Read the CSV of the Loughran-McDonald Master Dictionary.

        The column of a sentiment category holds the year in which the word entered that category.
        """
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
    """Label the revised words positive, and three times as many other words, at random, negative (section 3.4)."""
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
    """Label revised words and sentiment words positive, and frequent words and stop words negative (section 5.5.2)."""
    examples = []
    for pair in pairs:
        words = [key(word) for word in pair.target]
        positive = (diff_status(*pair) > 0) | [word in lexicon.sentiment for word in words]
        negative = [word in lexicon.frequent or word in FUNCTION_WORDS for word in words]
        examples.append(PairExample(pair, np.select([positive, negative], [1, 0], default=np.nan)))
    return examples


def by_rules(pairs: Sequence[WordPair], idf: Mapping[str, float]) -> list[PairExample]:
    """Give every word a graded label from the rules. A year that moved on by one, or a moved "the", scores low."""
    return list(map(PairExample, pairs, map(logistic, Rules(idf).logits(pairs))))
