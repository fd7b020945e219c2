"""Whether a sentence states an event as a fact about the filer: a logistic regression over the words near each cue."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse

from finsig.filings.compare.wording import Reading
from finsig.filings.rank import terms, wordings
from finsig.filings.rank.cues import cued
from finsig.filings.rank.formulas import plainly_stated
from finsig.filings.vocabulary import EVENTS, Event
from finsig.text.lexicon import NEGATIONS, word_set

_NEAR, _FAR, _MOST_CUES = 3, 8, 3
_SHORT, _PLAIN = 22, 0.97
_MAJOR_PARTNER = re.compile(
    r"\b(?:(?:largest|biggest|top|major|key|significant|principal|sole) "
    r"(?:\w+ ){0,2}(?:customer|client|account|distributor)"
    r"|of (?:our |total )+(?:\w+ ){0,2}(?:revenues?|sales))\b"
)
_PAST = word_set("was were had paid sold took made began won lost wrote became gave")
_OTHERS = word_set(
    """customer customers tenant tenants supplier suppliers client clients competitors borrower borrowers counterparty
    counterparties operators partners others industry"""
)


@dataclass(frozen=True)
class Candidates:
    """One row for each event that a sentence has a cue of."""

    count: int
    """The number of sentences."""
    sentences: np.ndarray
    events: np.ndarray
    terms: sparse.csr_array
    plain: list[tuple[int, int]]
    """The sentences and events for which a formula leaves no doubt."""

    @classmethod
    def of(cls, readings: Sequence[Reading]) -> "Candidates":
        found = [
            (index, EVENTS.index(event), _terms(reading, event, positions))
            for index, reading in enumerate(readings)
            for event, positions in cued(reading.outline).items()
        ]
        sentences, events = (np.array([row[column] for row in found], np.intp) for column in (0, 1))
        plain = [
            (index, EVENTS.index(event)) for index, one in enumerate(readings) for event in plainly_stated(one.outline)
        ]
        rows = terms.matrix([row[2] for row in found])
        return cls(len(readings), sentences, events, terms.weighted(rows, np.ones(terms.WIDTH, np.float32)), plain)

    def probabilities(self, weights: np.ndarray) -> np.ndarray:
        """For each sentence and each of `EVENTS`, the probability that the sentence states the event."""
        table = np.zeros((self.count, len(EVENTS)), np.float32)
        table[self.sentences, self.events] = 1 / (1 + np.exp(-(self.terms @ weights)))
        for cell in self.plain:
            table[cell] = max(table[cell], _PLAIN)
        return table


def _terms(reading: Reading, event: Event, positions: Sequence[int]) -> list[str]:
    """Each term counts once for all events, which lets the rare events learn from the common, and once for its own."""
    words = reading.outline
    shape = [name for name, holds in _shapes(reading, positions[0]).items() if holds]
    # A term of the sentence's shape is repeated, to weigh as much as the many words do.
    context = [f"{name}/{copy}" for name in ["any", *shape] for copy in range(4)]
    for at in positions[:_MOST_CUES]:
        left, right = words[max(0, at - _NEAR) : at], words[at + 1 : at + 1 + _NEAR]
        context += [
            *terms.marked("cue", [words[at], f"{words[at]}/2"]),
            *terms.marked("left", left),
            *terms.marked("right", right),
        ]
        context += terms.marked("before", words[max(0, at - _FAR) : at]) + terms.marked(
            "after", words[at + 1 : at + _FAR]
        )
        context += terms.marked("phrase", (" ".join(words[max(0, at - a) : at + 1 + b]) for a, b in _PHRASES))
    return [*context, *terms.with_bigrams(words), *terms.marked(event, [*context, *terms.with_bigrams(words)])]


_PHRASES = ((1, 0), (0, 1), (2, 0), (0, 2), (1, 1))


def _shapes(reading: Reading, cue: int) -> dict[str, bool]:
    words = reading.outline
    before = words[:cue]
    return {
        "dated": bool(reading.dates),
        "has a month": any(date.month for date in reading.dates),
        "has a figure": bool(reading.figures),
        "past": any(word in _PAST for word in words),
        "we did": any(a in ("we", "company") and b.endswith("ed") for a, b in pairwise(words)),
        "possible": not wordings.HYPOTHETICAL.isdisjoint(words),
        "possible before": not wordings.HYPOTHETICAL.isdisjoint(before),
        "denied": not NEGATIONS.isdisjoint(before[-_FAR:]),
        "dismissed": "immaterial" in words or "insignificant" in words,
        "of others": not _OTHERS.isdisjoint(words[max(0, cue - _FAR) : cue + _FAR]),
        "major partner": _MAJOR_PARTNER.search(" ".join(words)) is not None,
        "short": len(words) < _SHORT,
        "ended": wordings.has_ended(" ".join(words)),
    }
