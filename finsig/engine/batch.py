"""Build a batch of partitions, check it, and publish it. The code is the same on an executor and in the driver."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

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

# A validation takes about as long however few its rows are, so small partitions share one.
_FEWEST_UNITS, _MOST_UNITS = 12, 60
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
    """Whole partitions, in enough batches to keep `slots` tasks busy to the end."""
    total = sum(len(partition.to_build) for partition in work)
    size = min(max(total // (4 * slots), _FEWEST_UNITS), _MOST_UNITS) if slots > 1 else _MOST_UNITS
    batch: list[Work] = []
    for partition in work:
        if partition.to_build:
            batch.append(partition)
        if size_of(batch) >= size:
            yield batch
            batch = []
    if batch:
        yield batch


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
        results = list(self._build(batch))
        self._check([result for result in results if not result.reason])
        retried = {key for work in batch for key in work.retried}
        tried = [result for result in results if result.key not in retried and not result.lacks_an_input]
        attempts = [Attempt(result.partition, result.key, result.reason) for result in tried]
        if self.is_wary and failures.is_above_rate(attempts, self.limits):
            return Outcome(attempts, withheld=batch)
        self._publish(results)
        set_aside = [Attempt(result.partition, result.key, result.reason) for result in results if result.reason]
        cautioned = [Attempt(result.partition, result.key, result.caution) for result in results if result.caution]
        rows = sum(len(result.rows) for result in results)
        return Outcome(attempts, len(results) - len(set_aside), rows, set_aside, cautioned=cautioned)

    def _build(self, batch: Batch) -> Iterator[_Result]:
        inputs = Inputs(self.lake, self.resources)
        units_of = lru_cache(maxsize=1)(partial(self.stage.subject.units, self.lake))
        for work in batch:
            wanted = set(work.to_build)
            for unit in units_of(work.partition.bucket):
                if unit.key in wanted and unit.year == work.partition.year:
                    yield from self._attempt(unit, work.partition, inputs)

    def _attempt(self, unit: Unit, partition: Partition, inputs: Inputs) -> Iterator[_Result]:
        """Gives nothing for a unit that has to wait for an earlier table."""
        stage = self.stage
        if (mark := inputs.fingerprints.of(stage, unit)) is None:
            return
        inputs.begin(stage, unit)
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
        rows, places = pa.concat_tables(result.rows for result in results), [o.partition.path(table) for o in owners]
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

    def _publish(self, results: Sequence[_Result]) -> None:
        by_partition = defaultdict(list)
        for result in results:
            by_partition[result.partition].append(result)
        for partition, built in by_partition.items():
            self.lake.publish(
                self.stage.table,
                partition,
                pa.concat_tables(result.rows for result in built),
                {result.key: result.fingerprint for result in built},
                self.stage.version,
                {result.key: result.setback for result in built if result.setback},
            )
