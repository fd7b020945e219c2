"""Make synthetic examples with known labels, for kinds of change that are rare in labelled pairs.

The kinds are an inserted negation, years that only moved on by one, and a missing reference.
"""

import random
import re
from collections.abc import Iterator, Sequence

import numpy as np

from finsig.filings.highlight.highlighter import WordPair
from finsig.filings.highlight.labels import PairExample
from finsig.text.lexicon import NEGATIONS, word_set

_NEGATABLE = word_set("is are was were has have will may would do does did")


def with_edits(examples: Sequence[PairExample], seed: int, share: float = 1) -> list[PairExample]:
    """Return the examples, followed by synthetic edits of a random `share` of them."""
    rng = random.Random(seed)
    return [*examples, *(edit for example in examples if rng.random() < share for edit in _edits(example, rng))]


def _edits(example: PairExample, rng: random.Random) -> Iterator[PairExample]:
    words = list(example.pair.target)
    rolled = [re.sub(r"\b20\d\d\b", lambda year: str(int(year[0]) + 1), word) for word in words]
    positions = [index + 1 for index, word in enumerate(words) if word in _NEGATABLE]
    if positions and NEGATIONS.isdisjoint(words) and rng.random() < 0.5:
        position = rng.choice(positions)
        negation = rng.choice([["not"], ["not"], ["no", "longer"], ["never"]])
        labels = np.insert(np.zeros(len(words)), position, [1] * len(negation))
        yield PairExample(WordPair(words, [*rolled[:position], *negation, *rolled[position:]]), labels)
    elif rolled != words and rng.random() < 0.2:
        yield PairExample(WordPair(words, rolled), np.zeros(len(words)))
    # A new or removed segment may have no reference. If a target shares few words with its reference, its labels are
    # still right when the reference is taken away.
    if len(set(words) & set(example.pair.reference)) < 0.3 * len(set(words)):
        yield PairExample(WordPair([], words), example.labels)
