"""Fit boosted trees with scikit-learn, and turn them into plain arrays."""

from collections.abc import Sequence

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from finsig.filings.rank.sheet import Columns
from finsig.filings.rank.trees import Trees


def fit_trees(tables: Sequence[Columns], targets: Sequence[np.ndarray], count: int) -> Trees:
    """A target may lie between 0 and 1. Such a row counts once for each class, with the weight that it has in it."""
    names, target = list(tables[0]), np.concatenate(targets).astype(float)
    table = np.column_stack([np.concatenate([one[name] for one in tables]) for name in names]).astype(np.float32)
    yes, no = np.flatnonzero(target > 0), np.flatnonzero(target < 1)
    model = HistGradientBoostingClassifier(
        max_iter=count,
        learning_rate=10 / count,
        max_leaf_nodes=24,
        max_depth=6,
        min_samples_leaf=40,
        l2_regularization=10,
        max_features=0.3,
        max_bins=63,
        early_stopping=False,
        random_state=0,
    )
    classes = np.repeat([True, False], [len(yes), len(no)])
    model.fit(table[np.concatenate([yes, no])], classes, sample_weight=np.concatenate([target[yes], 1 - target[no]]))
    return as_arrays(model, names)


def as_arrays(model: HistGradientBoostingClassifier, names: Sequence[str]) -> Trees:
    """scikit-learn has no public way to read these trees, so a test holds the copy to the model's own predictions."""
    trees = [predictor.nodes for (predictor,) in model._predictors]
    sizes = list(map(len, trees))
    nodes, roots = np.concatenate(trees), np.cumsum([0, *sizes[:-1]])
    children = np.column_stack([nodes["left"], nodes["right"]]) + np.repeat(roots, sizes)[:, None]
    children = np.where(nodes["is_leaf"][:, None], np.arange(len(nodes))[:, None], children)
    return Trees(
        names=list(names),
        roots=roots.astype(np.int32),
        feature=nodes["feature_idx"].astype(np.int32),
        threshold=nodes["num_threshold"].copy(),
        children=children.astype(np.int32).ravel(),
        value=(nodes["value"] + model._baseline_prediction.item() / len(trees)).astype(np.float32),
    )
