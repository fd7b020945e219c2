"""The paper's measures. Each is also reported by whether a term of the claim appears in the premise (table 5)."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from finsig.calls.planning.context import choose

Scores = dict[str, float]
_THRESHOLDS = np.arange(0.02, 0.6, 0.01).round(2)


class GroupScores(NamedTuple):
    claims: int
    scores: Scores


def f1_scores(truth: np.ndarray, chosen: np.ndarray) -> Scores:
    """Return micro- and macro-F1. A label that is neither stated nor predicted counts as 0 in the macro average."""
    right, either = (truth * chosen).sum(axis=0), truth.sum(axis=0) + chosen.sum(axis=0)
    micro, macro = 2 * right.sum() / max(1, either.sum()), np.mean(2 * right / np.maximum(1, either))
    return {"micro-F1": float(micro), "macro-F1": float(macro)}


def best_threshold(truth: np.ndarray, probabilities: np.ndarray) -> float:
    """Return the threshold with the highest sum of micro- and macro-F1. At 0.5, few labels would ever be chosen."""
    return float(
        max(_THRESHOLDS, key=lambda threshold: sum(f1_scores(truth, choose(probabilities, threshold)).values()))
    )


def draft_scores(truth: np.ndarray, drafted: np.ndarray, claims: Sequence[str], drafts: Sequence[str]) -> Scores:
    """ALL is the share of drafts with every term of their claim, and LEAST the share with at least one."""
    from rouge_score.rouge_scorer import RougeScorer

    terms_drafted = (truth * drafted).sum(axis=1)
    scorer = RougeScorer(["rouge1", "rouge2", "rougeL"])
    rouges = [scorer.score(claim, draft) for claim, draft in zip(claims, drafts, strict=True)]
    return {
        "ALL": float(np.mean(terms_drafted == truth.sum(axis=1))),
        "LEAST": float(np.mean(terms_drafted > 0)),
        **{f"ROUGE-{kind}": float(np.mean([rouge[f"rouge{kind}"].fmeasure for rouge in rouges])) for kind in "12L"},
    }


def by_appearance(
    truth: np.ndarray, in_premise: np.ndarray, measure: Callable[[np.ndarray], Scores]
) -> dict[str, GroupScores]:
    """Score all claims, the claims with a term that appears in the premise, and the other claims.

    `measure` is called with the indices of the claims in each group that is not empty.
    """
    appears = (truth * in_premise).any(axis=1)
    groups = {"all": np.ones_like(appears), "term in premise": appears, "term not in premise": ~appears}
    return {
        name: GroupScores(int(mask.sum()), measure(np.flatnonzero(mask))) for name, mask in groups.items() if mask.any()
    }
