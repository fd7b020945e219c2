"""R-precision and PCC as in section 5.2 of Ju et al., with their uncertainty."""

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
    """Of a two-sided t-test that the mean is 0. For differences between two models, that is the paired test."""

    @classmethod
    def of(cls, values: np.ndarray) -> "Estimate":
        known = values[~np.isnan(values)]
        if len(known) < 2:
            return cls(float(known[0]) if len(known) else math.nan, math.nan, math.nan, math.nan)
        mean, error = float(known.mean()), float(known.std(ddof=1)) / math.sqrt(len(known))
        reach = error * float(stats.t.ppf(0.975, len(known) - 1))
        p = 2 * float(stats.t.sf(abs(mean) / error, len(known) - 1)) if error else float(mean == 0)
        return cls(mean, mean - reach, mean + reach, p)


@dataclass(frozen=True)
class HighlightResult:
    pairs: int
    r_precision: Estimate
    pcc: Estimate


def r_precision(pair: LabelledPair, scores: Sequence[float]) -> float:
    """The share of the R keywords among the R best words. As published, words are compared as strings."""
    best = np.argsort(-np.array(scores), kind="stable")[: len(pair.keywords)]
    return len({pair.pair.target[at] for at in best} & set(pair.keywords)) / len(pair.keywords)


def pcc(pair: LabelledPair, scores: Sequence[float]) -> float:
    """Pearson's correlation with the readers' agreement. NaN if that is constant, and 0 if the scores are."""
    if np.ptp(pair.labels) == 0:
        return math.nan
    return float(np.corrcoef(pair.labels, scores)[0, 1]) if np.ptp(scores) else 0.0


def evaluate(
    pairs: Sequence[LabelledPair], scores: Sequence[Sequence[float]], less: Sequence[Sequence[float]] | None = None
) -> dict[str, HighlightResult]:
    """By relation and for "all", over the pairs that have a keyword. With `less`, the lead over those scores."""
    values = _per_pair(pairs, scores) - (0 if less is None else _per_pair(pairs, less))
    relations = [pair.relation for pair in pairs if pair.keywords]
    groups = {name: values[np.array(relations) == name] for name in ("revised", "mismatched") if name in relations}
    return {
        name: HighlightResult(len(own), Estimate.of(own[:, 0]), Estimate.of(own[:, 1]))
        for name, own in (groups | {"all": values}).items()
    }


def _per_pair(pairs: Sequence[LabelledPair], scores: Sequence[Sequence[float]]) -> np.ndarray:
    scored = [(pair, own) for pair, own in zip(pairs, scores, strict=True) if pair.keywords]
    return np.array([(r_precision(*one), pcc(*one)) for one in scored]).reshape(-1, 2)


def calibration(pairs: Sequence[LabelledPair], scores: Sequence[Sequence[float]]) -> tuple[float, float]:
    """The share of words that score 0.5 or more, and the share of readers who marked those that score about 0.5."""
    predicted, labels = np.concatenate(scores), np.concatenate([pair.labels for pair in pairs])
    near = np.abs(predicted - MARKED) <= 0.1
    return float(np.mean(predicted >= MARKED)), float(labels[near].mean()) if near.any() else math.nan
