"""What a planner must beat: copying the premise's terms, and logistic regression on TF-IDF."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression

from finsig.calls.planning.context import ClaimContext, indicators


def copy(contexts: Sequence[ClaimContext], labels: Sequence[str]) -> np.ndarray:
    return indicators([context.premise_terms for context in contexts], labels)


def tf_idf(
    train: Sequence[ClaimContext], truth: np.ndarray, to_predict: Sequence[ClaimContext], labels: Sequence[str]
) -> np.ndarray:
    """Fit on `train`, and return each label's probability for each of `to_predict`.

    The features are the TF-IDF of the premise's words, and the premise's terms.
    """
    everything = [*train, *to_predict]
    counts = HashingVectorizer(n_features=1 << 17, alternate_sign=False, norm=None).transform(
        [context.premise for context in everything]
    )
    words = TfidfTransformer(sublinear_tf=True).fit(counts[: len(train)]).transform(counts)
    features = sparse.hstack([words, copy(everything, labels)], "csr")
    train_features, predict_features = features[: len(train)], features[len(train) :]

    def predict(stated: np.ndarray) -> np.ndarray:
        if stated.min() == stated.max():
            return np.full(len(to_predict), stated[0])
        model = LogisticRegression(solver="liblinear", dual=True, max_iter=1000, random_state=0)
        return model.fit(train_features, stated).predict_proba(predict_features)[:, 1]

    return np.column_stack(list(map(predict, truth.T)))
