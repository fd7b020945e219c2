"""The built-in planner: a logistic model over the features of `evidence.py`, for the paper's 50 terms."""

import json
import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import compress
from pathlib import Path

import numpy as np

from finsig.calls.claims.terms import PAPER_TERMS
from finsig.calls.planning.context import ClaimContext

ASSOCIATIONS = Path(__file__).with_name("associations.json")
"""The terms that each word goes with, as `scripts/fit_builtin_planner.py` counts them: "covenant" with "liquidity"."""
_LOG_RANKS = np.log(np.arange(1, len(PAPER_TERMS) + 1))
"""The terms are in the order of the paper's table 9, so a later one is rarer."""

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
_BIAS_WITH_CALL = -4.1 - 0.16 * _LOG_RANKS
ALONE = {"in premise": 1.0, "word in premise": 1.1, "last in premise": 0.3, "associated": 0.7, "log of rank": -0.6}
_BIAS_ALONE = -2.0


class BuiltInPlanner:
    name = "builtin-1"
    labels = PAPER_TERMS
    split = None

    def threshold(self, with_call: bool) -> float:
        return 0.13 if with_call else 0.12

    def probabilities(self, contexts: Sequence[ClaimContext]) -> np.ndarray:
        logits = np.zeros((len(contexts), len(self.labels)))
        has_call = np.array([context.call is not None for context in contexts], dtype=bool)
        with_call, alone = (list(compress(contexts, chosen)) for chosen in (has_call, ~has_call))
        logits[has_call] = _features(with_call, _WITH_CALL) @ list(_WITH_CALL.values()) + _BIAS_WITH_CALL
        if alone:
            logits[~has_call] = alone_features(alone) @ list(ALONE.values()) + _BIAS_ALONE
        return 1 / (1 + np.exp(-logits))


def _features(contexts: Sequence[ClaimContext], names: Iterable[str]) -> np.ndarray:
    from finsig.calls.planning.evidence import TERM_FEATURES, gather

    return gather(contexts, PAPER_TERMS).term_features[..., [TERM_FEATURES.index(name) for name in names]]


def alone_features(contexts: Sequence[ClaimContext]) -> np.ndarray:
    """The axes are the context, the term and `ALONE`."""
    associated = np.array([_associated(context.premise) for context in contexts])
    return np.dstack([_features(contexts, list(ALONE)[:-2]), associated, np.broadcast_to(_LOG_RANKS, associated.shape)])


def words_of(text: str) -> list[str]:
    return [word.removesuffix("s") for word in re.findall(r"[a-z]{3,}", text.lower())]


def _associated(premise: str) -> list[float]:
    """For each term, how strongly the premise's most telling word points at it. Among many words, one tells less."""
    words = set(words_of(premise))
    lifts, share = [_associations()[word] for word in words & _associations().keys()], (10 / max(10, len(words))) ** 0.5
    return [share * max((lift.get(term, 0) for lift in lifts), default=0) for term in PAPER_TERMS]


@cache
def _associations() -> dict[str, dict[str, float]]:
    return json.loads(ASSOCIATIONS.read_bytes())
