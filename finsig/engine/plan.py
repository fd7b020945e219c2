"""What each table should hold, less what it holds: the work to do."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from finsig.config.settings import Settings
from finsig.engine.stage import Stage, Subject, Unit
from finsig.lake.lake import Lake, Ledger, Partition
from finsig.lake.schema import Table


@dataclass
class Work:
    """The keys of the units to build into a partition, and of those to take out of it."""

    partition: Partition
    missing: list[str] = field(default_factory=list)
    stale: list[str] = field(default_factory=list)
    obsolete: list[str] = field(default_factory=list)
    causes: Counter[str] = field(default_factory=Counter)
    """For how many of the stale ones each cause has changed."""

    @property
    def to_build(self) -> list[str]:
        return self.missing + self.stale


def subjects_of(stages: Sequence[Stage]) -> list[Subject]:
    return list({stage.subject.name: stage.subject for stage in stages}.values())


def plan(lake: Lake, stages: Sequence[Stage], settings: Settings) -> dict[str, list[Work]]:
    """The work for each stage's table. It reads no text, and holds one bucket's units at a time."""
    work: dict[str, list[Work]] = {stage.table.name: [] for stage in stages}
    for subject in subjects_of(stages):
        own = [stage for stage in stages if stage.subject.name == subject.name]
        for bucket in range(lake.buckets) if lake.store.exists(subject.catalogue.name) else ():
            for name, more in _plan_bucket(lake, subject, own, bucket, settings).items():
                work[name] += more
    return work


def _plan_bucket(
    lake: Lake, subject: Subject, stages: Sequence[Stage], bucket: int, settings: Settings
) -> dict[str, list[Work]]:
    if settings.shard and bucket % settings.shard[1] != settings.shard[0] - 1:
        stages = [stage for stage in stages if not stage.in_worker]
    if not stages:
        return {}
    # Ledgers before the catalogue, or what another run adds in between would look obsolete.
    ledgers = {table.name: _ledgers(lake, table, bucket) for table in {subject.first_table, *(s.table for s in stages)}}
    units = subject.units(lake, bucket)
    published = {key for ledger in ledgers[subject.first_table.name].values() for key in ledger}
    targets = [unit for unit in units if _is_target(unit, settings.years, published)]
    keys = {unit.key for unit in targets}
    with_priors = keys | {prior.key for unit in targets for prior in unit.priors}
    return {
        one.table.name: _work(
            one, units, with_priors if one.serves_priors else keys, ledgers[one.table.name], bucket, settings
        )
        for one in stages
    }


def _ledgers(lake: Lake, table: Table, bucket: int) -> dict[int, Ledger]:
    return {one.year: lake.read(table, one, columns=[]).ledger for one in lake.partitions(table, bucket)}


def _is_target(unit: Unit, years: range | None, published: set[str]) -> bool:
    """A unit of the chosen years or of an unknown one, or one already in the lake that follows them."""
    if years is None or unit.year in years or unit.year == 0:
        return True
    return unit.key in published and any(prior.year in years for prior in unit.priors)


def _work(
    stage: Stage, units: Sequence[Unit], scope: set[str], held: dict[int, Ledger], bucket: int, settings: Settings
) -> list[Work]:
    wanted: dict[int, Ledger] = defaultdict(dict)
    by_key = {unit.key: unit for unit in units}
    for unit in units:
        if mark := stage.fingerprint(unit, settings):
            wanted[unit.year][unit.key] = mark
    work = []
    for year in sorted({*wanted, *held}):
        ledger = held.get(year, {})
        outdated = sorted(key for key, mark in wanted[year].items() if key in scope and ledger.get(key) != mark)
        obsolete = sorted(ledger.keys() - wanted[year].keys())
        if outdated or obsolete:
            missing, stale = ([key for key in outdated if (key in ledger) == is_held] for is_held in (False, True))
            causes = Counter(one for key in stale for one in stage.changes_since(ledger[key], by_key[key], settings))
            work.append(Work(Partition(year, bucket), missing, stale, obsolete, causes))
    return work
