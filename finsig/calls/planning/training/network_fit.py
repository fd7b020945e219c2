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
_NEIGHBOURS_SCALE = 0.1
"""Slows the learning of the weights between terms. There are many, and they would soon overfit the training claims."""


def fit_head(evidence: Evidence, truth: np.ndarray, groups: np.ndarray, seed: int) -> dict[str, np.ndarray]:
    """Return the weights that `planning.network.logits` takes. `groups` has the number of each claim's company."""
    words, by_words = _fit_words(evidence.premise_words, truth, groups % _FOLDS)
    term_features = torch.from_numpy(np.concatenate([evidence.term_features, by_words[..., None]], axis=2))
    claim_features, targets = torch.from_numpy(evidence.claim_features), torch.from_numpy(truth)
    count, labels, columns = term_features.shape
    generator = torch.Generator().manual_seed(seed)
    weights = {
        "of_term": 0.15 * torch.randn(columns, _HIDDEN, generator=generator),
        "of_claim": 0.15 * torch.randn(claim_features.shape[1], _HIDDEN, generator=generator),
        "of_label": torch.zeros(labels, _HIDDEN),
        "output": 0.07 * torch.randn(_HIDDEN, generator=generator),
        "neighbours": torch.zeros(labels * len(NEIGHBOURS), labels),
        "bias": torch.logit(targets.mean(dim=0), eps=1e-3),
    }
    batches = math.ceil(count / _BATCH)
    epochs = max(_EPOCHS, math.ceil(_FEWEST_STEPS / batches))
    optimizer = torch.optim.AdamW([weight.requires_grad_() for weight in weights.values()])
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _RATE, total_steps=epochs * batches)
    for batch in (
        indices for _ in range(epochs) for indices in torch.randperm(count, generator=generator).split(_BATCH)
    ):
        features = term_features[batch]
        hidden = (
            features @ weights["of_term"] + (claim_features[batch] @ weights["of_claim"])[:, None] + weights["of_label"]
        )
        neighbours = features[..., NEIGHBOURS].flatten(1) @ weights["neighbours"] * _NEIGHBOURS_SCALE
        optimizer.zero_grad()
        logits = hidden.relu() @ weights["output"] + neighbours + weights["bias"]
        binary_cross_entropy_with_logits(logits, targets[batch]).backward()
        optimizer.step()
        schedule.step()
    fitted = {name: weight.detach().numpy() for name, weight in weights.items()}
    return fitted | words | {"neighbours": fitted["neighbours"] * np.float32(_NEIGHBOURS_SCALE)}


def _fit_words(
    words: sparse.csr_matrix, truth: np.ndarray, folds: np.ndarray
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Fit a ridge regression from the premise's words to the labels.

    Return its weights, and for each claim the prediction of a regression that was fitted on the other folds' companies.
    """
    counts = words.getnnz(axis=0)
    columns = np.union1d(np.flatnonzero(counts >= 3), [0])
    idf = (1 + np.log((1 + len(truth)) / (1 + counts[columns]))).astype(np.float32)
    vectors = word_vectors(words, columns, idf)
    shares = truth.mean(axis=0)
    scaled = (truth - shares) / np.sqrt(np.maximum(shares, 1e-3))

    def fit(rows: np.ndarray) -> np.ndarray:
        ridge = Ridge(alpha=5, fit_intercept=False, solver="sparse_cg", tol=0.01).fit(vectors[rows], scaled[rows])
        return np.ascontiguousarray(np.atleast_2d(ridge.coef_).T, dtype=np.float32)

    out_of_fold = np.zeros_like(truth)
    for fold in np.unique(folds):
        if (others := folds != fold).any():
            out_of_fold[~others] = vectors[~others] @ fit(others)
    return {"word_columns": columns, "word_rarity": idf, "words": fit(np.arange(len(truth)))}, out_of_fold
