"""What a planner must beat: copying the premise's terms, and logistic regression on TF-IDF."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression

from finsig.calls.planning.context import ClaimContext, indicators


def copy(contexts: Sequence[ClaimContext], labels: Sequence[str]) -> np.ndarray:
    return indicators([one.premise_terms for one in contexts], labels)


def tf_idf(
    train: Sequence[ClaimContext], truth: np.ndarray, asked: Sequence[ClaimContext], labels: Sequence[str]
) -> np.ndarray:
    """The probabilities for `asked`, from the premise's words and terms."""
    everything = [*train, *asked]
    counts = HashingVectorizer(n_features=1 << 17, alternate_sign=False, norm=None).transform(
        [one.premise for one in everything]
    )
    words = TfidfTransformer(sublinear_tf=True).fit(counts[: len(train)]).transform(counts)
    given = sparse.hstack([words, copy(everything, labels)], "csr")
    fitted_on, others = given[: len(train)], given[len(train) :]

    def predict(stated: np.ndarray) -> np.ndarray:
        if stated.min() == stated.max():
            return np.full(len(asked), stated[0])
        model = LogisticRegression(solver="liblinear", dual=True, max_iter=1000, random_state=0)
        return model.fit(fitted_on, stated).predict_proba(others)[:, 1]

    return np.column_stack(list(map(predict, truth.T)))
