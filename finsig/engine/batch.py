"""Build a batch of partitions, check it, and publish it. The same on an executor and in a worker."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial

import pyarrow as pa

from finsig.config.settings import Settings
from finsig.engine.plan import Work
from finsig.engine.stage import Inputs, NotReady, Stage, Unit
from finsig.errors import CheckFailed
from finsig.lake.lake import Lake, Ledger, Partition
from finsig.lake.schema import Row

Batch = Mapping[Partition, Sequence[str]]
"""The keys of the units to build, by partition."""

# One validation takes about a second however few its rows, so small partitions share one.
_FEWEST_UNITS, _MOST_UNITS = 12, 60


@dataclass(frozen=True)
class Outcome:
    units: int = 0
    rows: int = 0
    failure: str | None = None


@dataclass
class _Staged:
    """Rows that are built, and the evidence for their checks."""

    rows: dict[Partition, list[pa.Table]] = field(default_factory=lambda: defaultdict(list))
    ledgers: dict[Partition, Ledger] = field(default_factory=lambda: defaultdict(dict))
    counts: list[Row] = field(default_factory=list)
    verdicts: dict[str, list[bool]] = field(default_factory=lambda: defaultdict(list))


def batches(work: Sequence[Work], slots: int) -> Iterator[Batch]:
    """Whole partitions, in enough batches to keep `slots` tasks busy to the end."""
    total = sum(len(one.to_build) for one in work)
    size = min(max(total // (4 * slots), _FEWEST_UNITS), _MOST_UNITS)
    batch: dict[Partition, Sequence[str]] = {}
    for one in work:
        if one.to_build:
            batch[one.partition] = one.to_build
        if sum(map(len, batch.values())) >= size:
            yield batch
            batch = {}
    if batch:
        yield batch


def run_batch(stage: Stage, batch: Batch, lake: Lake, settings: Settings) -> Outcome:
    staged = _build(stage, batch, lake, settings)
    if not staged.counts:
        return Outcome()
    rows = {partition: pa.concat_tables(parts) for partition, parts in staged.rows.items()}
    try:
        _check(stage, staged, rows, lake)
    except CheckFailed as failure:
        return Outcome(failure=str(failure))
    for partition, ledger in staged.ledgers.items():
        lake.publish(stage.table, partition, rows[partition], ledger)
    return Outcome(len(staged.counts), sum(map(len, rows.values())))


def _build(stage: Stage, batch: Batch, lake: Lake, settings: Settings) -> _Staged:
    staged, inputs = _Staged(), Inputs(lake, settings)
    units_of = lru_cache(maxsize=1)(partial(stage.subject.units, lake))
    for partition, keys in batch.items():
        wanted = set(keys)
        for unit in units_of(partition.bucket):
            if unit.key in wanted and unit.year == partition.year:
                inputs.next_unit()
                try:
                    _add(staged, stage, unit, partition, inputs)
                except NotReady:
                    continue
    return staged


def _add(staged: _Staged, stage: Stage, unit: Unit, partition: Partition, inputs: Inputs) -> None:
    mark = stage.fingerprint(unit, inputs.settings)
    if mark is None:
        raise NotReady
    identity = {**unit.columns, "fingerprint": mark}
    least, most = stage.row_count(unit, inputs)
    rows = [{**row, **identity} for row in stage.build(unit, inputs)]
    for name, rule in stage.rules.items():
        staged.verdicts[name] += [rule(row, unit, inputs) for row in rows]
    staged.rows[partition].append(stage.table.from_rows(rows))
    staged.ledgers[partition][unit.key] = mark
    count = {"rows": len(rows), "least": least, "most": most}
    staged.counts.append({"partition": partition.path(stage.table), "key": unit.key, **count})


def _check(stage: Stage, staged: _Staged, rows: Mapping[Partition, pa.Table], lake: Lake) -> None:
    from finsig.checks import suites as checks  # Great Expectations takes seconds to import.

    partitions = [name for partition, table in rows.items() for name in [partition.path(stage.table)] * len(table)]
    checks.enforce(
        lake,
        stage.table,
        [partition.year for partition in rows],
        checks.check_counts(stage.table, staged.counts),
        checks.check_rows(stage.table, pa.concat_tables(rows.values()), partitions, staged.verdicts),
    )
