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
    """Every process is looked at five times a second. The cost is complete once the block has ended."""
    cost, finished = Cost(), threading.Event()
    spent: dict[psutil.Process, float] = {}

    def watch() -> None:
        while not finished.wait(0.2):
            _look(cost, spent)

    watcher = threading.Thread(target=watch)
    cpu, started = _look(cost, spent), perf_counter()
    watcher.start()
    try:
        yield cost
    finally:
        finished.set()
        watcher.join()
        cost.cpu, cost.wall = _look(cost, spent) - cpu, perf_counter() - started


def _look(cost: Cost, spent: dict[psutil.Process, float]) -> float:
    """Note the peaks, and give the CPU time so far. Spark's workers leave none to their parent, so each is followed."""
    own = psutil.Process()
    for process in (own, *own.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            role = _role(process)
            cost.peaks[role] = max(cost.peaks.get(role, 0), process.memory_info().rss / 1e6)
            spent[process] = sum(process.cpu_times()[:2])
    return sum(spent.values())


def _role(process: psutil.Process) -> str:
    if process.name() == "java":
        return "JVM"
    return "worker" if "pyspark.daemon" in process.cmdline() else "driver"
