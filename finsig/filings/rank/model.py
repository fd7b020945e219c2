"""The ranker's fitted parts, and how each is applied to a sheet."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

import numpy as np
from scipy import sparse

from finsig.filings.rank import context, terms
from finsig.filings.rank.context import GRAVE, Topics
from finsig.filings.rank.sheet import Columns, Sheet
from finsig.filings.rank.trees import Trees, from_array, to_array
from finsig.filings.vocabulary import SIGNAL_KINDS


@dataclass(frozen=True)
class Linear:
    """The linear parts. The last row of each matrix of weights is its intercept."""

    term_rarity: np.ndarray
    subject_rarity: np.ndarray
    wording: np.ndarray
    """From a signal's words alone: its worth, whether it is part of a story, and whether that is a must-know."""
    kinds: np.ndarray
    events: np.ndarray

    def topics(self, sheet: Sheet) -> Topics:
        now, before = (year.probabilities(self.events) for year in (sheet.candidates, sheet.prior_candidates))
        return Topics(
            sheet, self.subject_rarity, now, before, affine(kind_terms(sheet, self.subject_rarity), self.kinds)
        )

    def features(self, topics: Topics) -> Columns:
        return context.signal_features(
            topics, affine(terms.weighted(topics.sheet.terms, self.term_rarity), self.wording)
        )


@dataclass(frozen=True)
class Model:
    linear: Linear
    worth: Trees
    """What it is worth to a reader to see a signal: 1 if it surely tells a must-know story."""
    same_story: Trees
    gravity: np.ndarray
    """How eventful the year was, from its best stories."""
    fitted_on: list[str]
    """The filings whose labels went into it."""
    preferences: np.ndarray | None = None
    """What a team's own labels add to the worth of each term."""

    @classmethod
    def from_parameters(cls, stored: Mapping[str, np.ndarray]) -> "Model":
        arrays = {
            name: array.astype(np.float32) if array.dtype == np.float16 else array for name, array in stored.items()
        }
        linear = Linear(*(arrays[part.name] for part in fields(Linear)))
        trees = Trees.among(arrays, "worth"), Trees.among(arrays, "same_story")
        return cls(linear, *trees, arrays["gravity"], from_array(arrays["fitted_on"]), arrays.get("preferences"))

    def parameters(self) -> dict[str, np.ndarray]:
        weights = vars(self.linear) | {"gravity": self.gravity, "preferences": self.preferences}
        return {
            **{name: np.ascontiguousarray(array, np.float16) for name, array in weights.items() if array is not None},
            **self.worth.parameters("worth"),
            **self.same_story.parameters("same_story"),
            "fitted_on": to_array(self.fitted_on),
        }

    def worth_of(self, topics: Topics) -> np.ndarray:
        worth = self.worth.predict(self.linear.features(topics))
        if self.preferences is None:
            return worth
        preferred = affine(terms.weighted(topics.sheet.terms, self.linear.term_rarity), self.preferences)
        return np.clip(worth + preferred, worth / 100, 1)

    def same_story_of(self, topics: Topics, best: np.ndarray, worth: np.ndarray) -> np.ndarray:
        """For each pair of the `best` signals, the probability that they tell one story, if both tell any."""
        return context.as_square(self.same_story.predict(context.pair_features(topics, best, worth)), len(best))

    def gravity_of(self, topics: Topics, worth: np.ndarray) -> float:
        """From 1 for a dull year to 5 for a crisis."""
        return float(np.clip(affine(gravity_terms(topics, worth), self.gravity).item(), 1, 5))


def affine(rows: sparse.csr_array, weights: np.ndarray) -> np.ndarray:
    return rows @ weights[:-1] + weights[-1]


def kind_terms(sheet: Sheet, rarity: np.ndarray) -> sparse.csr_array:
    return sparse.hstack([terms.weighted(sheet.subjects, rarity), 0.6 * terms.weighted(sheet.headings, rarity)], "csr")


def gravity_terms(topics: Topics, worth: np.ndarray) -> sparse.csr_array:
    """One row for the filing: the subjects of its best signals, how large their moves are, and its events."""
    features, weights = topics.sheet.features, worth**2 / (np.sum(worth**2) + 1)
    stated = topics.events[~topics.sheet.is_removed]
    facts = [
        np.sort(worth)[-10:].sum() / 5,
        np.log1p(np.sum(worth)) / 3,
        weights @ np.clip(features["largest growth"], 0, 60) / 15,
        weights @ np.clip(features["swing of two levels"], 0, 1) * 4,
        weights @ (features["direction"] < 0) * 2,
        weights @ (features["change"] == SIGNAL_KINDS.index("new")) * 2,
        *(stated.max(axis=0, initial=0) * np.where(GRAVE, 0.6, 0.2)),
        *(weights @ topics.events),
    ]
    return sparse.csr_array(np.concatenate([4 * (weights @ topics.subjects), facts])[None].astype(np.float32))
