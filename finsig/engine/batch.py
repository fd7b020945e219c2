"""Build a batch of partitions, check it, and publish it. The code is the same on an executor and in the driver."""

import gc
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import pyarrow as pa

from finsig import __version__
from finsig.checks import check_log
from finsig.config.running import Limits
from finsig.engine import failures
from finsig.engine.failures import Attempt
from finsig.engine.inputs import Inputs, NotReady, SetAside
from finsig.engine.plan import Work
from finsig.engine.stage import Stage
from finsig.engine.subject import Unit
from finsig.engine.time_limit import TimedOut, time_limit
from finsig.lake.lake import Lake, Partition
from finsig.lake.snapshot import Setback

Batch = Sequence[Work]

_FEWEST_UNITS, _MOST_UNITS = 12, 120
"""A validation takes about as long however few its rows are, so small partitions share one."""
_MOST_IN_A_PART = 60
_YOUNG_OBJECTS = 200_000
"""Rows are many objects with few cycles, so looking for garbage less often saves a tenth of the time."""
_OWN_MODEL_FACTOR = 20
"""BERT-base on a CPU is about so much slower than what is built in."""


@dataclass(frozen=True)
class Outcome:
    attempts: list[Attempt]
    """The tries that count towards the failure rate. A unit that had failed before says nothing about this run."""
    units: int = 0
    rows: int = 0
    set_aside: list[Attempt] = field(default_factory=list)
    withheld: Batch = ()
    """The batch, if so much of it failed that nothing was published."""
    cautioned: list[Attempt] = field(default_factory=list)
    """The units that were published with a warning, each with the caution that it breaks."""
    parts: list["Built"] = field(default_factory=list)
    """The rows of a split partition, which the runner has yet to publish."""


@dataclass(frozen=True)
class Built:
    """Checked rows for one partition."""

    partition: Partition
    rows: pa.Table
    ledger: dict[str, str]
    setbacks: dict[str, Setback]


@dataclass
class _Result:
    """What came of one unit."""

    partition: Partition
    key: str
    fingerprint: str
    rows: pa.Table
    bounds: tuple[int, int] = (0, 0)
    verdicts: dict[str, list[bool]] = field(default_factory=dict)
    setback: Setback | None = None
    caution: str | None = None

    @property
    def reason(self) -> str | None:
        return self.setback.reason if self.setback else None

    @property
    def lacks_an_input(self) -> bool:
        """Whether the unit was set aside only because one of its inputs was."""
        return bool(self.setback and self.setback.reason and self.setback.causes)


