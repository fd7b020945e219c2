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
"""The network has one set of weights for a premise that comes with its call, and one for a premise alone."""
NEIGHBOURS = [TERM_FEATURES.index("word in premise"), TERM_FEATURES.index("in paragraph before")]
"""The features through which a mention of one term changes the logits of the other terms."""


def word_vectors(words: sparse.csr_matrix, columns: np.ndarray, idf: np.ndarray) -> sparse.csr_matrix:
    return normalize(words[:, columns] @ sparse.diags(idf))


def logits(weights: Weights, evidence: Evidence) -> np.ndarray:
    by_words = word_vectors(evidence.premise_words, weights["word_columns"], weights["word_rarity"]) @ weights["words"]
    features = np.concatenate([evidence.term_features, by_words[..., None]], axis=2)
    hidden = (
        features @ weights["of_term"] + (evidence.claim_features @ weights["of_claim"])[:, None] + weights["of_label"]
    )
    neighbours = evidence.term_features[..., NEIGHBOURS].reshape(len(features), -1) @ weights["neighbours"]
    return np.maximum(hidden, 0) @ weights["output"] + neighbours + weights["bias"]


def probabilities(weights: Weights, contexts: Sequence[ClaimContext], labels: Sequence[str]) -> np.ndarray:
    result = np.zeros((len(contexts), len(labels)))
    for with_call, head in HEADS.items():
        head_weights = {
            name.removeprefix(f"{head}."): array for name, array in weights.items() if name.startswith(f"{head}.")
        }
        if indices := [index for index, context in enumerate(contexts) if (context.call is not None) == with_call]:
            result[indices] = expit(logits(head_weights, gather([contexts[index] for index in indices], labels)))
    return result
