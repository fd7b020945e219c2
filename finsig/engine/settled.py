"""What a run need not plan again.

When a bucket has nothing left to do, the lake notes the versions of its files and the settings that were in force. The
next run lists the files. It passes over a bucket in which nothing has changed, and where the files' logs say what has
changed, it plans only those companies, from those years on. Anything else has the whole bucket planned, so the notes
only save time and may be deleted.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from pydantic import BaseModel, Field

from finsig.engine import catalogue
from finsig.engine.stage import Stage
from finsig.engine.subject import EVERYONE, Owners
from finsig.lake.lake import Lake, Partition
from finsig.lake.records import Record
from finsig.lake.remembered import Choices
from finsig.lake.schema import Table
from finsig.text.hashing import fingerprint

K = TypeVar("K")

WORTH_NOTING = 2000
"""A run that builds nothing writes no file, unless it has had to look through more files or units than this."""
_LAST_YEAR = 9999


class _State(BaseModel):
    context: str
    facts: dict[str, str]
    versions: dict[str, dict[int, str]]
    """For each table, the version of each year's file."""


class _Settled(Record):
    key = "_finsig/settled/{}.json"
    buckets: dict[int, _State] = Field(default_factory=dict)


@dataclass(frozen=True)
class Focus:
    """The part of a bucket that may have work."""

    owners: Owners = None
    first_year: int = 0
    added: Collection[str] = field(default_factory=frozenset)
    """The addresses of the files that are new in the catalogue."""


class Watch:
    """The files of some stages of one subject, as they were before a plan read any of them."""

    def __init__(self, lake: Lake, stages: Sequence[Stage], choices: Choices, resources: object, terms: object) -> None:
        """`terms` are those on which a unit that was set aside is tried again."""
        self._lake, self._subject = lake, stages[0].subject
        self._name = f"{self._subject.name}-{fingerprint([stage.table.name for stage in stages])}"
        lineage = list(dict.fromkeys(earlier for stage in stages for earlier in stage.lineage))
        self._tables = [self._subject.cataloguer.table, *(stage.table for stage in lineage)]
        settings = sorted({name for stage in lineage for name in stage.settings})
        self._context = fingerprint(
            terms,
            [(stage.table.name, stage.version, list(stage.inputs)) for stage in lineage],
            [str(choices[name]) for name in settings],
            self._subject.cataloguer.version,
        )
        self._facts: dict[int | None, dict[str, str]] = defaultdict(dict)
        for owner, fact in self._subject.outside_facts(resources, settings).items():
            self._facts[None if owner == EVERYONE else lake.bucket(owner)][owner] = fact
        self._versions: dict[tuple[str, int], dict[int, str]] = defaultdict(dict)
        for table in self._tables:
            for partition, version in lake.versions(table).items():
                self._versions[table.name, partition.bucket][partition.year] = version
        self.idle: dict[int, int] = {}
        """The buckets in which the plan has found no work, each with the number of units that it looked at."""
        self._settled = _Settled.read(lake.store, self._name).buckets

    def years(self, table: Table, bucket: int) -> list[int]:
        return list(self._versions[table.name, bucket])

    def _state(self, bucket: int) -> _State:
        versions = {table.name: self._versions[table.name, bucket] for table in self._tables}
        return _State(context=self._context, facts=self._facts[None] | self._facts[bucket], versions=versions)

    def focus(self, bucket: int) -> Focus | None:
        """None if the bucket is as it was when it had nothing to do."""
        was, now = self._settled.get(bucket), self._state(bucket)
        if was == now:
            return None
        if was is None or was.context != now.context or (owner_in := self._subject.owner_in_key) is None:
            return Focus()
        owners = differing(was.facts, now.facts)
        years, added = [0] * bool(owners), set[str]()
        for table in self._tables:
            for year in differing(was.versions[table.name], now.versions[table.name]):
                is_catalogue, cataloguer = table is self._tables[0], self._subject.cataloguer
                columns = ["address", cataloguer.identity[0]] if is_catalogue else []
                file = self._lake.read(table, Partition(year, bucket), columns)
                edits = file.edits_since(was.versions[table.name].get(year))
                if edits is None or any(edit.keys is None or (is_catalogue and not edit.is_addition) for edit in edits):
                    return Focus()
                keys = {key for edit in edits for key in edit.keys or ()}
                if is_catalogue:
                    rows = zip(
                        file.rows["address"].to_pylist(),
                        catalogue.owners_in(file.rows, cataloguer).to_pylist(),
                        strict=True,
                    )
                    owners |= {owner for address, owner in rows if address in keys}
                    added |= keys
                else:
                    owners |= set(map(owner_in, keys))
                    years.append(year)
        return Focus(None if EVERYONE in owners else owners, min(years, default=_LAST_YEAR), added)

    def settle(self, has_built: bool) -> None:
        """Note the buckets that had nothing to do."""
        buckets = self.idle if has_built or sum(self.idle.values()) >= WORTH_NOTING else {}
        states = {bucket: state for bucket in buckets if (state := self._state(bucket)) != self._settled.get(bucket)}
        if states:
            _Settled.update(self._lake.store, lambda settled: settled.buckets.update(states), self._name)


def differing(one: Mapping[K, str], other: Mapping[K, str]) -> set[K]:
    """The keys that only one of the two has, or whose values differ."""
    return {key for key, _ in one.items() ^ other.items()}
