"""What a scorer of pieces learns from, and its loss."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from finsig.neural.loop import Schedule, fit
from finsig.neural.scorer import ScorerInput, TokenScorer
from finsig.progress import Advance

_GAMMA, _TAU = 0.1, 2
_MARKS_BOOST = 20
"""The marks start at zero and must grow to the size of a word's embedding, so they learn faster."""


@dataclass(frozen=True)
class TokenExample:
    input: ScorerInput
    labels: np.ndarray
    """For each piece a probability, or NaN where it has no label."""
    soft_labels: np.ndarray | None = None
    """A teacher's probabilities, likewise."""

    def __len__(self) -> int:
        return len(self.labels)


def train(
    scorer: TokenScorer, lessons: Sequence[TokenExample], schedule: Schedule, checkpoint: Path, advance: Advance
) -> None:
    fit(scorer, lessons, partial(_loss, scorer), schedule, checkpoint, advance, boosts={"marks.weight": _MARKS_BOOST})


def cross_entropy(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    known = ~labels.isnan()
    return binary_cross_entropy_with_logits(logits[known], labels[known], reduction="sum")


def divergence(logits: torch.Tensor, teacher: torch.Tensor, tau: float) -> torch.Tensor:
    """KL(teacher ‖ student), equation 4 of Ju et al. As in their code, only the student's logits are tempered."""
    known = teacher[~teacher.isnan()]
    entropy = -(torch.xlogy(known, known) + torch.xlogy(1 - known, 1 - known)).sum()
    return cross_entropy(logits / tau, teacher) - entropy


def _loss(scorer: TokenScorer, part: Sequence[TokenExample], whole: Sequence[TokenExample]) -> torch.Tensor:
    """The part's share of the batch's mean loss: γ·CE + (1−γ)·KL with soft labels (equation 3), else CE."""

    def known(rows: list[np.ndarray]) -> int:
        return max(1, sum(int(np.count_nonzero(~np.isnan(row))) for row in rows))

    logits = scorer([lesson.input for lesson in part])
    labels = scorer.tensor([lesson.labels for lesson in part], np.nan)
    hard = cross_entropy(logits, labels) / known([lesson.labels for lesson in whole])
    soft, all_soft = ([one.soft_labels for one in some if one.soft_labels is not None] for some in (part, whole))
    if not soft:
        return hard
    soft_loss = divergence(logits, scorer.tensor(soft, np.nan), _TAU) / known(all_soft)
    return _GAMMA * hard + (1 - _GAMMA) * soft_loss
