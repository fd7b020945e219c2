"""What each table should hold, less what it holds: the work to do."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from finsig.filings.history import Section
from finsig.lake.lake import Lake, Ledger, Partition
from finsig.lake.schema import Table
from finsig.lake.tables import SECTIONS, SIGNALS
from finsig.settings import Settings
from finsig.stages import catalogue
from finsig.stages.stage import Stage


@dataclass
class Work:
    """The keys of the filings to build into a partition, and of those to take out of it."""

    partition: Partition
    missing: list[str] = field(default_factory=list)
    stale: list[str] = field(default_factory=list)
    obsolete: list[str] = field(default_factory=list)

    @property
    def to_build(self) -> list[str]:
        return self.missing + self.stale


def plan(lake: Lake, stages: Sequence[Stage], settings: Settings) -> dict[str, list[Work]]:
    """The work for each stage's table. It reads no text, and holds one bucket's filings at a time."""
    work: dict[str, list[Work]] = {stage.table.name: [] for stage in stages}
    for bucket in range(lake.buckets):
        # Ledgers before the catalogue, or what another run adds in between would look obsolete.
        ledgers = {table.name: _ledgers(lake, table, bucket) for table in {SECTIONS, *(one.table for one in stages)}}
        sections = catalogue.sections(lake, bucket)
        published = {key for ledger in ledgers[SECTIONS.name].values() for key in ledger}
        targets = [section for section in sections if _is_target(section, settings.years, published)]
        keys = {section.key for section in targets}
        priors = {section.prior.key for section in targets if section.prior}
        for stage in stages:
            if stage.table is SIGNALS and settings.shard and bucket % settings.shard[1] != settings.shard[0] - 1:
                continue
            scope = keys | priors if stage.serves_priors else keys
            work[stage.table.name] += _work(stage, sections, scope, ledgers[stage.table.name], bucket, settings)
    return work


def _ledgers(lake: Lake, table: Table, bucket: int) -> dict[int, Ledger]:
    return {one.filing_year: lake.read(table, one, columns=[]).ledger for one in lake.partitions(table, bucket)}


def _is_target(section: Section, years: range | None, published: set[str]) -> bool:
    """A filing of the chosen years or of an unknown one, or one already in the lake that follows them."""
    if years is None or section.filing_year in years or section.filing_year == 0:
        return True
    return section.key in published and section.prior is not None and section.prior.filing_year in years


def _work(
    stage: Stage, sections: Sequence[Section], scope: set[str], held: dict[int, Ledger], bucket: int, settings: Settings
) -> list[Work]:
    wanted: dict[int, Ledger] = defaultdict(dict)
    for section in sections:
        if mark := stage.fingerprint(section, settings):
            wanted[section.filing_year][section.key] = mark
    work = []
    for year in sorted({*wanted, *held}):
        ledger = held.get(year, {})
        outdated = sorted(key for key, mark in wanted[year].items() if key in scope and ledger.get(key) != mark)
        obsolete = sorted(ledger.keys() - wanted[year].keys())
        if outdated or obsolete:
            missing, stale = (
                [key for key in outdated if key not in ledger],
                [key for key in outdated if key in ledger],
            )
            work.append(Work(Partition(year, bucket), missing, stale, obsolete))
    return work
