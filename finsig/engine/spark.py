"""The work on Spark. Executors read and write the lake, and only names and counts come back to the driver."""

import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby

from py4j.protocol import Py4JError
from pyspark import RDD, Accumulator, StorageLevel
from pyspark.errors import PySparkException

from finsig import errors
from finsig.engine import catalogue, session
from finsig.engine.batch import Batch, Builder, Outcome, size_of
from finsig.engine.catalogue import Entry
from finsig.engine.reading import FileReader, FileTask
from finsig.engine.runners import Staged
from finsig.lake.lake import Lake, Partition
from finsig.lake.schema import Row
from finsig.progress import Advance

_TASKS_A_SLOT = 6
"""Files differ much in size, so each core gets several tasks, and none is left waiting long at the end."""
_FEWEST_IN_A_WAVE = 64


class OnSpark:
    def __init__(self, master: str | None) -> None:
        self._context = session.spark_context(master)

    @property
    def slots(self) -> int:
        return self._context.defaultParallelism

    @contextmanager
    def read(self, reader: FileReader, tasks: Sequence[FileTask], advance: Advance) -> Iterator[Staged]:
        count, done = min(len(tasks), _TASKS_A_SLOT * self.slots), self._context.accumulator(0)

        def read_files(share: Iterable[FileTask]) -> Iterator[Row]:
            _require_shared(reader.lake)
            return reader(list(share), done.add)

        def publish_group(group: tuple[Partition, Iterable[Row]]) -> None:
            catalogue.publish(reader.lake, reader.cataloguer, group[0], list(group[1]))

        rows = self._context.parallelize(tasks, count).mapPartitions(read_files).persist(StorageLevel.DISK_ONLY)
        by_partition = rows.groupBy(lambda row: Partition(row["year"], row["bucket"]), count)
        with _as_own_errors():
            try:
                with _reporting(done, advance):
                    entries = rows.map(lambda row: Entry.of(row, reader.cataloguer)).collect()
                yield Staged(entries, lambda: by_partition.foreach(publish_group))
            finally:
                rows.unpersist()

    def build(self, builder: Builder, batches: Sequence[Batch], advance: Advance) -> list[Outcome]:
        done = self._context.accumulator(0)

        def build_batch(batch: Batch) -> Outcome:
            _require_shared(builder.lake)
            outcome = builder(batch)
            done.add(size_of(batch))
            return outcome

        outcomes = []
        with _as_own_errors(), _reporting(done, advance):
            for wave in _waves(batches, max(_FEWEST_IN_A_WAVE, _TASKS_A_SLOT * self.slots)):
                built = self._context.parallelize(wave, len(wave)).map(build_batch)
                split = {work.partition for batch in wave for work in batch if work.is_part}
                outcomes += _with_parts_published(built, builder, len(split)) if split else built.collect()
        return outcomes


def _waves(batches: Sequence[Batch], size: int) -> Iterator[list[Batch]]:
    """A split partition is published at the end of its wave, so the size of a wave bounds what a kill loses."""
    wave: list[Batch] = []
    for _, of_partition in groupby(batches, lambda batch: batch[0].partition):
        wave += of_partition
        if len(wave) >= size:
            yield wave
            wave = []
    if wave:
        yield wave


def _with_parts_published(built: RDD[Outcome], builder: Builder, count: int) -> list[Outcome]:
    built.persist(StorageLevel.DISK_ONLY)
    try:
        outcomes = built.map(lambda outcome: replace(outcome, parts=[])).collect()
        by_partition = built.flatMap(lambda outcome: outcome.parts).groupBy(lambda part: part.partition, 2 * count)
        by_partition.foreach(lambda group: builder.publish(list(group[1])))
        return outcomes
    finally:
        built.unpersist()


def _require_shared(lake: Lake) -> None:
    if not lake.exists:
        raise errors.FinsigError(
            f"the executors cannot see the lake at {lake.store.root}: put it on S3 or a shared disk"
        )


@contextmanager
def _as_own_errors() -> Iterator[None]:
    """Raise what a task raised for the user to read, without Spark's traces. A lost executor or JVM is an outage."""
    try:
        yield
    except (Py4JError, PySparkException, ConnectionError) as error:
        text = str(error)
        if raised := re.findall(r"^(?:finsig\.errors\.(\w+): |\w+Error: (?=\[Errno))(.*)", text, re.M):
            name, message = raised[-1]
            is_passing = not name or issubclass(getattr(errors, name), errors.Outage)
            raise (errors.Outage if is_passing else errors.FinsigError)(message) from None
        if "Traceback (most recent call last)" in text and not errors.is_out_of_memory(error):
            raise  # A fault of finsig's own, which needs its trace.
        cause = next((line for line in text.splitlines() if "Exception" in line), type(error).__name__)
        raise errors.Outage(f"Spark failed, and what was published is kept: {cause.strip(': ')[:400]}") from None


@contextmanager
def _reporting(done: Accumulator[int], advance: Advance) -> Iterator[None]:
    """Pass on an accumulator's progress while the job that feeds it runs."""
    finished = threading.Event()

    def watch() -> None:
        reported, last_look = 0, False
        while not last_look:
            last_look = finished.wait(0.3)
            now = done.value
            advance(now - reported)
            reported = now

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
