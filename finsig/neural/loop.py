"""The training loop. Every step is seeded, so a resumed run ends with the same weights as an uninterrupted run.

The `Trainer` of transformers cannot replace this loop. It resumes from pickled optimiser and random states, and when
memory runs out it restarts with a smaller batch size, which changes the gradients.
"""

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

E = TypeVar("E", bound=Sized)

CHECKPOINT_SECONDS = 60
_SORTED_BATCHES = 16
"""The examples of this many batches are sorted by length together.

That avoids most padding, and still leaves the batches random.
"""


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch_size: int
    learning_rate: float
    ramp: float = 0
    """The share of the steps over which the learning rate rises. After them it falls linearly to 0."""
    seed: int = 0

    def rate(self, step: int) -> float:
        ramp_steps = self.ramp * self.steps
        return self.learning_rate * min(
            (step + 1) / max(ramp_steps, 1), (self.steps - step) / (self.steps - ramp_steps)
        )


def fit(
    model: torch.nn.Module,
    examples: Sequence[E],
    loss: Callable[[Sequence[E], Sequence[E]], torch.Tensor],
    schedule: Schedule,
    checkpoint: Path,
    advance: Advance,
    boosts: Mapping[str, float] | None = None,
) -> None:
    """Train the model, resuming from `checkpoint` if that file exists. At the end, the file holds the final weights.

    `loss` takes a part of a batch and the whole batch, and returns what the part contributes to the batch's loss. The
    gradient is therefore the same when a batch has to be split to fit in memory. `boosts` maps the name of a parameter
    to a factor for its learning rate.
    """
    boost_of = {parameter: (boosts or {}).get(name, 1) for name, parameter in model.named_parameters()}
    groups = [
        {"params": [parameter for parameter in boost_of if boost_of[parameter] == boost], "boost": boost}
        for boost in sorted({*boost_of.values()})
    ]
    optimizer = torch.optim.AdamW(groups, weight_decay=0, fused=True)
    scaler = torch.amp.GradScaler(enabled=device.half_precision() == torch.float16)
    steps_done = _resume(checkpoint, model, optimizer)
    advance(steps_done)
    halving, saved_at = device.Halving(), time.monotonic()

    def accumulate(parts: list[Sequence[E]]) -> None:
        optimizer.zero_grad()
        whole = [example for part in parts for example in part]
        for part in parts:
            scaler.scale(loss(part, whole)).backward()

    model.train()
    for step, batch in islice(enumerate(_batches(examples, schedule)), steps_done, schedule.steps):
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
        if finished or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
            _save(checkpoint, model, None if finished else optimizer, step + 1)
            saved_at = time.monotonic()


def _batches(examples: Sequence[E], schedule: Schedule) -> Iterator[list[E]]:
    size = schedule.batch_size
    for epoch in count():
        rng = np.random.default_rng([schedule.seed, epoch])
        order = rng.permutation(len(examples))
        for first in range(0, len(order), size * _SORTED_BATCHES):
            pool = [examples[index] for index in order[first : first + size * _SORTED_BATCHES]]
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
