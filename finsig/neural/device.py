"""Where models run, in what precision, and what happens when a batch does not fit."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch

T = TypeVar("T")
R = TypeVar("R")

_CPU_TOKENS, _GPU_TOKENS = 1024, 65_536
"""The most tokens in a batch when predicting. On a CPU, larger batches are no faster and need more padding."""
_CHUNK_SIZE = 2048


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
    """Use mixed precision on a GPU, and bfloat16 on a CPU that has instructions for it.

    On such a CPU, bfloat16 halves the time of a large model's training step.
    """
    has_bfloat16 = torch.cpu._is_avx512_bf16_supported()
    return mixed_precision() if torch.cuda.is_available() else torch.autocast("cpu", torch.bfloat16, has_bfloat16)


class Halving:
    """Runs each batch in parts, and doubles the number of parts whenever memory runs out."""

    def __init__(self) -> None:
        self._parts = 1

    def run(self, batch: Sequence[T], work: Callable[[list[Sequence[T]]], None]) -> None:
        """Call `work` with the batch's parts. A retry calls it again with all of the batch, so it must start afresh."""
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
    """Yield the result of `prepare` for each chunk of the items.

    A thread prepares the next chunk while the caller runs the previous chunk on the GPU.
    """
    with ThreadPoolExecutor(1) as thread:
        waiting = None
        for first in range(0, len(items), _CHUNK_SIZE):
            ready, waiting = waiting, thread.submit(prepare, items[first : first + _CHUNK_SIZE])
            if ready:
                yield ready.result()
        if waiting:
            yield waiting.result()


def predict_by_length(
    inputs: Sequence[T], predict: Callable[[list[T]], Iterable[R]], length: Callable[[T], int]
) -> list[R]:
    """Return a prediction for each input, in order. Inputs of similar length are batched together."""
    results: dict[int, R] = {}

    def work(parts: list[Sequence[int]]) -> None:
        for part in parts:
            results.update(zip(part, predict([inputs[index] for index in part]), strict=True))

    halving, budget = Halving(), _GPU_TOKENS if torch.cuda.is_available() else _CPU_TOKENS
    waiting = sorted(range(len(inputs)), key=lambda index: length(inputs[index]))
    with torch.inference_mode():
        while waiting:
            size = max(1, budget // length(inputs[waiting[-1]]))
            halving.run(waiting[-size:], work)
            del waiting[-size:]
    return [results[index] for index in range(len(inputs))]
