"""Fit the small networks over word features that the built-in highlighter and a trained model's partner use."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from finsig.filings.highlight.builtin import FORMAT_VERSION, network_input
from finsig.filings.highlight.features import map_features
from finsig.filings.highlight.labels import PairExample

_NETWORKS, _UNITS, _EPOCHS = 5, 48, 25


def fit_features(examples: Sequence[PairExample], idf: Mapping[str, float], seed: int = 0) -> dict[str, Any]:
    """Fit an ensemble of networks, and return it as the parameters of one `FeatureHighlighter`."""
    rows = np.vstack(map_features([example.pair for example in examples], idf, network_input))
    share = np.concatenate([example.labels for example in examples])
    # The metrics average over pairs, so a long pair's words count for less.
    weight = np.concatenate([[(30 / len(example.labels)) ** 0.5] * len(example.labels) for example in examples])
    # The classifier needs hard labels, so each word becomes a positive and a negative row. The two rows are weighted by
    # the shares of annotators who did and did not mark the word.
    weights = np.concatenate([weight * share, weight * (1 - share)])
    used = weights > 0
    x, y = np.vstack([rows, rows])[used], np.repeat([1, 0], len(rows))[used]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # Stopping early regularises.
        networks = [
            MLPClassifier(
                (_UNITS,),
                alpha=0.08,
                batch_size=min(128, len(x)),
                learning_rate_init=2e-3,
                max_iter=_EPOCHS,
                random_state=seed * _NETWORKS + index,
            ).fit(x, y, sample_weight=weights[used])
            for index in range(_NETWORKS)
        ]

    output = np.concatenate([network.coefs_[1][:, 0] for network in networks]) / _NETWORKS
    alive = np.abs(output) > 1e-3
    return {
        "format_version": FORMAT_VERSION,
        "hidden": _rounded(np.hstack([network.coefs_[0] for network in networks])[:, alive]),
        "hidden_bias": _rounded(np.concatenate([network.intercepts_[0] for network in networks])[alive]),
        "output": _rounded(output[alive]),
        "output_bias": _rounded(np.mean([network.intercepts_[1] for network in networks])),
        "rarity": dict(idf),
    }


def _rounded(values: Any) -> Any:
    return (np.round(values.astype(float), 4) + 0.0).tolist()
