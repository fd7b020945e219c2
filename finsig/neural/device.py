"""Where models run, in what precision, and what happens when a batch does not fit."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import torch

T = TypeVar("T")


def current() -> torch.device:
    return torch.device("cuda", torch.cuda.current_device()) if torch.cuda.is_available() else torch.device("cpu")


def claim_gpu(worker: int) -> None:
    """Spread a machine's workers over its GPUs."""
    if torch.cuda.is_available():
        torch.cuda.set_device(worker % torch.cuda.device_count())


def half_precision() -> torch.dtype | None:
    if not torch.cuda.is_available():
        return None
    return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16


def mixed_precision() -> torch.autocast:
    return torch.autocast(current().type, half_precision(), enabled=half_precision() is not None)


class Halving:
    """Runs a batch in parts, twice as many after each time that memory runs out."""

    def __init__(self) -> None:
        self._parts = 1

    def run(self, batch: Sequence[T], work: Callable[[list[Sequence[T]]], None]) -> None:
        """`work` gets the parts, and starts afresh each time."""
        while True:
            size = -(-len(batch) // self._parts)
            try:
                return work([batch[first : first + size] for first in range(0, len(batch), size)])
            except (torch.OutOfMemoryError, MemoryError):
                if size == 1:
                    raise
            self._parts *= 2
            torch.cuda.empty_cache()
