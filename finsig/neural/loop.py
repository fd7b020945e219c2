"""The training loop. It is seeded step by step, so a run that resumes ends with the same weights."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from safetensors.torch import load_file, save_file

from finsig.neural import device
from finsig.progress import Advance

L = TypeVar("L", bound=Sized)

CHECKPOINT_SECONDS = 60
_SORTED_BATCHES = 16
"""So many batches are sorted by length together, which saves most padding and keeps them mixed."""


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch_size: int
    learning_rate: float
    ramp: float = 0
    """The share of steps in which the rate rises. It then falls in a line to 0."""
    seed: int = 0

    def rate(self, step: int) -> float:
        rise = self.ramp * self.steps
        return self.learning_rate * min((step + 1) / max(rise, 1), (self.steps - step) / (self.steps - rise))


def fit(
    model: torch.nn.Module,
    lessons: Sequence[L],
    loss: Callable[[Sequence[L], Sequence[L]], torch.Tensor],
    schedule: Schedule,
    checkpoint: Path,
    advance: Advance,
    boosts: Mapping[str, float] | None = None,
) -> None:
    """Train from where `checkpoint` left off. When it is done, the file holds the final weights.

    `loss` gives a part's share of a whole batch's loss. `boosts` multiply the learning rate of named parameters.
    """
    paces = {one: (boosts or {}).get(name, 1) for name, one in model.named_parameters()}
    groups = [
        {"params": [one for one in paces if paces[one] == boost], "boost": boost} for boost in sorted({*paces.values()})
    ]
    optimizer = torch.optim.AdamW(groups, weight_decay=0, fused=True)
    scaler = torch.amp.GradScaler(enabled=device.half_precision() == torch.float16)
    done = _resume(checkpoint, model, optimizer)
    advance(done)
    halving, saved = device.Halving(), time.monotonic()

    def accumulate(parts: list[Sequence[L]]) -> None:
        optimizer.zero_grad()
        whole = [lesson for part in parts for lesson in part]
        for part in parts:
            scaler.scale(loss(part, whole)).backward()

    model.train()
    for step, batch in islice(enumerate(_batches(lessons, schedule)), done, schedule.steps):
        torch.manual_seed(schedule.seed * 1_000_003 + step)
        for group in optimizer.param_groups:
            group["lr"] = schedule.rate(step) * group["boost"]
        halving.run(batch, accumulate)
        scaler.unscale_(optimizer)
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        scaler.step(optimizer)
        scaler.update()
        advance(1)
        finished = step + 1 == schedule.steps
        if finished or time.monotonic() - saved > CHECKPOINT_SECONDS:
            _save(checkpoint, model, None if finished else optimizer, step + 1)
            saved = time.monotonic()


def _batches(lessons: Sequence[L], schedule: Schedule) -> Iterator[list[L]]:
    size = schedule.batch_size
    for epoch in count():
        rng = np.random.default_rng([schedule.seed, epoch])
        order = rng.permutation(len(lessons))
        for first in range(0, len(order), size * _SORTED_BATCHES):
            pool = [lessons[index] for index in order[first : first + size * _SORTED_BATCHES]]
            pool.sort(key=len)
            yield from (pool[start : start + size] for start in rng.permutation(range(0, len(pool), size)))


def _save(path: Path, model: torch.nn.Module, optimizer: torch.optim.Optimizer | None, step: int) -> None:
    tensors = {f"model/{name}": value.clone().contiguous() for name, value in model.state_dict().items()}
    for index, state in optimizer.state_dict()["state"].items() if optimizer else ():
        tensors |= {f"optimizer/{index}/{name}": value for name, value in state.items()}
    save_file(tensors | {"step": torch.tensor(step)}, staged := path.with_suffix(".staged"))
    staged.replace(path)


def _resume(path: Path, model: torch.nn.Module, optimizer: torch.optim.Optimizer) -> int:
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
    model.load_state_dict(weights)
    optimizer.load_state_dict(state)
    return int(tensors["step"])
