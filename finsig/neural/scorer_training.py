"""Train a `TokenScorer`: its training examples and its loss."""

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
"""The weight of the hard labels in equation 3 of Ju et al., and the temperature in equation 4."""
_MARKS_BOOST = 20
"""Multiplies the learning rate of the mark embeddings, which start at zero and must reach a word embedding's size."""


@dataclass(frozen=True)
class TokenExample:
    input: ScorerInput
    labels: np.ndarray
    """A probability for each token, or NaN for a token that has no label."""
    soft_labels: np.ndarray | None = None
    """A teacher model's probability for each token, or NaN for a token that the teacher did not label."""

    def __len__(self) -> int:
        return len(self.labels)


def train(
    scorer: TokenScorer, examples: Sequence[TokenExample], schedule: Schedule, checkpoint: Path, advance: Advance
) -> None:
    fit(scorer, examples, partial(_loss, scorer), schedule, checkpoint, advance, boosts={"marks.weight": _MARKS_BOOST})


def cross_entropy(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    known = ~labels.isnan()
    return binary_cross_entropy_with_logits(logits[known], labels[known], reduction="sum")


def divergence(logits: torch.Tensor, teacher: torch.Tensor, tau: float) -> torch.Tensor:
    """Return KL(teacher ‖ student), equation 4 of Ju et al.

    As in their code, only the student's logits are divided by the temperature `tau`.
    """
    known = teacher[~teacher.isnan()]
    entropy = -(torch.xlogy(known, known) + torch.xlogy(1 - known, 1 - known)).sum()
    return cross_entropy(logits / tau, teacher) - entropy


def _loss(scorer: TokenScorer, part: Sequence[TokenExample], batch: Sequence[TokenExample]) -> torch.Tensor:
    """Return what one part of a batch contributes to the batch's mean loss.

    With soft labels the loss is γ·CE + (1−γ)·KL (equation 3 of Ju et al.). Without them it is the cross-entropy, CE.
    """

    def count_labels(rows: list[np.ndarray]) -> int:
        return max(1, sum(int(np.count_nonzero(~np.isnan(row))) for row in rows))

    logits = scorer([example.input for example in part])
    labels = scorer.tensor([example.labels for example in part], np.nan)
    hard_loss = cross_entropy(logits, labels) / count_labels([example.labels for example in batch])
    part_soft, batch_soft = (
        [example.soft_labels for example in examples if example.soft_labels is not None] for examples in (part, batch)
    )
    if not part_soft:
        return hard_loss
    soft_loss = divergence(logits, scorer.tensor(part_soft, np.nan), _TAU) / count_labels(batch_soft)
    return _GAMMA * hard_loss + (1 - _GAMMA) * soft_loss
