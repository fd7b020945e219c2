"""Where models run, in what precision, and what happens when a batch does not fit."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import torch

from finsig.config import settings
from finsig.errors import FinsigError, is_out_of_memory

T = TypeVar("T")
R = TypeVar("R")

_CPU_TOKENS, _GPU_TOKENS = 1024, 65_536
"""The most tokens in a batch when predicting. On a CPU, larger batches are no faster and need more padding."""
_CHUNK_SIZE = 2048


@cache
def has_gpu() -> bool:
    """Whether models run on CUDA, going by the setting `device`. The choice is said once, on stderr."""
    asked = settings.load().deployment.device
    obstacle = "the setting device is cpu" if asked == "cpu" else _why_no_gpu()
    if obstacle and asked == "cuda":
        raise FinsigError(f"the setting device is cuda, but {obstacle}")
    print(f"Models run on {f'the CPU: {obstacle}' if obstacle else torch.cuda.get_device_name()}.", file=sys.stderr)
    return not obstacle


def _why_no_gpu() -> str | None:
    if not torch.cuda.is_available():
        return "torch finds no GPU that it can use" if torch.version.cuda else "this build of torch has no CUDA"
    try:
        torch.ones(1, device="cuda").add(1).item()  # A GPU that is too old shows only when a kernel runs.
    except RuntimeError as error:
        if is_out_of_memory(error):
            raise
        return f"torch cannot run on the GPU ({str(error).splitlines()[0]})"
    return None


def current() -> torch.device:
    return torch.device("cuda", torch.cuda.current_device()) if has_gpu() else torch.device("cpu")


def claim_gpu(worker: int) -> None:
    """Spread a machine's workers over its GPUs."""
    if torch.cuda.is_available() and settings.load().deployment.device != "cpu":
        torch.cuda.set_device(worker % torch.cuda.device_count())


def half_precision() -> torch.dtype | None:
    if not has_gpu():
        return None
    return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16


def mixed_precision() -> torch.autocast:
    return torch.autocast(current().type, half_precision(), enabled=half_precision() is not None)


def training_precision() -> torch.autocast:
    """Use mixed precision on a GPU, and bfloat16 on a CPU that has instructions for it.

    On such a CPU, bfloat16 halves the time of a large model's training step.
    """
    has_bfloat16 = torch.cpu._is_avx512_bf16_supported()
    return mixed_precision() if has_gpu() else torch.autocast("cpu", torch.bfloat16, has_bfloat16)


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
            except (RuntimeError, MemoryError) as error:
                if size == 1 or not (isinstance(error, torch.OutOfMemoryError) or is_out_of_memory(error)):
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

    halving, budget = Halving(), _GPU_TOKENS if has_gpu() else _CPU_TOKENS
    waiting = sorted(range(len(inputs)), key=lambda index: length(inputs[index]))
    with torch.inference_mode():
        while waiting:
            size = max(1, budget // length(inputs[waiting[-1]]))
            halving.run(waiting[-size:], work)
            del waiting[-size:]
    return [results[index] for index in range(len(inputs))]
