"""What a lake holds, and what in it is behind."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from finsig.checks import check_log
from finsig.engine.plan import Plan
from finsig.engine.stage import Stage
from finsig.lake.lake import Lake


@dataclass
class YearStatus:
    units: int = 0
    rows: int = 0
    behind: int = 0
    """The filings or calls that the next run would build, rebuild or take out."""
    statuses: Counter[str] = field(default_factory=Counter)
    """The values of the table's column `status`, if it has one, and the units that were set aside."""
    last_check: check_log.Checked | None = None


def by_table_and_year(lake: Lake, stages: Sequence[Stage], pending: Plan) -> dict[str, dict[int, YearStatus]]:
    tables: dict[str, dict[int, YearStatus]] = {stage.table.name: defaultdict(YearStatus) for stage in stages}
    for table in (stage.table for stage in stages):
        years, has_status = tables[table.name], "status" in table.schema.names
        for partition in lake.partitions(table):
            snapshot, year = lake.read(table, partition, ["status"] if has_status else []), years[partition.year]
            set_aside = ["set aside" for setback in snapshot.setbacks.values() if setback.reason]
            year.units += len(snapshot.ledger) - len(set_aside)
            year.rows += snapshot.row_count
            year.statuses.update(set_aside + (snapshot.rows["status"].to_pylist() if has_status else []))
        for work in pending[table.name]:
            years[work.partition.year].behind += len(work.to_build + work.obsolete)
    for (name, checked_year), check in check_log.latest(check_log.history(lake)).items():
        if name in tables:
            tables[name][checked_year].last_check = check
    return tables
