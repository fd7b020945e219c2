"""Fit one head of the default planner's network."""

import math

import numpy as np
import torch
from scipy import sparse
from sklearn.linear_model import Ridge
from torch.nn.functional import binary_cross_entropy_with_logits

from finsig.calls.planning.evidence import Evidence
from finsig.calls.planning.network import NEIGHBOURS, word_vectors

_HIDDEN, _BATCH, _RATE = 64, 128, 0.01
_EPOCHS, _FEWEST_STEPS = 8, 200
_FOLDS = 4
_NEIGHBOURS_PACE = 0.1
"""They are many, and would soon learn the training claims by heart."""


def fit_head(evidence: Evidence, truth: np.ndarray, groups: np.ndarray, seed: int) -> dict[str, np.ndarray]:
    """The weights that `planning.network.logits` takes. `groups` numbers the companies."""
    words, by_words = _fit_words(evidence.premise_words, truth, groups % _FOLDS)
    term_features = torch.from_numpy(np.concatenate([evidence.term_features, by_words[..., None]], axis=2))
    claim_features, targets = torch.from_numpy(evidence.claim_features), torch.from_numpy(truth)
    count, labels, columns = term_features.shape
    random = torch.Generator().manual_seed(seed)
    weights = {
        "of_term": 0.15 * torch.randn(columns, _HIDDEN, generator=random),
        "of_claim": 0.15 * torch.randn(claim_features.shape[1], _HIDDEN, generator=random),
        "of_label": torch.zeros(labels, _HIDDEN),
        "output": 0.07 * torch.randn(_HIDDEN, generator=random),
        "neighbours": torch.zeros(labels * len(NEIGHBOURS), labels),
        "bias": torch.logit(targets.mean(dim=0), eps=1e-3),
    }
    batches = math.ceil(count / _BATCH)
    epochs = max(_EPOCHS, math.ceil(_FEWEST_STEPS / batches))
    optimizer = torch.optim.AdamW([one.requires_grad_() for one in weights.values()])
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _RATE, total_steps=epochs * batches)
    for batch in (one for _ in range(epochs) for one in torch.randperm(count, generator=random).split(_BATCH)):
        given = term_features[batch]
        hidden = (
            given @ weights["of_term"] + (claim_features[batch] @ weights["of_claim"])[:, None] + weights["of_label"]
        )
        neighbours = given[..., NEIGHBOURS].flatten(1) @ weights["neighbours"] * _NEIGHBOURS_PACE
        optimizer.zero_grad()
        logits = hidden.relu() @ weights["output"] + neighbours + weights["bias"]
        binary_cross_entropy_with_logits(logits, targets[batch]).backward()
        optimizer.step()
        schedule.step()
    fitted = {name: one.detach().numpy() for name, one in weights.items()}
    return fitted | words | {"neighbours": fitted["neighbours"] * np.float32(_NEIGHBOURS_PACE)}


def _fit_words(
    words: sparse.csr_matrix, truth: np.ndarray, folds: np.ndarray
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """A ridge regression on the premise's words, and for each claim what it says when fitted on other companies."""
    counts = words.getnnz(axis=0)
    columns = np.union1d(np.flatnonzero(counts >= 3), [0])
    idf = (1 + np.log((1 + len(truth)) / (1 + counts[columns]))).astype(np.float32)
    vectors = word_vectors(words, columns, idf)
    shares = truth.mean(axis=0)
    scaled = (truth - shares) / np.sqrt(np.maximum(shares, 1e-3))

    def fit(rows: np.ndarray) -> np.ndarray:
        ridge = Ridge(alpha=5, fit_intercept=False, solver="sparse_cg", tol=0.01).fit(vectors[rows], scaled[rows])
        return np.ascontiguousarray(np.atleast_2d(ridge.coef_).T, dtype=np.float32)

    unseen = np.zeros_like(truth)
    for fold in np.unique(folds):
        if (others := folds != fold).any():
            unseen[~others] = vectors[~others] @ fit(others)
    return {"word_columns": columns, "word_rarity": idf, "words": fit(np.arange(len(truth)))}, unseen
