"""The input of a planner, and the interface of all planners.

A planner is given everything that had been said when a claim began, and nothing that was said later.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from finsig.lake.schema import Row


@dataclass(frozen=True, eq=False)
class CallRows:
    """One call's rows of `paragraphs` and `claims`, in order."""

    paragraphs: Sequence[Row]
    claims: Sequence[Row]
    earlier: Sequence["CallRows"] = ()
    """The company's earlier calls, oldest first."""


@dataclass(frozen=True)
class ClaimContext:
    premise: str
    premise_terms: Sequence[str]
    call: CallRows | None = None
    paragraph_id: int = 0
    """The claim's paragraph. A planner may read who speaks in it, and only the paragraphs that come before it."""

    @classmethod
    def before(cls, claim: Row, call: CallRows) -> "ClaimContext":
        return cls(claim["lead_in"], claim["lead_in_terms"], call, claim["paragraph_id"])

    @classmethod
    def as_in_paper(cls, claim: Row) -> "ClaimContext":
        """Return a context with the whole premise and no call.

        The whole premise includes what was said after the claim, so this context serves only for comparison with the
        paper.
        """
        return cls(claim["premise"], claim["premise_terms"])

    def alone(self) -> "ClaimContext":
        return replace(self, call=None, paragraph_id=0)


class Planner(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def labels(self) -> Sequence[str]: ...

    @property
    def split(self) -> str | None:
        """How the planner's test set was held out, or None if it can be evaluated on any split."""

    def threshold(self, with_call: bool) -> float: ...

    def probabilities(self, contexts: Sequence[ClaimContext]) -> np.ndarray:
        """Return for each context and label the probability that the claim states the label."""


def choose(probabilities: np.ndarray, threshold: float) -> np.ndarray:
    """Return a mask of the labels at or above the threshold. Each row's most probable label is always chosen."""
    chosen = probabilities >= threshold
    chosen[np.arange(len(chosen)), probabilities.argmax(axis=1)] = True
    return chosen


def indicators(term_lists: Sequence[Sequence[str]], labels: Sequence[str]) -> np.ndarray:
    """Return a matrix with a row for each list of terms, and a 1 in the column of each label that is in the list."""
    columns = {label: column for column, label in enumerate(labels)}
    matrix = np.zeros((len(term_lists), len(labels)), dtype=np.float32)
    for row, terms in enumerate(term_lists):
        matrix[row, [columns[term] for term in terms if term in columns]] = 1
    return matrix
