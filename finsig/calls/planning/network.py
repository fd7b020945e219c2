"""The default trained planner: a small network that weighs the evidence for each term. It runs on numpy alone."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.preprocessing import normalize

from finsig.calls.planning.context import ClaimContext
from finsig.calls.planning.evidence import TERM_FEATURES, Evidence, gather

Weights = Mapping[str, np.ndarray]
HEADS = {True: "with_call", False: "alone"}
"""A premise that comes with its call and one that comes alone each have their own weights."""
NEIGHBOURS = [TERM_FEATURES.index("word in premise"), TERM_FEATURES.index("in paragraph before")]
"""Through these, one term speaks for another."""


def word_vectors(words: sparse.csr_matrix, columns: np.ndarray, idf: np.ndarray) -> sparse.csr_matrix:
    return normalize(words[:, columns] @ sparse.diags(idf))


def logits(weights: Weights, evidence: Evidence) -> np.ndarray:
    by_words = word_vectors(evidence.premise_words, weights["word_columns"], weights["word_rarity"]) @ weights["words"]
    given = np.concatenate([evidence.term_features, by_words[..., None]], axis=2)
    hidden = given @ weights["of_term"] + (evidence.claim_features @ weights["of_claim"])[:, None] + weights["of_label"]
    neighbours = evidence.term_features[..., NEIGHBOURS].reshape(len(given), -1) @ weights["neighbours"]
    return np.maximum(hidden, 0) @ weights["output"] + neighbours + weights["bias"]


def probabilities(weights: Weights, contexts: Sequence[ClaimContext], labels: Sequence[str]) -> np.ndarray:
    result = np.zeros((len(contexts), len(labels)))
    for with_call, head in HEADS.items():
        own = {name.removeprefix(f"{head}."): one for name, one in weights.items() if name.startswith(f"{head}.")}
        if places := [at for at, one in enumerate(contexts) if (one.call is not None) == with_call]:
            result[places] = expit(logits(own, gather([contexts[at] for at in places], labels)))
    return result
