"""Build a batch of partitions, check it, and publish it. The same on an executor and in a worker."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial

import pyarrow as pa

from finsig.engine.plan import Work
from finsig.errors import CheckFailed
from finsig.filings.history import Section
from finsig.lake.lake import Lake, Ledger, Partition
from finsig.lake.schema import Row
from finsig.settings import Settings
from finsig.stages import catalogue
from finsig.stages.stage import Inputs, NotReady, Stage

Batch = Mapping[Partition, Sequence[str]]
"""The keys of the filings to build, by partition."""

# One validation takes about a second however few its rows, so small partitions share one.
_FEWEST_FILINGS, _MOST_FILINGS = 12, 60


@dataclass(frozen=True)
class Outcome:
    filings: int = 0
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
    size = min(max(total // (4 * slots), _FEWEST_FILINGS), _MOST_FILINGS)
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
        _check(stage, staged, rows)
    except CheckFailed as failure:
        return Outcome(failure=str(failure))
    for partition, ledger in staged.ledgers.items():
        lake.publish(stage.table, partition, rows[partition], ledger)
    return Outcome(len(staged.counts), sum(map(len, rows.values())))


def _build(stage: Stage, batch: Batch, lake: Lake, settings: Settings) -> _Staged:
    staged, inputs = _Staged(), Inputs(lake, settings)
    sections_of = lru_cache(maxsize=1)(partial(catalogue.sections, lake))
    for partition, keys in batch.items():
        wanted = set(keys)
        for section in sections_of(partition.bucket):
            if section.key in wanted and section.filing_year == partition.filing_year:
                inputs.next_filing()
                try:
                    _add(staged, stage, section, partition, inputs)
                except NotReady:
                    continue
    return staged


def _add(staged: _Staged, stage: Stage, section: Section, partition: Partition, inputs: Inputs) -> None:
    mark = stage.fingerprint(section, inputs.settings)
    if mark is None:
        raise NotReady
    identity = {
        "cik": section.identity.cik,
        "accession": section.identity.accession,
        "item": section.copy.item,
        "prior_accession": section.prior and section.prior.identity.accession,
        "fingerprint": mark,
    }
    least, most = stage.row_count(section, inputs)
    rows = [{**row, **identity} for row in stage.build(section, inputs)]
    for name, rule in stage.rules.items():
        staged.verdicts[name] += [rule(row, section, inputs) for row in rows]
    staged.rows[partition].append(stage.table.from_rows(rows))
    staged.ledgers[partition][section.key] = mark
    count = {"rows": len(rows), "least": least, "most": most}
    staged.counts.append({"partition": str(partition), "key": section.key, **count})


def _check(stage: Stage, staged: _Staged, rows: Mapping[Partition, pa.Table]) -> None:
    from finsig.lake import checks  # Great Expectations takes seconds to import.

    checks.check_counts(stage.table, staged.counts)
    partitions = [name for partition, table in rows.items() for name in [str(partition)] * len(table)]
    checks.check_rows(stage.table, pa.concat_tables(rows.values()), partitions, staged.verdicts)
