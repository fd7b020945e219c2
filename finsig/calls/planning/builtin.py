"""The built-in planner: a logistic model over the features of `evidence.py`, for the paper's 50 terms."""

from collections.abc import Sequence

import numpy as np

from finsig.calls.claims.terms import PAPER_TERMS
from finsig.calls.planning.context import ClaimContext

# The weights are rounded from a fit on the training companies of the Seeking Alpha calls. One set is for a premise that
# comes with its call, and one is for a premise alone.
_WITH_CALL = {
    "in premise": 0.6,
    "word in premise": 0.5,
    "last in premise": 0.5,
    "in paragraph before": 0.5,
    "in recent paragraphs": 0.4,
    "in call so far": 1.8,
    "in question": 1.0,
    "in this turn": 0.8,
    "in claims so far": 0.7,
    "in earlier calls": 1.0,
    "in same part of earlier calls": 1.0,
    "in speaker's claims": 0.8,
    "after similar lead-in": 0.8,
    "after similar paragraph": 1.0,
    "after similar cues": 1.2,
    "in most similar claim": 0.8,
}
_ALONE = {"in premise": 1.0, "word in premise": 1.1, "last in premise": 0.3}
_BIAS_BY_RANK = {True: -4.1 - 0.16 * np.log(np.arange(1, 51)), False: -2.0 - 0.6 * np.log(np.arange(1, 51))}
"""Each term's bias, with the call and without it. The more frequent a term is in table 9, the higher its bias."""


class BuiltInPlanner:
    name = "builtin-1"
    labels = PAPER_TERMS
    split = None

    def threshold(self, with_call: bool) -> float:
        return 0.13 if with_call else 0.09

    def probabilities(self, contexts: Sequence[ClaimContext]) -> np.ndarray:
        from finsig.calls.planning.evidence import TERM_FEATURES, gather

        weights = {True: _WITH_CALL, False: _ALONE}
        vectors = {
            with_call: np.array([by_name.get(name, 0) for name in TERM_FEATURES])
            for with_call, by_name in weights.items()
        }
        logits = [
            features @ vectors[context.call is not None] + _BIAS_BY_RANK[context.call is not None]
            for context, features in zip(contexts, gather(contexts, self.labels).term_features, strict=True)
        ]
        return 1 / (1 + np.exp(-np.reshape(logits, (len(contexts), len(self.labels)))))