def batches(work: Sequence[Work], slots: int) -> Iterator[Batch]:
    """Enough batches to keep `slots` tasks busy to the end. Small partitions share one, and a large one is split.

    A batch keeps to one bucket if it can, because a company's years share much of their text.
    """
    size = min(max(size_of(work) // (4 * slots), _FEWEST_UNITS), _MOST_UNITS) if slots > 1 else _MOST_UNITS
    batch: list[Work] = []
    for partition in (partition for partition in work if partition.to_build):
        count, is_next_bucket = (
            len(partition.to_build),
            batch and batch[-1].partition.bucket != partition.partition.bucket,
        )
        if batch and (size_of(batch) + count > size or (is_next_bucket and size_of(batch) > size / 2)):
            yield batch
            batch = []
        if count > size:
            yield from ([part] for part in _parts(partition, -(-count // min(size, _MOST_IN_A_PART))))
        else:
            batch.append(partition)
    if batch:
        yield batch


def _parts(work: Work, count: int) -> Iterator[Work]:
    keys = sorted(work.to_build, key=lambda key: (len(work.owners[key]), key))  # That is the order of a file's rows.
    for index in range(count):
        some = keys[index * len(keys) // count : (index + 1) * len(keys) // count]
        owners = {key: work.owners[key] for key in some}
        yield Work(work.partition, some, retried=work.retried.intersection(some), owners=owners, is_part=True)


def size_of(batch: Batch) -> int:
    return sum(len(work.to_build) for work in batch)


@dataclass(frozen=True)
class Builder:
    stage: Stage
    lake: Lake
    resources: object
    limits: Limits
    is_wary: bool = True
    """Publish nothing of a batch in which too large a share fails. The driver then judges the whole step."""

    def __call__(self, batch: Batch) -> Outcome:
        self.stage.load(self.resources)
        gc.set_threshold(_YOUNG_OBJECTS)
        results = list(self._build(batch))
        self._check([result for result in results if not result.reason])
        retried = {key for work in batch for key in work.retried}
        tried = [result for result in results if result.key not in retried and not result.lacks_an_input]
        attempts = [Attempt(result.partition, result.key, result.reason) for result in tried]
        if self.is_wary and failures.is_above_rate(attempts, self.limits):
            return Outcome(attempts, withheld=batch)
        built, is_part = list(_by_partition(results)), any(work.is_part for work in batch)
        for whole in [] if is_part else built:
            self.publish([whole])
        set_aside = [Attempt(result.partition, result.key, result.reason) for result in results if result.reason]
        cautioned = [Attempt(result.partition, result.key, result.caution) for result in results if result.caution]
        rows = sum(len(result.rows) for result in results)
        return Outcome(
            attempts, len(results) - len(set_aside), rows, set_aside, cautioned=cautioned, parts=built * is_part
        )

    def _build(self, batch: Batch) -> Iterator[_Result]:
        wanted = {(key, work.partition.year): work.partition for work in batch for key in work.to_build}
        owners: dict[int, set[str]] = defaultdict(set)
        for work in batch:
            owners[work.partition.bucket].update(work.owners.values())
        # A subject gives a company's units together and in order, so a text is at hand when it is the next prior.
        found = (unit for bucket, some in owners.items() for unit in self.stage.subject.units(self.lake, bucket, some))
        units = [unit for unit in found if (unit.key, unit.year) in wanted]
        inputs = Inputs(self.lake, self.resources, self.stage, units)
        for unit in units:
            yield from self._attempt(unit, wanted[unit.key, unit.year], inputs)

    def _attempt(self, unit: Unit, partition: Partition, inputs: Inputs) -> Iterator[_Result]:
        """Gives nothing for a unit that has to wait for an earlier table."""
        stage = self.stage
        if (mark := inputs.fingerprints.of(stage, unit)) is None:
            return
        inputs.begin(unit)
        result = _Result(partition, unit.key, mark, stage.table.schema.empty_table())
        factor = _OWN_MODEL_FACTOR if stage.runs_own_model(self.resources) else 1
        try:
            with time_limit(factor * self.limits.max_seconds):
                result = self._with_rows(result, unit, inputs)
            if inputs.failures:
                result.setback = Setback(None, sorted(map(list, inputs.failures)))
        except NotReady:
            return
        except SetAside as missing:
            result.setback = Setback(str(missing), sorted(map(list, inputs.failures)))
        except TimedOut as timeout:
            self._fail(result, f"building its {stage.table.name} {timeout}")
        except Exception as error:
            if failures.is_of_the_machine(error):
                raise
            self._fail(result, f"finsig failed on its {stage.table.name}: {failures.describe(error)}")
        yield result

    def _with_rows(self, result: _Result, unit: Unit, inputs: Inputs) -> _Result:
        stage, identity = self.stage, {**unit.columns, "fingerprint": result.fingerprint}
        bounds = stage.row_count(unit, inputs)
        rows = [{**row, **identity} for row in stage.build(unit, inputs)]
        verdicts = {name: [rule(row, unit, inputs) for row in rows] for name, rule in stage.rules.items()}
        verdicts |= {name: list(map(caution, rows)) for name, caution in stage.cautions.items()}
        return replace(result, rows=stage.table.from_rows(rows), bounds=bounds, verdicts=verdicts)

    def _fail(self, result: _Result, reason: str) -> None:
        result.rows = result.rows.slice(0, 0)
        result.setback = Setback(reason, release=__version__, max_seconds=self.limits.max_seconds)

    def _check(self, results: Sequence[_Result]) -> None:
        """Run the table's suite, keep its result, and set aside each unit that breaks a rule."""
        if not results:
            return
        from finsig.checks import suites  # Great Expectations takes seconds to import.

        table = self.stage.table
        owners = [result for result in results for _ in range(len(result.rows))]
        counts = [
            suites.RowCount(result.partition.path(table), result.key, len(result.rows), *result.bounds)
            for result in results
        ]
        verdicts, cautions = (
            {name: [held for result in results for held in result.verdicts[name]] for name in names}
            for names in (self.stage.rules, self.stage.cautions)
        )
        rows = pa.concat_tables(result.rows for result in results)
        places = [path for result in results for path in [result.partition.path(table)] * len(result.rows)]
        of_counts, of_rows = suites.check_counts(table, counts), suites.check_rows(table, rows, places, verdicts)
        problems = of_counts.problems + of_rows.problems
        years, verdict = [result.partition.year for result in results], check_log.verdict_on(problems)
        kept = [of_counts.result, of_rows.result]
        if cautions:
            warned = suites.check_cautions(table, rows, places, cautions)
            verdict = "warned" if warned.problems and not problems else verdict
            problems, kept = problems + warned.problems, [*kept, warned.result]
            for index, caution in warned.offenders.items():
                owners[index].caution = caution
        check_log.keep(self.lake, table.name, years, verdict, problems, kept)
        broken = [(results[index], rule) for index, rule in of_counts.offenders.items()]
        for result, rule in broken + [(owners[index], rule) for index, rule in of_rows.offenders.items()]:
            self._fail(result, f"its {table.name} break the rule “{rule}”")

    def publish(self, parts: Sequence[Built]) -> None:
        """Write the parts of one partition at once."""
        self.lake.publish(
            self.stage.table,
            parts[0].partition,
            pa.concat_tables(part.rows for part in parts),
            {key: mark for part in parts for key, mark in part.ledger.items()},
            self.stage.version,
            {key: setback for part in parts for key, setback in part.setbacks.items()},
        )


def _by_partition(results: Sequence[_Result]) -> Iterator[Built]:
    grouped = defaultdict(list)
    for result in results:
        grouped[result.partition].append(result)
    for partition, own in grouped.items():
        yield Built(
            partition,
            pa.concat_tables(result.rows for result in own),
            {result.key: result.fingerprint for result in own},
            {result.key: result.setback for result in own if result.setback},
        )
