"""What a lake holds, and what in it is behind."""

from collections import Counter
from dataclasses import dataclass, field

from finsig.engine.plan import plan
from finsig.lake.lake import Lake
from finsig.lake.tables import SECTIONS
from finsig.models import with_models
from finsig.pipeline import STAGES
from finsig.settings import Settings


@dataclass
class YearStatus:
    filings: int = 0
    rows: int = 0
    behind: int = 0
    """Filings that the next run would build, rebuild or take out."""
    extraction: Counter[str] = field(default_factory=Counter)


def status(settings: Settings) -> dict[str, dict[int, YearStatus]]:
    """By table and filing year."""
    lake = Lake.open(settings.lake)
    pending = plan(lake, STAGES, with_models(settings))
    tables: dict[str, dict[int, YearStatus]] = {}
    for table in (stage.table for stage in STAGES):
        years = tables[table.name] = {}
        for partition in lake.partitions(table):
            snapshot = lake.read(table, partition, ["status"] if table is SECTIONS else [])
            year = years.setdefault(partition.filing_year, YearStatus())
            year.filings += len(snapshot.ledger)
            year.rows += snapshot.row_count
            if table is SECTIONS:
                year.extraction.update(snapshot.rows["status"].to_pylist())
        for work in pending[table.name]:
            years.setdefault(work.partition.filing_year, YearStatus()).behind += len(work.to_build + work.obsolete)
    return tables
