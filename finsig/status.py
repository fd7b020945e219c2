"""What a lake holds, and what in it is behind."""

from collections import Counter
from dataclasses import dataclass, field

from finsig.checks import check_log
from finsig.config.settings import Settings
from finsig.engine.plan import plan
from finsig.lake.lake import Lake
from finsig.models import with_models
from finsig.pipeline import STAGES
from finsig.tables import TABLES


@dataclass
class YearStatus:
    units: int = 0
    rows: int = 0
    behind: int = 0
    """Filings that the next run would build, rebuild or take out."""
    extraction: Counter[str] = field(default_factory=Counter)
    last_check: check_log.Checked | None = None


def status(settings: Settings) -> dict[str, dict[int, YearStatus]]:
    """By table and year."""
    lake = Lake.open(settings.lake)
    pending = plan(lake, STAGES, with_models(settings, TABLES.values()))
    tables: dict[str, dict[int, YearStatus]] = {}
    for stage in STAGES:
        table, has_status = stage.table, stage.table is stage.subject.first_table
        years = tables[table.name] = {}
        for partition in lake.partitions(table):
            snapshot = lake.read(table, partition, ["status"] if has_status else [])
            year = years.setdefault(partition.year, YearStatus())
            year.units += len(snapshot.ledger)
            year.rows += snapshot.row_count
            if has_status:
                year.extraction.update(snapshot.rows["status"].to_pylist())
        for work in pending[table.name]:
            years.setdefault(work.partition.year, YearStatus()).behind += len(work.to_build + work.obsolete)
    for (name, checked_year), check in check_log.latest(check_log.history(lake)).items():
        if name in tables:
            tables[name].setdefault(checked_year, YearStatus()).last_check = check
    return tables
