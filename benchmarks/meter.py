"""CPU time and peak memory of some work, with all the processes that it starts."""

import multiprocessing
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from time import perf_counter
from typing import TypeVar

import psutil

T = TypeVar("T")


@dataclass
class Cost:
    cpu: float = 0
    wall: float = 0
    peaks: dict[str, float] = field(default_factory=dict)
    """In MB: of the `driver`, the largest `JVM` and the largest Python `worker`."""


def isolated(work: Callable[..., T], *arguments: object) -> T:
    """In a new process, so that no cache is warm and the memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


@contextmanager
def metered() -> Iterator[Cost]:
    """Memory is sampled five times a second. The cost is complete once the block has ended."""
    cost, finished = Cost(), threading.Event()

    def watch() -> None:
        while not finished.wait(0.2):
            _look(cost)

    watcher = threading.Thread(target=watch)
    cpu, started = _look(cost), perf_counter()
    watcher.start()
    try:
        yield cost
    finally:
        finished.set()
        watcher.join()
        cost.cpu, cost.wall = _look(cost) - cpu, perf_counter() - started


def _look(cost: Cost) -> float:
    """Note the peaks, and give the CPU time so far. That of a process that has ended is with its parent."""
    driver, cpu = psutil.Process(), 0.0
    for process in (driver, *driver.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            role = "driver" if process is driver else "JVM" if process.name() == "java" else "worker"
            cost.peaks[role] = max(cost.peaks.get(role, 0), process.memory_info().rss / 1e6)
            cpu += sum(process.cpu_times()[:4])
    return cpu
