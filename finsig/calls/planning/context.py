"""What a planner is given: all that had been said when a claim began, and nothing later."""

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
    """The company's calls before it, oldest first."""


@dataclass(frozen=True)
class ClaimContext:
    premise: str
    premise_terms: Sequence[str]
    call: CallRows | None = None
    paragraph_id: int = 0
    """Of the call, only the paragraphs before this one may be read, and who speaks in this one."""

    @classmethod
    def before(cls, claim: Row, call: CallRows) -> "ClaimContext":
        return cls(claim["lead_in"], claim["lead_in_terms"], call, claim["paragraph_id"])

    @classmethod
    def as_in_paper(cls, claim: Row) -> "ClaimContext":
        """The whole premise and nothing else. It runs on after the claim, so it serves only to compare figures."""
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
        """How its test set was held out. None if any will do."""

    def threshold(self, with_call: bool) -> float: ...

    def probabilities(self, contexts: Sequence[ClaimContext]) -> np.ndarray:
        """For each situation and label, that the claim states the label."""


def choose(probabilities: np.ndarray, threshold: float) -> np.ndarray:
    """The labels at or above the threshold, and the best one in any case."""
    chosen = probabilities >= threshold
    chosen[np.arange(len(chosen)), probabilities.argmax(axis=1)] = True
    return chosen


def indicators(term_lists: Sequence[Sequence[str]], labels: Sequence[str]) -> np.ndarray:
    """A row for each list, with a 1 for each label in it."""
    places = {label: at for at, label in enumerate(labels)}
    matrix = np.zeros((len(term_lists), len(labels)), dtype=np.float32)
    for row, terms in enumerate(term_lists):
        matrix[row, [places[term] for term in terms if term in places]] = 1
    return matrix
