"""The work to do is what each table should hold, less what it holds."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from finsig import __version__
from finsig.engine.fingerprints import Fingerprints
from finsig.engine.settled import Focus, Watch
from finsig.engine.stage import Input, Rows, Stage, subjects_of
from finsig.engine.subject import Subject, Unit
from finsig.lake.lake import Lake, Partition
from finsig.lake.migrations import FORMAT_1_VERSIONS
from finsig.lake.remembered import Choices
from finsig.lake.schema import Table
from finsig.lake.snapshot import Setback, Snapshot

_RETRIED = "what had set it aside"


@dataclass
class Work:
    """The keys of the units to build into a partition, and of the units to take out of it."""

    partition: Partition
    missing: list[str] = field(default_factory=list)
    stale: list[str] = field(default_factory=list)
    obsolete: list[str] = field(default_factory=list)
    causes: Counter[str] = field(default_factory=Counter)
    """For each input, the number of stale units for which it has changed."""
    retried: set[str] = field(default_factory=set)
    """The units to build that were set aside before."""
    others: set[str] = field(default_factory=set)
    """The units to build that the run was not asked for, but that follow a unit that it was asked for."""
    owners: dict[str, str] = field(default_factory=dict)
    """The owner of each unit to build."""
    is_part: bool = False
    """The partition's work was split, so these rows wait to be published with the others."""

    @property
    def to_build(self) -> list[str]:
        return self.missing + self.stale


@dataclass(frozen=True)
class Selection:
    """The part of the lake that a run works on."""

    years: range | None = None
    shard: tuple[int, int] | None = None
    owners: Collection[object] | None = None
    max_seconds: float = 0
    """A unit that was set aside under a lower limit is tried again."""
    retry: bool = False
    """Every unit that was set aside is tried again."""
    unknown: frozenset[str] = frozenset()
    """The settings whose values a migrated lake does not know. The tables that rest on them cannot be built."""

    def holds(self, stage: Stage) -> bool:
        return any(earlier.settings & self.unknown for earlier in stage.lineage)


Plan = dict[str, list[Work]]
"""The work for each table."""


def plan(
    lake: Lake,
    pipeline: Sequence[Stage],
    stages: Sequence[Stage],
    choices: Mapping[Subject, Choices],
    selection: Selection,
) -> tuple[Plan, list[Watch]]:
    """The work for some of the pipeline's stages. It reads no text, and holds one bucket's units at a time.

    The watches that it gives can note the buckets that have no work.
    """
    work: Plan = {stage.table.name: [] for stage in stages}
    watches = []
    buckets = range(lake.buckets) if selection.owners is None else sorted(set(map(lake.bucket, selection.owners)))
    for subject in (subject for subject in subjects_of(stages) if lake.store.exists(subject.cataloguer.table.name)):
        graph, own = ([stage for stage in some if stage.subject is subject] for some in (pipeline, stages))
        resources = subject.resources(choices[subject])
        watch = Watch(lake, own, choices[subject], resources, (__version__, selection.max_seconds))
        for bucket in buckets:
            is_ours = not selection.shard or bucket % selection.shard[1] == selection.shard[0] - 1
            due = [stage for stage in own if is_ours or not stage.in_worker]
            if due and (focus := Focus() if selection.retry or selection.unknown else watch.focus(bucket)):
                planner = _BucketPlanner(_Files(lake, watch, bucket), focus, graph, due, resources, selection)
                found = {stage.table.name: planner.work(stage) for stage in due}
                for name, some in found.items():
                    work[name] += some
                if due == own and not any(found.values()):
                    watch.idle[bucket] = planner.size
        watches.append(watch)
    is_whole = selection.years is None and selection.owners is None and not selection.unknown
    return work, watches if is_whole else []


@dataclass
class _Files:
    """The footers of one bucket, each of which is read once."""

    lake: Lake
    watch: Watch
    bucket: int
    _read: dict[tuple[str, int], Snapshot] = field(default_factory=dict)

    def footers(self, table: Table, first_year: int = 0) -> dict[int, Snapshot]:
        years = [year for year in self.watch.years(table, self.bucket) if year >= first_year or year == 0]
        for year in (year for year in years if (table.name, year) not in self._read):
            self._read[table.name, year] = self.lake.read(table, Partition(year, self.bucket), columns=[])
        return {year: self._read[table.name, year] for year in years}


def _first_year(focus: Focus, units: Sequence[Unit]) -> int:
    """A new document changes nothing that was public before it, and a year's margin allows for a wrong date.

    But a new copy of a known document may move that to any year.
    """
    years = [focus.first_year]
    for unit in units:
        is_new = [copy.address in focus.added for copy in unit.copies]
        years += [unit.year - 1 if all(is_new) else 0] * any(is_new)
    return max(0, min(years))


