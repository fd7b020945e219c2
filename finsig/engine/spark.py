"""The Spark jobs. Executors read and write the lake; only names and counts come back to the driver."""

import os
import re
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict

import pyarrow as pa
from py4j.protocol import Py4JError
from pyspark import Accumulator, StorageLevel
from pyspark.errors import PySparkException, PythonException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

from finsig import errors
from finsig.config.settings import Settings
from finsig.engine import catalogue
from finsig.engine.batch import Outcome, batches, run_batch
from finsig.engine.catalogue import Entry
from finsig.engine.plan import Work
from finsig.engine.sources import Reader, Source
from finsig.engine.stage import Stage, Subject
from finsig.lake.lake import Lake, Partition
from finsig.progress import Advance

_PLACE = [pa.field("year", pa.int32()), pa.field("bucket", pa.int32())]
_UNITS = pa.schema([("task", pa.int32()), *_PLACE, ("key", pa.string())])
_SOURCES = pa.schema(
    [
        ("task", pa.int32()),
        ("path", pa.binary()),
        ("member", pa.string()),
        ("stamp", pa.string()),
        ("items", pa.list_(pa.string())),
    ]
)
_OUTCOMES = pa.schema([("units", pa.int64()), ("rows", pa.int64()), ("failure", pa.string())])


@contextmanager
def _as_own_errors() -> Iterator[None]:
    """What a task raised for the user to read, without Spark's traces. A lost executor or JVM is an outage."""
    try:
        yield
    except PythonException as error:
        raised = re.findall(r"^(?:finsig\.errors\.(\w+): |\w+Error: (?=\[Errno))(.*)", str(error), re.M)
        if not raised:
            raise
        raise getattr(errors, raised[-1][0] or "Outage")(raised[-1][1]) from None
    except (Py4JError, PySparkException, ConnectionError) as error:
        cause = next((line for line in str(error).splitlines() if "Exception" in line), type(error).__name__)
        raise errors.Outage(f"Spark failed, and what was published is kept: {cause.strip(': ')[:400]}") from None


def _require_shared(lake: Lake) -> None:
    if not lake.exists:
        raise errors.FinsigError(
            f"the executors cannot see the lake at {lake.store.root}: put it on S3 or a shared disk"
        )


@_as_own_errors()
def build(
    spark: SparkSession, stage: Stage, work: Sequence[Work], lake: Lake, settings: Settings, advance: Advance
) -> list[Outcome]:
    """Build, check and publish a stage's work, a batch of partitions to a task."""
    tasks = list(batches(work, spark.sparkContext.defaultParallelism))
    units = [
        {"task": task, **partition._asdict(), "key": key}
        for task, batch in enumerate(tasks)
        for partition, keys in batch.items()
        for key in keys
    ]
    done = spark.sparkContext.accumulator(0)

    def run_task(records: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        _require_shared(lake)
        batch = defaultdict(list)
        for row in (row for record in records for row in record.to_pylist()):
            batch[Partition(row["year"], row["bucket"])].append(row["key"])
        outcome = run_batch(stage, batch, lake, settings)
        done.add(sum(map(len, batch.values())))
        yield pa.RecordBatch.from_pylist([asdict(outcome)], _OUTCOMES)

    job = _by_task(spark, units, _UNITS, len(tasks)).mapInArrow(run_task, from_arrow_schema(_OUTCOMES))
    with _reporting(done, advance):
        return [Outcome(**row.asDict()) for row in job.collect()]


@_as_own_errors()
def extract(
    spark: SparkSession,
    subject: Subject,
    sources: Sequence[tuple[Source, Sequence[str]]],
    lake: Lake,
    settings: Settings,
    review: Callable[[Sequence[Entry]], list[str]],
    advance: Advance,
) -> list[Entry]:
    """Read the given items of each source into the catalogue, but for the addresses that `review` withholds."""
    tasks = min(len(sources), 6 * spark.sparkContext.defaultParallelism)
    rows = [
        {**asdict(source), "path": os.fsencode(source.path), "items": items, "task": index * tasks // len(sources)}
        for index, (source, items) in enumerate(sources)
    ]
    done = spark.sparkContext.accumulator(0)

    schema = pa.schema([*subject.catalogue.schema, *_PLACE])

    def read(records: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        _require_shared(lake)
        with Reader(settings.max_megabytes, settings.s3_endpoint) as reader:
            for row in (row for record in records for row in record.to_pylist()):
                source = Source(os.fsdecode(row["path"]), row["member"], row["stamp"])
                for found in catalogue.read(subject, source, row["items"], reader, lake, settings):
                    yield pa.RecordBatch.from_pylist(found, schema)
                done.add(1)

    def publish(key: tuple[pa.Scalar, ...], group: pa.Table) -> pa.Table:
        catalogue.publish(lake, subject.catalogue, Partition(*(part.as_py() for part in key)), group)
        return pa.table({"rows": [len(group)]})

    extracted = _by_task(spark, rows, _SOURCES, tasks).mapInArrow(read, from_arrow_schema(schema))
    extracted.persist(StorageLevel.DISK_ONLY)
    try:
        with _reporting(done, advance):
            outcomes = extracted.select(*Partition._fields, *catalogue.OUTCOME).collect()
        entries = [Entry(Partition(*row[:2]), *row[2:]) for row in outcomes]
        accepted = extracted.filter(~extracted.address.isin(review(entries)))
        by_partition = accepted.repartition(tasks, *Partition._fields).groupBy(*Partition._fields)
        by_partition.applyInArrow(publish, "rows long").collect()
    finally:
        extracted.unpersist()
    return entries


def _by_task(spark: SparkSession, rows: Sequence[object], schema: pa.Schema, tasks: int) -> DataFrame:
    return spark.createDataFrame(pa.Table.from_pylist(rows, schema)).repartitionById(tasks, "task")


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
