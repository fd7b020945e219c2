"""R-precision and Pearson's correlation (PCC) as in section 5.2 of Ju et al., with confidence intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from finsig.filings.highlight.labels import LabelledPair

MARKED = 0.5


@dataclass(frozen=True)
class Estimate:
    """A mean over pairs, with its 95% interval."""

    mean: float
    low: float
    high: float
    p: float
    """The p-value of a two-sided t-test that the mean is 0. On differences between two models, it is a paired test."""

    @classmethod
    def of(cls, values: np.ndarray) -> "Estimate":
        known = values[~np.isnan(values)]
        if len(known) < 2:
            return cls(float(known[0]) if len(known) else math.nan, math.nan, math.nan, math.nan)
        mean, error = float(known.mean()), float(known.std(ddof=1)) / math.sqrt(len(known))
        half_width = error * float(stats.t.ppf(0.975, len(known) - 1))
        p = 2 * float(stats.t.sf(abs(mean) / error, len(known) - 1)) if error else float(mean == 0)
        return cls(mean, mean - half_width, mean + half_width, p)


@dataclass(frozen=True)
class HighlightResult:
    pairs: int
    r_precision: Estimate
    pcc: Estimate


def r_precision(pair: LabelledPair, scores: Sequence[float]) -> float:
    """Return the share of the R keywords that are among the R highest-scoring words.

    As in the published method, words are compared as strings and not by position.
    """
    best = np.argsort(-np.array(scores), kind="stable")[: len(pair.keywords)]
    return len({pair.pair.target[index] for index in best} & set(pair.keywords)) / len(pair.keywords)


def pcc(pair: LabelledPair, scores: Sequence[float]) -> float:
    """Return Pearson's correlation between the scores and the share of annotators who marked each word.

    The result is NaN if the labels are constant, and otherwise 0 if the scores are constant.
    """
    if np.ptp(pair.labels) == 0:
        return math.nan
    return float(np.corrcoef(pair.labels, scores)[0, 1]) if np.ptp(scores) else 0.0


def evaluate(
    pairs: Sequence[LabelledPair], scores: Sequence[Sequence[float]], less: Sequence[Sequence[float]] | None = None
) -> dict[str, HighlightResult]:
    """Return the results for each relation and for "all", over the pairs that have a keyword.

    If `less` holds another model's scores, the results are the lead of `scores` over that model, pair by pair.
    """
    values = _per_pair(pairs, scores) - (0 if less is None else _per_pair(pairs, less))
    relations = [pair.relation for pair in pairs if pair.keywords]
    groups = {name: values[np.array(relations) == name] for name in ("revised", "mismatched") if name in relations}
    return {
        name: HighlightResult(len(group), Estimate.of(group[:, 0]), Estimate.of(group[:, 1]))
        for name, group in (groups | {"all": values}).items()
    }


def _per_pair(pairs: Sequence[LabelledPair], scores: Sequence[Sequence[float]]) -> np.ndarray:
    scored = [(pair, word_scores) for pair, word_scores in zip(pairs, scores, strict=True) if pair.keywords]
    return np.array([(r_precision(*scored_pair), pcc(*scored_pair)) for scored_pair in scored]).reshape(-1, 2)


def calibration(pairs: Sequence[LabelledPair], scores: Sequence[Sequence[float]]) -> tuple[float, float]:
    """Return the share of words that score 0.5 or more, and the mean label of the words that score about 0.5."""
    predicted, labels = np.concatenate(scores), np.concatenate([pair.labels for pair in pairs])
    near = np.abs(predicted - MARKED) <= 0.1
    return float(np.mean(predicted >= MARKED)), float(labels[near].mean()) if near.any() else math.nan
