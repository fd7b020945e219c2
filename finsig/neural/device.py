"""Where models run, in what precision, and what happens when a batch does not fit."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch

T = TypeVar("T")
R = TypeVar("R")

_CPU_TOKENS, _GPU_TOKENS = 1024, 65_536
"""Pieces in a batch when predicting. A CPU gains nothing from more, and loses to padding."""
_AHEAD = 2048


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


def training_precision() -> torch.autocast:
    """Also bfloat16 on a CPU that has instructions for it, which halves the time of a large model's step."""
    has_bfloat16 = torch.cpu._is_avx512_bf16_supported()
    return mixed_precision() if torch.cuda.is_available() else torch.autocast("cpu", torch.bfloat16, has_bfloat16)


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


def prepared_ahead(items: Sequence[T], prepare: Callable[[Sequence[T]], R]) -> Iterator[R]:
    """What `prepare` makes of each share of the items. It works on the next while the GPU has the last."""
    with ThreadPoolExecutor(1) as thread:
        waiting = None
        for first in range(0, len(items), _AHEAD):
            ready, waiting = waiting, thread.submit(prepare, items[first : first + _AHEAD])
            if ready:
                yield ready.result()
        if waiting:
            yield waiting.result()


def predict_by_length(
    inputs: Sequence[T], predict: Callable[[list[T]], Iterable[R]], length: Callable[[T], int]
) -> list[R]:
    """A prediction for each input. Inputs of like length share a batch."""
    results: dict[int, R] = {}

    def work(parts: list[Sequence[int]]) -> None:
        for part in parts:
            results.update(zip(part, predict([inputs[at] for at in part]), strict=True))

    halving, budget = Halving(), _GPU_TOKENS if torch.cuda.is_available() else _CPU_TOKENS
    waiting = sorted(range(len(inputs)), key=lambda at: length(inputs[at]))
    with torch.inference_mode():
        while waiting:
            size = max(1, budget // length(inputs[waiting[-1]]))
            halving.run(waiting[-size:], work)
            del waiting[-size:]
    return [results[at] for at in range(len(inputs))]
