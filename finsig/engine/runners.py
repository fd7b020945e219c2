"""Where the work is done. A small job runs in this process and a large one on Spark, through the same functions."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple, Protocol

from finsig.engine import catalogue
from finsig.engine.batch import Batch, Builder, Outcome, size_of
from finsig.engine.catalogue import Entry
from finsig.engine.reading import FileReader, FileTask
from finsig.lake.lake import Partition
from finsig.lake.schema import Row
from finsig.progress import Advance

SMALL_JOB = 100
"""Up to this many files, filings or calls take about as long in one process as Spark takes to start and do them."""
_SMALL_BYTES = 500_000_000


class Staged(NamedTuple):
    """Files that have been read, and are not yet in the catalogue."""

    entries: list[Entry]
    publish: Callable[[], None]


class Runner(Protocol):
    @property
    def slots(self) -> int:
        """How many tasks run at once."""

    def read(
        self, reader: FileReader, tasks: Sequence[FileTask], advance: Advance
    ) -> AbstractContextManager[Staged]: ...

    def build(self, builder: Builder, batches: Sequence[Batch], advance: Advance) -> list[Outcome]: ...


class InProcess:
    slots = 1

    @contextmanager
    def read(self, reader: FileReader, tasks: Sequence[FileTask], advance: Advance) -> Iterator[Staged]:
        by_partition: dict[Partition, list[Row]] = defaultdict(list)
        for row in reader(tasks, advance):
            by_partition[Partition(row["year"], row["bucket"])].append(row)

        def publish() -> None:
            for partition, rows in by_partition.items():
                catalogue.publish(reader.lake, reader.cataloguer, partition, rows)

        yield Staged([Entry.of(row, reader.cataloguer) for rows in by_partition.values() for row in rows], publish)

    def build(self, builder: Builder, batches: Sequence[Batch], advance: Advance) -> list[Outcome]:
        outcomes = []
        for _, of_partition in groupby(batches, lambda batch: batch[0].partition):
            parts = []
            for batch in of_partition:
                outcome = builder(batch)
                outcomes.append(replace(outcome, parts=[]))
                parts += outcome.parts
                advance(size_of(batch))
            if parts:
                builder.publish(parts)
        return outcomes


def choose_runner(master: str | None, count: int, size: int = 0) -> Runner:
    """The runner for `count` files, filings or calls of `size` bytes. A named master and `spark-submit` get Spark."""
    if not master and "PYSPARK_GATEWAY_PORT" not in os.environ and count <= SMALL_JOB and size <= _SMALL_BYTES:
        return InProcess()
    from finsig.engine.spark import OnSpark

    return OnSpark(master)
