"""The default trained planner: a small network that weighs the evidence for each term. It runs on numpy alone."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.preprocessing import normalize

from finsig.calls.planning.context import Situation
from finsig.calls.planning.evidence import OF_TERM, Evidence, gather

Weights = Mapping[str, np.ndarray]
HEADS = {True: "with_call", False: "alone"}
"""A premise that comes with its call and one that comes alone each have their own weights."""
NEIGHBOURS = [OF_TERM.index("word in premise"), OF_TERM.index("in paragraph before")]
"""Through these, one term speaks for another."""


def word_vectors(words: sparse.csr_matrix, columns: np.ndarray, rarity: np.ndarray) -> sparse.csr_matrix:
    return normalize(words[:, columns] @ sparse.diags(rarity))


def logits(weights: Weights, evidence: Evidence) -> np.ndarray:
    by_words = word_vectors(evidence.premise_words, weights["word_columns"], weights["word_rarity"]) @ weights["words"]
    given = np.concatenate([evidence.of_terms, by_words[..., None]], axis=2)
    hidden = given @ weights["of_term"] + (evidence.of_claims @ weights["of_claim"])[:, None] + weights["of_label"]
    neighbours = evidence.of_terms[..., NEIGHBOURS].reshape(len(given), -1) @ weights["neighbours"]
    return np.maximum(hidden, 0) @ weights["output"] + neighbours + weights["bias"]


def probabilities(weights: Weights, situations: Sequence[Situation], labels: Sequence[str]) -> np.ndarray:
    result = np.zeros((len(situations), len(labels)))
    for with_call, head in HEADS.items():
        own = {name.removeprefix(f"{head}."): one for name, one in weights.items() if name.startswith(f"{head}.")}
        if places := [at for at, one in enumerate(situations) if (one.call is not None) == with_call]:
            result[places] = expit(logits(own, gather([situations[at] for at in places], labels)))
    return result
