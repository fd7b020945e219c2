"""The training loop. It is seeded step by step, so a run that resumes ends with the same weights."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch.nn.functional import binary_cross_entropy_with_logits

from finsig.neural import device
from finsig.neural.scorer import Input, PieceScorer
from finsig.progress import Advance

CHECKPOINT_SECONDS = 60
_SORTED_BATCHES = 16
"""So many batches are sorted by length together, which saves most padding and keeps them mixed."""


@dataclass(frozen=True)
class Lesson:
    input: Input
    labels: np.ndarray
    """For each piece a probability, or NaN where it has no label."""
    soft_labels: np.ndarray | None = None
    """A teacher's probabilities, likewise."""


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch_size: int
    learning_rate: float
    ramp: float = 0
    """The share of steps in which the rate rises. It then falls in a line to 0."""
    seed: int = 0
    gamma: float = 0.1
    tau: float = 2

    def rate(self, step: int) -> float:
        rise = self.ramp * self.steps
        return self.learning_rate * min((step + 1) / max(rise, 1), (self.steps - step) / (self.steps - rise))


def cross_entropy(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    known = ~labels.isnan()
    return binary_cross_entropy_with_logits(logits[known], labels[known], reduction="sum")


def divergence(logits: torch.Tensor, teacher: torch.Tensor, tau: float) -> torch.Tensor:
    """KL(teacher ‖ student), equation 4 of Ju et al. As in their code, only the student's logits are tempered."""
    known = teacher[~teacher.isnan()]
    entropy = -(torch.xlogy(known, known) + torch.xlogy(1 - known, 1 - known)).sum()
    return cross_entropy(logits / tau, teacher) - entropy


def train(
    scorer: PieceScorer, lessons: Sequence[Lesson], schedule: Schedule, checkpoint: Path, advance: Advance
) -> None:
    """Train from where `checkpoint` left off. When it is done, the file holds the final weights."""
    optimizer = torch.optim.AdamW(_groups(scorer), weight_decay=0, fused=True)
    scaler = torch.amp.GradScaler(enabled=device.half_precision() == torch.float16)
    done = _resume(checkpoint, scorer, optimizer)
    advance(done)
    halving, saved = device.Halving(), time.monotonic()

    def accumulate(parts: list[Sequence[Lesson]]) -> None:
        optimizer.zero_grad()
        whole = [lesson for part in parts for lesson in part]
        for part in parts:
            scaler.scale(_loss(scorer, part, whole, schedule)).backward()

    scorer.train()
    for step, batch in islice(enumerate(_batches(lessons, schedule)), done, schedule.steps):
        torch.manual_seed(schedule.seed * 1_000_003 + step)
        for group in optimizer.param_groups:
            group["lr"] = schedule.rate(step) * group["boost"]
        halving.run(batch, accumulate)
        scaler.unscale_(optimizer)
        torch.nn.utils.clip_grad_norm_(scorer.parameters(), 1)
        scaler.step(optimizer)
        scaler.update()
        advance(1)
        finished = step + 1 == schedule.steps
        if finished or time.monotonic() - saved > CHECKPOINT_SECONDS:
            _save(checkpoint, scorer, None if finished else optimizer, step + 1)
            saved = time.monotonic()


def _groups(scorer: PieceScorer) -> list[dict[str, object]]:
    """The marks start at zero and must grow to the size of a word's embedding, so they learn faster."""
    others = [one for one in scorer.parameters() if one is not scorer.marks.weight]
    return [{"params": others, "boost": 1}, {"params": [scorer.marks.weight], "boost": 20}]


def _loss(scorer: PieceScorer, part: Sequence[Lesson], whole: Sequence[Lesson], schedule: Schedule) -> torch.Tensor:
    """The part's share of the batch's mean loss: γ·CE + (1−γ)·KL with soft labels (equation 3), else CE."""

    def known(rows: list[np.ndarray]) -> int:
        return max(1, sum(int(np.count_nonzero(~np.isnan(row))) for row in rows))

    logits = scorer([lesson.input for lesson in part])
    labels = scorer.tensor([lesson.labels for lesson in part], np.nan)
    hard = cross_entropy(logits, labels) / known([lesson.labels for lesson in whole])
    soft, all_soft = ([one.soft_labels for one in some if one.soft_labels is not None] for some in (part, whole))
    if not soft:
        return hard
    soft_loss = divergence(logits, scorer.tensor(soft, np.nan), schedule.tau) / known(all_soft)
    return schedule.gamma * hard + (1 - schedule.gamma) * soft_loss


def _batches(lessons: Sequence[Lesson], schedule: Schedule) -> Iterator[list[Lesson]]:
    size = schedule.batch_size
    for epoch in count():
        rng = np.random.default_rng([schedule.seed, epoch])
        order = rng.permutation(len(lessons))
        for first in range(0, len(order), size * _SORTED_BATCHES):
            pool = [lessons[index] for index in order[first : first + size * _SORTED_BATCHES]]
            pool.sort(key=lambda lesson: len(lesson.labels))
            yield from (pool[start : start + size] for start in rng.permutation(range(0, len(pool), size)))


def _save(path: Path, scorer: PieceScorer, optimizer: torch.optim.Optimizer | None, step: int) -> None:
    tensors = {f"model/{name}": value.clone().contiguous() for name, value in scorer.state_dict().items()}
    for index, state in optimizer.state_dict()["state"].items() if optimizer else ():
        tensors |= {f"optimizer/{index}/{name}": value for name, value in state.items()}
    save_file(tensors | {"step": torch.tensor(step)}, staged := path.with_suffix(".staged"))
    staged.replace(path)


def _resume(path: Path, scorer: PieceScorer, optimizer: torch.optim.Optimizer) -> int:
    if not path.exists():
        return 0
    tensors = load_file(path)
    weights, state = {}, optimizer.state_dict()
    for key, value in tensors.items():
        match key.split("/"):
            case ["model", name]:
                weights[name] = value
            case ["optimizer", index, name]:
                state["state"].setdefault(int(index), {})[name] = value
    scorer.load_state_dict(weights)
    optimizer.load_state_dict(state)
    return int(tensors["step"])
