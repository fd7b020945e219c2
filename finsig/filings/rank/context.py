"""Features that set a signal beside the filing's other signals: its neighbours, its rivals and its repeats."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from finsig.filings.rank import terms
from finsig.filings.rank.sheet import Columns, Sheet
from finsig.filings.vocabulary import EVENTS, ROUTINE_EVENTS, STORY_KINDS

SHORTLIST = 70
"""Only so many of a filing's best signals are compared with each other."""
GRAVE = np.array([event not in ROUTINE_EVENTS for event in EVENTS])
_OF_PAIRS = ("change", "largest sum", "first sum", "latest year", "is an outlook", "leans on the one before", "words")


@dataclass(frozen=True)
class Topics:
    """What each signal is about."""

    sheet: Sheet
    subject_weights: np.ndarray
    """How rare each subject word is among companies."""
    stated_now: np.ndarray
    stated_before: np.ndarray
    """For each sentence of each year, the probability of each event."""
    kinds: np.ndarray
    """For each signal, a score for each kind of story."""

    @cached_property
    def events(self) -> np.ndarray:
        sheet, table = self.sheet, np.zeros((len(self.sheet), len(EVENTS)), np.float32)
        table[~sheet.is_removed] = self.stated_now[sheet.places[~sheet.is_removed]]
        table[sheet.is_removed] = self.stated_before[sheet.places[sheet.is_removed]]
        return table

    @cached_property
    def events_of_other_year(self) -> np.ndarray:
        """For each signal, the probability that any sentence of the other year states each event."""
        now, before = (table.max(axis=0, initial=0) for table in (self.stated_now, self.stated_before))
        return np.where(self.sheet.is_removed[:, None], now, before)

    @cached_property
    def subjects(self) -> sparse.csr_array:
        return terms.weighted(self.sheet.subjects, self.subject_weights)

    @cached_property
    def local_subjects(self) -> sparse.csr_array:
        """The subjects, with less weight on the words that this filing uses everywhere."""
        return _by_rarity(self.sheet.subjects, self.subject_weights**0.5)

    @cached_property
    def figures(self) -> sparse.csr_array:
        return _by_rarity(self.sheet.figures, 1)

    @cached_property
    def openings(self) -> sparse.csr_array:
        return _by_rarity(self.sheet.openings, 1)


def _by_rarity(rows: sparse.csr_array, weights: np.ndarray | float) -> sparse.csr_array:
    counts = np.bincount(rows.indices, minlength=rows.shape[1])
    return terms.weighted(rows, weights * np.log((rows.shape[0] + 20) / (counts + 1)))


def shortlist(scores: np.ndarray) -> np.ndarray:
    return np.argsort(-scores, kind="stable")[:SHORTLIST]


def signal_features(topics: Topics, wording: np.ndarray) -> Columns:
    """`wording` has, for each signal, the scores that linear models give to its words alone."""
    sheet, score = topics.sheet, wording[:, 0]
    fresh = topics.events * (1 - topics.events_of_other_year)
    best = shortlist(score)
    others = np.arange(len(sheet))[:, None] != best
    views = (topics.local_subjects, topics.figures, topics.openings)
    alike, quoting, opens_alike = ((rows @ rows[best].T).toarray() * others for rows in views)
    opening, size, kind = opens_alike**2, sheet.features["largest sum"], topics.kinds.argmax(axis=1)
    headings = np.unique(sheet.headings @ np.sqrt(np.arange(sheet.headings.shape[1])), return_inverse=True)[1]
    return {
        **sheet.features,
        **{f"wording {head}": wording[:, head] for head in range(wording.shape[1])},
        **{f"kind {kind}": topics.kinds[:, at] for at, kind in enumerate(STORY_KINDS)},
        **{f"wording at {step:+}": _shifted(score, step) for step in (-2, -1, 1, 2)},
        "rank of the wording": _ranks(score),
        "wording under the heading": (np.bincount(headings, score) / np.bincount(headings))[headings],
        "grave event": topics.events[:, GRAVE].max(axis=1),
        "routine event": topics.events[:, ~GRAVE].max(axis=1),
        "fresh grave event": fresh[:, GRAVE].max(axis=1),
        "fresh routine event": fresh[:, ~GRAVE].max(axis=1),
        "closest of the best": alike.max(axis=1),
        "echo of its words": alike**2 @ score[best],
        "echo of its figures": quoting @ score[best],
        "earlier signals that open alike": (opening * (sheet.places[best] < sheet.places[:, None])).sum(axis=1),
        "larger signals that open alike": (opening * (size[best] > size[:, None])).sum(axis=1),
        "better signals of its kind": ((kind[best] == kind[:, None]) & (score[best] > score[:, None])).sum(axis=1),
        "better signals that are alike": (alike * (score[best] > score[:, None])).max(axis=1),
        "signals": np.full(len(sheet), len(sheet)),
    }


def pair_features(topics: Topics, best: np.ndarray, scores: np.ndarray) -> Columns:
    """Features of each pair of the `best` signals, in the order of `np.triu_indices`."""
    sheet = topics.sheet
    first, second = np.triu_indices(len(best), 1)

    def products(rows: sparse.csr_array) -> np.ndarray:
        return (rows[best] @ rows[best].T).toarray()

    def both(name: str, values: np.ndarray) -> Columns:
        one, other = values[best][first], values[best][second]
        return {
            f"least {name}": np.minimum(one, other),
            f"most {name}": np.maximum(one, other),
            f"gap in {name}": abs(one - other),
        }

    kinds, events, subject = topics.kinds[best], topics.events[best], products(topics.local_subjects)
    unit_kinds = kinds / np.maximum(np.linalg.norm(kinds, axis=1, keepdims=True), 1e-6)
    rivals = subject - np.diag(np.diag(subject))
    nearest = np.maximum(rivals.max(axis=1), 1e-6)
    neighbourhoods = rivals / np.maximum(np.linalg.norm(rivals, axis=1, keepdims=True), 1e-6)
    square = {
        "subject": subject,
        "rare subject": products(topics.subjects),
        "figures": products(topics.figures),
        "shared figures": products(sheet.figures),
        "opening": products(topics.openings),
        "heading": products(_by_rarity(sheet.headings, 1)),
        "kind": unit_kinds @ unit_kinds.T,
        "event": events @ events.T,
        "subject beside the nearest": rivals / np.sqrt(np.outer(nearest, nearest)),
        "shared neighbours": neighbourhoods @ neighbourhoods.T,
        **{f"both {kind}": np.minimum.outer(kinds[:, at], kinds[:, at]) for at, kind in enumerate(STORY_KINDS)},
    }
    columns = {name: table[first, second] for name, table in square.items()}
    for name, values in [
        ("score", scores),
        ("index", sheet.places),
        *((name, sheet.features[name]) for name in _OF_PAIRS),
    ]:
        columns |= both(name, values)
    return columns | {"share of risks": sheet.features["share of risks in the section"][best][first]}


def as_square(pairs: np.ndarray, count: int) -> np.ndarray:
    table = np.zeros((count, count))
    table[np.triu_indices(count, 1)] = pairs
    return table + table.T


def _shifted(values: np.ndarray, step: int) -> np.ndarray:
    return np.pad(values, abs(step))[abs(step) + step :][: len(values)]


def _ranks(values: np.ndarray) -> np.ndarray:
    return np.argsort(np.argsort(-values, kind="stable"))