class _BucketPlanner:
    def __init__(
        self,
        files: _Files,
        focus: Focus,
        graph: Sequence[Stage],
        due: Sequence[Stage],
        resources: object,
        selection: Selection,
    ) -> None:
        self._files, self._owners, self._selection, self._subject = files, focus.owners, selection, graph[0].subject
        self._tables = {stage.table.name: stage.table for stage in graph}
        self._fingerprints = Fingerprints(resources)
        self._format_1 = Fingerprints(resources, FORMAT_1_VERSIONS)
        units = partial(self._subject.units, files.lake, files.bucket, focus.owners)
        self._first_year = _first_year(focus, units()) if focus.added else focus.first_year
        # The ledgers are read before the catalogue, or what another run adds in between would look obsolete.
        for stage in (graph[0], *due):
            self._footers(stage.table)
        self._units = [unit for unit in units() if unit.year >= self._first_year or unit.year == 0]
        self.size = len(self._units)
        asked = list(filter(self._is_asked_for, self._units))
        published = {key for footer in self._footers(graph[0].table).values() for key in footer.ledger}
        reach = max(stage.reach for stage in graph)
        followers = [unit for unit in self._units if unit.key in published and self._follows(unit, reach)]
        self._needed = _needs(graph, asked)
        self._wanted = _needs(graph, asked + followers) if followers else self._needed

    def _footers(self, table: Table) -> dict[int, Snapshot]:
        return self._files.footers(table, self._first_year)

    def _is_in_focus(self, key: str) -> bool:
        owner_in = self._subject.owner_in_key
        return self._owners is None or owner_in is None or owner_in(key) in self._owners

    def _is_asked_for(self, unit: Unit) -> bool:
        """A unit of an unknown year belongs to every run."""
        years, owners = self._selection.years, self._selection.owners
        return (years is None or unit.year in years or unit.year == 0) and (owners is None or unit.owner in owners)

    def _follows(self, unit: Unit, reach: int) -> bool:
        years = self._selection.years
        return bool(reach and years and any(p.year in years or self._follows(p, reach - 1) for p in unit.priors))

    def work(self, stage: Stage) -> list[Work]:
        if self._selection.holds(stage) and stage.table.name not in FORMAT_1_VERSIONS:
            return []  # The table is begun once the settings are known.
        by_year: dict[int, list[Unit]] = defaultdict(list)
        for unit in filter(stage.covers, self._units):
            by_year[unit.year].append(unit)
        footers = self._footers(stage.table)
        years = sorted({*by_year, *footers})
        work = (self._partition_work(stage, year, by_year[year], footers.get(year, Snapshot())) for year in years)
        return [partition for partition in work if partition.to_build or partition.obsolete]

    def _partition_work(self, stage: Stage, year: int, units: Sequence[Unit], footer: Snapshot) -> Work:
        obsolete = filter(self._is_in_focus, footer.ledger.keys() - {unit.key for unit in units})
        work = Work(Partition(year, self._files.bucket), obsolete=sorted(obsolete))
        wanted = self._wanted[stage.table.name]
        for unit in sorted((unit for unit in units if unit.key in wanted), key=lambda unit: unit.key):
            held, setback = footer.ledger.get(unit.key), footer.setbacks.get(unit.key)
            if held is None:
                work.missing.append(unit.key)
            elif self._selection.holds(stage):
                if not self._still_stands(stage, unit):
                    work.obsolete.append(unit.key)
                    work.missing.append(unit.key)
            elif held != self._fingerprints.of(stage, unit):
                work.stale.append(unit.key)
                work.causes.update(self._fingerprints.changes_since(held, stage, unit))
            elif setback and self._may_succeed_now(setback):
                work.stale.append(unit.key)
                work.causes[_RETRIED] += 1
        work.retried = {key for key in work.stale if key in footer.setbacks and not footer.setbacks[key].causes}
        to_build = set(work.to_build)
        work.owners = {unit.key: str(unit.owner) for unit in units if unit.key in to_build}
        work.others = {key for key in to_build if key not in self._needed[stage.table.name]}
        return work

    def _still_stands(self, stage: Stage, unit: Unit) -> bool:
        """Whether nothing has changed for a unit's rows in a held table, but what the unknown settings explain."""
        held = self._footers(stage.table).get(unit.year, Snapshot()).ledger.get(unit.key)
        if held is None:
            return False
        changed = self._format_1.changed_inputs(held, stage, unit)
        return all(self._is_explained(source, unit) for name in changed for source in stage.parts_of(name))

    def _is_explained(self, source: Input, unit: Unit) -> bool:
        if not isinstance(source, Rows):
            return not self._selection.unknown.isdisjoint(source.settings)
        earlier = source.stage
        if earlier.table.name not in FORMAT_1_VERSIONS:  # The rows were built without it, from what it is built from.
            return all(self._is_explained(read, unit) for read in earlier.reads if self._selection.holds(read.stage))
        return self._selection.holds(earlier) and all(self._still_stands(earlier, one) for one in source.units(unit))

    def _may_succeed_now(self, setback: Setback) -> bool:
        if setback.causes:
            return not all(self._has_failed(table, key) for table, key in setback.causes)
        selection = self._selection
        return selection.retry or setback.release != __version__ or setback.max_seconds < selection.max_seconds

    def _has_failed(self, table: str, key: str) -> bool:
        setbacks = (footer.setbacks.get(key) for footer in self._files.footers(self._tables[table]).values())
        return any(setback and not setback.causes for setback in setbacks)


def _needs(graph: Sequence[Stage], targets: Sequence[Unit]) -> dict[str, dict[str, Unit]]:
    """For each table, the targets, and the units whose rows a later stage reads to build the targets."""
    needs = {stage.table.name: {unit.key: unit for unit in targets} for stage in graph}
    for stage in reversed(graph):
        units = list(filter(stage.covers, needs[stage.table.name].values()))
        for source in stage.reads:
            needs[source.stage.table.name] |= {other.key: other for unit in units for other in source.units(unit)}
    return needs
